// The direct strategy: one atomic for each update, for indices that seldom collide. Neighbouring
// lanes take neighbouring updates, as in a plain kernel, so that their atomics share sectors
// wherever that kernel's would. Unlike it, each thread has several updates in flight.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/gpu/reading.hpp>
#include <cuprim/atomic/detail/destination.hpp>
#include <utility>

#ifdef __CUDACC__
namespace cuprim::detail {

/// Whether a lane shortly before this one has the same key, as in a run, a stencil or interleaved
/// runs. The whole warp calls it.
__device__ inline bool repeats_nearby(unsigned key) {
  bool repeats = false;
  CUPRIM_DETAIL_UNROLL
  for (unsigned lag = 1; lag <= 4; lag *= 2) {
    const unsigned earlier = __shfl_up_sync(full_warp, key, lag);
    repeats = repeats || (earlier == key && lane_id() >= lag);
  }
  return repeats && key != no_key;
}

/// Combines the updates that have one key into the first lane that has it. The whole warp calls it.
template <class Accumulator, class Partial>
__device__ keyed<Partial> merge_equal_keys(const Accumulator& accumulator,
                                           const keyed<Partial>& update) {
  const unsigned lane = lane_id();
  const unsigned peers = __match_any_sync(full_warp, update.key);
  // Each key's lanes form a chain, and every step doubles the reach of its links.
  int next = update.key == no_key ? -1 : __ffs(static_cast<int>(peers & ~1U << lane)) - 1;
  Partial sum = update.value;
  bool combined = true;
  while (__any_sync(full_warp, next >= 0)) {
    const int from = next >= 0 ? next : static_cast<int>(lane);
    const Partial theirs = cuprim::shuffle(sum, from);
    if (next >= 0) combined = accumulator.combine(sum, theirs) && combined;
    next = __shfl_sync(full_warp, next, from);
  }
  if (Accumulator::may_refuse && !__all_sync(full_warp, combined)) return update;
  return {(peers & ((1U << lane) - 1)) == 0 ? update.key : no_key, sum};
}

/// A block's direct updates of `count` consecutive positions from `first`. Making it starts the
/// first reads. The window has at most 2^31 bins.
template <class Destination, class Indices, class Values>
class direct_updates {
  using accumulator = typename Destination::accumulator_type;
  using item = keyed<typename Destination::partial>;
  using index = typename Indices::value_type;
  /// As many as there are registers for. Looking bins up in scratch memory takes some.
  static constexpr int batch = sizeof(index) + sizeof(typename Destination::partial) <= 12 &&
                                       !decltype(Destination::bins)::may_drop
                                   ? 8
                                   : 4;

 public:
  __device__ direct_updates(const Indices& indices, const block_plan& plan, std::size_t first,
                            unsigned count)
      : indices_(indices), plan_(plan), first_(first), count_(count) {
    read_indices(threadIdx.x);
  }

  /// The key of this thread's first update.
  [[nodiscard]] __device__ unsigned first_key() const { return key_at(0, threadIdx.x); }

  /// The whole block calls it. Returns whether this thread met an invalid index.
  __device__ bool run(const Destination& to, const Values& values) {
    bool met_invalid = false;
    for (unsigned at = threadIdx.x; at - lane_id() < count_; at += batch * blockDim.x) {
      for (const index bin : bins_.items)
        met_invalid = met_invalid || !detail::is_below(bin, plan_.bins);
      auto updates = read_values(to, values, at, std::make_integer_sequence<int, batch>{});
      read_indices(at + batch * blockDim.x);
      if (__popc(__ballot_sync(full_warp, repeats_nearby(updates[0].key))) >= min_repeats) {
        // The updates rotate, so that one copy of the code serves them all and they stay in
        // registers.
        CUPRIM_DETAIL_NO_UNROLL
        for (int turn = 0; turn < batch; ++turn) {
          const item merged = detail::merge_equal_keys(to.accumulator, updates[0]);
          CUPRIM_DETAIL_UNROLL
          for (int i = 1; i < batch; ++i) updates[i - 1] = updates[i];
          updates[batch - 1] = merged;
        }
      }
      to.commit_each(plan_.window.begin, updates);
    }
    return met_invalid;
  }

 private:
  /// The L2 cache takes the lanes that share an address one at a time. From this many lanes that
  /// repeat a key, merging them first is faster.
  static constexpr int min_repeats = 20;

  /// Beyond the end, an index reads as 0, which has no key and hides no invalid one.
  __device__ void read_indices(unsigned at) {
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < batch; ++i) {
      const unsigned offset = at + i * blockDim.x;
      bins_[i] = offset < count_ ? detail::element(indices_, first_ + offset) : index{0};
    }
  }

  /// A value is read only if it is needed, since most indices may be ones to skip.
  template <int... Each>
  [[nodiscard]] __device__ array<item, batch> read_values(
      const Destination& to, const Values& values, unsigned at,
      std::integer_sequence<int, Each...> /*batch*/) const {
    const auto read = [&](int i) {
      const unsigned offset = at + i * blockDim.x;
      const unsigned key = key_at(i, offset);
      return item{key, key != no_key ? accumulator::lift(detail::element(values, first_ + offset))
                                     : to.accumulator.identity()};
    };
    return {{read(Each)...}};
  }

  [[nodiscard]] __device__ unsigned key_at(int i, unsigned offset) const {
    return detail::key_in(bins_[i], plan_.window.begin,
                          offset < count_ ? static_cast<unsigned>(plan_.window.size()) : 0);
  }

  const Indices& indices_;
  const block_plan& plan_;
  std::size_t first_;
  unsigned count_;
  array<index, batch> bins_;
};

}  // namespace cuprim::detail
#endif
