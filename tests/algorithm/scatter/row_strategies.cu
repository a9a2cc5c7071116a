// Which strategy rows get, and that each gives what a serial loop does.
#include <cuprim/algorithm.hpp>
#include <functional>
#include <string>

#include "support/indices.hpp"
#include "support/planning.hpp"
#include "support/test.hpp"

namespace {

/// Returns the strategies that ran, on a chip so small that this input is a long one.
std::string strategies_for_rows(test::pattern kind, std::size_t count, std::size_t bins,
                                std::size_t width,
                                test::strategy forced = test::strategy::automatic) {
  const cuprim::gpu real;
  test::watched_gpu watched(real, {3, test::limits_of(real).max_shared_bytes, 1U << 20U}, forced);
  auto indices = test::make_indices(kind, count, bins);
  indices[count - 2] = -1;
  const auto values = test::small_values<float>(count * width);
  const auto flat = test::tabulate<std::int64_t>(count * width, [&](std::size_t i) {
    return indices[i / width] < 0 ? SIZE_MAX : indices[i / width] * width + i % width;
  });
  const auto in = test::put(real, values);
  cuprim::device_buffer<float> out(real, bins * width, 0);
  cuprim::scatter_add(watched.gpu, test::put(real, indices), cuprim::rows(in, width),
                      cuprim::rows(out, width));
  CHECK_CONTAINS(test::message_of<cuprim::index_error>([&] { real.sync(); }),
                 "index -1 at position " + std::to_string(count - 2));
  CHECK_SAME(out.to_host(),
             test::serial_scatter(std::vector<float>(bins * width), flat, values, std::plus<>{}));
  return watched.strategies_run();
}

}  // namespace

GPU_TEST("rows get the strategy that suits their indices") {
  using test::pattern;
  CHECK(strategies_for_rows(pattern::uniform, 300, 5000, 64) == "direct");
  CHECK(strategies_for_rows(pattern::uniform, 50'001, 100, 3) == "table");
  CHECK(strategies_for_rows(pattern::skewed, 50'001, 100'000, 8) == "table");
  CHECK(strategies_for_rows(pattern::uniform, 50'001, 100'000, 8) == "direct");
  CHECK(strategies_for_rows(pattern::uniform, 300'003, 400'000, 2) == "buckets");
  CHECK(strategies_for_rows(pattern::uniform, 300'003, 400'000, 3) == "buckets");
  CHECK(strategies_for_rows(pattern::sorted, 300'003, 400'000, 2) == "direct");
  CHECK(strategies_for_rows(pattern::uniform, 5000, 2000, 128).empty());  // a sort has no blocks
  CHECK(strategies_for_rows(pattern::uniform, 5000, 9000, 128) == "direct");
}

GPU_TEST("heavy: every strategy takes rows of any width") {
  using test::strategy;
  for (const strategy forced :
       {strategy::direct, strategy::table, strategy::buckets, strategy::sort}) {
    for (const std::size_t width : {2, 3, 4, 12, 17, 33, 130}) {
      for (const test::pattern kind : test::patterns) {
        for (const std::size_t bins : {3, 9000}) {
          INFO(test::strategy_names[static_cast<int>(forced)], ", width ", width, ", ", bins,
               " bins");
          strategies_for_rows(kind, 100'003 / width, bins, width, forced);
        }
      }
    }
  }
}
