// Combines a block's updates before they reach global memory, where one address takes about one
// atomic every two nanoseconds. An update stops at the first of these that can hold it:
//
//   1. the thread's registers, while its key stays the same;
//   2. a neighbouring lane that has the same key;
//   3. a table in shared memory;
//   4. the output itself.
#pragma once

#include <cuprim/atomic/detail/table/keyed_table.hpp>
#include <cuprim/atomic/detail/warp/merge.hpp>
#include <cuprim/bits/shuffle.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

template <class Destination>
class combiner : public keyed_table<Destination> {
  using base = keyed_table<Destination>;

 public:
  using partial = typename Destination::partial;
  using item = keyed<partial>;
  using base::to;

  __device__ combiner(void* storage, table_shape shape, const Destination& output, block_team team)
      : base(storage, shape, output, team), held_{no_key, output.accumulator.identity()} {}

  // Each of the four steps returns what is left for the next.

  [[nodiscard]] __device__ item hold(const item& update) {
    const bool combined =
        update.key == held_.key && to().accumulator.combine(held_.value, update.value);
    const item released{combined ? no_key : held_.key, held_.value};
    if (!combined) held_ = update;
    return released;
  }

  /// Sums each run of lanes that have one key into its first lane. The whole warp calls it.
  [[nodiscard]] __device__ item merge_lanes(const item& update) const {
    const lane_runs runs(update.key);
    if (__popc(runs.followers) < 8) return update;  // cheaper to let them collide
    return detail::merge_runs(to().accumulator, update, runs);
  }

  /// With `WholeWarp`, every lane calls it. The compiler does not always bring lanes back together
  /// after a loop around an atomic, and apart they run several times slower.
  template <bool WholeWarp>
  [[nodiscard]] __device__ item store(item update) {
    const unsigned slot = this->find(update.key);
    if (slot != no_key && this->cells().add(slot, update.value)) update.key = no_key;
    if constexpr (WholeWarp) __syncwarp();
    return update;
  }

  /// The whole warp calls it.
  template <int Count>
  __device__ void commit(const array<item, Count>& updates) const {
    to().template commit_each<true>(this->first_bin(), updates);
  }

  /// All four steps, for any set of lanes. The first two cost more than the third, so once they
  /// have merged nothing, a few updates skip them, if their keys own slots.
  __device__ void update(const item& update) {
    const unsigned lanes = __activemask();
    if (__all_sync(lanes, unmerged_ != 0 && update.key < this->shape().direct_keys)) {
      --unmerged_;
      store_or_commit(update);
    } else {
      const item released = hold(update);
      if (__any_sync(lanes, released.key != no_key)) {
        const item merged = merge_any_lanes(released, lanes, lanes == full_warp);
        unmerged_ = __all_sync(lanes, merged.key != no_key) ? 31 : 0;
        store_or_commit(merged);
      }
    }
    // A whole warp leaves together, to merge again next time. A partial mask must not be used here:
    // after the table's retry loops it can deadlock on sm_90.
    if (lanes == full_warp) __syncwarp();
  }

  /// As the table's, with what the threads hold.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): callers know the exact type
  __device__ void flush() {
    __syncthreads();  // gathers the warps, so that their lanes can merge
    // A whole warp gets no shortcut here, since its code makes the scatter kernels spill registers.
    store_or_commit(merge_any_lanes(held_, __activemask(), false));
    held_.key = no_key;
    base::flush();
  }

 private:
  /// Merges equal keys wherever they are among `lanes`. Matching them costs more than an update of
  /// the table, so it is done only if some neighbours have the same key. If the warp `is_whole` and
  /// has only a few runs, it sums those instead.
  [[nodiscard]] __device__ item merge_any_lanes(const item& update, unsigned lanes,
                                                bool is_whole) const {
    if (is_whole) {
      const lane_runs runs(update.key);
      if (__popc(runs.followers) < 4) return update;
      if (__popc(runs.followers) >= 24)
        return detail::merge_runs<true>(to().accumulator, update, runs);
    } else if (8 * __popc(detail::repeats_among(update.key, lanes)) < __popc(lanes)) {
      return update;
    }
    return detail::merge_equal_keys(to().accumulator, update, lanes);
  }

  /// Steps 3 and 4.
  __device__ void store_or_commit(const item& update) {
    const item left = store<false>(update);
    if (left.key != no_key) to().commit(this->first_bin() + left.key, left.value);
  }

  item held_;
  unsigned unmerged_ = 0;  // how many more updates go straight to their slots
};

}  // namespace cuprim::detail
#endif
