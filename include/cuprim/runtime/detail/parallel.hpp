// Divides work among host threads.
#pragma once

#include <cstddef>
#include <cuprim/core/detail/index.hpp>
#include <cuprim/runtime/cpu.hpp>
#include <cuprim/runtime/detail/thread_pool.hpp>

namespace cuprim::detail {

/// How many threads `count` simple steps deserve. Waking one costs some tens of microseconds.
inline unsigned workers_for(const cpu& executor, std::size_t count) {
  constexpr std::size_t steps_per_worker = std::size_t{1} << 16U;
  return static_cast<unsigned>(lesser(greater(count / steps_per_worker, 1), executor.threads()));
}

/// Calls `work(0)` to `work(workers - 1)` in parallel; they must not wait for each other. When all
/// have ended, rethrows the first exception that any threw.
template <class Work>
void run_workers(unsigned workers, const Work& work) {
  if (workers == 1) return work(0U);
  thread_pool<>::run(workers, &work, [](const void* erased, unsigned worker) {
    (*static_cast<const Work*>(erased))(worker);
  });
}

/// Part `part` of [0, count), cut into `parts` parts of nearly equal size.
CUPRIM_HOST_DEVICE inline slice slice_of(std::size_t count, unsigned parts, unsigned part) {
  const std::size_t each = count / parts;
  const std::size_t extra = count % parts;
  return {part * each + lesser(extra, part), (part + 1) * each + lesser(extra, part + 1)};
}

/// Calls `step(i)` for each i below `count`.
template <class Step>
void parallel_for(const cpu& executor, std::size_t count, const Step& step) {
  const unsigned workers = workers_for(executor, count);
  detail::run_workers(workers, [&](unsigned worker) {
    Step own = step;  // a local copy cannot alias what the step writes, so it stays in registers
    const slice mine = slice_of(count, workers, worker);
    for (std::size_t i = mine.begin; i < mine.end; ++i) own(i);
  });
}

}  // namespace cuprim::detail
