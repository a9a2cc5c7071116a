// The two kernels for a statistic of segments: one for whole segments, and one for a step of the
// long ones.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/segments/phases/teams.hpp>
#include <cuprim/runtime/launch.hpp>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
inline constexpr unsigned whole_warps = 4;
inline constexpr unsigned piece_warps = 2;

/// Runs the segments of the lanes from `next` up to `stop`, which lie from `begin` to `end` in the
/// tile. As many run at a time as leaves no lane with more than its even share of a tile.
template <class Job>
__device__ void run_teams(const Job& job, warp_tile<Job>& tile, std::size_t first_bin,
                          unsigned next, unsigned stop, unsigned begin, unsigned end) {
  const unsigned lane = tile.lane();
  for (unsigned team_bits = 5; next < stop; next += warp_lanes >> team_bits) {
    const auto fit = [&](unsigned bits) {
      const unsigned most = tile.tile_size / warp_lanes << bits >> tile.row_bits();
      return warp_lanes >> bits <= stop - next &&
             __all_sync(full_warp, lane - next >= warp_lanes >> bits || end - begin <= most);
    };
    for (team_bits = 5; team_bits > tile.row_bits() && fit(team_bits - 1);) --team_bits;
    const auto mine = static_cast<int>(next + (lane >> team_bits));
    const team_rows rows{1U << team_bits, cuprim::shuffle(begin, mine), cuprim::shuffle(end, mine)};
    warp_teams<Job> teams(tile, rows);
    job.run_whole(teams, first_bin + as_unsigned(mine), rows.end - rows.begin);
  }
}

/// A warp takes one strip of the columns of a batch of segments. Each lane reads the offsets of
/// one.
template <class Job>
__global__ void __launch_bounds__(whole_warps* warp_lanes, CUPRIM_DETAIL_UNBOUNDED_CALLS ? 1 : 6)
    whole_segments_kernel(const __grid_constant__ Job job) {
  __shared__ typename warp_tile<Job>::storage shared[whole_warps];
  // The shuffle tells the compiler that the lanes agree.
  const unsigned warp = __shfl_sync(full_warp, threadIdx.x / warp_lanes, 0);
  const std::size_t number = std::size_t{blockIdx.x} * whole_warps + warp;
  const std::size_t strips = is_rows<typename Job::values_type> ? job.plan.strips : 1;
  const auto offsets = job.offsets.good();
  const std::size_t first_bin = number / strips * job.plan.batch;
  if (first_bin >= offsets.bins()) return;
  warp_tile<Job> tile(shared[warp], job, number % strips);

  const unsigned lane = tile.lane();
  const auto bins =
      static_cast<unsigned>(detail::lesser(offsets.bins() - first_bin, job.plan.batch));
  const slice own = offsets.items_of(first_bin + detail::lesser(lane, bins - 1));
  for (unsigned next = 0, stop; next < bins; next = stop) {
    // The warp takes as many segments as fit a tile, down to a power of two so that every team is
    // busy.
    const std::size_t first = cuprim::shuffle(own.begin, static_cast<int>(next));
    const unsigned fitting =
        __ballot_sync(full_warp, lane - next < bins - next &&
                                     own.end - first <= tile.tile_size >> tile.row_bits());
    stop = next + (1U << (detail::bit_length(count_bits(fitting) | 1U) - 1));
    const std::size_t last = cuprim::shuffle(own.end, static_cast<int>(stop - 1));
    if (last - first > job.plan.longest) {
      if (number % strips != 0) continue;
      const std::size_t entry = cuprim::shuffle(
          lane == 0 ? job.long_segments.add({{first, last}, first_bin + next}) : 0, 0);
      for (std::size_t j = lane; j < job.width(); j += warp_lanes) job.totals_of(entry, j).clear();
    } else if (first != last) {
      tile.open(first, static_cast<unsigned>(last - first));
      detail::run_teams(job, tile, first_bin, next, stop, static_cast<unsigned>(own.begin - first),
                        static_cast<unsigned>(own.end - first));
    }
  }
}

/// The planes of a `limb_table` that serves every phase.
template <class... Phases>
constexpr int planes_for(phase_list<Phases...> /*phases*/) {
  return detail::greatest(Phases::accumulator::words...) + 1;
}

template <int Planes, class Job>
__global__ void __launch_bounds__(piece_warps* warp_lanes, CUPRIM_DETAIL_UNBOUNDED_CALLS ? 1 : 10)
    pieces_kernel(const __grid_constant__ Job job, unsigned step) {
  __shared__ typename warp_tile<Job>::storage shared[piece_warps];
  __shared__ unsigned limbs[piece_warps][Planes * warp_lanes];
  const unsigned warp = __shfl_sync(full_warp, threadIdx.x / warp_lanes, 0);
  const std::size_t strips = is_rows<typename Job::values_type> ? job.plan.strips : 1;
  for (std::size_t number = blockIdx.x * piece_warps + warp;
       number < job.long_segments.pieces() * strips; number += gridDim.x * piece_warps) {
    const auto [owner, items] = job.long_segments[number / strips];
    if (!job.takes_step(step, owner, number / strips)) continue;
    const auto rows = static_cast<unsigned>(items.size());
    warp_tile<Job> tile(shared[warp], job, number % strips);
    tile.open(items.begin, rows);
    warp_teams<Job> team(tile, {warp_lanes, 0, rows}, limbs[warp]);
    job.run_step(team, step, owner);
  }
}
#endif

template <class Statistic, class Values, class Out>
statistic_plan plan_statistic(const gpu& executor, const Values& values, std::size_t bins) {
  statistic_plan plan = detail::plan_gpu_statistic(
      gpu_internals::planning(executor).limits, values.size(), bins, detail::width_of(values),
      tile_elements<tile_word<Statistic, typename Out::value_type>>);
  if constexpr (is_rows<Values>) {
    if (detail::has_aligned_columns<tile_columns<Values>>(values))
      plan.columns = tile_columns<Values>;
  }
  return plan;
}

template <class Job>
void run_statistic([[maybe_unused]] const gpu& executor, [[maybe_unused]] const Job& job,
                   [[maybe_unused]] bool may_be_long) {
  detail::require_cuda_compiler<Job>();
#ifdef __CUDACC__
  const std::size_t batches = detail::ceil_div(job.offsets.offsets.size() - 1, job.plan.batch);
  detail::launch_own(
      executor,
      {detail::ceil_div(batches * job.plan.strips, whole_warps), whole_warps * warp_lanes},
      whole_segments_kernel<Job>, job);
  constexpr int planes = detail::planes_for(typename Job::statistic_type::phases{});
  const std::size_t blocks =
      std::size_t{10} * gpu_internals::planning(executor).limits.multiprocessors;
  for (unsigned step = 0; may_be_long && step < Job::totals::steps; ++step)
    detail::launch_own(executor, {blocks, piece_warps * warp_lanes}, pieces_kernel<planes, Job>,
                       job, step);
#endif
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
