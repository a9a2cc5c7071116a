// Plans a scatter of elements: which kernel runs it, with what sizes, and which strategies its
// blocks may choose. A plan keeps within the limits that it is given.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/plan/buckets.hpp>
#include <cuprim/algorithm/detail/plan/element_plan.hpp>
#include <cuprim/algorithm/detail/plan/tuning.hpp>

namespace cuprim::detail {

/// The table for blocks that each have `share` updates.
inline table_shape plan_table(const device_limits& chip, const scatter_request& request,
                              std::size_t share) {
  const std::size_t width = request.window.size();
  const std::size_t wanted =
      greater(tuning::table_bytes_per_update * share,
              greater(request.slot.min_table_bytes(), tuning::min_table_bytes));
  const unsigned usual = tuning::usual_table_bytes(chip);
  const table_shape shape =
      shape_for(request.slot, width, static_cast<unsigned>(lesser(wanted, usual)));
  if (shape.tagged_slots == 0 || shape.direct_keys == 0 || wanted < usual) return shape;

  // Starving the L1 cache costs less than another pass.
  const table_shape largest = shape_for(request.slot, width, tuning::largest_table_bytes(chip));
  const unsigned bearable = tuning::bearable_miss_percent(request.atomics_per_update);
  const bool saves_a_pass =
      width * (100 - bearable) / 100 <= largest.slot_count() ||
      ceil_div(width, largest.direct_keys) < ceil_div(width, shape.direct_keys);
  return saves_a_pass ? largest : shape;
}

inline pass_option plan_passes(const device_limits& chip, const scatter_request& request,
                               const table_shape& shape) {
  if (shape.tagged_slots == 0 || request.reads_once) return {};
  // Parts that fit the table save an atomic in the L2 cache.
  if (shape.direct_keys != 0) {
    const auto passes = static_cast<unsigned>(ceil_div(request.window.size(), shape.direct_keys));
    const unsigned percent =
        (passes - 1) * tuning::sampled_miss_percent(request.atomics_per_update);
    return {passes, request.threads * percent / 100, tuning::coalesced_distance};
  }
  // Parts that fit the L2 cache save a trip to memory, if each sector is due several updates.
  if (request.count < request.output_bytes() / tuning::max_bytes_per_cached_update) return {};
  const std::size_t passes = tuning::cached_parts(chip, request.output_bytes());
  const std::size_t cost = passes * greater(request.bytes_read, tuning::min_pass_cost);
  const std::size_t miss_cost = tuning::uncached_atomic_cost * request.atomics_per_update;
  if (cost >= miss_cost) return {};
  return {static_cast<unsigned>(passes), static_cast<unsigned>(request.threads * cost / miss_cost),
          tuning::cached_distance};
}

inline scatter_plan start_plan(scatter_plan::kernel kind, const scatter_request& request,
                               strategy settled) {
  scatter_plan plan{};
  plan.kind = kind;
  plan.block.bins = request.bins;
  plan.block.window = request.window;
  plan.block.passes =
      static_cast<unsigned>(greater(ceil_div(request.window.size(), max_per_block), 1));
  plan.block.settled = settled;
  return plan;
}

inline bool keeps_table_busy(const table_shape& shape, std::size_t share,
                             std::size_t updates_per_bin) {
  return shape.tagged_slots == 0 && share >= updates_per_bin * shape.direct_keys;
}

/// For fewer than 2^31 updates.
inline scatter_plan plan_short_input(const device_limits& chip, const scatter_request& request,
                                     strategy forced = strategy::automatic) {
  scatter_plan plan = start_plan(scatter_plan::kernel::short_input, request, forced);
  const std::size_t share = ceil_div(request.count, chip.multiprocessors);
  const bool tiny = share <= tuning::max_threads;
  // With more bins than updates, a table can only catch the hottest keys.
  plan.block.shape = plan_table(chip, request, tiny || request.window.size() > share ? 0 : share);
  plan.launch = {tiny ? static_cast<unsigned>(ceil_div(request.count, tuning::tiny_threads))
                      : chip.multiprocessors,
                 tiny ? tuning::tiny_threads : request.threads,
                 greater(plan.block.shape.bytes(), tuning::spare_shared_bytes)};
  const bool is_busy = keeps_table_busy(
      plan.block.shape, ceil_div(request.count, plan.launch.blocks), tuning::busy_small_table);
  if (!request.has_direct() || (forced == strategy::automatic && is_busy))
    plan.block.settled = strategy::small_table;
  return plan;
}

inline std::size_t counter_passes(const device_limits& chip, const scatter_request& request) {
  return ceil_div(request.bins, tuning::usual_table_bytes(chip) / sizeof(unsigned));
}

inline scatter_plan plan_counters(const device_limits& chip, const scatter_request& request) {
  scatter_plan plan = start_plan(scatter_plan::kernel::counters, request, strategy::counters);
  const auto width = static_cast<unsigned>(ceil_div(request.bins, counter_passes(chip, request)));
  plan.block.shape.direct_keys = width;
  // Two more counters take the indices outside a pass, and those that no pass counts.
  plan.launch = {chip.multiprocessors, tuning::max_threads,
                 (width + 2) * static_cast<unsigned>(sizeof(unsigned))};
  return plan;
}

/// Without buckets.
inline scatter_plan plan_long_input(const device_limits& chip, const scatter_request& request,
                                    strategy forced) {
  scatter_plan plan = start_plan(scatter_plan::kernel::table, request, forced);
  block_plan& block = plan.block;
  // One block a multiprocessor makes the largest tables, and the fewest to flush.
  const auto blocks =
      static_cast<unsigned>(greater(ceil_div(request.count, max_per_block), chip.multiprocessors));
  const std::size_t share = ceil_div(request.count, blocks);
  block.shape = plan_table(chip, request, share);
  // A search gains more from the L1 cache than from a table that most updates would miss.
  if (request.reads_once && block.shape.tagged_slots != 0)
    block.shape = plan_table(chip, request, 0);
  plan.launch = {blocks, request.threads, block.shape.bytes() + tuning::spare_shared_bytes};
  block.table_is_busy = keeps_table_busy(block.shape, share, tuning::busy_table);
  block.flush_period =
      round_up(greater(block.shape.tagged_slots * tuning::flush_packs_per_100_slots / 100,
                       tuning::min_flush_packs_each * request.threads),
               request.threads);
  block.more_passes = plan_passes(chip, request, block.shape);
  if (request.output_bytes() > chip.l2_bytes)
    block.cached_bins = chip.l2_bytes / tuning::cached_bin_bytes;
  if (forced == strategy::passes) block.more_passes.passes = greater(block.more_passes.passes, 2);

  const bool table_always_wins =
      block.shape.tagged_slots == 0 &&
      (!request.has_direct() ||
       (block.table_is_busy && block.shape.replicas >= tuning::sure_replicas));
  // A window of more than 2^31 bins needs its passes whatever the indices are.
  if (block.passes > 1 || (forced == strategy::automatic && table_always_wins))
    block.settled = strategy::table;
  return plan;
}

inline bool counters_can_run(const device_limits& chip, const scatter_request& request) {
  return request.only_counts && request.bins != 0 && request.window.size() == request.bins &&
         request.count >= tuning::max_threads &&
         request.count / chip.multiprocessors <= max_per_block &&
         counter_passes(chip, request) <= (request.reads_once ? tuning::max_searched_counter_passes
                                                              : tuning::max_counter_passes);
}

/// `forced` takes the place of every choice, if that strategy can run the request at all.
inline scatter_plan plan_scatter(const device_limits& chip, const scatter_request& request,
                                 strategy forced = strategy::automatic) {
  const std::size_t share = ceil_div(request.count, chip.multiprocessors);
  if (forced == strategy::sort || forced == strategy::owners ||
      (forced == strategy::direct && !request.has_direct()) ||
      (forced == strategy::small_table && request.count >= max_per_block / 2) ||
      (forced == strategy::counters && !counters_can_run(chip, request)) ||
      (forced == strategy::buckets && !buckets_can_run(request))) {
    forced = strategy::automatic;
  }
  const bool is_free = forced == strategy::automatic;

  if (forced == strategy::small_table ||
      (share <= tuning::max_short_share && (is_free || forced == strategy::direct))) {
    return plan_short_input(chip, request, forced);
  }
  if (forced == strategy::counters ||
      (is_free && request.bins <= share && counters_can_run(chip, request))) {
    return plan_counters(chip, request);
  }
  if ((is_free || forced == strategy::buckets) && buckets_can_run(request)) {
    const scatter_request batch = bucket_batch(request);
    scatter_plan plan = plan_long_input(chip, batch, forced);
    if (add_buckets(chip, batch, plan)) return plan;
    forced = strategy::automatic;
  }
  return plan_long_input(chip, request, forced);
}

}  // namespace cuprim::detail
