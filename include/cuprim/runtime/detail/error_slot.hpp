// How a kernel tells the host about an invalid index without anyone waiting: it fills in a record
// in pinned memory, which the host can look at whenever it likes.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <cuprim/atomic/access.hpp>
#include <cuprim/runtime/detail/bad_index.hpp>
#include <cuprim/runtime/detail/device.hpp>
#include <mutex>
#include <vector>

namespace cuprim::detail {

/// `state` holds its owner's ticket while the record is open to reports. A kernel that outlives its
/// `gpu` has an old ticket, so it cannot report to the record's next owner, and a `gpu` can be
/// destroyed without touching its stream.
struct error_record {
  enum : std::uint64_t { unused, writing, written, first_ticket };

  std::uint64_t state;
  std::uint64_t ticket;
  std::uint64_t call;
  bad_index fault;
};

/// A kernel's permission to report. Without a record, it reports nothing.
struct index_reporter {
  error_record* record = nullptr;
  std::uint64_t ticket = 0;
  std::uint64_t call = 0;
  std::size_t first_position = 0;  // of the batch that the kernel was given
};

#ifdef __CUDACC__
__device__ inline void report(const index_reporter& reporter, const bad_index& fault) {
  error_record* const record = reporter.record;
  const std::uint64_t ticket = reporter.ticket;
  if (record == nullptr || cuprim::atomic_load(&record->state, scope::system) != ticket) return;
  // Device scope, since not every bus carries atomics. Only this GPU's threads compete.
  if (cuprim::atomic_cas(&record->state, ticket, error_record::writing) != ticket) return;
  record->ticket = ticket;
  record->call = reporter.call;
  record->fault = fault;
  record->fault.position += reporter.first_position;
  // Not atomic_store: a fence anywhere in a kernel stops ptxas from turning its atomics into the
  // faster reductions, which send back no value.
  asm volatile("st.release.sys.b64 [%0], %1;" ::"l"(&record->state),
               "l"(std::uint64_t{error_record::written})
               : "memory");
}
#endif

/// Records for the whole process. Pinned memory is slow to allocate, so it is never freed.
class record_pool {
 public:
  static record_pool& instance() {
    static record_pool& pool = *new record_pool;
    return pool;
  }

  index_reporter acquire() {
    const std::lock_guard<std::mutex> lock(mutex_);
    while (true) {
      if (free_.size() < page_records / 2) grow();
      error_record* const record = free_.front();
      free_.erase(free_.begin());
      const std::uint64_t state = cuprim::atomic_load(&record->state);
      if (state != error_record::writing &&
          cuprim::atomic_cas(&record->state, state, next_ticket_, order::acq_rel) == state) {
        return {record, next_ticket_++, 0};
      }
      free_.push_back(record);  // its last owner's kernel is reporting right now
    }
  }

  /// Does not touch the record, whose memory may be gone once main() has returned.
  void release(const index_reporter& owner) noexcept try {
    const std::lock_guard<std::mutex> lock(mutex_);
    free_.push_back(owner.record);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the record is merely unused
  }

 private:
  static constexpr std::size_t page_records = 512;

  record_pool() { grow(); }

  [[gnu::cold]] void grow() {
    const outside_capture relaxed;
    void* page = nullptr;
    CUPRIM_CHECK(cudaHostAlloc(&page, page_records * sizeof(error_record),
                               cudaHostAllocPortable | cudaHostAllocMapped));
    for (std::size_t i = 0; i < page_records; ++i) {
      free_.push_back(new (static_cast<error_record*>(page) + i) error_record{});
    }
  }

  std::mutex mutex_;
  std::vector<error_record*> free_;  // longest free first
  std::uint64_t next_ticket_ = error_record::first_ticket;
};

/// The record that a `gpu` and its copies share. It is taken from the pool at first use.
class error_slot {
 public:
  error_slot() = default;
  error_slot(const error_slot&) = delete;
  error_slot& operator=(const error_slot&) = delete;
  ~error_slot() {
    if (owner_.record != nullptr) pool_.release(owner_);
  }

  /// For one call of an algorithm on `stream`. A captured call runs many times, so has no number.
  index_reporter reporter(cudaStream_t stream) {
    const bool captured = is_capturing(stream);
    const std::lock_guard<std::mutex> lock(mutex_);
    if (owner_.record == nullptr) owner_ = pool_.acquire();
    return {owner_.record, owner_.ticket, captured ? 0 : ++calls_};
  }

  void throw_if_reported() {
    const std::lock_guard<std::mutex> lock(mutex_);
    error_record* const record = owner_.record;
    if (record == nullptr ||
        cuprim::atomic_load(&record->state, order::acquire) != error_record::written) {
      return;
    }
    const error_record found{error_record::written, record->ticket, record->call, record->fault};
    cuprim::atomic_store(&record->state, owner_.ticket, order::release);
    // A kernel that is still running may report again once the record reopens.
    if (found.ticket != owner_.ticket || (found.call != 0 && found.call == last_thrown_)) return;
    last_thrown_ = found.call;
    found.fault.raise();
  }

 private:
  record_pool& pool_ = record_pool::instance();  // now, so that no algorithm waits for its page
  std::mutex mutex_;
  index_reporter owner_;
  std::uint64_t calls_ = 0;
  std::uint64_t last_thrown_ = 0;
};

}  // namespace cuprim::detail
