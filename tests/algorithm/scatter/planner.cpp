// The planner, on the limits of several chips. It needs no GPU.
#include <cuprim/algorithm/detail/plan/elements.hpp>
#include <cuprim/algorithm/detail/plan/owners.hpp>

#include "support/chips.hpp"
#include "support/test.hpp"

namespace {

namespace detail = cuprim::detail;
using detail::scatter_plan;
using detail::strategy;

struct workload {
  const char* name;
  detail::scatter_request types;

  [[nodiscard]] detail::scatter_request of(std::size_t count, std::size_t bins) const {
    detail::scatter_request request = types;
    request.count = count;
    request.bins = bins;
    request.window = {0, bins};
    return request;
  }
};

constexpr workload floats{"float", {0, 0, {}, 8, {4, 8, 128}, 1024, 1, 4, false, 4, 4}};
constexpr workload counts{"count", {0, 0, {}, 4, {4, 0, 32}, 1024, 1, 8, true, 4, 0}};
constexpr workload workloads[] = {
    floats,
    counts,
    {"double", {0, 0, {}, 16, {8, 12, 128}, 1024, 1, 8, false, 2, 8}},
    {"exact float", {0, 0, {}, 8, {44, 0, 32}, 1024, 2, 8, false, 4, 4}},
    {"exact double", {0, 0, {}, 12, {268, 0, 32}, 512, 3, 8, false, 3, 8}}};

void check_launch(const detail::launch_shape& launch, const detail::device_limits& limits) {
  REQUIRE(launch.blocks >= 1);
  REQUIRE(launch.threads <= 1024);
  REQUIRE(launch.shared_bytes <= limits.max_shared_bytes);
}

void check_plan(const scatter_plan& plan, const detail::scatter_request& request,
                const detail::device_limits& limits) {
  check_launch(plan.launch, limits);
  if (plan.kind == scatter_plan::kernel::counters) return;
  const detail::table_shape& shape = plan.block.shape;
  REQUIRE(shape.bytes() <= plan.launch.shared_bytes);
  REQUIRE((shape.tagged_slots != 0 || shape.direct_keys >= request.bins));
  REQUIRE(plan.block.passes * detail::max_per_block >= request.bins);
  REQUIRE(plan.launch.blocks * detail::max_per_block >=
          (plan.block.buckets.count != 0 ? plan.buckets.batch : request.count));
  if (plan.block.buckets.count == 0) return;
  check_launch(plan.buckets.fill, limits);
  check_launch(plan.buckets.drain, limits);
  REQUIRE(plan.block.buckets.count <= detail::max_buckets);
  REQUIRE(plan.block.buckets.shift <= 16);
  REQUIRE((std::size_t{plan.block.buckets.count} << plan.block.buckets.shift) >= request.bins);
  REQUIRE(plan.block.buckets.tile_packs >= 1024);
  REQUIRE(plan.buckets.each.shape.direct_keys * plan.buckets.each.passes >= plan.buckets.each.bins);
  REQUIRE(plan.buckets.scratch_bytes <= 513 * test::mib);
}

}  // namespace

CPU_TEST("every plan covers its job and keeps within its chip's limits") {
  std::mt19937_64 random(1);
  const auto size = [&](int most_bits) { return 1 + (random() >> (63 - random() % most_bits)); };
  for (const test::chip& chip : test::chips) {
    for (const workload& work : workloads) {
      for (int round = 0; round < 1000; ++round) {
        const auto request = work.of(size(40), size(34));
        const auto forced =
            round % 2 == 0 ? strategy::automatic : static_cast<strategy>(random() % 8);
        INFO(std::string(chip.name), ", ", std::string(work.name), ": ", request.count, " into ",
             request.bins, ", forcing ", static_cast<int>(forced));
        check_plan(detail::plan_scatter(chip.limits, request, forced), request, chip.limits);
      }
    }
  }
}

CPU_TEST("every chip is offered buckets for a long input into many bins") {
  for (const test::chip& chip : test::chips) {
    for (const workload& work : workloads) {
      INFO(std::string(chip.name), ", ", std::string(work.name));
      // A bucket whose slots are very wide takes too many passes if it has many bins.
      const std::size_t many = work.types.slot.bytes > 100 ? 1 << 20 : 1 << 24;
      CHECK(detail::plan_scatter(chip.limits, work.of(1 << 27, many)).block.buckets.count != 0);
      CHECK(detail::plan_scatter(chip.limits, work.of(1 << 27, 200)).block.buckets.count == 0);
    }
  }
}

