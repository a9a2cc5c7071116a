// Each strategy gives the right sums when it is forced, and is chosen for the indices that it is
// for.
#include <cmath>
#include <functional>

#include "support/gpu_tools.hpp"
#include "support/indices.hpp"
#include "support/planning.hpp"

namespace {

enum class job_kind { sum, exact_sum, count };

/// Scatters `indices`, one of which it makes invalid, checks the result, and says which strategies
/// ran.
std::string strategies_for(test::watched_gpu& watched, job_kind what, std::vector<int> indices,
                           std::size_t bins) {
  const cuprim::gpu& gpu = watched.gpu;
  const std::size_t invalid = indices.size() / 3;
  indices[invalid] = -7;
  const auto values = what == job_kind::count ? std::vector<float>(indices.size(), 1)
                                              : test::small_values<float>(indices.size());
  const auto keys = test::put(gpu, indices);
  const auto terms = test::put(gpu, values);
  cuprim::device_buffer<float> out(gpu, bins, 1);
  if (what == job_kind::sum) cuprim::scatter_add(gpu, keys, terms, out);
  if (what == job_kind::exact_sum) {
    cuprim::exact_sums<float> sums(gpu, bins);
    sums.add(keys, terms);
    sums.round_to(out);
    cuprim::transform(gpu, out, cuprim::device_buffer<float>(gpu, bins, 1), out, cuprim::op::add{});
  }
  if (what == job_kind::count) cuprim::bincount(gpu, keys, out);
  CHECK_CONTAINS(test::message_of<cuprim::index_error>([&] { gpu.sync(); }), "is outside");
  CHECK_SAME(out.to_host(),
             test::serial_scatter(std::vector<float>(bins, 1), indices, values, std::plus<>{}));
  return watched.strategies_run();
}

/// A card with few multiprocessors, on which even small tests have long inputs.
cuprim::detail::device_limits shrunk(cuprim::detail::device_limits limits,
                                     unsigned multiprocessors = 2) {
  return {multiprocessors, limits.max_shared_bytes, limits.l2_bytes};
}

}  // namespace

