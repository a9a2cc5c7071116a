// Combines a block's updates before they reach global memory, where one address takes about one
// atomic every two nanoseconds. An update stops at the first of these that can hold it:
//
//   1. the thread's registers, while its key stays the same;
//   2. a neighbouring lane that has the same key;
//   3. a table in shared memory;
//   4. the output itself.
#pragma once

#include <cuprim/atomic/detail/destination.hpp>
#include <cuprim/atomic/detail/table/shape.hpp>
#include <cuprim/atomic/detail/table/shared_slots.hpp>
#include <cuprim/atomic/detail/warp/merge.hpp>
#include <cuprim/bits/shuffle.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

template <class Destination>
class combiner {
  using accumulator = typename Destination::accumulator_type;

 public:
  using partial = typename Destination::partial;
  using item = keyed<partial>;

  /// `storage` is `shape.bytes()` of shared memory, aligned to 16. Call `open` first.
  __device__ combiner(void* storage, table_shape shape, const Destination& to, block_team team)
      : to_(to),
        shape_(shape),
        team_(team),
        storage_(detail::in_register(storage)),
        slots_(to.accumulator.make_slots(storage_, shape)),
        tags_(reinterpret_cast<unsigned*>(storage_ + shape.tags_offset)),
        replica_(team.rank % shape.replicas),
        held_{no_key, to.accumulator.identity()} {}

  /// Starts an empty table whose key 0 is `first_bin`. The whole block calls it.
  __device__ void open(std::size_t first_bin) {
    first_bin_ = first_bin;
    slots_.clear(team_);
    team_.fill(tags_, shape_.tagged_slots, no_key);
    __syncthreads();
  }

  /// The slot that takes this thread's updates of `key`, or `no_key` if the table has none.
  __device__ unsigned find(unsigned key) {
    if (key < shape_.direct_keys) return key * shape_.replicas + replica_;
    if (key == no_key) return no_key;
    const unsigned tagged = tagged_slot(key);
    return claim(tags_ + tagged, key) ? shape_.direct_keys + tagged : no_key;
  }

  /// Whether `key` has a slot already.
  [[nodiscard]] __device__ bool has_slot(unsigned key) const {
    return key < shape_.direct_keys || detail::peek(tags_ + tagged_slot(key)) == key;
  }

  // Each of the four steps returns what is left for the next.

  [[nodiscard]] __device__ item hold(const item& update) {
    const bool combined =
        update.key == held_.key && to_.accumulator.combine(held_.value, update.value);
    const item released{combined ? no_key : held_.key, held_.value};
    if (!combined) held_ = update;
    return released;
  }

  /// Sums each run of lanes that have one key into its first lane. The whole warp calls it.
  [[nodiscard]] __device__ item merge_lanes(const item& update) const {
    const lane_runs runs(update.key);
    if (__popc(runs.followers) < 8) return update;  // cheaper to let them collide
    return detail::merge_runs(to_.accumulator, update, runs);
  }

  /// With `WholeWarp`, every lane calls it. The compiler does not always bring lanes back together
  /// after a loop around an atomic, and apart they run several times slower.
  template <bool WholeWarp>
  [[nodiscard]] __device__ item store(item update) {
    const unsigned slot = find(update.key);
    if (slot != no_key && slots_.add(slot, update.value)) update.key = no_key;
    if constexpr (WholeWarp) __syncwarp();
    return update;
  }

  /// The whole warp calls it.
  template <int Count>
  __device__ void commit(const array<item, Count>& updates) const {
    to_.template commit_each<true>(first_bin_, updates);
  }

  /// All four steps, for any set of lanes.
  __device__ void update(const item& update) {
    const unsigned lanes = __activemask();
    const item released = hold(update);
    if (__any_sync(lanes, released.key != no_key)) pass_on(released, lanes, lanes == full_warp);
    // A whole warp leaves together, to merge again next time. A partial mask must not be used here:
    // after the table's retry loops it can deadlock on sm_90.
    if (lanes == full_warp) __syncwarp();
  }

  /// Commits everything to the output. The whole block calls it, and meets at a barrier before it
  /// opens the table again.
  __device__ void flush() {
    __syncthreads();  // gathers the warps, so that their lanes can merge
    // A whole warp gets no shortcut here, since its code makes the scatter kernels spill registers.
    pass_on(held_, __activemask(), false);
    held_.key = no_key;
    __syncthreads();
    slots_.settle(team_);
    for (unsigned i = team_.rank; i < shape_.direct_keys + shape_.tagged_slots; i += team_.size) {
      // Replicas and tags never occur together.
      const unsigned key = i < shape_.direct_keys ? i : tags_[i - shape_.direct_keys];
      if (key != no_key) {
        to_.accumulator.flush(slots_, {i * shape_.replicas, shape_.replicas}, to_,
                              first_bin_ + key);
      }
    }
  }

  [[nodiscard]] __device__ const Destination& to() const { return to_; }

 private:
  [[nodiscard]] __device__ unsigned tagged_slot(unsigned key) const {
    return detail::tagged_slot(key, shape_.slot_step, shape_.tagged_slots);
  }

  /// Those of `lanes` that have the key of the next one.
  [[nodiscard]] __device__ static unsigned repeats_among(const item& update, unsigned lanes) {
    const unsigned lane = lane_id();
    const unsigned above = lanes & ~1U << lane;
    const int next = above != 0 ? __ffs(static_cast<int>(above)) - 1 : static_cast<int>(lane);
    const unsigned next_key = __shfl_sync(lanes, update.key, next);
    return __ballot_sync(lanes, next_key == update.key && above != 0 && update.key != no_key);
  }

  /// Merges equal keys wherever they are among `lanes`. Matching them costs more than an update of
  /// the table, so it is done only if some neighbours have the same key. If the warp `is_whole` and
  /// has only a few runs, it sums those instead.
  [[nodiscard]] __device__ item merge_any_lanes(const item& update, unsigned lanes,
                                                bool is_whole) const {
    if (is_whole) {
      const lane_runs runs(update.key);
      if (__popc(runs.followers) < 4) return update;
      if (__popc(runs.followers) >= 24)
        return detail::merge_runs<true>(to_.accumulator, update, runs);
    } else if (8 * __popc(repeats_among(update, lanes)) < __popc(lanes)) {
      return update;
    }
    return detail::merge_equal_keys(to_.accumulator, update, lanes);
  }

  /// Steps 2 to 4, for all of `lanes`.
  __device__ void pass_on(const item& update, unsigned lanes, bool is_whole) {
    const item left = store<false>(merge_any_lanes(update, lanes, is_whole));
    if (left.key != no_key) to_.commit(first_bin_ + left.key, left.value);
  }

  Destination to_;
  table_shape shape_;
  block_team team_;
  char* storage_;
  typename accumulator::shared_slots slots_;
  unsigned* tags_;
  unsigned replica_;
  std::size_t first_bin_ = 0;
  item held_;
};

}  // namespace cuprim::detail
#endif
