// The invalid-index rule, for each executor: apply every valid index, then tell of one invalid one.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/algorithm/detail/input/source.hpp>
#include <cuprim/bits/shuffle.hpp>
#include <cuprim/core/detail/index.hpp>
#include <cuprim/core/detail/view_of.hpp>
#include <cuprim/runtime/cpu.hpp>
#include <cuprim/runtime/detail/bad_index.hpp>
#include <cuprim/runtime/detail/float_mode.hpp>
#include <cuprim/runtime/gpu.hpp>
#include <cuprim/runtime/staged.hpp>
#include <mutex>
#include <optional>
#include <type_traits>

namespace cuprim {

/// As an algorithm's last argument: skip indices outside the output with no `index_error`.
inline constexpr struct skip_invalid_t {
} skip_invalid{};

namespace detail {

/// The default, in place of `skip_invalid_t`.
struct report_invalid_t {};

template <class Policy>
constexpr bool reports_invalid() {
  return std::is_same_v<Policy, report_invalid_t>;
}

/// The host's counterpart of `index_reporter`.
struct host_reporter {
  struct first_fault {
    std::mutex mutex;
    std::optional<bad_index> fault;
  };

  first_fault* record = nullptr;
  std::size_t first_position = 0;
};

inline void report(const host_reporter& reporter, bad_index fault) {
  if (reporter.record == nullptr) return;
  fault.position += reporter.first_position;
  const std::lock_guard<std::mutex> lock(reporter.record->mutex);
  std::optional<bad_index>& first = reporter.record->fault;
  if (!first || fault.position < first->position) first = fault;
}

/// `report`, from code that is compiled for both sides.
CUPRIM_DETAIL_CALLS_USER
template <class Reporter>
CUPRIM_HOST_DEVICE void report_fault(const Reporter& reporter, const bad_index& fault) {
  detail::report(reporter, fault);
}

/// `reporter`, for the part of its input that starts at `first`.
template <class Reporter>
Reporter from_position(Reporter reporter, std::size_t first) {
  reporter.first_position += first;
  return reporter;
}

/// Gathers the faults of one call on the host, which runs in the default floating-point mode while
/// this lives.
class host_fault_check {
 public:
  // GCC 12 can lose track of a pointer in a copied reporter, and conclude that nothing is reported.
  explicit host_fault_check(const cpu& /*executor*/) { CUPRIM_DETAIL_ESCAPE(&record_); }

  template <class Policy>
  host_reporter reporter(Policy /*policy*/) {
    return {detail::reports_invalid<Policy>() ? &record_ : nullptr};
  }

  /// Ends the call, and throws the first fault.
  void finish() const {
    if (record_.fault) record_.fault->raise();
  }

 private:
  default_float_mode mode_;
  host_reporter::first_fault record_;
};

/// The same on the GPU, where the next sync throws. On `staged` that is part of the call, and the
/// host has some of the work.
template <bool IsStaged>
class device_fault_check {
 public:
  explicit device_fault_check(const gpu& executor) : executor_(executor) {}

  template <class Policy>
  index_reporter reporter(Policy /*policy*/) {
    if (!detail::reports_invalid<Policy>()) return {};
    if (reporter_.record == nullptr) reporter_ = gpu_internals::reporter(executor_);
    return reporter_;
  }

  void finish() const {
    if (IsStaged) executor_.sync();
  }

 private:
  only_if<IsStaged, default_float_mode> mode_;
  const gpu& executor_;
  index_reporter reporter_;
};

template <class Executor>
using fault_check = std::conditional_t<std::is_base_of_v<cpu, Executor>, host_fault_check,
                                       device_fault_check<std::is_same_v<Executor, fed_gpu>>>;

/// Index `i` as a bin, or `no_bin` once it has been reported.
CUPRIM_DETAIL_CALLS_USER
template <class Indices, class Reporter>
CUPRIM_HOST_DEVICE std::size_t checked_bin(const Indices& indices, std::size_t i, std::size_t bins,
                                           const Reporter& reporter) {
  const auto index = detail::element(indices, i);
  if (detail::is_below(index, bins)) return static_cast<std::size_t>(index);
  if (reporter.record != nullptr)
    detail::report_fault(reporter, source_of<Indices>::fault(indices, i, bins));
  return no_bin;
}

#ifdef __CUDACC__
/// The whole warp calls it, each lane with the position of an invalid index or the input's size.
/// Reports cross the bus, so only one lane sends one.
template <class Indices>
__device__ void report_first_lane(const index_reporter& reporter, const Indices& indices,
                                  std::size_t position, std::size_t bins) {
  const unsigned offenders = __ballot_sync(full_warp, position < indices.size());
  if (static_cast<int>(lane_id()) != __ffs(static_cast<int>(offenders)) - 1) return;
  detail::checked_bin(indices, position, bins, reporter);
}

/// The whole block calls it, once its work is done. Only if some thread `met_one` does it look for
/// where among `positions` an invalid index was.
template <class Indices>
__device__ void report_invalid_among(const index_reporter& reporter, const Indices& indices,
                                     slice positions, std::size_t bins, bool met_one) {
  if (reporter.record == nullptr || __syncthreads_or(met_one) == 0) return;
  std::size_t i = positions.begin + threadIdx.x;
  while (i < positions.end && detail::is_below(detail::element(indices, i), bins)) i += blockDim.x;
  detail::report_first_lane(reporter, indices, i < positions.end ? i : indices.size(), bins);
}
#endif

}  // namespace detail
}  // namespace cuprim
