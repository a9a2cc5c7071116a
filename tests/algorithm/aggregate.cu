// What `aggregate` adds to the functions that it joins. The differential test checks its results.
#include <cstdint>
#include <cuprim/algorithm.hpp>
#include <vector>

#include "support/indices.hpp"
#include "support/test.hpp"

namespace {

namespace agg = cuprim::agg;

struct counted_index {
  std::size_t* reads;

  CUPRIM_HOST_DEVICE int operator()(std::size_t i) const {
    cuprim::atomic_inc(reads);
    return static_cast<int>(i % 7);
  }
};

}  // namespace

ALGORITHM_TEST("aggregate gives each result, and reports an invalid index once") {
  const auto keys = test::put<int>(ex, {2, 0, 2, 9, 2});
  const auto prices = test::put<float>(ex, {4, -1, 7, 100, 1});
  auto sums = test::put<float>(ex, {10, 10, 10});
  auto peaks = test::put<float>(ex, {0, 0, 0});
  auto counts = test::put<std::int64_t>(ex, {1, 1, 1});
  const auto run = [&](auto... policy) {
    cuprim::aggregate(ex, keys, agg::sum(prices, sums),
                      agg::reduce(prices, peaks, cuprim::op::max{}), agg::count(counts), policy...);
    ex.sync();
  };
  run(cuprim::skip_invalid);
  CHECK_SAME(test::get(sums), {9, 10, 22});
  CHECK_SAME(test::get(peaks), {0, 0, 7});
  CHECK_SAME(test::get(counts), {2, 1, 4});

  CHECK_CONTAINS(test::message_of<cuprim::index_error>(run), "index 9 at position 3");
  ex.sync();
  CHECK_SAME(test::get(sums), {8, 10, 34});
  CHECK_SAME(test::get(counts), {3, 1, 7});
}

ALGORITHM_TEST("aggregate refuses outputs that overlap or disagree, and changes none") {
  const auto keys = test::put<int>(ex, {0, 1});
  auto cells = test::put<float>(ex, {1, 2, 3, 4, 5, 6, 7});
  auto counts = test::put<std::int64_t>(ex, {0, 0});
  const auto refusal = [&](std::size_t sums_at, std::size_t peaks_at, std::size_t peak_bins) {
    return test::message_of<cuprim::argument_error>([&] {
      cuprim::aggregate(ex, keys, agg::sum(test::part(cells, 0, 2), test::part(cells, sums_at, 2)),
                        agg::reduce(test::put<float>(ex, {8, 9}),
                                    test::part(cells, peaks_at, peak_bins), cuprim::op::max{}),
                        agg::count(counts));
    });
  };
  CHECK_CONTAINS(refusal(2, 3, 2), "outputs 1 and 2 overlap");
  CHECK_CONTAINS(refusal(2, 4, 3), "output 1 has 2 bins, output 2 has 3");
  CHECK_CONTAINS(refusal(4, 1, 2), "the output overlaps the values");
  CHECK_SAME(test::get(cells), {1, 2, 3, 4, 5, 6, 7});
  CHECK_SAME(test::get(counts), {0, 0});
}

ALGORITHM_TEST("aggregates may keep their values and outputs in columns of one array") {
  // The columns are a value, and then its sum, exact sum and mean.
  auto table = test::put<float>(ex, {1, 0, 0, 9, 2, 0, 0, 9, 5, 0, 0, 9});
  const auto column = [&](std::size_t j) { return cuprim::rows(test::part(table, j, 9), 1, 4); };
  auto positions = test::put<std::int64_t>(ex, {7, 7, 7});
  const auto keys = test::put<int>(ex, {2, 0, 2});
  cuprim::aggregate(ex, keys, agg::sum(column(0), column(1)), agg::exact_sum(column(0), column(2)),
                    agg::mean(column(0), column(3)),
                    agg::argmax(column(0), cuprim::rows(positions, 1)));
  CHECK_SAME(test::get(table), {1, 2, 2, 2, 2, 0, 0, 9, 5, 6, 6, 3});
  CHECK_SAME(test::get(positions), {1, -1, 2});

  // Rows of width 0 leave the other aggregates to do their work.
  const auto none = cuprim::rows(test::part(table, 0, 0), 0);
  auto no_positions = test::put<std::int64_t>(ex, {});
  cuprim::aggregate(ex, keys, agg::sum(column(0), column(1)), agg::exact_sum(none, none),
                    agg::mean(none, none), agg::argmax(none, cuprim::rows(no_positions, 0)));
  CHECK_SAME(test::get(table), {1, 4, 2, 2, 2, 0, 0, 9, 5, 12, 6, 3});
}

CPU_TEST("aggregate reads each index once, and takes sixteen aggregates") {
  constexpr std::size_t count = 7000;
  std::size_t reads = 0;
  std::vector<int> counts(16 * 7);
  const auto at = [&](std::size_t k) { return agg::count(test::part(counts, 7 * k, 7)); };
  cuprim::aggregate(cuprim::cpu{1}, cuprim::computed<int>(count, counted_index{&reads}), at(0),
                    at(1), at(2), at(3), at(4), at(5), at(6), at(7), at(8), at(9), at(10), at(11),
                    at(12), at(13), at(14), at(15));
  CHECK(reads == count);
  CHECK_SAME(counts, std::vector<int>(16 * 7, 1000));
}

CPU_TEST("int32 positions are refused where they might not fit") {
  const auto zeros = cuprim::computed<int>((std::size_t{1} << 31U) + 1, counted_index{nullptr});
  std::vector<int> positions{5};
  CHECK_CONTAINS(test::message_of<cuprim::argument_error>(
                     [&] { cuprim::scatter_argmin(cuprim::cpu{}, zeros, zeros, positions); }),
                 "do not fit std::int32_t");
  CHECK_SAME(positions, {5});
}
