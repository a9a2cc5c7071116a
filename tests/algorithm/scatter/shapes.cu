// Scatters of many sizes and patterns, planned for this machine, against a serial loop.
#include <algorithm>
#include <functional>

#include "support/indices.hpp"
#include "support/planning.hpp"
#include "support/test.hpp"

#ifdef __CUDACC__
#include "support/gpu_tools.hpp"
#endif

namespace {

template <class Executor>
void check_all_three(const Executor& ex, test::pattern kind, std::size_t count, std::size_t bins) {
  CAPTURE(kind);
  CAPTURE(count);
  CAPTURE(bins);
  const auto indices = test::make_indices(kind, count, bins);
  const auto values = test::small_values<float>(count);
  const auto keys = test::put(ex, indices);
  const auto terms = test::put(ex, values);

  const std::vector<float> start(bins, 1);
  auto out = test::put(ex, start);
  cuprim::scatter_add(ex, keys, terms, out);
  CHECK_SAME(test::get(out), test::serial_scatter(start, indices, values, std::plus<>{}));

  out = test::put(ex, start);
  cuprim::scatter_reduce(ex, keys, terms, out, cuprim::op::max{});
  CHECK_SAME(test::get(out), test::serial_scatter(start, indices, values,
                                                  [](float a, float b) { return std::max(a, b); }));

  std::vector<std::int64_t> expected(bins, 5);
  auto counts = test::put(ex, expected);
  cuprim::bincount(ex, keys, counts);
  for (const int bin : indices) ++expected[bin];
  CHECK_SAME(test::get(counts), expected);
}

}  // namespace

