// However a scatter is planned, it applies each update once: ones that go to distinct bins leave
// exactly one in each.
#include <algorithm>
#include <cmath>
#include <random>

#include "support/planning.hpp"
#include "support/test.hpp"

namespace {

/// `count` distinct bins below `bins`, in an order that some strategy or other is made for.
std::vector<int> distinct_bins(std::mt19937& random, std::size_t count, std::size_t bins) {
  const std::size_t streams = std::size_t{1} << random() % 3;
  auto all = test::tabulate<int>(count, [&](std::size_t i) {
    const std::size_t whole = count / streams * streams;
    return (i < whole ? i % streams * (count / streams) + i / streams : i) * (bins / count);
  });
  // Shuffling more and more of them takes a sample through each of its limits.
  const std::size_t stretch = std::size_t{1} << random() % 22;
  const std::size_t odds = std::size_t{1} << random() % 8;
  for (std::size_t i = 1; i < count; ++i) {
    if (random() % odds == 0) std::swap(all[i], all[i - random() % std::min(stretch, i + 1)]);
  }
  return all;
}

void check_ones(unsigned seed) {
  std::mt19937 random(seed);
  const auto between = [&](double least, double most) {
    return static_cast<unsigned>(
        least * std::pow(most / least, std::uniform_real_distribution<>()(random)));
  };
  // The limits set every size and threshold of a plan, and the forced strategy every choice.
  const cuprim::detail::device_limits limits{between(1, 200), between(64, 228) * test::kib,
                                             between(1, 128) * test::mib};
  const auto forced =
      static_cast<test::strategy>(random() % 2 * (random() % std::size(test::strategy_names)));
  test::watched_gpu watched(cuprim::gpu{}, limits, forced);
  const cuprim::gpu& gpu = watched.gpu;

  const unsigned algorithm = random() % 7;
  const std::size_t width = algorithm < 5 ? 1 : between(2, 40);
  const std::size_t count = between(random() % 4 == 0 ? 100 : 20'000, 600'000) / width;
  const std::size_t bins = count * between(1, 5);
  const std::size_t offset = random() % 4;
  INFO("seed ", seed, ": algorithm ", algorithm, ", ", count, " into ", bins, ", width ", width);

  const std::vector<int> indices = distinct_bins(random, count, bins);
  cuprim::device_buffer<int> all_keys(gpu, offset + count);
  const auto keys = all_keys.subspan(offset);
  cuprim::copy(gpu, indices, keys);
  const cuprim::device_buffer<float> ones(gpu, count * width, 1);
  cuprim::device_buffer<float> out(gpu, bins * width, 0);
  const auto through = [&](auto sums) { sums.add(keys, ones), sums.round_to(out); };
  if (algorithm == 0) cuprim::scatter_add(gpu, keys, ones, out);
  if (algorithm == 1) cuprim::scatter_add_exact(gpu, keys, ones, out);
  if (algorithm == 2) cuprim::bincount(gpu, keys, out);
  if (algorithm == 3) through(cuprim::exact_sums<float>(gpu, bins));
  if (algorithm == 4) through(cuprim::fixed_sums<float>(gpu, bins, 4));
  if (algorithm == 5)
    cuprim::scatter_add(gpu, keys, cuprim::rows(ones, width), cuprim::rows(out, width));
  if (algorithm == 6)
    cuprim::scatter_add_exact(gpu, keys, cuprim::rows(ones, width), cuprim::rows(out, width));

  std::vector<float> expected(out.size());
  for (const int bin : indices) std::fill_n(&expected[bin * width], width, 1);
  CHECK_SAME(out.to_host(), expected);
}

}  // namespace

GPU_TEST("heavy: under any limits and any strategy, ones into distinct bins give one everywhere") {
  for (unsigned seed = 0; seed < 1000; ++seed) check_ones(seed);
}
