// How a block of a long scatter chooses its strategy, from a sample of its share.
#pragma once

#include <cuprim/algorithm/detail/scatter/gpu/sketch.hpp>
#include <cuprim/atomic/access.hpp>
#include <cuprim/atomic/detail/table/combiner.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

struct block_choice {
  strategy taken;
  bool is_sparse;  // few updates have a key, so the table's loop should compact them first
  /// Every block goes direct, and they take the input's tiles in turn instead of a share each.
  bool takes_turns;
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// The whole block calls every member. Each warp samples stretches of 32 consecutive indices from
/// all over the share. A thread's first key stands for the share in every count; the others warm
/// the table.
template <class Destination, class Indices>
class share_sample {
  using accumulator = typename Destination::accumulator_type;

 public:
  [[nodiscard]] __device__ static bool is_possible(const block_plan& plan) {
    return pack_width * plan.layout.packs >= tuning::samples * threads;
  }

  __device__ share_sample(const Indices& indices, block_share share, const block_plan& plan)
      : indices_(indices), share_(share), plan_(plan), key_(is_long() ? sampled(0) : no_key) {}

  /// `spare` is `tuning::spare_shared_bytes` of shared memory. If the choice is `table`, the table
  /// is open, and the sample's keys have their slots.
  [[nodiscard]] __device__ block_choice choose(combiner<Destination>& table, void* spare) const {
    if constexpr (accumulator::atomics_per_update == 1) {
      if (plan_.shape.tagged_slots != 0 && whole_input_streams(static_cast<unsigned*>(spare)))
        return {strategy::direct, false, true};
    }
    if (!is_long()) {
      table.open(plan_.window.begin);
      return {strategy::table, false, false};
    }

    // First the tests that need no table, so that quiet indices pay as little as possible.
    bool is_quiet = false;
    bool is_sparse = false;
    bool is_strided = false;
    if constexpr (accumulator::atomics_per_update == 1) {
      is_quiet = !detail::has_hot_key<2>({{key_, sampled(tuning::samples / 2)}},
                                         static_cast<unsigned*>(spare)) &&
                 !has_runs(key_);
      is_sparse = keys_are_sparse(key_);
      is_strided = crowds_banks();
      if (is_quiet &&
          (is_strided ||
           (!plan_.table_is_busy &&
            (is_sparse || (detail::keys_are_local(key_, width()) && !dwells(key_, true)))))) {
        return {strategy::direct, false, false};
      }
    }

    array<unsigned, tuning::samples - 1> others;
    if (plan_.shape.tagged_slots != 0) {
      CUPRIM_DETAIL_UNROLL
      for (int i = 1; i < tuning::samples; ++i) others[i - 1] = sampled(i);
    }
    table.open(plan_.window.begin,
               plan_.shape.direct_keys != 0 ? width() - plan_.shape.direct_keys : 0);
    if (plan_.shape.tagged_slots == 0) return {strategy::table, is_sparse, false};
    CUPRIM_DETAIL_UNROLL
    for (const unsigned key : others.items) table.find(key);
    __syncthreads();
    if (is_strided) return {strategy::table, is_sparse, false};
    const strategy chosen = choose_for_misses(key_ != no_key && !table.has_slot(key_), is_quiet);
    const bool saves_trips = chosen == strategy::buckets || chosen == strategy::passes;
    if (saves_trips && is_quiet && plan_.cached_bins != 0 &&
        few_bins_are_used(table, static_cast<unsigned*>(spare)))
      return {strategy::direct, false, false};
    return {chosen, is_sparse, false};
  }

 private:
  static constexpr unsigned threads = threads_of<Destination>;

  [[nodiscard]] __device__ bool is_long() const {
    return pack_width * share_.packs >= tuning::samples * threads;
  }

  /// Whether the keys sweep through the output with few repeats, all over the input. If the blocks
  /// then advance side by side, as a plain kernel's do, the lines that they share stay in the L2
  /// cache.
  ///
  /// Unlike the other choices, this one must be the same in every block, or some updates would be
  /// made twice and others never. Nothing that it reads may depend on the block.
  [[nodiscard]] __device__ bool whole_input_streams(unsigned* spare) const {
    const auto common = [&](int i) {
      return sampled(plan_.layout.head, pack_width * plan_.layout.packs, i, /*salt=*/0);
    };
    const array<unsigned, 2> keys{{common(0), common(tuning::samples / 2)}};
    if (!detail::keys_are_local(keys[0], width())) return false;
    bool repeats = false;
    CUPRIM_DETAIL_UNROLL
    for (const unsigned key : keys.items) {
      const unsigned like_first = __ballot_sync(full_warp, key == __shfl_sync(full_warp, key, 0));
      repeats = repeats || __popc(like_first) > tuning::max_streaming_repeats;
    }
    return count(repeats) == 0 && !has_runs(keys[0]) && !dwells(keys[0], true) &&
           !detail::has_hot_key(keys, spare);
  }