ALGORITHM_TEST("short inputs") {
  for (const test::pattern kind : test::patterns) {
    for (const std::size_t count : {0, 1, 33, 5000, 140'001}) {
      for (const std::size_t bins : {1, 100, 2000, 70'000}) check_all_three(ex, kind, count, bins);
    }
  }
}

ALGORITHM_TEST("a long input into a tagged table") {
  check_all_three(ex, test::pattern::skewed, test::long_input(), 40'000);
}

ALGORITHM_TEST("a long input into a few more bins than have direct slots") {
  check_all_three(ex, test::pattern::uniform, test::long_input(), 12'500);
}

EXECUTOR_TEST("heavy: long inputs") {
  for (const test::pattern kind : test::patterns) {
    for (const std::size_t bins : {1, 37, 5000, 20'000, 1'000'003}) {
      check_all_three(ex, kind, test::long_input(), bins);
    }
  }
}

EXECUTOR_TEST("heavy: outputs that just outgrow the table, or take several passes") {
  for (const test::pattern kind : test::patterns) check_all_three(ex, kind, 10'100'001, 51'000);
  check_all_three(ex, test::pattern::uniform, 10'000'001, 66'000);
  check_all_three(ex, test::pattern::uniform, 10'000'001, 12'000'017);
  check_all_three(ex, test::pattern::uniform, 20'000'001, 19'000'013);
}

ALGORITHM_TEST("indices, values and output at different odd offsets") {
  const auto indices =
      test::make_indices<std::int16_t>(test::pattern::runs, test::long_input() + 9, 300);
  const auto values = test::small_values<std::int8_t>(test::long_input() + 9);
  auto keys = test::put(ex, indices);
  auto terms = test::put(ex, values);
  std::vector<int> expected(306, 2);
  auto out = test::put(ex, expected);
  cuprim::scatter_add(ex, test::part(keys, 1, test::long_input()),
                      test::part(terms, 7, test::long_input()), test::part(out, 3, 300));
  for (std::size_t i = 0, end = test::long_input(); i < end; ++i)
    expected[3 + indices[1 + i]] += values[7 + i];
  CHECK_SAME(test::get(out), expected);
}

ALGORITHM_TEST("computed inputs") {
  std::vector<double> expected(97);
  auto out = test::put(ex, expected);
  const auto bin = [] CUPRIM_HOST_DEVICE(std::size_t i) { return i * i % 97; };
  const auto term = [] CUPRIM_HOST_DEVICE(std::size_t i) { return 0.5 * static_cast<double>(i); };
  cuprim::scatter_add(ex, cuprim::computed<std::size_t>(test::long_input(), bin),
                      cuprim::computed<double>(test::long_input(), term), out);
  for (std::size_t i = 0, end = test::long_input(); i < end; ++i) expected[bin(i)] += term(i);
  CHECK_SAME(test::get(out), expected);
}

ALGORITHM_TEST("max of negative values") {
  auto out = test::put(ex, std::vector<float>(2, -INFINITY));
  cuprim::scatter_reduce(ex, test::put<int>(ex, {0, 1, 0}),
                         test::put<float>(ex, {-0.1F, -0.2F, -0.3F}), out, cuprim::op::max{});
  CHECK_SAME(test::get(out), {-0.1F, -0.2F});
}

ALGORITHM_TEST("bad arguments change nothing") {
  const auto keys = test::put<int>(ex, {0, 1, 0});
  auto out = test::put<float>(ex, {1, 2, 3});
  CHECK_CONTAINS(test::message_of<cuprim::argument_error>(
                     [&] { cuprim::scatter_add(ex, keys, test::put<float>(ex, {1, 1}), out); }),
                 "scatter_add: sizes disagree: indices has 3 elements, values has 2");
  CHECK_CONTAINS(
      test::message_of<cuprim::argument_error>([&] { cuprim::scatter_add(ex, keys, out, out); }),
      "the output overlaps the values");
  CHECK_SAME(test::get(out), {1, 2, 3});
}

#ifdef __CUDACC__
GPU_TEST("heavy: more than 2^32 bins") {
  const cuprim::gpu gpu;
  constexpr std::size_t bins = (std::size_t{1} << 32U) + 100;
  REQUIRE(test::has_free_memory(bins));
  cuprim::device_buffer<std::uint8_t> counts(gpu, bins, 0);
  const std::vector<std::size_t> hit{0, 1U << 31U, 0xffffffff, bins - 100, bins - 1};
  cuprim::bincount(
      gpu, test::put(gpu, test::tabulate<std::size_t>(1000, [&](auto i) { return hit[i % 5]; })),
      counts);
  for (const std::size_t bin : hit) {
    CHECK(cuprim::device_buffer<std::uint8_t>(gpu, counts.subspan(bin, 1)).to_host()[0] == 200);
  }

  // A long input takes several passes over the bins, and this one has updates for each.
  const auto spread = [last = test::long_input() - 1](std::size_t i) {
    return i * (bins - 1) / last;
  };
  const auto keys = test::put(gpu, test::tabulate<std::size_t>(test::long_input(), spread));
  cuprim::fill(gpu, counts, std::uint8_t{0});
  cuprim::bincount(gpu, keys, counts);
  cuprim::device_buffer<std::uint8_t> found(gpu, test::long_input());
  cuprim::gather(gpu, keys, counts, found);
  CHECK_SAME(found.to_host(), std::vector<std::uint8_t>(test::long_input(), 1));
}

GPU_TEST("scatters replay from a graph") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  const auto keys =
      test::put(gpu, test::tabulate<int>(test::long_input(), [](auto i) { return i % 5000; }));
  const cuprim::device_buffer<float> ones(gpu, test::long_input(), 1);
  cuprim::device_buffer<float> sums(gpu, 5000, 0);
  cuprim::device_buffer<__half> halves(gpu, 5000, __half(0.0F));
  const test::graph work(gpu, [&] {
    cuprim::scatter_add(gpu, keys, ones, sums);
    cuprim::scatter_add(gpu, keys, ones, halves);
  });
  for (const int replays : {1, 2}) {
    work.replay();
    const auto expected = [&](auto bin) {
      const std::size_t each = keys.size() / 5000 + (bin < keys.size() % 5000 ? 1 : 0);
      return static_cast<float>(replays * each);
    };
    CHECK_SAME(sums.to_host(), test::tabulate<float>(5000, expected));
    CHECK_SAME(halves.to_host(), test::tabulate<__half>(5000, expected));
  }
}
#endif
