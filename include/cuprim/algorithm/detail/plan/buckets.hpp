// The part of the planner that decides whether blocks may choose buckets, and sizes those.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/plan/element_plan.hpp>
#include <cuprim/algorithm/detail/plan/tuning.hpp>

namespace cuprim::detail {

inline bool buckets_can_run(const scatter_request& request) {
  return request.bucket_packs != 0 && request.window.size() != 0 &&
         request.window.size() <= std::size_t{max_buckets} << (8 * sizeof(bucket_key));
}

/// The request for the first of the even batches whose buckets fit the scratch memory.
inline scatter_request bucket_batch(scatter_request request) {
  const std::size_t most =
      tuning::max_bucket_bytes / (sizeof(bucket_key) + request.bucket_value_bytes);
  request.count = ceil_div(request.count, ceil_div(request.count, most));
  return request;
}

/// Few buckets are written in long runs, so each is as wide as a table can hold.
inline unsigned bucket_shift(const device_limits& chip, const scatter_request& request) {
  const std::size_t width = request.window.size();
  const std::size_t capacity = tuning::usual_table_bytes(chip) / request.slot.bytes;
  unsigned shift = 0;
  while (width >> shift >= 2 * tuning::min_buckets && std::size_t{2} << shift <= capacity) ++shift;
  while (ceil_div(width, std::size_t{1} << shift) > max_buckets) ++shift;
  return shift;
}

/// The plan for the bins of one bucket, every one of which gets a direct slot in one of its passes.
inline block_plan plan_one_bucket(const device_limits& chip, slot_sizes slot, unsigned shift) {
  block_plan plan{};
  plan.bins = std::size_t{1} << shift;
  plan.window = {0, plan.bins};
  const auto bytes = static_cast<unsigned>(
      lesser(greater(2 * plan.bins * slot.bytes, tuning::replicated_bucket_bytes),
             tuning::usual_table_bytes(chip)));
  do {
    plan.shape = shape_for(slot, ceil_div(plan.bins, ++plan.passes), bytes);
  } while (plan.shape.tagged_slots != 0);
  return plan;
}

/// What a block that fills buckets sorts at once.
struct bucket_tile {
  unsigned packs;
  unsigned shared_bytes;
};

inline bucket_tile plan_bucket_tile(const device_limits& chip, unsigned packs_each,
                                    unsigned value_bytes) {
  const unsigned pack_bytes = pack_width * (static_cast<unsigned>(sizeof(unsigned)) + value_bytes);
  constexpr auto head_bytes = static_cast<unsigned>(sizeof(bucket_tile_head));
  const unsigned packs =
      lesser(packs_each * max_buckets, (chip.max_shared_bytes - head_bytes) / pack_bytes / 32 * 32);
  return {packs, head_bytes + packs * pack_bytes};
}

/// Offers buckets to the blocks of `plan`, which is for one batch, if they can pay or are forced.
inline bool add_buckets(const device_limits& chip, const scatter_request& request,
                        scatter_plan& plan) {
  block_plan& block = plan.block;
  const bool forced = block.settled == strategy::buckets;
  const bool table_will_do =
      block.shape.tagged_slots == 0 ||
      (block.shape.direct_keys != 0 &&
       block.more_passes.passes <= tuning::cheap_passes(request.atomics_per_update));
  const bool too_short = request.has_direct() && request.count < tuning::min_bucket_updates(chip);
  if (plan.launch.blocks > bucket_offsets::max_blocks ||
      (!forced && (table_will_do || too_short || request.reads_once)))
    return false;

  const std::size_t width = request.window.size();
  const unsigned shift = bucket_shift(chip, request);
  const auto count = static_cast<unsigned>(ceil_div(width, std::size_t{1} << shift));
  const block_plan each = plan_one_bucket(chip, request.slot, shift);
  const bucket_tile tile = plan_bucket_tile(chip, request.bucket_packs, request.bucket_value_bytes);

  // For each update: the indices are read twice and the values once, and the buckets are written
  // and read once, or more if a bucket takes several passes. Each bin is cleared and flushed.
  const std::size_t bytes_each = sizeof(bucket_key) + request.bucket_value_bytes;
  const std::size_t fixed = tuning::bucket_launch_cost(chip) + 2 * request.output_bytes() +
                            width * request.slot.bytes / 4;
  const std::size_t cost =
      3 * request.bytes_read / 2 + 2 * bytes_each + tuning::min_pass_cost * (each.passes - 1) +
      tuning::run_cost * count / (pack_width * tile.packs) + fixed / request.count;
  const std::size_t cached = lesser(request.output_bytes(), chip.l2_bytes / 2);
  const std::size_t miss_cost =
      request.atomics_per_update *
      (tuning::uncached_atomic_cost - (tuning::uncached_atomic_cost - tuning::cached_atomic_cost) *
                                          cached / request.output_bytes());
  if (!forced && cost + tuning::sorting_cost >= miss_cost) return false;

  // Hot keys crowd their buckets, which is worth bearing only far beyond the L2 cache. They show as
  // fewer misses than even keys would have.
  const bool bears_hot_keys = request.output_bytes() >= tuning::min_hot_bucket_bytes(chip) &&
                              each.passes <= tuning::max_hot_bucket_passes;
  const std::size_t slotless = width - lesser(width, block.shape.slot_count());
  block.buckets = {
      count,
      shift,
      static_cast<unsigned>(request.threads * cost / miss_cost),
      static_cast<unsigned>(bears_hot_keys ? 0 : tuning::even_miss_percent * slotless / width),
      tile.packs,
      nullptr};
  // That leaves the passes to hot keys, which stay in the cache in larger parts.
  if (block.shape.direct_keys == 0)
    block.more_passes.passes = ceil_div(block.more_passes.passes * tuning::hot_pass_percent, 100);

  const std::size_t room = round_up(request.count, bucket_alignment) + count * bucket_alignment;
  plan.buckets = {
      request.count,
      room,
      room * bytes_each + sizeof(bucket_offsets),
      {plan.launch.blocks, max_buckets, tile.shared_bytes},
      {chip.multiprocessors, request.threads, each.shape.bytes() + tuning::spare_shared_bytes},
      each,
      round_up(each.passes * tuning::bucket_overhead(each.shape.bytes()), bucket_alignment)};
  return true;
}

}  // namespace cuprim::detail
