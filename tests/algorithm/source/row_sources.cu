// The ways to give rows: vectors, complex numbers, matrices, functions and columns of one array.
#include <complex>
#include <cstdint>
#include <cuda/std/mdspan>
#include <cuprim/algorithm.hpp>
#include <vector>

#include "support/test.hpp"

namespace {

struct tens_and_units {
  CUPRIM_HOST_DEVICE float operator()(std::size_t i, std::size_t j) const {
    return static_cast<float>(10 * i + j);
  }
};

struct doubling_pair {
  CUPRIM_HOST_DEVICE float2 operator()(std::size_t i) const { return (*this)(i, 0); }
  CUPRIM_HOST_DEVICE float2 operator()(std::size_t i, std::size_t j) const {
    return {static_cast<float>(i + j), static_cast<float>(2 * (i + j))};
  }
};

}  // namespace

EXECUTOR_TEST("complex numbers are rows of their components, in sums and means") {
  using complex = std::complex<float>;
  const auto keys = test::put<int>(ex, {1, 1, 1});
  const auto values = test::put<complex>(ex, {{1e30F, 1}, {3, 2}, {-1e30F, 6}});
  auto out = test::put<complex>(ex, {{7, 7}, {1, 1}});
  cuprim::scatter_add_exact(ex, keys, cuprim::rows(values, 1), cuprim::rows(out, 1));
  CHECK_SAME(test::get(out), {{7, 7}, {4, 10}});

  const auto small = test::put<complex>(ex, {{1, 1}, {3, 2}, {5, 6}});
  cuprim::scatter_mean(ex, keys, cuprim::rows(small, 1), cuprim::rows(out, 1));
  CHECK_SAME(test::get(out), {{7, 7}, {3, 3}});
}

CPU_TEST("every vector type is summed and averaged") {
  const cuprim::cpu cpu;
  const std::vector<int> keys{0, 0};
  const auto check = [&](auto a, auto b, auto sum, auto mean) {
    using vector = decltype(a);
    const std::vector<vector> values{a, b};
    std::vector<vector> plain(1), exact(1), means(1);
    cuprim::aggregate(cpu, keys, cuprim::agg::sum(values, plain),
                      cuprim::agg::exact_sum(values, exact), cuprim::agg::mean(values, means));
    CHECK_SAME(plain, {sum});
    CHECK_SAME(exact, {sum});
    CHECK_SAME(means, {mean});
  };
  check(float4{1, 2, 3, 4}, float4{3, 4, 5, 6}, float4{4, 6, 8, 10}, float4{2, 3, 4, 5});
  check(double3{1, 2, 3}, double3{3, 4, 5}, double3{4, 6, 8}, double3{2, 3, 4});
#if CUDART_VERSION >= 13000
  using four = double4_32a;
#else
  using four = double4;
#endif
  check(four{1, 2, 3, 4}, four{3, 4, 5, 6}, four{4, 6, 8, 10}, four{2, 3, 4, 5});

  // Computed vectors, rows of them, and reals that become complex numbers.
  std::vector<double2> wide(2);
  cuprim::scatter_add(cpu, keys, cuprim::computed<float2>(2, doubling_pair{}), wide);
  cuprim::scatter_add(cpu, keys, cuprim::computed_rows<float2>(2, 2, doubling_pair{}),
                      cuprim::rows(wide, 2));
  CHECK_SAME(wide, {{2, 4}, {3, 6}});
  std::vector<std::complex<double>> complex(1, {0, 1});
  cuprim::scatter_add(cpu, keys, std::vector<double>{2, 3}, complex);
  CHECK_SAME(complex, {{5, 1}});
}

ALGORITHM_TEST("computed_rows are scattered, and added to exact_sums") {
  const auto keys = test::put<int>(ex, {1, 0, 1});
  const auto values = cuprim::computed_rows<float>(3, 2, tens_and_units{});
  cuprim::exact_sums<float> sums(ex, 4);
  sums.add(keys, values);
  auto out = test::put<float>(ex, {0, 0, 0, 0});
  sums.round_to(out);
  CHECK_SAME(test::get(out), {10, 11, 20, 22});

  const auto ones = test::put(ex, std::vector<float>(9, 1));
  CHECK_CONTAINS(
      test::message_of<cuprim::argument_error>([&] { sums.add(keys, cuprim::rows(ones, 3)); }),
      "4 sums are not rows of width 3");
  CHECK_THROWS_AS(cuprim::computed_rows<float>(SIZE_MAX / 4, 8, tens_and_units{}),
                  cuprim::argument_error);
}

ALGORITHM_TEST("the rows of an mdspan") {
  namespace stdx = cuda::std;
  using extents = stdx::dextents<int, 2>;
  using strided = stdx::mdspan<float, extents, stdx::layout_stride>;
  auto in = test::put<float>(ex, {1, 2, 3, 4, 5, 6});
  auto out = test::put<float>(ex, {0, 0, 9, 0, 0});
  const auto keys = test::put<int>(ex, {1, 0, 1});
  const strided padded(out.data(), {extents(2, 2), stdx::array<int, 2>{3, 1}});
  cuprim::scatter_add(ex, keys, cuprim::rows(stdx::mdspan<const float, extents>(in.data(), 3, 2)),
                      cuprim::rows(padded));
  CHECK_SAME(test::get(out), {3, 4, 9, 6, 8});

  const stdx::mdspan<float, extents, stdx::layout_left> by_columns(in.data(), 3, 2);
  CHECK_CONTAINS(test::message_of<cuprim::argument_error>([&] { cuprim::rows(by_columns); }),
                 "must be contiguous");
}

ALGORITHM_TEST("rows overlap only if they share an element, and rows of width 0 do nothing") {
  auto table = test::put<float>(ex, {1, 2, 0, 0, 3, 4, 0, 0});
  const auto keys = test::put<int>(ex, {1, 1});
  const auto add = [&](std::size_t from, std::size_t to) {
    cuprim::scatter_add(ex, keys, cuprim::rows(test::part(table, from, 6), 2, 4),
                        cuprim::rows(test::part(table, to, 6), 2, 4));
  };
  add(0, 2);
  CHECK_THROWS_AS(add(0, 1), cuprim::argument_error);
  CHECK_THROWS_AS(add(2, 1), cuprim::argument_error);
  const auto none = cuprim::rows(test::part(table, 0, 0), 0);
  cuprim::scatter_add(ex, keys, none, none);
  CHECK_SAME(test::get(table), {1, 2, 0, 0, 3, 4, 4, 6});
}

GPU_TEST("staged takes rows that are wider than a chunk") {
#ifdef __CUDACC__
  constexpr std::size_t width = 700'001;
  const auto values = test::tabulate<float>(3 * width, [](std::size_t i) { return i % 1000; });
  std::vector<float> out(2 * width);
  cuprim::scatter_add(cuprim::staged{}, std::vector<int>{1, 0, 1}, cuprim::rows(values, width),
                      cuprim::rows(out, width));
  CHECK_SAME(out, test::tabulate<float>(2 * width, [&](std::size_t i) {
               return i < width ? values[width + i] : values[i - width] + values[i + width];
             }));
#endif
}