GPU_TEST("each strategy can be forced, on this card and within smaller ones' limits") {
  const cuprim::gpu gpu;
  for (const auto& limits :
       {shrunk(test::limits_of(gpu)), shrunk(test::t4.limits), shrunk(test::rtx_4090.limits)}) {
    for (unsigned number = 1; number <= static_cast<unsigned>(test::strategy::buckets); ++number) {
      const auto forced = static_cast<test::strategy>(number);
      const std::string name = test::strategy_names[number];
      INFO(name, " in ", limits.max_shared_bytes, " bytes");
      test::watched_gpu watched(gpu, limits, forced);
      const std::size_t bins = forced == test::strategy::counters ? 50'001 : 150'001;
      const auto indices = test::make_indices(test::pattern::runs, 140'003, bins);
      CHECK(strategies_for(watched, job_kind::count, indices, bins) == name);
      if (forced == test::strategy::counters) continue;
      CHECK(strategies_for(watched, job_kind::sum, indices, bins) == name);
      if (forced == test::strategy::direct) continue;
      CHECK(strategies_for(watched, job_kind::exact_sum, indices, bins) == name);
    }
  }
}

GPU_TEST("blocks choose the strategy that suits their indices") {
  const cuprim::gpu gpu;
  test::watched_gpu watched(gpu, shrunk(test::t4.limits));
  constexpr std::size_t count = 600'001;
  constexpr std::size_t bins = 300'000;
  std::mt19937 random(1);
  const auto chosen = [&](std::size_t size, std::size_t limit, auto index) {
    return strategies_for(watched, job_kind::sum, test::tabulate<int>(size, index), limit);
  };
  const auto hot = [&](std::size_t /*i*/) { return random() % 2 * (random() % bins); };
  CHECK(chosen(20'000, bins, [](std::size_t i) { return i; }) == "direct");
  CHECK(chosen(20'000, bins, hot) == "small_table");
  CHECK(chosen(count, bins, [](std::size_t i) { return i % bins; }) == "direct");
  CHECK(chosen(count, bins,
               [](std::size_t i) { return i / 4 % (bins / 2) + i % 2 * (bins / 2); }) == "direct");
  CHECK(chosen(count, bins, [&](std::size_t) { return random() % bins / 32 * 32; }) == "direct");
  CHECK(chosen(count, bins, [&](std::size_t) { return random() % (10 * bins); }) == "direct");
  CHECK(chosen(count, bins, [](std::size_t i) { return i / 20; }) == "table");
  CHECK(chosen(count, bins, hot) == "table");
  CHECK(chosen(count, bins, [&](std::size_t i) { return i / 4 + random() % 64; }) ==
        "periodic_flush");
  CHECK(chosen(count, 21'000, [&](std::size_t) { return random() % 21'000; }) == "passes");
  CHECK(chosen(4 * count, 4 * bins, [&](std::size_t) { return random() % (4 * bins); }) ==
        "buckets");
  // These are spread far beyond the L2 cache, but the few in use stay there.
  const auto few = [&](std::size_t) { return random() % 20'000 * 2654435761U % (10 * bins); };
  CHECK(chosen(8 * count, 10 * bins, few) == "direct");
}

GPU_TEST("blocks that go direct miss no update, and no invalid index") {
  const cuprim::gpu gpu;
  test::watched_gpu watched(gpu, shrunk(test::t4.limits, 7));
  constexpr std::size_t bins = 200'000;
  constexpr std::size_t count = 300'007;
  const auto values = test::small_values<float>(count);
  const auto terms = test::put(gpu, values);
  for (const std::size_t invalid :
       {std::size_t{0}, std::size_t{8191}, std::size_t{8192}, count / 2, count - 4, count - 1}) {
    auto indices = test::tabulate<int>(count, [](std::size_t i) { return i % bins; });
    indices[invalid] = bins;
    const auto keys = test::put(gpu, indices);
    cuprim::device_buffer<float> out(gpu, bins, 0);
    cuprim::scatter_add(watched.gpu, keys, terms, out);
    CHECK_CONTAINS(test::message_of<cuprim::index_error>([&] { watched.gpu.sync(); }),
                   "position " + std::to_string(invalid));
    CHECK_SAME(out.to_host(),
               test::serial_scatter(std::vector<float>(bins), indices, values, std::plus<>{}));
    CHECK(watched.strategies_run() == "direct");
  }
}

GPU_TEST("heavy: no update is lost, however near the indices are to a limit between strategies") {
  const cuprim::gpu gpu;
  test::watched_gpu watched(gpu, shrunk(test::t4.limits, 7));
  constexpr std::size_t bins = 200'000;
  std::mt19937 random(1);
  // Each of these, once it is common enough, stops the indices from counting as a stream.
  const std::function<std::size_t(std::size_t)> flaws[] = {
      [&](std::size_t /*i*/) { return bins; }, [&](std::size_t /*i*/) { return random() % bins; },
      [&](std::size_t /*i*/) { return std::size_t{5}; },
      [&](std::size_t i) { return (i + random() % 64) % bins; },
      [&](std::size_t i) { return i / 4 * 4 % bins; }};
  for (const auto& flaw : flaws) {
    for (int step = 0; step < 70; ++step) {
      const double share = std::pow(1.1, -step);
      INFO("flaw ", &flaw - flaws, " in a share of ", share);
      std::bernoulli_distribution is_flawed(share);
      const auto index = [&](std::size_t i) { return is_flawed(random) ? flaw(i) : i % bins; };
      strategies_for(watched, job_kind::sum, test::tabulate<int>(300'007, index), bins);
    }
  }
}

GPU_TEST(
    "a graph uses buckets if the resource is the user's own, and otherwise allocates nothing") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  test::counting_resource resource;
  constexpr std::size_t bins = 100'000;
  const auto indices = test::make_indices(test::pattern::uniform, 200'000, bins);
  const auto values = test::small_values<float>(indices.size());
  const auto keys = test::put(gpu, indices);
  const auto terms = test::put(gpu, values);
  for (const bool is_own : {false, true}) {
    test::watched_gpu watched(is_own ? cuprim::gpu{stream, resource} : gpu,
                              shrunk(test::limits_of(gpu)), test::strategy::buckets);
    cuprim::device_buffer<float> out(gpu, bins, 0);
    const test::graph work(gpu, [&] { cuprim::scatter_add(watched.gpu, keys, terms, out); });
    std::vector<float> expected(bins);
    for (int replay = 0; replay < 2; ++replay) {
      work.replay();
      expected = test::serial_scatter(expected, indices, values, std::plus<>{});
      CHECK_SAME(out.to_host(), expected);
    }
    CHECK(test::contains(watched.strategies_run(), "buckets") == is_own);
  }
}
