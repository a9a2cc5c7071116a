// Scatters long and wide enough that the GPU sorts them into buckets.
#include <functional>

#include "support/gpu_tools.hpp"
#include "support/indices.hpp"
#include "support/planning.hpp"
#include "support/test.hpp"

namespace {

/// Adds from an odd offset, with one invalid index, and checks that buckets were allocated.
template <class T, bool Exact, class Index>
void check_buckets(std::vector<Index> indices, std::size_t bins) {
  CAPTURE(bins);
  test::counting_resource resource;
  const cuprim::gpu gpu;
  // They are planned for a chip of fixed size, which is offered buckets for all of these.
  test::watched_gpu watched(cuprim::gpu{nullptr, resource}, {100, 227 * test::kib, 50 * test::mib});
  const cuprim::gpu& counted = watched.gpu;
  const std::size_t count = indices.size() - 1;
  indices[0] = indices[count / 3 + 1] = -5;
  const auto values = test::small_values<T>(indices.size());
  auto keys = test::put(gpu, indices);
  auto terms = test::put(gpu, values);
  const std::vector<T> start(bins, 1);
  const auto expected = test::serial_scatter(start, indices, values, std::plus<>{});

  // A plain scatter does without buckets if there is no memory. An exact one then needs more.
  for (const std::size_t allowed : {SIZE_MAX, std::size_t{0}}) {
    if (Exact && allowed == 0) continue;
    resource.allowed = allowed;
    auto out = test::put(gpu, start);
    if constexpr (Exact) {
      cuprim::scatter_add_exact(counted, keys.subspan(1), terms.subspan(1), out);
    } else {
      cuprim::scatter_add(counted, keys.subspan(1), terms.subspan(1), out);
    }
    CHECK_CONTAINS(test::message_of<cuprim::index_error>([&] { counted.sync(); }),
                   "index -5 at position " + std::to_string(count / 3));
    CHECK_SAME(out.to_host(), expected);
  }
  CHECK(resource.refused == (Exact ? 0 : 1));
  CHECK(resource.peak <= std::size_t{Exact ? 1024 : 513} << 20U);
}

}  // namespace

GPU_TEST("exact sums go through buckets") {
  check_buckets<float, true>(test::make_indices(test::pattern::uniform, 3'400'002, 50'001), 50'001);
}

GPU_TEST("heavy: buckets of every width, and in batches") {
  using test::pattern;
  check_buckets<float, false>(test::make_indices(pattern::uniform, 20'000'002, 300'007), 300'007);
  check_buckets<float, false>(test::make_indices(pattern::uniform, 30'000'001, 1 << 26), 1 << 26);
  check_buckets<float, false>(test::make_indices(pattern::skewed, 30'000'000, 40'000'003),
                              40'000'003);
  check_buckets<float, true>(test::make_indices(pattern::uniform, 20'000'003, 9'000'011),
                             9'000'011);
  check_buckets<double, true>(test::make_indices(pattern::uniform, 10'000'000, 1'000'003),
                              1'000'003);
  check_buckets<double, false>(
      test::make_indices<std::int64_t>(pattern::uniform, 60'000'000, 9'000'011), 9'000'011);
}

GPU_TEST("heavy: some blocks choose buckets and some do not, and the buckets are uneven") {
  constexpr std::size_t bins = 20'000'003;
  auto indices = test::make_indices(test::pattern::uniform, 30'000'000, bins);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (i < 10'000'000) {
      indices[i] = static_cast<int>(i);
    } else if (i % 1000 != 0) {
      indices[i] = i % 10 == 1 ? 77 : indices[i] / 10;
    }
  }
  check_buckets<float, false>(indices, bins);
}

GPU_TEST("heavy: a long histogram of 29 million bins takes less scratch than its output") {
  test::counting_resource resource;
  const cuprim::gpu gpu;
  constexpr std::size_t bins = 29'000'000;
  const auto samples =
      test::tabulate<double>(bins, [](std::size_t i) { return i * 1'000'003 % bins; });
  cuprim::device_buffer<std::int64_t> counts(gpu, bins, 0);
  cuprim::histogram(cuprim::gpu{nullptr, resource}, test::put(gpu, samples), 0, bins, counts);
  CHECK_SAME(counts.to_host(), std::vector<std::int64_t>(bins, 1));
  CHECK(resource.peak < bins * sizeof(std::int64_t));
}
