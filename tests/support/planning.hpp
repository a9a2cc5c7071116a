// For tests that plan for another chip, or that choose or watch a scatter's strategies.
#pragma once

#include <algorithm>
#include <cuprim/cuprim.hpp>
#include <string>

#include "support/chips.hpp"

namespace test {

using cuprim::detail::strategy;

inline constexpr const char* strategy_names[] = {
    "automatic",      "direct", "small_table", "counters", "table",
    "periodic_flush", "passes", "buckets",     "sort",     "owners"};

inline cuprim::detail::device_limits limits_of(const cuprim::gpu& gpu) {
  return cuprim::detail::gpu_internals::limits(gpu);
}

/// A size that gets the kernel for long inputs, on this machine's GPU if it has one.
[[maybe_unused]] static std::size_t long_input() {
  std::size_t multiprocessors = 100;
#ifdef __CUDACC__
  if (cuprim::gpu_count() > 0) multiprocessors = cuprim::gpu{}.multiprocessors();
#endif
  return (cuprim::detail::tuning::max_short_share + 2500) * multiprocessors + 3;
}

/// Gives an executor that plans for `limits`, as far as the real card has that much shared memory.
class watched_gpu {
 public:
  watched_gpu(const cuprim::gpu& real, cuprim::detail::device_limits limits,
              strategy forced = strategy::automatic)
      : run_(cuprim::gpu{real.stream()}, 1, 0U),
        overrides_{limits, static_cast<unsigned>(forced), run_.data()},
        gpu(cuprim::detail::gpu_internals::overridden(real, overrides_)) {
    overrides_.limits.max_shared_bytes =
        std::min(limits.max_shared_bytes, limits_of(real).max_shared_bytes);
  }
  watched_gpu(const watched_gpu&) = delete;
  watched_gpu& operator=(const watched_gpu&) = delete;

  /// The names of the strategies that any block has taken since the last call, in their enum's
  /// order.
  std::string strategies_run() {
    const unsigned bits = run_.to_host()[0];
    CUPRIM_CHECK(cudaMemsetAsync(run_.data(), 0, sizeof(unsigned), gpu.stream()));
    std::string names;
    for (unsigned i = 0; i < std::size(strategy_names); ++i) {
      if ((bits >> i & 1U) != 0)
        names += (names.empty() ? "" : " ") + std::string(strategy_names[i]);
    }
    return names;
  }

 private:
  cuprim::device_buffer<unsigned> run_;
  cuprim::detail::plan_overrides overrides_;

 public:
  const cuprim::gpu gpu;
};

}  // namespace test
