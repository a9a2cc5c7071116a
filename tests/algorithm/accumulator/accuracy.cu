// Terms are not narrowed before they are added, and long sums, means and counts do not drift.
#include <cfloat>
#include <cmath>
#include <complex>

#include "support/test.hpp"

namespace {

template <class T>
struct same_value {
  T value;

  T operator()(std::size_t /*i*/) const { return value; }
};

template <class T>
auto repeated(std::size_t count, T value) {
  return cuprim::computed<T>(count, same_value<T>{value});
}

/// What `scatter` makes of `values` in one bin that starts as `start`.
template <class T, class Value, class Executor, class Scatter>
std::vector<T> in_one_bin(const Executor& ex, Scatter scatter, const std::vector<Value>& values,
                          T start = T{}) {
  auto out = test::put<T>(ex, {start});
  const auto in = test::put(ex, values);
  scatter(ex, test::put(ex, std::vector<int>(values.size())), in, out);
  return test::get(out);
}

const auto plain_sum = [](const auto& ex, const auto& keys, const auto& in, auto& out) {
  cuprim::scatter_add(ex, keys, in, out);
};
const auto exact_sum = [](const auto& ex, const auto& keys, const auto& in, auto& out) {
  cuprim::scatter_add_exact(ex, keys, in, out);
};
const auto mean_of = [](const auto& ex, const auto& keys, const auto& in, auto& out) {
  cuprim::scatter_mean(ex, keys, in, out);
};

}  // namespace

ALGORITHM_TEST("terms are not rounded to a narrower output") {
  using bf16 = __nv_bfloat16;
  CHECK_SAME(in_one_bin<bf16, float>(ex, exact_sum, {257, -256}), {1.0F});
  CHECK_SAME(in_one_bin<bf16, float>(ex, exact_sum, {1, 0x1p-8F, 1e-40F}), {1 + 0x1p-7F});
  CHECK_SAME(in_one_bin<float, std::int64_t>(ex, exact_sum, {INT64_MAX, INT64_MIN + 2}), {1});
  CHECK_SAME(in_one_bin<int, float>(ex, plain_sum, {0.5F, 0.75F, 0.5F}, 1), {2});
  CHECK_SAME(in_one_bin<int, float>(ex, plain_sum, {-0.25F, -0.25F}, 3), {2});

  auto out = test::put<bf16>(ex, {0.0F});
  const auto in = test::put<float>(ex, {257, -256});
  cuprim::scatter_add(ex, test::put<std::uint16_t>(ex, {0, 0}), in, out);
  CHECK_SAME(test::get(out), {1.0F});
  cuprim::scatter_add(ex, test::put<std::int64_t>(ex, {0, 0}), cuprim::rows(in, 1),
                      cuprim::rows(out, 1));
  CHECK_SAME(test::get(out), {2.0F});
  cuprim::scatter_mean(ex, test::put<int>(ex, {0, 0}), in, out);
  CHECK_SAME(test::get(out), {0.5F});

  auto least = test::put<std::int16_t>(ex, {9});
  cuprim::scatter_reduce(ex, test::put<int>(ex, {0, 0}), test::put<std::int64_t>(ex, {65537, 5}),
                         least, cuprim::op::min{});
  CHECK_SAME(test::get(least), {5});
}

ALGORITHM_TEST("a mean does not overflow") {
  using wide = std::int64_t;
  constexpr wide large = 1'700'000'000'000'000'000;
  CHECK_SAME(in_one_bin<wide, wide>(ex, mean_of, std::vector<wide>(6, large)), {large});
  CHECK_SAME(in_one_bin<wide, wide>(ex, mean_of, {INT64_MIN, INT64_MIN, INT64_MIN + 1}),
             {INT64_MIN + 1});
  CHECK_SAME(in_one_bin<float, int>(ex, mean_of, {16'777'217, -16'777'216}), {0.5F});
  CHECK_SAME(in_one_bin<float, float>(ex, mean_of, {FLT_MAX, FLT_MAX}), {FLT_MAX});
  CHECK_SAME(in_one_bin<double, double>(ex, mean_of, {DBL_MAX, DBL_MAX}), {DBL_MAX});
  CHECK_SAME(in_one_bin<double, double>(ex, mean_of, {DBL_TRUE_MIN, 3 * DBL_TRUE_MIN}),
             {2 * DBL_TRUE_MIN});
}

