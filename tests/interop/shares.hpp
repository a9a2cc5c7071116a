// One set of terms, shared out among ranks.
#pragma once

#include <vector>

#include "support/exact_reference.hpp"
#include "support/indices.hpp"

namespace test {

struct add_share {
  cuprim::fixed_sums_view<double> sums;
  bool is_last;

  CUPRIM_HOST_DEVICE void operator()(std::size_t row) const {
    sums.add(row, {11, is_last ? -11.0 : 1, -0.5});
  }
};

/// Adds this rank's share, calls `all_reduce(sums)`, and checks for the sum of all the shares.
template <class Executor, class AllReduce>
void check_all_reduce(const Executor& ex, std::size_t rank, std::size_t ranks,
                      AllReduce all_reduce) {
  constexpr std::size_t count = 30'000;
  constexpr std::size_t bins = 500;
  const auto indices = make_indices(pattern::skewed, count, bins - 2);
  const auto values = any_finite<double>(count);
  auto keys = put(ex, indices);
  auto terms = put(ex, values);
  const std::size_t first = rank * count / ranks;
  const std::size_t share = (rank + 1) * count / ranks - first;

  cuprim::exact_sums<double> sums(ex, bins);
  sums.add(part(keys, first, share), part(terms, first, share));
  sums.add(put<int>(ex, {bins - 2, bins - 1}), put<double>(ex, {HUGE_VAL, HUGE_VAL}));
  if (rank == ranks - 1) sums.add(put<int>(ex, {bins - 1}), put<double>(ex, {-HUGE_VAL}));
  all_reduce(sums);

  auto out = put(ex, std::vector<double>(bins));
  sums.round_to(out);
  auto expected = exact_scatter(std::vector<double>(bins), indices, values);
  expected[bins - 2] = HUGE_VAL;
  expected[bins - 1] = NAN;
  CHECK_SAME(get(out), expected);

  // Every rank marks bin 0, and only the last marks bin 1.
  cuprim::fixed_sums<double> fixed(ex, 3, 10);
  cuprim::for_each_index(ex, 1, add_share{fixed.view(), rank == ranks - 1});
  all_reduce(fixed);
  fixed.round_to(part(out, 0, 3));
  auto got = get(out);
  got.resize(3);
  CHECK_SAME(got, {NAN, NAN, -0.5 * static_cast<double>(ranks)});

  // Each rank has half of the total that overflows.
  cuprim::fixed_sums<double> full(ex, 1, 1);
  full.add(put(ex, std::vector<int>(1U << 15U)), put(ex, std::vector<double>(1U << 15U, 1)));
  all_reduce(full);
  full.round_to(part(out, 0, 1));
  CHECK_SAME(std::vector{get(out)[0]}, {ranks == 1 ? 32768.0 : NAN});
}

}  // namespace test
