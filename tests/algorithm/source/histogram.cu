// against_numpy.py checks more sample types against NumPy itself.
#include <algorithm>
#include <cmath>

#include "support/exact_reference.hpp"
#include "support/gpu_tools.hpp"

namespace {

/// Each edge and the doubles on either side of it, and then random samples.
template <class Executor>
void check_edges(const Executor& ex, double low, double high, std::size_t bins, std::size_t count) {
  CAPTURE(bins);
  const auto edges = test::tabulate<double>(bins + 1, [&](std::size_t i) {
    const volatile double offset =
        static_cast<double>(i) * ((high - low) / static_cast<double>(bins));
    return i == bins ? high : offset + low;
  });
  std::vector<double> samples{NAN, -NAN, HUGE_VAL, -HUGE_VAL};
  for (const double edge : edges) {
    samples.insert(samples.end(),
                   {std::nextafter(edge, -HUGE_VAL), edge, std::nextafter(edge, HUGE_VAL)});
  }
  for (const double x : test::normal_values<double>(count))
    samples.push_back(low + x * (high - low));

  std::vector<int> expected(bins, 1);
  auto counts = test::put(ex, expected);
  cuprim::histogram(ex, test::put(ex, samples), low, high, counts);
  for (const double x : samples) {
    if (x >= low && x <= high)
      ++expected[std::upper_bound(edges.begin(), edges.end() - 1, x) - edges.begin() - 1];
  }
  CHECK_SAME(test::get(counts), expected);
}

}  // namespace

ALGORITHM_TEST("samples on and beside every edge") {
  check_edges(ex, 0, 1, 1, 100);
  check_edges(ex, 0, 1, 10, 100);
  check_edges(ex, -0.3, 1e3 / 7, 9973, 2'500'000);
  check_edges(ex, 1e15, 1e15 + 1, 7, 100);
  check_edges(ex, -1e-300, 1e-301, 100, 100);
}

ALGORITHM_TEST("float samples are binned as their doubles are") {
  for (const double low : {0.0, -0.1, 1000.1}) {
    std::vector<float> samples = test::any_finite<float>(1'000'000);
    for (const float x : test::normal_values<float>(2'000'000)) samples.push_back(low + x);
    samples.push_back(NAN);
    const std::vector<double> doubles(samples.begin(), samples.end());
    for (const std::size_t bins : {7, 10'000, 400'000}) {
      std::vector<int> expected(bins);
      auto counts = test::put(ex, expected);
      cuprim::histogram(ex, test::put(ex, samples), low, low + 1.3, counts);
      cuprim::histogram(cuprim::cpu{}, doubles, low, low + 1.3, expected);
      CHECK_SAME(test::get(counts), expected);
    }
  }
}

ALGORITHM_TEST("integer samples are binned as their doubles are") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    const int reach = 1 << random() % 31;
    const auto bound = [&] {
      const auto whole = static_cast<double>(random() % reach) * (random() % 2 == 0 ? 1 : -1);
      return round % 3 == 0    ? whole
             : round % 7 == 0  ? whole * 1e-30
             : round % 11 == 0 ? whole * 1e30
                               : whole / 10;
    };
    const double one = bound();
    const double other = bound();
    if (one == other) continue;
    const double low = std::min(one, other);
    const double high = std::max(one, other);
    const std::size_t bins = 1 + random() % (round % 2 == 0 ? 30 : 3000);
    std::vector<int> samples{INT32_MIN, -1, 0, 1, INT32_MAX};
    for (std::size_t i = 0; i <= bins; ++i) {
      const double edge = low + (high - low) * static_cast<double>(i) / static_cast<double>(bins);
      for (const int beside : {-1, 0, 1})
        samples.push_back(static_cast<int>(std::clamp(edge, -2e9, 2e9)) + beside);
    }
    INFO(bins, " bins from ", low, " to ", high);
    std::vector<int> expected(bins);
    auto counts = test::put(ex, expected);
    cuprim::histogram(ex, test::put(ex, samples), low, high, counts);
    cuprim::histogram(cuprim::cpu{}, std::vector<double>(samples.begin(), samples.end()), low, high,
                      expected);
    CHECK_SAME(test::get(counts), expected);
  }
}

ALGORITHM_TEST("64-bit integers are not rounded") {
  constexpr std::int64_t big = std::int64_t{1} << 62;
  auto counts = test::put<int>(ex, {0, 0, 0});
  cuprim::histogram(
      ex, test::put<std::int64_t>(ex, {big, big + 1, big + 2, big + 3, big + 5, big + 7, big + 8}),
      big + 1, big + 7, counts);
  CHECK_SAME(test::get(counts), {2, 1, 2});

  counts = test::put<int>(ex, {0, 0});
  cuprim::histogram(ex, test::put<std::int64_t>(ex, {INT64_MIN, -1, 0, INT64_MAX}), INT64_MIN,
                    INT64_MAX, counts);
  CHECK_SAME(test::get(counts), {2, 2});

  // The edges are 0.5, 2^61 and 2^62.
  counts = test::put<int>(ex, {0, 0});
  cuprim::histogram(ex, test::put<std::int64_t>(ex, {0, 1, big / 2 - 1, big / 2, big, big + 1}),
                    0.5, 0x1p62, counts);
  CHECK_SAME(test::get(counts), {2, 2});
}

ALGORITHM_TEST("weighted histograms") {
  const auto samples = test::put<std::uint8_t>(ex, {0, 1, 4, 5, 10, 11});
  auto sums = test::put<float>(ex, {1, 1});
  cuprim::weighted_histogram(ex, samples, test::put<float>(ex, {1, 2, 4, 8, 16, 32}), 0, 10, sums);
  CHECK_SAME(test::get(sums), {8, 25});
  cuprim::weighted_histogram_exact(ex, samples, test::put<float>(ex, {1e30F, 1, -1e30F, 0, 0, NAN}),
                                   0, 10, sums);
  CHECK_SAME(test::get(sums), {9, 25});
}

ALGORITHM_TEST("a histogram needs bins and a range") {
  const auto samples = test::put<double>(ex, {1});
  auto counts = test::put<int>(ex, {5, 5, 5, 5});
  const auto fault = [&](double low, double high, std::size_t bins) {
    return test::message_of<cuprim::argument_error>(
        [&] { cuprim::histogram(ex, samples, low, high, test::part(counts, 0, bins)); });
  };
  CHECK_CONTAINS(fault(0, 1, 0), "there are no bins");
  CHECK_CONTAINS(fault(1, 1, 4), "empty or reversed");
  CHECK_CONTAINS(fault(2, 1, 4), "empty or reversed");
  CHECK_CONTAINS(fault(0, HUGE_VAL, 4), "not finite");
  CHECK_CONTAINS(fault(NAN, 1, 4), "not finite");
  CHECK_CONTAINS(fault(1, 1 + 0x1p-52, 4), "width of a bin");
  CHECK_CONTAINS(fault(-1e308, 1e308, 4), "width of a bin");
  CHECK_SAME(test::get(counts), {5, 5, 5, 5});
}

GPU_TEST("a short histogram of 29 million bins takes no scratch") {
  test::counting_resource resource;
  const cuprim::gpu gpu;
  cuprim::device_buffer<int> counts(gpu, 29'000'000, 0);
  cuprim::histogram(cuprim::gpu{nullptr, resource}, cuprim::device_buffer<double>(gpu, 3, 1), 0, 1,
                    counts);
  CHECK(counts.to_host().back() == 3);
  CHECK(resource.peak == 0);
}
