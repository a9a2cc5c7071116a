// Sets one element to the exact total of some terms, on each executor.
#pragma once

#include <cstdint>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/algorithm/detail/segments/whole/cpu.hpp>
#include <cuprim/algorithm/detail/segments/whole/gpu.hpp>
#include <cuprim/algorithm/detail/staged/feed.hpp>
#include <cuprim/runtime/staged.hpp>
#include <type_traits>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

template <class Out = float, class Terms>
void add_whole(const fed_gpu& executor, const Terms& terms, total_ref<std::int64_t> total,
               const index_reporter& reporter) {
  const auto queue = [&](chunk_slot& slot, std::size_t first, std::size_t /*count*/,
                         const auto& chunk) {
    detail::add_whole<Out>(slot.executor(), chunk, total, detail::from_position(reporter, first));
  };
  detail::feed(executor, terms.size(), 0, queue, terms);
}

/// Owns the limbs of one total at a time, where the executor needs any for `count` terms.
template <class Executor, class Wide>
class whole_sum {
  static constexpr std::size_t words = exact_format<Wide>::words;

 public:
  whole_sum(const Executor& executor, std::size_t count)
      : words_(executor, std::is_same_v<Executor, gpu> &&
                                 detail::whole_sum_blocks(gpu_internals::planning(executor).limits,
                                                          count) == 1
                             ? 0
                             : words) {}

  template <class Terms, class Out>
  void set([[maybe_unused]] const Executor& executor, [[maybe_unused]] const Terms& terms,
           [[maybe_unused]] Out* out) {
    detail::require_cuda_compiler<Terms>();
#ifdef __CUDACC__
    if constexpr (std::is_same_v<Executor, gpu>) {
      if (words_.empty()) return detail::launch_whole_sum(executor, terms, {}, out, {});
    }
    const device_guard guard(executor.device());
    CUPRIM_CHECK(
        ::cudaMemsetAsync(words_.data(), 0, words * sizeof(std::int64_t), executor.stream()));
    detail::add_whole<Out>(executor, terms, {words_.data(), 1}, index_reporter{});
    detail::launch_own(executor, {1, warp_lanes}, round_whole_kernel<Wide, Out>, words_.data(),
                       out);
#endif
  }

 private:
  device_buffer<std::int64_t> words_;
};

template <class Wide>
class whole_sum<cpu, Wide> {
 public:
  whole_sum(const cpu& /*executor*/, std::size_t /*count*/) {}

  template <class Terms, class Out>
  void set(const cpu& executor, const Terms& terms, Out* out) {
    array<std::int64_t, exact_format<Wide>::words> words{};
    detail::add_whole(executor, terms, {words.items, 1}, host_reporter{});
    exact_accumulator<Wide>{}.round({words.items, 1}, *out);
  }
};

/// Calls `work(runner, out)`, and returns what that leaves in `out`, a `T` in the runner's memory.
template <class T, class Work>
T fetch_result(const char* /*function*/, const cpu& executor, const Work& work) {
  uninitialized<T> result;
  work(executor, &result.value);
  return result.value;
}

template <class T, class Runner, class Work,
          std::enable_if_t<std::is_base_of_v<gpu, Runner>, int> = 0>
T fetch_result(const char* function, const Runner& runner, const Work& work) {
  if (detail::is_capturing(runner)) {
    detail::throw_argument_error(
        {function, ": it waits, so it cannot be captured in a graph; give it an output"});
  }
  device_buffer<T> result(runner, 1);
  work(runner, result.data());
  return result.to_host()[0];
}

template <class T, class Work>
T fetch_result(const char* function, const staged& executor, const Work& work) {
  return detail::fetch_result<T>(function, fed_gpu(executor), work);
}

/// Calls `work(runner, out)` so that it sets `*out`, which is in the executor's memory.
template <class Executor, class T, class Work>
void store_result([[maybe_unused]] const char* function, const Executor& executor, T* out,
                  const Work& work) {
  if constexpr (std::is_same_v<Executor, staged>) {
    *out = detail::fetch_result<T>(function, executor, work);
  } else {
    work(executor, out);
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
