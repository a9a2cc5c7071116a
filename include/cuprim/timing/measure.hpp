#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cuprim/runtime/buffer.hpp>
#include <cuprim/runtime/cpu.hpp>
#include <cuprim/timing/timer.hpp>
#include <vector>

namespace cuprim {

struct measure_options {
  /// Calls are timed in batches that last at least this many seconds.
  double tolerance = 1e-3;
  /// Sampling ends once there are five samples and their spread is this small,
  double max_spread = 0.01;
  /// or once this many seconds have passed.
  double time_limit = 1.0;
  /// On `gpu`: time one call at a time, and empty the L2 cache before each.
  bool flush_l2 = false;
};

struct measurement {
  double seconds;     // the median time of one call
  double minimum;     // the least
  double spread;      // the interquartile range, as a fraction of the median
  std::size_t count;  // of samples
};

namespace detail {

inline double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline measurement summarize(const std::vector<double>& sorted) {
  const std::size_t n = sorted.size();
  const double median = (sorted[(n - 1) / 2] + sorted[n / 2]) / 2;
  const double range = sorted[n - 1 - n / 4] - sorted[n / 4];
  return {median, sorted.front(), median > 0 ? range / median : 0, n};
}

/// `time_batch(calls)` makes that many calls and returns the seconds they took.
template <class TimeBatch>
measurement sample(const measure_options& options, bool batched, TimeBatch time_batch) {
  if (!(options.tolerance >= 0 && options.max_spread >= 0 && options.time_limit >= 0)) {
    throw argument_error("measure: tolerance, max_spread and time_limit must not be negative");
  }
  time_batch(1);  // loads kernels, fills pools and warms caches
  const auto start = std::chrono::steady_clock::now();
  const auto has_time = [&] { return seconds_since(start) < options.time_limit; };

  constexpr std::size_t max_calls = std::size_t{1} << 30U;  // the compiler may have removed them
  std::size_t calls = 1;
  double batch = time_batch(calls);
  while (batched && batch < options.tolerance && calls < max_calls && has_time()) {
    calls *= 2;
    batch = time_batch(calls);
  }

  std::vector<double> sorted;
  while (true) {
    const double each = batch / static_cast<double>(calls);
    sorted.insert(std::upper_bound(sorted.begin(), sorted.end(), each), each);
    const measurement result = summarize(sorted);
    if ((result.count >= 5 && result.spread <= options.max_spread) || !has_time()) return result;
    batch = time_batch(calls);
  }
}

}  // namespace detail

/// Times the work that `function()` queues on the executor's stream. It calls the function many
/// times, waits, and throws as `gpu::sync` does.
template <class Function>
measurement measure(const gpu& executor, Function&& function, const measure_options& options = {}) {
  const std::size_t l2_bytes = detail::gpu_internals::limits(executor).l2_bytes;
  device_buffer<char> filler(executor, options.flush_l2 ? 2 * l2_bytes : 0);
  timer clock(executor);
  return detail::sample(options, !options.flush_l2, [&](std::size_t calls) {
    const char zero = 0;
    detail::fill_by_copies(executor, filler.data(), filler.size(), &zero, 1);
    clock.start();
    for (std::size_t i = 0; i < calls; ++i) function();
    const double seconds = clock.seconds();
    (executor.check)();
    return seconds;
  });
}

/// Times `function()` by the host's clock.
template <class Function>
measurement measure(const cpu& /*executor*/, Function&& function,
                    const measure_options& options = {}) {
  return detail::sample(options, true, [&](std::size_t calls) {
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < calls; ++i) function();
    return detail::seconds_since(start);
  });
}

}  // namespace cuprim
