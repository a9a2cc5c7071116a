// How a block of a long scatter chooses its strategy, from a sample of its share.
#pragma once

#include <cuprim/algorithm/detail/scatter/gpu/sketch.hpp>
#include <cuprim/atomic/access.hpp>
#include <cuprim/atomic/detail/table/combiner.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// The whole block calls every member. Each warp samples stretches of 32 consecutive indices from
/// all over the share. A thread's first key stands for the share in every count; the others warm
/// the table.
template <class Destination>
class share_sample {
  using accumulator = typename Destination::accumulator_type;

 public:
  [[nodiscard]] __device__ static bool is_possible(block_share share) {
    return pack_width * share.packs >= tuning::samples * blockDim.x;
  }

  template <class Indices>
  __device__ share_sample(const Indices& indices, block_share share, const block_plan& plan)
      : plan_(plan) {
    // In stretches. Each is taken at a random place in its interval, or periodic indices could look
    // constant.
    const unsigned interval = pack_width * share.packs / (tuning::samples * blockDim.x);
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < tuning::samples; ++i) {
      const unsigned number = threadIdx.x / warp_lanes * tuning::samples + i;
      const unsigned stretch = number * interval + hash_below(number * number, interval);
      keys_[i] =
          detail::key_in(detail::element(indices, share.first + stretch * warp_lanes + lane_id()),
                         plan.window.begin, width());
    }
  }

  /// `spare` is `tuning::spare_shared_bytes` of shared memory. If the answer is `table`, the table
  /// is open, and the sample's keys have their slots.
  [[nodiscard]] __device__ strategy choose(combiner<Destination>& table, void* spare) const {
    const unsigned key = keys_[0];
    // Pairs of lanes whose keys are near each other, in either order, dwell on a few bins.
    const unsigned neighbour = __shfl_xor_sync(full_warp, key, 1);
    const unsigned distance = __usad(key, neighbour, 0);
    const bool is_pair = distance != 0 && distance <= plan_.shape.tagged_slots / 4;
    const bool falls = (neighbour < key) == (threadIdx.x % 2 == 0);
    const auto dwells = [&](bool counts) {
      return lesser(count(counts && is_pair && falls), count(counts && is_pair && !falls)) >=
             blockDim.x / 8;
    };

    bool is_quiet = false;
    if constexpr (accumulator::atomics_per_update == 1) {
      // Runs merge faster in the table's loop, where a thread holds consecutive updates.
      is_quiet =
          !detail::has_hot_key(keys_, static_cast<unsigned*>(spare)) &&
          count(__shfl_up_sync(full_warp, key, 1) == key && key != no_key) < blockDim.x * 5 / 8;
      if (is_quiet && crowds_banks()) return strategy::direct;
      if (is_quiet && !plan_.table_is_busy &&
          (count(key != no_key) < blockDim.x / 4 ||
           (keys_are_local(key, width()) && !dwells(true)))) {
        return strategy::direct;
      }
    }

    table.open(plan_.window.begin,
               plan_.shape.direct_keys != 0 ? width() - plan_.shape.direct_keys : 0);
    if (plan_.shape.tagged_slots == 0) return strategy::table;
    CUPRIM_DETAIL_UNROLL
    for (int i = 1; i < tuning::samples; ++i) table.find(keys_[i]);
    __syncthreads();
    const bool missed = key != no_key && !table.has_slot(key);

    if (plan_.shape.direct_keys == 0 && dwells(missed)) return strategy::periodic_flush;
    if (plan_.buckets.count != 0 &&
        buckets_pay(count(missed && distance > 2U << plan_.buckets.shift)))
      return strategy::buckets;
    if (plan_.more_passes.passes > 1 && !would_wait_in_passes() &&
        count(missed && distance > plan_.more_passes.nearby) >= plan_.more_passes.min_misses) {
      return strategy::passes;
    }
    return is_quiet && count(missed) >= count(key != no_key) * 7 / 8 ? strategy::direct
                                                                     : strategy::table;
  }

 private:
  [[nodiscard]] __device__ unsigned width() const {
    return static_cast<unsigned>(plan_.window.size());
  }

  /// Of the block's threads.
  __device__ static unsigned count(bool holds) {
    return static_cast<unsigned>(__syncthreads_count(holds));
  }

  /// Whether the keys are different multiples of 16, give or take a constant. In a table of direct
  /// slots, a bucket's included, each warp's updates would then queue up at one or two banks.
  [[nodiscard]] __device__ bool crowds_banks() const {
    const unsigned step = keys_[0] - __shfl_xor_sync(full_warp, keys_[0], 1);
    return count(step != 0 && step % 16 == 0) >= blockDim.x * 3 / 4;
  }

  /// Slots that retry would wait on hot keys in every pass.
  [[nodiscard]] __device__ bool would_wait_in_passes() const {
    constexpr bool retries = accumulator::shared_slots::sizes.spill_bytes != 0;
    if (!retries || plan_.shape.direct_keys == 0) return false;
    return count(__popc(__match_any_sync(full_warp, keys_[0])) > 1 && keys_[0] != no_key) >=
           blockDim.x / 16;
  }

  /// Blocks that disagree take the time of both strategies, so those near the limit follow
  /// whichever block came first.
  [[nodiscard]] __device__ bool buckets_pay(unsigned misses) const {
    const bucket_option& option = plan_.buckets;
    const unsigned limit =
        greater(option.min_misses, count(keys_[0] != no_key) * option.min_percent / 100);
    if (__usad(misses, limit, 0) > blockDim.x / 8) return misses > limit;
    unsigned vote = misses > limit ? 2 : 1;
    if (threadIdx.x == 0) {
      const unsigned first = cuprim::atomic_cas(&option.offsets->first_vote, 0, vote);
      vote = first != 0 ? first : vote;
    }
    return __syncthreads_or(threadIdx.x == 0 && vote == 2) != 0;
  }

  const block_plan& plan_;
  array<unsigned, tuning::samples> keys_;
};

}  // namespace cuprim::detail
#endif
