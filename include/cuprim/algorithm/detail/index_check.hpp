// The invalid-index rule, for each executor: apply every valid index, then tell of one invalid one.
#pragma once

#include <cstddef>
#include <cuprim/bits/shuffle.hpp>
#include <cuprim/runtime/cpu.hpp>
#include <cuprim/runtime/detail/bad_index.hpp>
#include <cuprim/runtime/gpu.hpp>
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
  static_assert(is_one_of<Policy, report_invalid_t, skip_invalid_t>,
                "cuprim: the last argument can only be cuprim::skip_invalid");
  return std::is_same_v<Policy, report_invalid_t>;
}

/// Where the host's threads leave an invalid index.
class host_reporter {
 public:
  void report(const bad_index& fault) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!fault_ || fault.position < fault_->position) fault_ = fault;
  }

  void throw_if_reported() const {
    if (fault_) fault_->raise();
  }

 private:
  std::mutex mutex_;
  std::optional<bad_index> fault_;
};

/// Calls `work(reporter)` with the executor's kind of reporter.
template <class Policy, class Work>
void with_index_check(const cpu& /*executor*/, Policy /*policy*/, const Work& work) {
  host_reporter reporter;
  work(reporter);
  if (reports_invalid<Policy>()) reporter.throw_if_reported();
}

template <class Policy, class Work>
void with_index_check(const gpu& executor, Policy /*policy*/, const Work& work) {
  index_reporter reporter =
      reports_invalid<Policy>() ? gpu_internals::reporter(executor) : index_reporter{};
  work(reporter);
}

#ifdef __CUDACC__
/// The whole warp calls it, each lane with the position of an invalid index or the input's size.
/// Reports cross the bus, so only one lane sends one.
template <class Indices>
__device__ void report_first_lane(const index_reporter& reporter, const Indices& indices,
                                  std::size_t position, std::size_t bins) {
  const unsigned offenders = __ballot_sync(full_warp, position < indices.size());
  if (static_cast<int>(lane_id()) != __ffs(static_cast<int>(offenders)) - 1) return;
  const typename Indices::value_type index = indices.items[position];
  report(reporter, bad_index::of(position, index, bins));
}
#endif

}  // namespace detail
}  // namespace cuprim
