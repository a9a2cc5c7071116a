// Merging the updates of lanes that have the same key. A lane whose update went to another is left
// with `no_key`. If the accumulator refuses any sum, every lane keeps what it had.
#pragma once

#include <cuprim/atomic/detail/destination.hpp>
#include <cuprim/atomic/detail/table/shape.hpp>
#include <cuprim/bits/shuffle.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// Combines the updates that have one key into the first lane that has it. All of `lanes` call it.
template <class Accumulator, class Partial>
__device__ keyed<Partial> merge_equal_keys(const Accumulator& accumulator,
                                           const keyed<Partial>& update,
                                           unsigned lanes = full_warp) {
  const unsigned lane = lane_id();
  const unsigned peers = __match_any_sync(lanes, update.key);
  // Each key's lanes form a chain, and every step doubles the reach of its links.
  int next = update.key == no_key ? -1 : __ffs(static_cast<int>(peers & ~1U << lane)) - 1;
  Partial sum = update.value;
  bool combined = true;
  while (__any_sync(lanes, next >= 0)) {
    const int from = next >= 0 ? next : static_cast<int>(lane);
    const Partial theirs = cuprim::shuffle(sum, from, lanes);
    if (next >= 0) combined = accumulator.combine(sum, theirs) && combined;
    next = __shfl_sync(lanes, next, from);
  }
  if (Accumulator::may_refuse && !__all_sync(lanes, combined)) return update;
  return {(peers & ((1U << lane) - 1)) == 0 ? update.key : no_key, sum};
}

/// Those of `lanes` that have the key of the next one. All of them call it.
__device__ inline unsigned repeats_among(unsigned key, unsigned lanes) {
  const unsigned lane = lane_id();
  const unsigned above = lanes & ~1U << lane;
  const int next = above != 0 ? __ffs(static_cast<int>(above)) - 1 : static_cast<int>(lane);
  const unsigned next_key = __shfl_sync(lanes, key, next);
  return __ballot_sync(lanes, next_key == key && above != 0 && key != no_key);
}

/// Runs of one key, among lanes that lie `stride` apart. The whole warp makes it.
struct lane_runs {
  unsigned stride;
  bool follows;  // this lane has the key of the one before it
  unsigned followers;

  __device__ explicit lane_runs(unsigned key, unsigned distance = 1)
      : stride(distance),
        follows(__shfl_up_sync(full_warp, key, stride) == key && lane_id() >= stride &&
                key != no_key),
        followers(__ballot_sync(full_warp, follows)) {}
};

/// Combines each run into its first lane. The whole warp calls it. `Unrolled` is only for a stride
/// of 1. It is faster for long runs, but takes more registers than the scatter kernels can spare.
template <bool Unrolled = false, class Accumulator, class Partial>
__device__ keyed<Partial> merge_runs(const Accumulator& accumulator, const keyed<Partial>& update,
                                     const lane_runs& runs) {
  // A lane's bit says that its run reaches the lane `step` above it.
  unsigned links = runs.followers >> runs.stride;
  Partial sum = update.value;
  bool combined = true;
  const auto merge_from = [&](unsigned step, bool reaches) {
    const Partial other = Accumulator::shuffle_down(sum, step);
    if (reaches) combined = accumulator.combine(sum, other) && combined;
  };
  if constexpr (Unrolled) {
    const unsigned ahead = as_unsigned(__ffs(static_cast<int>(~(links >> lane_id()))) - 1);
    CUPRIM_DETAIL_UNROLL
    for (unsigned step = 1; step < warp_lanes; step *= 2) merge_from(step, step <= ahead);
  } else {
    CUPRIM_DETAIL_NO_UNROLL
    for (unsigned step = runs.stride; links != 0; links &= links >> step, step *= 2)
      merge_from(step, (links >> lane_id() & 1U) != 0);
  }
  if (Accumulator::may_refuse && !__all_sync(full_warp, combined)) return update;
  return {runs.follows ? no_key : update.key, sum};
}

}  // namespace cuprim::detail
#endif