  [[nodiscard]] __device__ strategy choose_for_misses(bool missed, bool is_quiet) const {
    if (plan_.shape.direct_keys == 0 && dwells(key_, missed)) return strategy::periodic_flush;
    const unsigned distance = __usad(key_, neighbour(key_), 0);
    if (plan_.buckets.count != 0 &&
        buckets_pay(count(missed && distance > 2U << plan_.buckets.shift)))
      return strategy::buckets;
    if (plan_.more_passes.passes > 1 && !would_wait_in_passes() &&
        count(missed && distance > plan_.more_passes.nearby) >= plan_.more_passes.min_misses) {
      return strategy::passes;
    }
    return is_quiet && count(missed) >= count(key_ != no_key) * 31 / 32 ? strategy::direct
                                                                        : strategy::table;
  }

  /// Whether the whole input reaches so few bins that they stay in the L2 cache. The keys of two
  /// samples then often meet. So do skewed keys, but those meet again and again on the same few.
  [[nodiscard]] __device__ bool few_bins_are_used(combiner<Destination>& table,
                                                  unsigned* counters) const {
    constexpr unsigned each = tuning::samples / 2;
    const auto interval =
        static_cast<unsigned>(pack_width * plan_.layout.packs / (2 * each * threads));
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
  /// its own interval of the `length` positions from `first`, or else periodic indices could look
  /// constant.
  [[nodiscard]] __device__ unsigned sampled(std::size_t first, std::size_t length, int i,
                                            unsigned salt) const {
    const auto interval = static_cast<unsigned>(length / (tuning::samples * threads));
    const unsigned number = threadIdx.x / warp_lanes * tuning::samples + as_unsigned(i);
    const std::size_t stretch =
        std::size_t{number} * interval + hash_below(number * number, interval, salt);
    return detail::key_in(detail::element(indices_, first + stretch * warp_lanes + lane_id()),
                          plan_.window.begin, width());
  }

  [[nodiscard]] __device__ unsigned sampled(int i) const {
    return sampled(share_.first, pack_width * share_.packs, i, blockIdx.x);
  }

  [[nodiscard]] __device__ unsigned width() const {
    return static_cast<unsigned>(plan_.window.size());
  }
  [[nodiscard]] __device__ static unsigned neighbour(unsigned key) {
    return __shfl_xor_sync(full_warp, key, 1);
  }

  /// Of the block's threads.
  __device__ static unsigned count(bool holds) {
    return static_cast<unsigned>(__syncthreads_count(holds));
  }

  /// Runs merge faster in the table's loop, where a thread holds consecutive updates.
  [[nodiscard]] __device__ static bool has_runs(unsigned key) {
    return count(__shfl_up_sync(full_warp, key, 1) == key && key != no_key) >= threads * 5 / 8;
  }

  /// Whether the indices dwell on a few bins at a time: among the lanes for which `counts` holds,
  /// many pairs have keys that are near each other, in either order. Keys that only rise have moved
  /// on.
  [[nodiscard]] __device__ bool dwells(unsigned key, bool counts) const {
    const unsigned other = neighbour(key);
    const bool is_pair =
        counts && other != key && __usad(key, other, 0) <= plan_.shape.tagged_slots / 4;
    const bool falls = (other < key) == (threadIdx.x % 2 == 0);
    return lesser(count(is_pair && falls), count(is_pair && !falls)) >= threads / 8;
  }

  /// Whether the keys are scattered multiples of 16, give or take a constant. In a table of direct
  /// slots, a bucket's included, each warp's updates would then queue up at one or two banks.
  [[nodiscard]] __device__ bool crowds_banks() const {
    const unsigned step = key_ - neighbour(key_);
    return count(step != 0 && step % 16 == 0) >= threads * 3 / 4;
  }

  /// Slots that retry would wait on hot keys in every pass.
  [[nodiscard]] __device__ bool would_wait_in_passes() const {
    constexpr bool retries = accumulator::shared_slots::sizes.spill_bytes != 0;
    if (!retries || plan_.shape.direct_keys == 0) return false;
    return count(__popc(__match_any_sync(full_warp, key_)) > 1 && key_ != no_key) >= threads / 16;
  }

  /// Blocks that disagree take the time of both strategies, so those near the limit follow
  /// whichever block came first.
  [[nodiscard]] __device__ bool buckets_pay(unsigned misses) const {
    const bucket_option& option = plan_.buckets;
    const unsigned limit =
        greater(option.min_misses, count(key_ != no_key) * option.min_percent / 100);
    if (__usad(misses, limit, 0) > threads / 8) return misses > limit;
    unsigned vote = misses > limit ? 2 : 1;
    if (threadIdx.x == 0) {
      const unsigned first = cuprim::atomic_cas(&option.offsets->first_vote, 0, vote);
      vote = first != 0 ? first : vote;
    }
    return __syncthreads_or(threadIdx.x == 0 && vote == 2) != 0;
  }

  const Indices& indices_;
  block_share share_;
  const block_plan& plan_;
  unsigned key_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