ALGORITHM_TEST("heavy: a mean of floats does not drift") {
  CHECK_SAME(in_one_bin<float, float>(ex, mean_of, std::vector<float>(1'000'000, 100.1F)),
             {100.1F});
  CHECK_SAME(in_one_bin<float, float>(ex, mean_of, std::vector<float>(1 << 26, 1)), {1});
}

ALGORITHM_TEST("heavy: float counts go on past 2^24") {
  auto counts = test::put<float>(ex, {0, 0x1p24F});
  cuprim::histogram(ex, test::put(ex, std::vector<float>(20'000'000, 0.5F)), 0, 2, counts);
  cuprim::histogram(ex, test::put(ex, std::vector<float>(2, 1.5F)), 0, 2, counts);
  CHECK_SAME(test::get(counts), {2e7F, 0x1p24F + 2});
}

ALGORITHM_TEST("heavy: long float sums into one bin do not drift, as elements or as rows") {
  constexpr std::size_t count = 1 << 25;
  const auto keys = test::put(ex, std::vector<int>(count));
  const auto tenths = test::put(ex, std::vector<float>(count, 0.1F));
  auto sums = test::put<float>(ex, {0, 0});
  cuprim::scatter_add(ex, keys, tenths, test::part(sums, 0, 1));
  cuprim::scatter_add(ex, keys, cuprim::rows(tenths, 1), cuprim::rows(test::part(sums, 1, 1), 1));
  for (const float sum : test::get(sums)) CHECK(sum == doctest::Approx(0.1 * count).epsilon(1e-5));
}

CPU_TEST("heavy: one host thread keeps long sums, means and counts in wider types") {
  const cuprim::cpu one{1};
  const auto keys = repeated(100'000'000, 0);
  const auto ones = repeated(keys.size(), 1.0F);
  std::vector<float> out(3);
  cuprim::scatter_add(one, keys, ones, test::part(out, 0, 1));
  cuprim::scatter_mean(one, keys, ones, test::part(out, 1, 1));
  cuprim::bincount(one, keys, test::part(out, 2, 1));
  CHECK_SAME(out, {1e8F, 1, 1e8F});

  std::vector<__nv_bfloat16> narrow{0.0F};
  cuprim::scatter_add(one, keys, ones, narrow);
  CHECK_SAME(narrow, {1e8F});
  std::vector<std::complex<float>> pair(1);
  cuprim::scatter_add(one, keys, repeated(keys.size(), std::complex<float>(1, -1)), pair);
  CHECK_SAME(pair, {{1e8F, -1e8F}});
}

ALGORITHM_TEST("heavy: a crowded bin of a large output does not stall") {
  const auto first_sum = [&](std::size_t count, float term, std::size_t bins) {
    auto sums = test::put(ex, std::vector<float>(bins));
    cuprim::scatter_add(ex, test::put(ex, std::vector<int>(count)),
                        test::put(ex, std::vector<float>(count, term)), sums);
    return test::get(sums)[0];
  };
  CHECK(first_sum(1 << 25, 1, 4'194'305) == 0x1p25F);
  for (const std::size_t bins : {125'000, 250'000, 40'000'000})
    CHECK(first_sum(1'000'000, 0.1F, bins) == doctest::Approx(1e5).epsilon(1e-5));
}

CPU_TEST("neither bins nor threads choose the precision of a float sum") {
  const auto keys = repeated(200'002, 0);
  std::vector<float> values(keys.size(), 1);
  values.front() = 0x1p40F;
  values.back() = -0x1p40F;
  for (const unsigned threads : {1, 2, 3}) {
    for (const std::size_t bins : {1, 30'000, 5'000'000}) {
      std::vector<float> sums(bins);
      std::vector<__nv_bfloat16> narrow(bins, 0.0F);
      std::vector<float2> pairs(bins);
      const cuprim::cpu cpu{threads};
      cuprim::scatter_add(cpu, keys, values, sums);
      cuprim::scatter_add(cpu, keys, values, narrow);
      cuprim::scatter_add(cpu, keys, repeated(keys.size(), float2{0.1F, 1}), pairs);
      CHECK(sums[0] == 2e5F);
      CHECK(test::same_bits(narrow[0], __nv_bfloat16(2e5F)));
      CHECK(pairs[0].x == doctest::Approx(20'000.2).epsilon(1e-6));
    }
  }
}
