// How a reduction of segments is shared out. These are pure functions of plain data.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/tuning.hpp>

namespace cuprim::detail {

struct segment_plan {
  std::size_t shares;
  // The rest is for the GPU, where a warp takes one strip of the columns of one share.
  std::size_t strips;
  unsigned lane_bits;  // 2^this lanes share a row
  int columns;         // for each lane
};

/// For aligned rows, so that a lane's states take at most 32 bytes.
constexpr int most_lane_columns(std::size_t state_bytes) {
  return state_bytes <= 8 ? 4 : state_bytes <= 16 ? 2 : 1;
}

/// How many consecutive items a lane has in flight.
constexpr int lane_depth(std::size_t lane_bytes) { return lane_bytes <= 16 ? 8 : 4; }

inline segment_plan plan_host_segments(std::size_t steps, std::size_t width) {
  const std::size_t each = greater(tuning::host_share_elements / width, tuning::min_share_steps);
  return {lesser(ceil_div(steps, each), tuning::max_host_shares), 1, 0, 1};
}

inline segment_plan plan_gpu_segments(const device_limits& chip, std::size_t steps,
                                      std::size_t width, int columns) {
  segment_plan plan{0, 0, 0, columns};
  const std::size_t packs = width / columns;
  while (plan.lane_bits < 5 && std::size_t{1} << plan.lane_bits < packs) ++plan.lane_bits;
  plan.strips = ceil_div(packs, 32);
  const std::size_t fewest_steps =
      greater(std::size_t{256} >> plan.lane_bits, tuning::min_share_steps);
  const std::size_t warps = std::size_t{XP(0, tuning::segment_warps)} * chip.multiprocessors;
  plan.shares = lesser(ceil_div(steps, fewest_steps), ceil_div(warps, plan.strips));
  return plan;
}

}  // namespace cuprim::detail
