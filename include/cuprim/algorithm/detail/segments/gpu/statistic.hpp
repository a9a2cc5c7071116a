// The two kernels for a statistic of segments: one for whole segments, and one for a step of the
// long ones.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/segments/gpu/teams.hpp>
#include <cuprim/runtime/launch.hpp>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
inline constexpr unsigned whole_warps = 4;
inline constexpr unsigned piece_warps = 2;

/// A warp takes one strip of the columns of a batch of segments, as many at a time as it can form
/// teams for. No lane then has more of a tile than its even share.
template <class Job>
__global__ void __launch_bounds__(whole_warps* warp_lanes, CUPRIM_DETAIL_UNBOUNDED_CALLS ? 1 : 8)
    whole_segments_kernel(const __grid_constant__ Job job) {
  __shared__ typename warp_teams<Job>::storage shared[whole_warps];
  // The shuffle tells the compiler that the lanes agree.
  const unsigned warp = __shfl_sync(full_warp, threadIdx.x / warp_lanes, 0);
  const unsigned lane = threadIdx.x % warp_lanes;
  const std::size_t number = std::size_t{blockIdx.x} * whole_warps + warp;
  const std::size_t strips = is_rows<typename Job::values_type> ? job.plan.strips : 1;
  const auto offsets = job.offsets.good();
  const std::size_t first_bin = number / strips * job.plan.batch;
  if (first_bin >= offsets.bins()) return;
  warp_teams<Job> teams(shared[warp], job, number % strips);

  const auto bins = static_cast<unsigned>(detail::lesser(offsets.bins() - first_bin, job.plan.batch));
  const slice own = offsets.items_of(first_bin + detail::lesser(lane, bins - 1));
  const auto length = static_cast<unsigned>(detail::lesser(own.size(), job.plan.longest + 1));
  for (unsigned next = 0, taken; next < bins; next += taken) {
    const auto fit = [&](unsigned team_bits) {
      const bool is_among = lane - next < warp_lanes >> team_bits;
      return __all_sync(full_warp, !is_among || length <= teams.depth << team_bits >> teams.group_bits());
    };
    unsigned team_bits = 5;
    while (team_bits > teams.group_bits() && warp_lanes >> team_bits < bins - next && fit(team_bits - 1)) --team_bits;
    taken = detail::lesser(warp_lanes >> team_bits, bins - next);

    const std::size_t first = cuprim::shuffle(own.begin, static_cast<int>(next));
    const std::size_t last = cuprim::shuffle(own.end, static_cast<int>(next + taken - 1));
    if (last - first > job.plan.longest) {
      if (number % strips != 0) continue;
      const std::size_t entry =
          cuprim::shuffle(lane == 0 ? job.long_segments.add({{first, last}, first_bin + next}) : 0, 0);
      for (std::size_t j = lane; j < job.width(); j += warp_lanes) job.totals_of(entry, j).clear();
    } else if (first != last) {
      const unsigned mine = next + (lane >> team_bits);
      const unsigned begin = cuprim::shuffle(static_cast<unsigned>(own.begin - first), static_cast<int>(mine));
      const unsigned rows = cuprim::shuffle(length, static_cast<int>(mine)) * (mine < bins ? 1 : 0);
      teams.assign(first, static_cast<unsigned>(last - first), team_bits, mine < bins ? begin : 0, mine < bins ? begin + rows : 0);
      job.run_whole(teams, first_bin + mine, rows);
    }
  }
  teams.report_absent();
}

/// The planes of a `limb_table` that serves every phase.
template <class... Phases>
constexpr int planes_for(phase_list<Phases...> /*phases*/) {
  return detail::greatest(Phases::accumulator::words...) + 1;
}

template <int Planes, class Job>
__global__ void __launch_bounds__(piece_warps* warp_lanes, CUPRIM_DETAIL_UNBOUNDED_CALLS ? 1 : 16)
    pieces_kernel(const __grid_constant__ Job job, unsigned step) {
  __shared__ typename warp_teams<Job>::storage shared[piece_warps];
  __shared__ unsigned limbs[piece_warps][Planes * warp_lanes];
  const unsigned warp = __shfl_sync(full_warp, threadIdx.x / warp_lanes, 0);
  const std::size_t strips = is_rows<typename Job::values_type> ? job.plan.strips : 1;
  for (std::size_t number = blockIdx.x * piece_warps + warp;
       number < job.long_segments.pieces() * strips; number += gridDim.x * piece_warps) {
    const auto [owner, items] = job.long_segments[number / strips];
    if (!job.takes_step(step, owner, number / strips)) continue;
    warp_teams<Job> team(shared[warp], job, number % strips, limbs[warp]);
    const auto rows = static_cast<unsigned>(items.size());
    team.assign(items.begin, rows, 5, 0, rows);
    job.run_step(team, step, owner);
    if (step == 0) team.report_absent();
  }
}
#endif

template <class Statistic, class Values, class Out>
statistic_plan plan_statistic(const gpu& executor, const Values& values, std::size_t bins) {
  return detail::plan_gpu_statistic(gpu_internals::planning(executor).limits, values.size(), bins,
                                    detail::width_of(values),
                                    32 * tile_depth<tile_word<Statistic, typename Out::value_type>>);
}

template <class Job>
void run_statistic([[maybe_unused]] const gpu& executor, [[maybe_unused]] const Job& job,
                   [[maybe_unused]] bool may_be_long) {
  detail::require_cuda_compiler<Job>();
#ifdef __CUDACC__
  const std::size_t batches = ceil_div(job.offsets.offsets.size() - 1, job.plan.batch);
  detail::launch_own(executor, {ceil_div(batches * job.plan.strips, whole_warps), whole_warps * warp_lanes},
                     whole_segments_kernel<Job>, job);
  constexpr int planes = detail::planes_for(typename Job::statistic_type::phases{});
  const std::size_t blocks = std::size_t{16} * gpu_internals::planning(executor).limits.multiprocessors;
  for (unsigned step = 0; may_be_long && step < Job::totals::steps; ++step)
    detail::launch_own(executor, {blocks, piece_warps * warp_lanes}, pieces_kernel<planes, Job>, job, step);
#endif
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
