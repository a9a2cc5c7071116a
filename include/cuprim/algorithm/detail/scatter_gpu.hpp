// The two kernels behind the scatter family.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/scatter_block.hpp>
#include <cuprim/algorithm/detail/scatter_plan.hpp>
#include <cuprim/runtime/launch.hpp>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
template <class Target, class Indices, class Values>
__global__ void __launch_bounds__(scatter_threads<Target>, 1)
    scatter_kernel(Target target, const __grid_constant__ Indices indices,
                   const __grid_constant__ Values values, const __grid_constant__ scatter_plan plan,
                   index_reporter reporter) {
  extern __shared__ uint4 scatter_storage[];
  const std::size_t invalid =
      scatter_block<Target, Indices, Values>(scatter_storage, target, indices, values, plan,
                                             reporter.record != nullptr)
          .run();
  report_first_lane(reporter, indices, invalid, plan.bins);
}

/// For inputs too short to repay the set-up of `scatter_kernel`. Lanes take consecutive elements,
/// as in a plain atomic kernel, so that whatever misses the small table coalesces as well as it
/// would there.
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
    if (!is_below(bin, plan.bins)) invalid = at;
    const auto key = static_cast<unsigned>(static_cast<std::size_t>(bin) - plan.window.begin);
    table.update({plan.covers(bin) ? key : no_key, Target::lift(term)});
  }
  table.drain();
  report_first_lane(reporter, indices, invalid, plan.bins);
}
#endif

/// Updates the bins in `window`, and reports an index that is not below `bins`.
template <class Target, class Indices, class Values>
void run_scatter([[maybe_unused]] const gpu& executor, [[maybe_unused]] const Target& target,
                 [[maybe_unused]] const Indices& indices, [[maybe_unused]] const Values& values,
                 [[maybe_unused]] std::size_t bins, [[maybe_unused]] slice window,
                 [[maybe_unused]] const index_reporter& reporter) {
  require_cuda_compiler<Target>();
#ifdef __CUDACC__
  window.end = reachable<typename Indices::value_type>(window.end);
  window.begin = lesser(window.begin, window.end);
  const scatter_plan plan = plan_scatter<Target>(
      gpu_internals::device(executor), layout_for<scatter_pack>(indices.items, indices.size()),
      item_bytes<decltype(indices.items)> + item_bytes<decltype(values.items)>, bins, window);
  launch_own(executor,
             {plan.blocks, plan.threads, plan.shape.bytes<typename Target::cells>() + sieve_bytes},
             plan.is_short ? short_scatter_kernel<Target, Indices, Values>
                           : scatter_kernel<Target, Indices, Values>,
             target, indices, values, plan, reporter);
#endif
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
