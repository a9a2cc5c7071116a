// Weights for each head, and `row_dots`. The differential test has their other shapes.
#include <vector>

#include "support/exact_reference.hpp"

ALGORITHM_TEST("each head of a row has its own weight") {
  const auto bins = test::put<int>(ex, {1, 1});
  const auto weights = test::put<float>(ex, {1, 10, -1, 100, 1000});
  const auto items = test::put<float>(ex, {1, 2, 3, 4, 5, 6, 7, 8});
  auto out = test::put(ex, std::vector<float>(8));
  cuprim::scatter_add(ex, bins,
                      cuprim::weighted(cuprim::rows(weights, 2, 3), cuprim::rows(items, 4)),
                      cuprim::rows(out, 4));
  CHECK_SAME(test::get(out), {0, 0, 0, 0, 501, 602, 7030, 8040});
  CHECK_CONTAINS(test::message_of<cuprim::argument_error>(
                     [&] { cuprim::weighted(cuprim::rows(weights, 5), cuprim::rows(items, 8)); }),
                 "rows of width 8 do not divide into 5 equal parts");
}

ALGORITHM_TEST("a dot product has the same bits on every executor, wherever its rows lie") {
  constexpr std::size_t count = 300;
  constexpr std::size_t heads = 2;
  for (const std::size_t length : {1, 7, 16, 36, 300, 1024}) {
    CAPTURE(length);
    const std::size_t width = heads * length;
    const auto a = test::values_of<float>(test::value_kind::lognormal, count * width);
    const auto b = test::normal_values<float>(count * width);
    // Each by itself, as one row on one host thread.
    const auto expected = test::tabulate<float>(count * heads, [&](std::size_t dot) {
      std::vector<float> one(1);
      const auto row = [&](const std::vector<float>& all) {
        return cuprim::rows(cuprim::host_span(all.data() + dot * length, length), length);
      };
      cuprim::row_dots(cuprim::cpu{1}, row(a), row(b), one);
      return one[0];
    });
    for (const std::size_t offset : {0, 1}) {
      auto shifted = a;
      shifted.insert(shifted.begin(), offset, 0);
      auto left = test::put(ex, shifted);
      const auto right = test::put(ex, b);
      auto out = test::put(ex, std::vector<float>(count * heads, 9));
      cuprim::row_dots(ex, cuprim::rows(test::part(left, offset, a.size()), width),
                       cuprim::rows(right, width), cuprim::rows(out, heads));
      CHECK_SAME(test::get(out), expected);
    }
  }
}

ALGORITHM_TEST("row_dots makes one kind of NaN, and checks its shapes") {
  auto a = test::put<float>(ex, {1, 2, INFINITY, 1, INFINITY, -INFINITY});
  const auto b = test::put<float>(ex, {3, 4, 1, 1, 1, 1});
  auto out = test::put<float>(ex, {9, 9, 9});
  const auto fault = [&](const auto& left, const auto& right, const auto& to) {
    return test::message_of<cuprim::argument_error>([&] { cuprim::row_dots(ex, left, right, to); });
  };
  using cuprim::rows;
  CHECK_CONTAINS(fault(rows(a, 2), rows(b, 3), rows(out, 1)), "a row of a has 2");
  CHECK_CONTAINS(fault(rows(a, 3), rows(b, 3), rows(out, 1)), "the output has 3");
  CHECK_CONTAINS(fault(rows(a, 2), rows(b, 2), rows(out, 3)), "do not divide into 3");
  CHECK_CONTAINS(fault(rows(a, 2), rows(b, 2), rows(a, 2)), "the output overlaps a");
  cuprim::row_dots(ex, rows(a, 2), rows(b, 2), out);
  CHECK_SAME(test::get(out), {11, INFINITY, NAN});
}
