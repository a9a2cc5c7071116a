// How a kernel tells the host about an invalid index without anyone waiting: it fills in a record
// in pinned memory, which the host can look at whenever it likes.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <cuprim/atomic/access.hpp>
#include <cuprim/runtime/detail/bad_index.hpp>
#include <cuprim/runtime/detail/capture.hpp>
#include <cuprim/runtime/detail/context.hpp>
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

/// A record and its ticket, for as long as the page that holds the record exists.
struct record_lease {
  error_record* record = nullptr;
  std::uint64_t ticket = 0;
  allocation_witness page;
};

/// Records for the whole program or library. Pinned memory is slow to allocate, so it is never
/// freed.
class record_pool {
 public:
  CUPRIM_DETAIL_LOCAL static record_pool& instance() {
    static record_pool& pool = *new record_pool;
    return pool;
  }

  record_lease acquire() {
    const std::lock_guard<std::mutex> lock(mutex_);
    while (true) {
      if (free_.size() < page_records / 2) grow();
      record_lease lease = free_.front();
      free_.erase(free_.begin());
      if (!lease.page.is_alive()) continue;
      std::uint64_t* const state = &lease.record->state;
      const std::uint64_t seen = cuprim::atomic_load(state);
      if (seen != error_record::writing &&
          cuprim::atomic_cas(state, seen, next_ticket_, order::acq_rel) == seen) {
        lease.ticket = next_ticket_++;
        return lease;
      }
      free_.push_back(lease);  // its last owner's kernel is reporting right now
    }
  }

  /// Does not touch the record, whose memory may be gone once main() has returned.
  void release(const record_lease& lease) noexcept try {
    const std::lock_guard<std::mutex> lock(mutex_);
    free_.push_back(lease);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the record is merely unused
  }

 private:
  static constexpr std::size_t page_records = 512;

  record_pool() { grow(); }

  CUPRIM_DETAIL_COLD void grow() {
    const outside_capture relaxed;
    void* page = nullptr;
    CUPRIM_CHECK(cudaHostAlloc(&page, page_records * sizeof(error_record),
                               cudaHostAllocPortable | cudaHostAllocMapped));
    const allocation_witness witness(page);
    for (std::size_t i = 0; i < page_records; ++i) {
      const record_lease lease{new (static_cast<error_record*>(page) + i) error_record{}, 0,
                               witness};
      free_.push_back(lease);
    }
  }

  std::mutex mutex_;
  std::vector<record_lease> free_;  // longest free first
  std::uint64_t next_ticket_ = error_record::first_ticket;
};

/// The record that a `gpu` and its copies share. It is taken from the pool at first use, and again
/// if its page has gone with its context.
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
    const bool captured = detail::is_capturing(stream);
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!owner_.page.is_alive()) owner_ = pool_.acquire();
    return {owner_.record, owner_.ticket, captured ? 0 : ++calls_};
  }

  void throw_if_reported() {
    const std::lock_guard<std::mutex> lock(mutex_);
    error_record* const record = owner_.record;
    if (!owner_.page.is_alive() ||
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
  record_lease owner_;
  std::uint64_t calls_ = 0;
  std::uint64_t last_thrown_ = 0;
};

}  // namespace cuprim::detail
