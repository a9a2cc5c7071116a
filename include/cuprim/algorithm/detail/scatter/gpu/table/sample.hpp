// How a block of a long scatter chooses its strategy, from a sample of its share.
#pragma once

#include <cuprim/algorithm/detail/scatter/gpu/sketch.hpp>
#include <cuprim/atomic/detail/table/combiner.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

inline namespace CUPRIM_DETAIL_COMPILER {

/// The whole block calls every member. Each warp samples stretches of 32 consecutive indices from
/// all over the share. A thread's first key stands for the share in every count; the others warm
/// the table.
template <class Destination, class Indices>
class share_sample {
  using accumulator = typename Destination::accumulator_type;

 public:
  [[nodiscard]] __device__ static bool is_possible(block_share share) {
    return pack_width * share.packs >= tuning::samples * threads;
  }

  __device__ share_sample(const Indices& indices, block_share share, const block_plan& plan)
      : indices_(indices), share_(share), plan_(plan), key_(sampled(0)) {}

  /// `spare` is `tuning::spare_shared_bytes` of shared memory. If the choice is `table`, the table
  /// is open, and the sample's keys have their slots.
  [[nodiscard]] __device__ strategy choose(combiner<Destination>& table, unsigned* spare) const {
    // First the tests that need no table, so that quiet indices pay as little as possible.
    bool is_quiet = false;
    bool is_strided = false;
    if constexpr (accumulator::atomics_per_update == 1) {
      is_quiet =
          !detail::has_hot_key<2>({{key_, sampled(tuning::samples / 2)}}, spare) && !has_runs();
      is_strided = crowds_banks();
      const bool needs_no_table =
          !plan_.table_is_busy &&
          (keys_are_sparse(key_) || (detail::keys_are_local(key_, width()) && !dwells(true)));
      if (is_quiet && (is_strided || needs_no_table)) return strategy::direct;
    }

    array<unsigned, tuning::samples - 1> others;
    if (plan_.shape.tagged_slots != 0) {
      CUPRIM_DETAIL_UNROLL
      for (int i = 1; i < tuning::samples; ++i) others[i - 1] = sampled(i);
    }
    table.open(plan_.window.begin);
    if (plan_.shape.tagged_slots == 0) return strategy::table;
    CUPRIM_DETAIL_UNROLL
    for (const unsigned key : others.items) table.find(key);
    __syncthreads();
    if (is_strided) return strategy::table;
    const strategy chosen = choose_for_misses(key_ != no_key && !table.has_slot(key_), is_quiet);
    const bool saves_trips = chosen == strategy::buckets || chosen == strategy::passes;
    return saves_trips && is_quiet && plan_.cached_bins != 0 && few_bins_are_used(table, spare)
               ? strategy::direct
               : chosen;
  }

 private:
  static constexpr unsigned threads = threads_of<Destination>;

  [[nodiscard]] __device__ strategy choose_for_misses(bool missed, bool is_quiet) const {
    if (plan_.shape.direct_keys == 0 && dwells(missed)) return strategy::periodic_flush;
    const unsigned distance = __usad(key_, neighbour(), 0);
    const unsigned keys = count(key_ != no_key);
    const bucket_option& buckets = plan_.buckets;
    if (buckets.count != 0 && count(missed && distance > 2U << buckets.shift) >
                                  greater(buckets.min_misses, keys * buckets.min_percent / 100))
      return strategy::buckets;
    if (plan_.more_passes.passes > 1 && !would_wait_in_passes() &&
        count(missed && distance > plan_.more_passes.nearby) >= plan_.more_passes.min_misses) {
      return strategy::passes;
    }
    return is_quiet && count(missed) >= keys * 31 / 32 ? strategy::direct : strategy::table;
  }

  /// Whether the whole input reaches so few bins that they stay in the L2 cache. The keys of two
  /// samples then often meet. So do skewed keys, but those meet again and again on the same few.
  [[nodiscard]] __device__ bool few_bins_are_used(combiner<Destination>& table,
                                                  unsigned* counters) const {
    constexpr unsigned each = tuning::samples / 2;
    const auto interval = static_cast<unsigned>(indices_.size() / (2 * each * threads));
    array<unsigned, 2 * each> keys;
    CUPRIM_DETAIL_UNROLL
    for (unsigned i = 0; i < 2 * each; ++i) {
      const unsigned number = 2 * each * threadIdx.x + i;
      const std::size_t position =
          std::size_t{number} * interval + hash_below(number * number, interval, 0);
      keys[i] = detail::key_in(detail::element(indices_, position), plan_.window.begin, width());
    }
    block_team{threadIdx.x, threads}.fill(counters, sketch_counters, 0U);
    table.open(plan_.window.begin);
    CUPRIM_DETAIL_UNROLL
    for (unsigned i = 0; i < each; ++i) table.find(keys[i]);
    __syncthreads();
    unsigned met = 0;
    unsigned again = 0;
    CUPRIM_DETAIL_UNROLL
    for (unsigned i = each; i < 2 * each; ++i) {
      const bool meets = keys[i] != no_key && table.has_slot(keys[i]);
      met += count(meets);
      again += count(meets && ::atomicAdd(sketch_counter(counters, keys[i]), 1U) != 0);
    }
    return met >= each * each * threads * threads / plan_.cached_bins &&
           again <= met / 16 + met * met / sketch_counters;
  }

  /// This thread's key in its warp's stretch number `i`. Each stretch is taken at a random place in
  /// its own interval of the share, or else periodic indices could look constant.
  [[nodiscard]] __device__ unsigned sampled(int i) const {
    const unsigned interval = share_.packs / (tuning::samples * threads / pack_width);
    const unsigned number = threadIdx.x / warp_lanes * tuning::samples + as_unsigned(i);
    const unsigned stretch = number * interval + hash_below(number * number, interval, blockIdx.x);
    return detail::key_in(
        detail::element(indices_, share_.first + stretch * warp_lanes + lane_id()),
        plan_.window.begin, width());
  }

  [[nodiscard]] __device__ unsigned width() const {
    return static_cast<unsigned>(plan_.window.size());
  }
  [[nodiscard]] __device__ unsigned neighbour() const {
    return __shfl_xor_sync(full_warp, key_, 1);
  }

  /// Of the block's threads.
  __device__ static unsigned count(bool holds) {
    return static_cast<unsigned>(__syncthreads_count(holds));
  }

  /// Runs merge faster in the table's loop, where a thread holds consecutive updates.
  [[nodiscard]] __device__ bool has_runs() const {
    return count(__shfl_up_sync(full_warp, key_, 1) == key_ && key_ != no_key) >= threads * 5 / 8;
  }

  /// Whether the indices dwell on a few bins at a time: among the lanes for which `counts` holds,
  /// many pairs have keys that are near each other, in either order. Keys that only rise have moved
  /// on.
  [[nodiscard]] __device__ bool dwells(bool counts) const {
    const unsigned other = neighbour();
    const bool is_pair =
        counts && other != key_ && __usad(key_, other, 0) <= plan_.shape.tagged_slots / 4;
    const bool falls = (other < key_) == (threadIdx.x % 2 == 0);
    return lesser(count(is_pair && falls), count(is_pair && !falls)) >= threads / 8;
  }

  /// Whether the keys are scattered multiples of 16, give or take a constant. In a table of direct
  /// slots, a bucket's included, each warp's updates would then queue up at one or two banks.
  [[nodiscard]] __device__ bool crowds_banks() const {
    const unsigned step = key_ - neighbour();
    return count(step != 0 && step % 16 == 0) >= threads * 3 / 4;
  }

  /// Slots that retry would wait on hot keys in every pass.
  [[nodiscard]] __device__ bool would_wait_in_passes() const {
    constexpr bool retries = accumulator::shared_slots::sizes.spill_bytes != 0;
    if (!retries || plan_.shape.direct_keys == 0) return false;
    return count(__popc(__match_any_sync(full_warp, key_)) > 1 && key_ != no_key) >= threads / 16;
  }

  const Indices& indices_;
  block_share share_;
  const block_plan& plan_;
  unsigned key_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
