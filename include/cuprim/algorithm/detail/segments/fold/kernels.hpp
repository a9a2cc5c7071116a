// The two kernels for segments: one walks the shares, and one joins what they leave.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/columns.hpp>
#include <cuprim/algorithm/detail/segments/fold/warp.hpp>
#include <cuprim/runtime/launch.hpp>

namespace cuprim::detail {

template <class State, class Values>
inline constexpr int wide_lane_columns =
    is_rows<Values> ? detail::most_lane_columns(
                          detail::greater(sizeof(State), sizeof(typename Values::value_type)))
                    : 1;

inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
inline constexpr unsigned joining_warps = lesser(tuning::busy_threads / warp_lanes, 16U);

template <int Columns, class Job>
__global__ void __launch_bounds__(tuning::walking_warps* warp_lanes,
                                  CUPRIM_DETAIL_UNBOUNDED_CALLS
                                      ? 1
                                      : segment_warp<Columns, Job>::blocks)
    segment_kernel(const __grid_constant__ Job job, const segment_plan plan) {
  using walker = segment_warp<Columns, Job>;
  __shared__ typename walker::storage shared[tuning::walking_warps];
  // The shuffle tells the compiler that the lanes agree.
  const unsigned warp = __shfl_sync(full_warp, threadIdx.x / warp_lanes, 0);
  const std::size_t number = std::size_t{blockIdx.x} * tuning::walking_warps + warp;
  const std::size_t strips = is_rows<typename Job::values_type> ? plan.strips : 1;
  if (number >= plan.shares * strips) return;
  walker(shared[warp], job, plan, number / strips, number % strips).run();
}

/// Each warp finishes the bin of one share's head. Only a block's first such bin can have begun in
/// an earlier block, and however long ago that was, all the warps help with it.
template <int Columns, class Job>
__global__ void __launch_bounds__(joining_warps* warp_lanes)
    join_kernel(const __grid_constant__ Job job, const segment_plan plan) {
  const segment_lanes<Columns, Job> lanes(job, plan, blockIdx.x % plan.strips);
  using states = typename segment_lanes<Columns, Job>::states;
  alignas(states) __shared__ unsigned char storage[joining_warps * warp_lanes * sizeof(states)];
  auto* const earlier = reinterpret_cast<states*>(storage);

  const unsigned warp = threadIdx.x / warp_lanes;
  const std::size_t first = blockIdx.x / plan.strips * joining_warps;
  const std::size_t share = first + warp;
  const share_head head = share < plan.shares ? job.carries.about[share] : share_head{};
  const std::size_t oldest = job.carries.about[first].first_share;
  if (__syncthreads_or(head.ends) == 0) return;

  const auto tails = [&](std::size_t from, std::size_t end, unsigned step) {
    states sums = lanes.identity();
#pragma unroll 4
    for (std::size_t share = from + lanes.group(); share < (lanes.works() ? end : 0); share += step)
      lanes.merge(sums, lanes.carry(job.carries.tails, share));
    return sums;
  };
  states sums = tails(oldest + warp * lanes.groups(), first, joining_warps * lanes.groups());
  lanes.collect(sums);
  earlier[threadIdx.x] = sums;
  __syncthreads();

  if (!head.ends || !Job::must_finish(head.items)) return;
  sums = tails(greater(head.first_share, first), share, lanes.groups());
  for (unsigned i = lanes.group(); head.first_share < first && i < joining_warps;
       i += lanes.groups())
    lanes.merge(sums, earlier[i * warp_lanes + lanes.member()]);
  lanes.collect(sums);
  if (lanes.group() != 0 || !lanes.works()) return;
  lanes.merge(sums, lanes.carry(job.carries.heads, share));
  lanes.finish(sums, head.bin, head.items);
}

template <int Columns, class Job>
void launch_segments(const gpu& executor, const segment_plan& plan, const Job& job) {
  detail::launch_own(executor,
                     {ceil_div(plan.shares * plan.strips, tuning::walking_warps),
                      tuning::walking_warps * warp_lanes},
                     segment_kernel<Columns, Job>, job, plan);
  detail::launch_own(
      executor, {ceil_div(plan.shares, joining_warps) * plan.strips, joining_warps * warp_lanes},
      join_kernel<Columns, Job>, job, plan);
}
#endif

template <class Reducer, class Values, class Out>
segment_plan plan_segments(const gpu& executor, const Values& values,
                           [[maybe_unused]] const Out& out, std::size_t segments) {
  constexpr int wide = wide_lane_columns<typename Reducer::state, Values>;
  int columns = 1;
  if constexpr (wide > 1) {
    if (detail::has_aligned_columns<wide>(values) && detail::has_aligned_columns<wide>(out))
      columns = wide;
  }
  return detail::plan_gpu_segments(gpu_internals::planning(executor).limits, values.size(),
                                   segments, detail::width_of(values), columns,
                                   detail::lane_items_of<Reducer, Values>(columns));
}

template <class Job>
void run_segments([[maybe_unused]] const gpu& executor, [[maybe_unused]] const segment_plan& plan,
                  [[maybe_unused]] const Job& job) {
  detail::require_cuda_compiler<Job>();
#ifdef __CUDACC__
  if (plan.columns == 1) return detail::launch_segments<1>(executor, plan, job);
  constexpr int wide = wide_lane_columns<typename Job::state, typename Job::values_type>;
  detail::launch_segments<wide>(executor, plan, job);
#endif
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
