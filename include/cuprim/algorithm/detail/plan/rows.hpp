// Plans the row kernel, which takes rows, and several fields at once.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/plan/elements.hpp>
#include <cuprim/algorithm/detail/plan/row_plan.hpp>
#include <cuprim/algorithm/detail/plan/tuning.hpp>
#include <optional>

namespace cuprim::detail {

inline std::size_t widest_field(const row_request& request) {
  std::size_t widest = 1;
  for (const field_request& field : request) widest = greater(widest, field.width);
  return widest;
}

/// Lays the lanes of a warp over strips of at most `columns` columns, and sizes its tiles for
/// whole batches of its widest field: a few, or as many as can be if a tile `is_long`.
inline row_plan start_row_plan(const row_request& request, std::size_t columns,
                               bool is_long = false) {
  row_plan plan{};
  plan.block.window = request.window;
  plan.block.strip_columns = static_cast<unsigned>(columns);
  plan.block.strips = static_cast<unsigned>(ceil_div(widest_field(request), columns));
  unsigned fewest_rows = tuning::max_tile_rows;
  for (int i = 0; i < request.field_count; ++i) {
    field_plan& field = plan.fields[i];
    field.columns = static_cast<unsigned>(lesser(request.fields[i].width, columns));
    field.lanes = greater(lesser(field.columns, 32), 1);
    field.lane_divisor = ceil_div(1U << 16U, field.lanes);
    field.rows_per_step = 32 / field.lanes;
    field.replicas = 1;
    fewest_rows = lesser(fewest_rows, field.rows_per_step * request.fields[i].batch);
  }
  const unsigned rows = is_long
                            ? tuning::max_tile_rows
                            : lesser(tuning::batches_per_tile * fewest_rows, tuning::max_tile_rows);
  plan.block.tile_rows = rows / fewest_rows * fewest_rows;
  return plan;
}

/// Each warp has an entry for each row of its tile, and one more.
inline unsigned tile_bytes(const row_block_plan& block, unsigned threads) {
  return threads / 32 * (block.tile_rows + 1) * static_cast<unsigned>(sizeof(unsigned));
}

/// Shares out the rows among about `blocks` blocks, whose tables end at `tiles_offset`.
inline void finish_row_plan(row_plan& plan, const row_request& request, std::size_t blocks,
                            unsigned threads) {
  row_block_plan& block = plan.block;
  const std::size_t shares =
      greater(ceil_div(request.count, max_per_block), greater(blocks / block.strips, 1));
  block.rows = partition::evenly(request.count, shares, 2 * pack_width);
  block.tile_rows =
      static_cast<unsigned>(lesser(ceil_div(block.rows.share, threads / 32), block.tile_rows));
  plan.launch = {block.rows.blocks() * block.strips, threads,
                 block.tiles_offset + tile_bytes(block, threads)};
}

/// Small blocks with no table, each with as little to do as keeps its lanes busy.
inline row_plan plan_direct_rows(const device_limits& chip, const row_request& request) {
  const std::size_t widest = widest_field(request);
  row_plan plan = start_row_plan(request, greater(round_up(widest >> 20U, 32), 32));
  plan.block.settled = strategy::direct;
  const std::size_t rows_each =
      greater(plan.block.tile_rows / tuning::batches_per_tile * (tuning::tiny_threads / 32), 8);
  const std::size_t blocks = lesser(ceil_div(request.count, rows_each) * plan.block.strips,
                                    tuning::max_direct_blocks * chip.multiprocessors);
  finish_row_plan(plan, request, blocks, tuning::tiny_threads);
  return plan;
}

/// What one row of the table takes, with its replicas.
inline std::size_t table_row_bytes(const row_plan& plan, const row_request& request) {
  std::size_t bytes = 0;
  for (int i = 0; i < request.field_count; ++i) {
    bytes += std::size_t{plan.fields[i].columns} * plan.fields[i].replicas *
             request.fields[i].slot.bytes;
  }
  return bytes;
}

/// Doubles the fields' replicas while a row of the table stays within `bytes`. Slots that retry
/// gain the most, so they get theirs first, and may have more than a warp has lanes.
inline void add_replicas(row_plan& plan, const row_request& request, std::size_t bytes,
                         std::size_t most) {
  const auto grow = [&](bool retries, std::size_t limit) {
    for (unsigned replicas = 2; replicas <= lesser(limit, most); replicas *= 2) {
      for (int i = 0; i < request.field_count; ++i) {
        field_plan& field = plan.fields[i];
        // More replicas than rows in flight would go unused.
        if ((request.fields[i].slot.spill_bytes != 0) != retries ||
            field.replicas != replicas / 2 ||
            replicas > field.rows_per_step * (request.threads / 32)) {
          continue;
        }
        field.replicas = replicas;
        if (table_row_bytes(plan, request) > bytes) field.replicas /= 2;
      }
    }
  };
  grow(true, 32);
  grow(false, 32);
  grow(true, most);
}

/// Gives spill slots to the fields that need them, out of `bytes`. Returns what is left for slots
/// and tags.
inline unsigned reserve_spills(row_plan& plan, const row_request& request, unsigned bytes) {
  unsigned each = 0;
  for (const field_request& field : request) each += field.slot.spill_bytes;
  const unsigned count = each == 0 ? 0 : greater(bytes / 8 / each / 32, 1) * 32;
  for (int i = 0; i < request.field_count; ++i)
    plan.fields[i].spill_slots = request.fields[i].slot.spill_bytes != 0 ? count : 0;
  return bytes - lesser(bytes, count * each + 16 * as_unsigned(request.field_count));
}

inline void place_slots(row_plan& plan, const row_request& request, unsigned rows) {
  unsigned offset = 0;
  for (int i = 0; i < request.field_count; ++i) {
    field_plan& field = plan.fields[i];
    const slot_sizes slot = request.fields[i].slot;
    field.offset = offset;
    offset += round_up(
        rows * field.replicas * field.columns * slot.bytes + field.spill_slots * slot.spill_bytes,
        16);
  }
  plan.block.table_rows = rows;
  plan.block.tags_offset = offset;
  plan.block.tiles_offset = offset;
}

inline std::size_t rows_per_block(const device_limits& chip, const row_plan& plan,
                                  const row_request& request) {
  return ceil_div(request.count, greater(chip.multiprocessors / plan.block.strips, 1));
}

/// The most shared memory that is worth clearing and flushing, and that the tiles leave.
inline unsigned row_table_bytes(const device_limits& chip, const row_plan& plan,
                                const row_request& request, std::size_t rows_per_table_row) {
  const std::size_t useful =
      rows_per_block(chip, plan, request) / rows_per_table_row * table_row_bytes(plan, request);
  const unsigned room = tuning::usual_table_bytes(chip) + tuning::spare_shared_bytes -
                        tile_bytes(plan.block, request.threads);
  return static_cast<unsigned>(lesser(greater(useful, 8 * tuning::min_table_bytes), room));
}

/// Gives `plan` a table with a row for every bin, if that fits and would be busy.
inline bool add_dense_table(const device_limits& chip, const row_request& request, row_plan& plan) {
  const std::size_t bins = greater(request.window.size(), 1);
  const std::size_t share = rows_per_block(chip, plan, request);
  if (share / tuning::busy_row_table < bins) return false;
  const unsigned bytes = reserve_spills(plan, request, row_table_bytes(chip, plan, request, 1));
  if (bins > bytes / greater(table_row_bytes(plan, request), 1)) return false;

  add_replicas(plan, request, bytes / bins, share / tuning::rows_per_replica / bins);
  place_slots(plan, request, static_cast<unsigned>(bins));
  plan.block.settled = strategy::table;
  finish_row_plan(plan, request, chip.multiprocessors, request.threads);
  return true;
}

/// A table with a row for every bin, in as few strips as make it fit.
inline std::optional<row_plan> plan_dense_rows(const device_limits& chip,
                                               const row_request& request) {
  const std::size_t widest = widest_field(request);
  for (std::size_t strips = 1; strips <= lesser(chip.multiprocessors, tuning::max_strips);
       strips *= 2) {
    const std::size_t columns = strips == 1 ? widest : round_up(ceil_div(widest, strips), 16);
    if (columns > tuning::max_strip_columns) continue;
    // A narrow field beside a wide one has a whole batch only in the longest tile.
    for (const bool is_long : {request.field_count > 1, false}) {
      row_plan plan = start_row_plan(request, columns, is_long);
      if (add_dense_table(chip, request, plan)) return plan;
    }
  }
  return {};
}

/// A table whose rows are kept by the first bins to claim them.
inline std::optional<row_plan> plan_tagged_rows(const device_limits& chip,
                                                const row_request& request, strategy forced) {
  const std::size_t widest = widest_field(request);
  std::size_t strips = 1;
  while (widest > tuning::tagged_columns * strips &&
         2 * strips <= lesser(chip.multiprocessors, tuning::max_strips))
    strips *= 2;
  const std::size_t columns = strips == 1 ? widest : round_up(ceil_div(widest, strips), 16);
  if (columns > tuning::max_strip_columns) return {};
  row_plan plan = start_row_plan(request, columns);
  const std::size_t share = rows_per_block(chip, plan, request);
  if (share < tuning::min_sampled_rows && forced == strategy::automatic) return {};
  const unsigned bytes = reserve_spills(
      plan, request, row_table_bytes(chip, plan, request, tuning::rows_per_tagged_row));
  const auto rows = static_cast<unsigned>(bytes / (table_row_bytes(plan, request) + 4));
  if (rows < tuning::min_tagged_rows) return {};

  place_slots(plan, request, rows);
  row_block_plan& block = plan.block;
  // The sample's sketch borrows the start of the slots.
  block.tags_offset = greater(block.tags_offset, tuning::spare_shared_bytes);
  block.tiles_offset = block.tags_offset + rows * 4;
  block.slot_step = no_key / rows + 1;
  const bool catches_many = rows >= request.window.size() / tuning::bins_per_sure_row;
  block.settled =
      forced != strategy::automatic || catches_many ? strategy::table : strategy::automatic;
  finish_row_plan(plan, request, chip.multiprocessors, request.threads);
  return plan;
}

/// For a window of at most `max_row_window` bins.
inline row_plan plan_rows(const device_limits& chip, const row_request& request,
                          strategy forced = strategy::automatic) {
  if (forced != strategy::direct) {
    if (const auto plan = plan_dense_rows(chip, request)) return *plan;
    if (const auto plan = plan_tagged_rows(chip, request, forced)) return *plan;
  }
  return plan_direct_rows(chip, request);
}

/// Whether several fields should share one pass. In a long input, fields that do not fit one table
/// together are faster apart, where each has all of the shared memory, and passes or buckets too.
inline bool one_pass_pays(const device_limits& chip, const row_request& request, strategy forced) {
  if (forced != strategy::automatic) return forced == strategy::direct || forced == strategy::table;
  return request.count / chip.multiprocessors <= tuning::max_joint_share ||
         plan_dense_rows(chip, request).has_value();
}

/// The buckets for rows of `width` that `request` has as elements, if they can pay.
inline std::optional<scatter_plan> plan_row_buckets(const device_limits& chip,
                                                    scatter_request request, std::size_t width,
                                                    strategy forced) {
  const bool pays = request.count >= tuning::min_bucket_updates(chip) &&
                    request.output_bytes() >= tuning::min_row_bucket_bytes(chip) &&
                    request.count >= request.window.size() / 2;
  if (!buckets_can_run(request) ||
      (forced == strategy::automatic ? !pays : forced != strategy::buckets))
    return {};
  request.count = round_up(bucket_batch(request).count, width);
  scatter_plan plan = plan_long_input(chip, request, strategy::buckets);
  if (!add_buckets(chip, request, plan)) return {};
  return plan;
}

/// The row kernel's plan beside those, for narrow rows.
inline row_plan plan_bucketed_rows(const device_limits& chip, const row_request& request,
                                   strategy forced) {
  row_plan plan = plan_tagged_rows(chip, request, strategy::buckets).value();
  plan.block.settled = forced;
  return plan;
}

}  // namespace cuprim::detail
