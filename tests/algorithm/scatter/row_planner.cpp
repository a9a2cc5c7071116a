// The plans for rows keep within each chip's limits, and cover every row and column.
#include <cuprim/algorithm/detail/plan/rows.hpp>
#include <random>

#include "support/chips.hpp"
#include "support/test.hpp"

namespace {

namespace detail = cuprim::detail;

detail::row_request draw_request(std::mt19937_64& random) {
  const auto size = [&](unsigned bits) { return 1 + (random() >> (64 - bits) >> random() % bits); };
  const detail::slot_sizes slots[] = {
      {4, 8, 128}, {8, 12, 128}, {16, 12, 128}, {4, 0, 32}, {268, 0, 32}};
  detail::row_request request{size(34), {0, size(30)}, random() % 2 == 0 ? 512U : 1024U, 1, {}};
  if (random() % 2 == 0) request.field_count += static_cast<int>(random() % detail::max_fields);
  for (int i = 0; i < request.field_count; ++i)
    request.fields[i] = {size(random() % 8 == 0 ? 24 : 7), slots[random() % 5], 4U << random() % 2};
  return request;
}

}  // namespace

CPU_TEST("plans for rows fit every chip") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    CAPTURE(trial);
    const detail::device_limits chip = test::chips[trial % std::size(test::chips)].limits;
    const detail::row_request request = draw_request(random);
    const detail::row_plan plan = detail::plan_rows(chip, request);
    const detail::row_block_plan& block = plan.block;
    REQUIRE(plan.launch.shared_bytes <= chip.max_shared_bytes);
    REQUIRE(plan.launch.blocks <= INT32_MAX);
    REQUIRE(block.rows.share <= detail::max_per_block);
    REQUIRE(plan.launch.blocks / block.strips == detail::ceil_div(request.count, block.rows.share));
    REQUIRE((block.tile_rows >= 1 && block.tile_rows <= detail::tuning::max_tile_rows));
    if (block.table_rows != 0 && block.slot_step == 0)
      REQUIRE(block.table_rows == request.window.size());

    std::size_t end = 0;
    for (int i = 0; i < request.field_count; ++i) {
      const detail::field_plan& field = plan.fields[i];
      const auto [width, slot, batch] = request.fields[i];
      REQUIRE(std::size_t{block.strips} * block.strip_columns >= width);
      REQUIRE(field.lanes * field.rows_per_step <= 32);
      REQUIRE((31 * field.lane_divisor >> 16U) == 31 / field.lanes);
      if (block.table_rows == 0) continue;
      REQUIRE((field.offset >= end && field.offset % 16 == 0));
      end = field.offset +
            std::size_t{block.table_rows} * field.replicas * field.columns * slot.bytes +
            std::size_t{field.spill_slots} * slot.spill_bytes;
    }
    REQUIRE(end <= block.tags_offset);
  }
}
