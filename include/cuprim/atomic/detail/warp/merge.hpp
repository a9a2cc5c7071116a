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

/// Whether this lane has the key of the one `stride` below it. The whole warp calls it.
__device__ inline bool follows(unsigned key, unsigned stride = 1) {
  return __shfl_up_sync(full_warp, key, stride) == key && lane_id() >= stride && key != no_key;
}

/// Combines each run of one key, among lanes that lie `stride` apart, into its first lane. The
/// whole warp calls it. `Unrolled` is faster for long runs with a stride of 1, but takes more
/// registers than the scatter kernels can spare.
template <bool Unrolled = false, class Accumulator, class Partial>
__device__ keyed<Partial> merge_runs(const Accumulator& accumulator, const keyed<Partial>& update,
                                     unsigned stride = 1) {
  const bool is_follower = follows(update.key, stride);
  // A lane's bit says that its run reaches the lane `step` above it.
  unsigned links = __ballot_sync(full_warp, is_follower) >> stride;
  Partial sum = update.value;
  bool combined = true;
  const auto merge_from = [&](unsigned step) {
    const Partial other = Accumulator::shuffle_down(sum, step);
    if ((links >> lane_id() & 1U) != 0) combined = accumulator.combine(sum, other) && combined;
    links &= links >> step;
  };
  if constexpr (Unrolled) {
    CUPRIM_DETAIL_UNROLL
    for (unsigned step = stride; step < warp_lanes; step *= 2) merge_from(step);
  } else {
    CUPRIM_DETAIL_NO_UNROLL
    for (unsigned step = stride; links != 0; step *= 2) merge_from(step);
  }
  if (Accumulator::may_refuse && !__all_sync(full_warp, combined)) return update;
  return {is_follower ? no_key : update.key, sum};
}

}  // namespace cuprim::detail
#endif
