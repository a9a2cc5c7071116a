// Scatter of inputs too short to repay the set-up of `scatter_kernel`.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/scatter/plan.hpp>
#include <cuprim/atomic/detail/table/combiner.hpp>
#include <cuprim/runtime/launch.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

/// Lanes take consecutive elements, as in a plain atomic kernel, so that whatever misses the small
/// table coalesces as well as it would there.
template <class Target, class Indices, class Values>
__global__ void __launch_bounds__(scatter_threads<Target>)
    short_scatter_kernel(Target target, Indices indices, Values values, scatter_plan plan,
                         index_reporter reporter) {
  extern __shared__ uint4 scatter_storage[];
  using index = typename Indices::value_type;
  using value = typename Values::value_type;
  const auto count = static_cast<unsigned>(indices.size());
  const unsigned each = ceil_div(count, gridDim.x * blockDim.x) * blockDim.x;
  const unsigned end = lesser(each * (blockIdx.x + 1), count);
  unsigned at = each * blockIdx.x + threadIdx.x;
  index next_bin = indices.items[lesser(at, count - 1)];
  value next_term = values.items[lesser(at, count - 1)];

  combiner<Target> table(scatter_storage, plan.shape, target, {threadIdx.x, blockDim.x});
  table.open(plan.window.begin);
  unsigned invalid = count;
  for (; at < end; at += blockDim.x) {
    const index bin = next_bin;
    const value term = next_term;
    next_bin = indices.items[lesser(at + blockDim.x, end - 1)];
    next_term = values.items[lesser(at + blockDim.x, end - 1)];
    if (!detail::is_below(bin, plan.bins)) invalid = at;
    const auto key = static_cast<unsigned>(static_cast<std::size_t>(bin) - plan.window.begin);
    table.update({plan.covers(bin) ? key : no_key, Target::lift(term)});
  }
  table.drain();
  detail::report_first_lane(reporter, indices, invalid, plan.bins);
}

/// As `run_scatter`, for fewer than 2^31 elements, with a launch for each 2^31 bins.
template <class Target, class Indices, class Values>
void run_short_scatter(const gpu& executor, const Target& target, const Indices& indices,
                       const Values& values, std::size_t bins, slice window,
                       const index_reporter& reporter) {
  window = detail::reachable_part<typename Indices::value_type>(window);
  do {
    const slice part{window.begin, lesser(window.begin + max_per_block, window.end)};
    const scatter_plan plan = detail::plan_short_scatter<Target>(gpu_internals::limits(executor),
                                                                 indices.size(), bins, part);
    detail::launch_own(
        executor, {plan.blocks, plan.threads, plan.shape.bytes<typename Target::cells>()},
        short_scatter_kernel<Target, Indices, Values>, target, indices, values, plan, reporter);
    window.begin = part.end;
  } while (window.begin < window.end);
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
