#include <cmath>

#include "support/indices.hpp"
#include "support/test.hpp"

ALGORITHM_TEST("argmax takes the lowest position among ties") {
  for (const std::size_t bins : {3, 90'000}) {
    const auto indices = test::make_indices(test::pattern::skewed, 200'000, bins);
    const auto values = test::small_values<float>(indices.size());
    std::vector<std::int64_t> expected(bins, -1);
    for (std::size_t i = 0; i < indices.size(); ++i) {
      std::int64_t& best = expected[indices[i]];
      if (best < 0 || values[i] > values[best]) best = static_cast<std::int64_t>(i);
    }
    auto positions = test::put(ex, std::vector<std::int64_t>(bins, 7));
    cuprim::scatter_argmax(ex, test::put(ex, indices), test::put(ex, values), positions);
    CHECK_SAME(test::get(positions), expected);
  }
}

ALGORITHM_TEST("the first NaN wins, and an identity is a value like any other") {
  const auto keys = test::put<int>(ex, {0, 0, 0, 0, 1, 1, 2, 2, -1});
  const auto values = test::put<float>(ex, {1, -NAN, NAN, -9, INFINITY, INFINITY, 0.0F, -0.0F, 5});
  auto positions = test::put<std::int64_t>(ex, {7, 7, 7, 7});
  cuprim::scatter_argmin(ex, keys, values, positions, cuprim::skip_invalid);
  CHECK_SAME(test::get(positions), {1, 4, 7, -1});

  const auto checked = [&] {
    cuprim::scatter_argmax(ex, keys, values, positions);
    ex.sync();
  };
  CHECK_THROWS_AS(checked(), cuprim::index_error);
  CHECK_SAME(test::get(positions), {1, 4, 6, -1});

  cuprim::scatter_argmax(ex, test::put<int>(ex, {}), test::put<float>(ex, {}), positions);
  CHECK_SAME(test::get(positions), {-1, -1, -1, -1});
}

ALGORITHM_TEST("a mean replaces its bin, and leaves empty bins alone") {
  const auto keys = test::put<int>(ex, {0, 2, 0, 2, 2});
  for (const std::size_t bins : {3, 1000}) {
    std::vector<float> expected(bins, 9);
    auto out = test::put(ex, expected);
    cuprim::scatter_mean(ex, keys, test::put<float>(ex, {1, 2, 2, 3, 7}), out);
    expected[0] = 1.5;
    expected[2] = 4;
    CHECK_SAME(test::get(out), expected);
  }

  auto whole = test::put<int>(ex, {9, 9, 9});
  cuprim::scatter_mean(ex, keys, test::put<int>(ex, {INT32_MAX, -1, INT32_MAX, -2, -2}), whole);
  CHECK_SAME(test::get(whole), {INT32_MAX, 9, -1});
}