CPU_TEST("kernels and tables follow the size of the chip") {
  for (const test::chip& chip : test::chips) {
    INFO(std::string(chip.name));
    const std::size_t longest_short = std::size_t{16384} * chip.limits.multiprocessors;
    const auto plan = [&](const workload& work, std::size_t count, std::size_t bins) {
      return detail::plan_scatter(chip.limits, work.of(count, bins));
    };
    CHECK(plan(floats, longest_short, 1000).kind == scatter_plan::kernel::short_input);
    CHECK(plan(floats, longest_short + 1, 1000).kind == scatter_plan::kernel::table);
    CHECK(plan(counts, longest_short + 1, 1000).kind == scatter_plan::kernel::counters);

    const scatter_plan wide = plan(floats, 1 << 26, 1 << 20);
    CHECK(wide.launch.blocks == chip.limits.multiprocessors);
    CHECK(wide.launch.shared_bytes + 33 * test::kib >= chip.limits.max_shared_bytes);
    CHECK(wide.block.settled == strategy::automatic);
    CHECK(plan(floats, 1 << 26, 256).block.settled == strategy::table);
  }
}

CPU_TEST("plans for owners keep within each chip, and cover every bin and item") {
  std::mt19937_64 random(1);
  for (const test::chip& chip : test::chips) {
    for (int round = 0; round < 20'000; ++round) {
      const auto size = [&](unsigned bits) {
        return 1 + (random() >> (64 - bits) >> random() % bits);
      };
      const bool is_double = round % 2 == 0;
      detail::owner_request request{size(32), size(28), size(7), is_double ? 68U : 11U,
                                    is_double ? 536U : 80U};
      if (round % 3 == 0) {  // a few wide rows
        request.count = size(10);
        request.bins = size(8);
        request.width = 1 + random() % 9000;
      }
      const auto plan = detail::plan_owners(chip.limits, request);
      if (!plan) continue;
      INFO(chip.name, ": ", request.count, " into ", request.bins, ", width ", request.width);
      REQUIRE(4 * plan->table_words + 16 <= chip.limits.max_shared_bytes);
      const unsigned last_strip = (request.width - 1) % plan->strip_columns + 1;
      for (const unsigned columns : {plan->strip_columns, last_strip}) {
        REQUIRE(plan->table_words / request.planes / 32 * 32 >=
                columns + detail::hot_slots(columns));
      }
      REQUIRE(plan->strips * plan->strip_columns >= request.width);
      REQUIRE(plan->blocks % plan->strips == 0);
      REQUIRE(std::size_t{plan->buckets} * plan->bucket_bins >= request.bins);
      REQUIRE((plan->buckets <= detail::max_buckets && plan->bucket_bins <= 65'536));
      if (!plan->sorts) continue;
      REQUIRE((plan->most_split == plan->buckets ||
               (plan->most_split + 1) * (plan->most_owned + std::size_t{1}) > request.count));
      REQUIRE(plan->most_split * request.width * plan->bucket_bins * request.total_bytes <=
              detail::tuning::max_shared_limb_bytes);
    }
  }
}

CPU_TEST("a partition gives each item to one block, and its elements to the same block") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    const std::size_t count = 1 + random() % 3000;
    const auto blocks = static_cast<unsigned>(1 + random() % 9);
    const std::vector<float> array(8);
    const auto items = detail::partition::of_packs(
        detail::layout_for<detail::pack_width>(count, array.data() + random() % 4), blocks);
    std::vector<int> taken(count);
    for (unsigned i = 0; i < items.edge; ++i) ++taken.at(items.edge_position(i));
    for (unsigned block = 0; block < blocks; ++block) {
      const detail::slice share = items.share_of(block);
      REQUIRE(share.size() % detail::pack_width == 0);
      for (std::size_t i = share.begin; i < share.end; ++i) ++taken.at(i);
    }
    CHECK_SAME(taken, std::vector<int>(count, 1));

    const auto rows = detail::partition::evenly(count, blocks, detail::pack_width);
    for (unsigned block = 0; block < rows.blocks(); ++block) {
      const detail::slice elements = rows.packed_elements(3).share_of(block);
      REQUIRE(elements.begin == 3 * rows.packed_rows(block).begin);
      REQUIRE(elements.end == 3 * rows.packed_rows(block).end);
    }
  }
}
