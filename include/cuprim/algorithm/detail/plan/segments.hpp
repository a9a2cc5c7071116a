// How a reduction of segments is shared out.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/plan/tuning.hpp>

namespace cuprim::detail {

struct segment_plan {
  std::size_t shares;
  unsigned end_bits;  // the end of a segment costs as much as 2^this items
  // The rest is for the GPU, where a warp takes one strip of the columns of one share.
  std::size_t strips;
  unsigned lane_bits;  // 2^this lanes share a row
  int columns;         // for each lane
};

/// For aligned rows, so that a lane's states take at most 64 bytes.
constexpr int most_lane_columns(std::size_t state_bytes) {
  return state_bytes <= 16 ? 4 : state_bytes <= 32 ? 2 : 1;
}

/// What the planner knows of the items that a lane takes.
struct lane_items {
  std::size_t bytes;
  std::size_t state_bytes;
  bool is_stored;  // in an array; those that are worked out from several take more registers
  bool is_row;
  unsigned blocks;  // that a multiprocessor has registers for

  /// Whether one load takes several.
  [[nodiscard]] constexpr bool is_packed() const { return is_stored && !is_row; }

  /// How many consecutive ones it has in flight, each of which may leave a state in shared memory.
  [[nodiscard]] constexpr int depth() const {
    const std::size_t most = greater(bytes, is_packed() ? state_bytes / 4 : state_bytes);
    const int even = most <= 4 && is_stored ? 16 : most <= 16 ? 8 : 4;
    // Lanes that read rows an odd number apart use different banks of the cache.
    return is_stored && is_row && even > 4 ? even - 1 : even;
  }
};

inline segment_plan plan_host_segments(std::size_t steps, std::size_t width,
                                       std::size_t state_bytes) {
  const std::size_t each =
      greatest(tuning::host_share_elements / width, tuning::min_share_steps, state_bytes);
  return {lesser(ceil_div(steps, each), tuning::max_host_shares), 0, 1, 0, 1};
}

/// How many warps of the walking kernel a chip runs at once. Each block takes 1 KiB more shared
/// memory than it asks for.
inline std::size_t resident_warps(const device_limits& chip, const lane_items& lane) {
  const std::size_t lane_bytes = as_unsigned(lane.depth()) * lane.state_bytes + sizeof(unsigned);
  const std::size_t fit =
      (chip.max_shared_bytes + 1024) / (tuning::walking_warps * 32 * lane_bytes + 1024);
  const std::size_t blocks = lesser(greater(fit, 1), lane.blocks);
  return blocks * tuning::walking_warps * chip.multiprocessors;
}

inline segment_plan plan_gpu_segments(const device_limits& chip, std::size_t items,
                                      std::size_t bins, std::size_t width, int columns,
                                      const lane_items& lane) {
  segment_plan plan{0, tuning::end_bits(lane.is_packed()), 0, 0, columns};
  const std::size_t end_steps = bins << plan.end_bits;
  const std::size_t steps = items + end_steps;
  const std::size_t packs = width / as_unsigned(columns);
  while (plan.lane_bits < 5 && std::size_t{1} << plan.lane_bits < packs) ++plan.lane_bits;
  plan.strips = ceil_div(packs, 32);
  const std::size_t fewest_steps =
      greater(tuning::min_share_elements >> plan.lane_bits, tuning::min_share_steps);
  const std::size_t warps = tuning::share_waves(items, end_steps) * resident_warps(chip, lane);
  plan.shares = lesser(ceil_div(steps, fewest_steps), warps / plan.strips);
  // There is at least one, and a warp counts its steps in 32 bits.
  plan.shares = greater(plan.shares, ceil_div(steps, std::size_t{1} << 30U));
  return plan;
}

/// For a sum of a whole array. One block rounds its own sum, and more share limbs in memory.
inline std::size_t whole_sum_blocks(const device_limits& chip, std::size_t terms) {
  return lesser(greater(ceil_div(terms, tuning::whole_block_terms), 1), chip.multiprocessors);
}

/// For a statistic. Lengths are in rows.
struct statistic_plan {
  std::size_t longest;  // of the segments that one team takes whole
  std::size_t piece;    // of the longer ones
  unsigned batch;       // how many segments a warp or a host thread takes at once
  // The rest is for the GPU, where a warp takes one strip of the columns.
  std::size_t strips = 1;
  unsigned lane_bits = 0;  // 2^this lanes share a row
  int columns = 1;         // in each load
};

inline statistic_plan plan_host_statistic(std::size_t items, std::size_t bins, std::size_t width) {
  const std::size_t rows = greater(tuning::host_share_elements / width, tuning::min_long_rows);
  return {rows, rows, static_cast<unsigned>(ceil_div(rows, items / bins + 1))};
}

/// A warp's tile has `tile_elements`.
inline statistic_plan plan_gpu_statistic(const device_limits& chip, std::size_t items,
                                         std::size_t bins, std::size_t width,
                                         unsigned tile_elements) {
  statistic_plan plan{};
  while (plan.lane_bits < 5 && std::size_t{1} << plan.lane_bits < width) ++plan.lane_bits;
  plan.strips = ceil_div(width, 32);
  const std::size_t tile = tile_elements >> plan.lane_bits;
  const std::size_t mean = ceil_div(items, bins);
  const std::size_t rows =
      lesser(tuning::batch_tiles * tile,
             items * plan.strips / (tuning::min_batches * chip.multiprocessors));
  plan.batch = 1;
  while (plan.batch < 32 && 2 * plan.batch * mean <= rows) plan.batch *= 2;
  plan.longest = greatest(lesser(tuning::max_over_mean * mean, tuning::max_whole_tiles * tile),
                          tile, tuning::min_long_rows);
  plan.piece = greater(tuning::batch_tiles * tile, tuning::min_long_rows / 2);
  return plan;
}

}  // namespace cuprim::detail
