// scatter_reduce with each kind of value and operation.
#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>

#include "support/indices.hpp"
#include "support/test.hpp"

#ifdef __CUDACC__
#include "support/gpu_tools.hpp"
#endif

namespace {

/// `value(x)` makes a term from a random word. The bins are first few, then too many for a table.
template <class T, class Executor, class Op, class Value, class Reference>
void check_op(const Executor& ex, Op op, T start, Value value, Reference reference) {
  constexpr std::size_t count = 200'003;
  std::mt19937_64 random(1);
  const auto values = test::tabulate<T>(count, [&](std::size_t) { return value(random()); });
  for (const std::size_t bins : {5, 30'011}) {
    const auto indices = test::make_indices(test::pattern::skewed, count, bins);
    auto out = test::put(ex, std::vector<T>(bins, start));
    cuprim::scatter_reduce(ex, test::put(ex, indices), test::put(ex, values), out, op);
    CHECK_SAME(test::get(out),
               test::serial_scatter(std::vector<T>(bins, start), indices, values, reference));
  }
}

const auto any_bits = [](std::uint64_t x) { return x; };
const auto small = [](std::uint64_t x) { return static_cast<float>(x % 7) - 3; };
const auto least = [](auto a, auto b) { return std::min(a, b); };

struct alignas(8) bounds {
  int low, high;
};

/// A user's operation with state: the hull of two intervals, from `empty`.
struct hull {
  bounds empty;

  [[nodiscard]] CUPRIM_HOST_DEVICE bounds identity() const { return empty; }
  CUPRIM_HOST_DEVICE bounds operator()(bounds a, bounds b) const {
    return {a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
  }
};

template <class T, class Executor, class Op>
void check_extremum(const Executor& ex, Op op, const std::vector<float>& expected) {
  const auto to_t = [](const std::vector<float>& items) {
    return test::tabulate<T>(items.size(), [&](std::size_t i) { return items[i]; });
  };
  auto out = test::put(ex, to_t({NAN, -NAN, 1, 1, 0.0F, -0.0F, -5, NAN}));
  cuprim::scatter_reduce(ex, test::put<int>(ex, {0, 1, 2, 2, 3, 4, 5, 6, 6, 7}),
                         test::put(ex, to_t({2, 2, NAN, 3, -NAN, -0.0F, 0.0F, -7, -4, NAN})), out,
                         op);
  const std::vector<T> got = test::get(out);
  const auto with_one_nan = [&](std::size_t bin) {
    const auto result = static_cast<float>(got[bin]);
    return std::isnan(result) ? NAN : result;
  };
  CHECK_SAME(test::tabulate<float>(got.size(), with_one_nan), expected);
}

}  // namespace

EXECUTOR_TEST("integers") {
  check_op<std::uint64_t>(ex, cuprim::op::add{}, 1, any_bits, std::plus<>{});
  check_op<std::int8_t>(ex, cuprim::op::add{}, 1, any_bits, std::plus<>{});
  check_op<std::int16_t>(ex, cuprim::op::min{}, 100, any_bits, least);
  check_op<long long>(ex, cuprim::op::min{}, 100, any_bits, least);
  check_op<unsigned>(ex, cuprim::op::mul{}, 3, [](auto x) { return x | 1U; }, std::multiplies<>{});
  check_op<unsigned>(ex, cuprim::op::bit_xor{}, 3, any_bits, std::bit_xor<>{});
  check_op<std::uint8_t>(ex, cuprim::op::bit_and{}, 0xf7, any_bits, std::bit_and<>{});
  if constexpr (test::has_wide_cas<Executor>) {
    check_op<__uint128_t>(ex, cuprim::op::add{}, 1, any_bits, std::plus<>{});
  }
}

EXECUTOR_TEST("vectors, complex numbers and a user's operation") {
  using complex = std::complex<double>;
  check_op<complex>(
      ex, cuprim::op::add{}, {1, 2}, [](auto x) { return complex(small(x), small(x / 7)); },
      std::plus<>{});
  check_op<float4>(
      ex, cuprim::op::add{}, {1, 2, 3, 4},
      [](auto x) { return float4{small(x), small(x / 7), small(x / 49), 1}; },
      [](float4 a, float4 b) { return float4{a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; });
  check_op<bounds>(
      ex, hull{{INT32_MAX, INT32_MIN}}, {0, 0},
      [](auto x) { return bounds{static_cast<int>(x), static_cast<int>(x >> 32U)}; },
      [](bounds a, bounds b) { return bounds{std::min(a.low, b.low), std::max(a.high, b.high)}; });
}

EXECUTOR_TEST("float extrema follow the rules for NaN and zero") {
  check_extremum<float>(ex, cuprim::op::min{}, {NAN, NAN, NAN, NAN, -0.0F, -0.0F, -7, NAN});
  check_extremum<double>(ex, cuprim::op::max{}, {NAN, NAN, NAN, NAN, 0.0F, 0.0F, -4, NAN});
  check_extremum<__half>(ex, cuprim::op::fmin{}, {2, 2, 1, 1, -0.0F, -0.0F, -7, NAN});
  check_extremum<float>(ex, cuprim::op::fmax{}, {2, 2, 3, 1, 0.0F, 0.0F, -4, NAN});
}

EXECUTOR_TEST("halves are summed in float and rounded once") {
  const auto keys = test::put(ex, std::vector<int>(4096, 1));
  const auto ones = test::put(ex, std::vector<__half>(4096, 1.0F));
  // The second output is so large that its sums are kept in a hash table.
  for (const std::size_t bins : {3, 1'000'000}) {
    std::vector<__half> expected(bins, -0.0F);
    auto out = test::put(ex, expected);
    cuprim::scatter_add(ex, keys, ones, out);
    expected[1] = 4096.0F;
    CHECK_SAME(test::get(out), expected);
  }

  const auto indices = test::make_indices(test::pattern::skewed, 150'000, 5'000'000);
  const auto values = test::small_values<float>(150'000);
  const auto sums =
      test::serial_scatter(std::vector<float>(5'000'000, 1), indices, values, std::plus<>{});
  const auto pair = [](float x) { return __floats2bfloat162_rn(x, -x + 2); };
  auto out = test::put(ex, std::vector<__nv_bfloat162>(sums.size(), pair(1)));
  const auto terms = test::tabulate<__nv_bfloat162>(
      values.size(), [&](std::size_t i) { return __floats2bfloat162_rn(values[i], -values[i]); });
  cuprim::scatter_add(ex, test::put(ex, indices), test::put(ex, terms), out);
  CHECK_SAME(test::get(out), test::tabulate<__nv_bfloat162>(
                                 sums.size(), [&](auto bin) { return pair(sums[bin]); }));
}

EXECUTOR_TEST("narrow integers are summed in the output's type") {
  auto wide = test::put<std::int64_t>(ex, {0});
  cuprim::scatter_add(ex, test::put<std::uint8_t>(ex, {0, 0, 0}),
                      test::put<int>(ex, {INT32_MAX, INT32_MAX, -1}), wide);
  CHECK_SAME(test::get(wide), {4294967293});
}

#ifdef __CUDACC__
GPU_TEST("scratch follows the input, and running out of it changes nothing") {
  test::counting_resource resource;
  const cuprim::gpu gpu;
  const cuprim::gpu counted{nullptr, resource};
  const cuprim::device_buffer<int> keys(gpu, 100, 7);
  const cuprim::device_buffer<__half> ones(gpu, 100, 1.0F);
  cuprim::device_buffer<__half> out(gpu, 10'000'000, 0.0F);
  resource.allowed = 0;
  CHECK_THROWS_AS(cuprim::scatter_add(counted, keys, ones, out), cuprim::out_of_memory);
  CHECK(resource.live.empty());
  resource.allowed = 1;
  cuprim::scatter_add(counted, keys, ones, out);
  CHECK(__half2float(out.to_host()[7]) == 100);
  CHECK(resource.peak <= 64 * keys.size());
}
#endif
