#include <array>
#include <stdexcept>

#include "support/test.hpp"

#ifdef __CUDACC__
#include <cuda/std/iterator>

#include "support/gpu_tools.hpp"
#endif

namespace {

struct mix {
  template <class A, class B>
  CUPRIM_HOST_DEVICE int operator()(A a, B b) const {
    return 3 * static_cast<int>(a) + static_cast<int>(b);
  }
};

/// Every small size and a large one, with each array starting at its own odd place.
template <class A, class B, class Out, class Executor>
void check_offsets(const Executor& ex) {
  constexpr std::size_t room = 300'040;
  const auto a = test::tabulate<A>(room, [](std::size_t i) { return i % 37; });
  const auto b = test::tabulate<B>(room, [](std::size_t i) { return i % 11; });
  auto first = test::put(ex, a);
  auto second = test::put(ex, b);
  for (const std::size_t size : {0, 1, 2, 3, 15, 16, 17, 18, 19, 35, 4099, 300'001}) {
    for (const auto [i, j, k] : {std::array<std::size_t, 3>{0, 0, 0}, {1, 3, 5}, {7, 2, 1}}) {
      CAPTURE(size);
      std::vector<Out> expected(size + 10, Out{99});
      auto out = test::put(ex, expected);
      cuprim::transform(ex, test::part(first, i, size), test::part(second, j, size),
                        test::part(out, k, size), mix{});
      for (std::size_t e = 0; e < size; ++e)
        expected[k + e] = static_cast<Out>(3 * a[i + e] + b[j + e]);
      CHECK_SAME(test::get(out), expected);
    }
  }
}

struct point {
  float x, y, z;
};

}  // namespace

ALGORITHM_TEST("transform at any size, type and alignment") {
  check_offsets<std::uint8_t, std::int8_t, std::uint8_t>(ex);
  check_offsets<std::uint16_t, std::uint8_t, std::int16_t>(ex);
  check_offsets<float, int, float>(ex);
  check_offsets<std::uint8_t, double, std::int16_t>(ex);
}

EXECUTOR_TEST("fill, iota, generate and for_each_index") {
  auto items = test::put(ex, std::vector<std::int8_t>(1000));
  cuprim::iota(ex, items, 100);
  CHECK_SAME(test::get(items), test::tabulate<std::int8_t>(1000, [](auto i) { return 100 + i; }));
  cuprim::fill(ex, items, -3);
  CHECK_SAME(test::get(items), std::vector<std::int8_t>(1000, -3));

  auto halves = test::put(ex, std::vector<__half>(3));
  cuprim::iota(ex, halves, __half(0.5F));
  CHECK_SAME(test::get(halves), {0.5F, 1.5F, 2.5F});

  auto points = test::put(ex, std::vector<point>(777));
  cuprim::generate(ex, points, [] CUPRIM_HOST_DEVICE(std::size_t i) {
    return point{static_cast<float>(i), 1, 2};
  });
  CHECK_SAME(test::get(points), test::tabulate<point>(777, [](std::size_t i) {
               return point{static_cast<float>(i), 1, 2};
             }));

  auto visits = test::put(ex, std::vector<int>(400'001));
  int* const seen = visits.data();
  const auto visit = [seen] CUPRIM_HOST_DEVICE(std::size_t i) { ++seen[i]; };
  cuprim::for_each_index(ex, visits.size(), visit);
  cuprim::for_each_index(ex, 0, visit);
  CHECK_THROWS_AS(cuprim::for_each_index(ex, SIZE_MAX, visit), cuprim::argument_error);
  CHECK_SAME(test::get(visits), std::vector<int>(400'001, 1));
}

ALGORITHM_TEST("transform works in place, with computed inputs") {
  auto items = test::put(ex, std::vector<long>(5000, 7));
  const auto squares =
      cuprim::computed<long>(5000, [] CUPRIM_HOST_DEVICE(std::size_t i) { return i * i; });
  cuprim::transform(ex, items, squares, items, items,
                    [] CUPRIM_HOST_DEVICE(long a, long b, long c) { return a * b + c; });
  CHECK_SAME(test::get(items), test::tabulate<long>(5000, [](auto i) { return 7 * i * i + 7; }));
}

ALGORITHM_TEST("transform rejects bad ranges and changes nothing") {
  auto a = test::put(ex, std::vector<float>{1, 2, 3});
  auto b = test::put(ex, std::vector<int>{4, 5});
  CHECK_CONTAINS(
      test::message_of<cuprim::argument_error>([&] { cuprim::transform(ex, a, b, a, mix{}); }),
      "an input has 2 elements, the output has 3");
  CHECK_THROWS_AS(cuprim::transform(ex, test::part(a, 0, 2), b, test::part(a, 1, 2), mix{}),
                  cuprim::argument_error);
  CHECK_THROWS_AS(cuprim::fill(ex, decltype(test::part(a, 0, 0)){a.data(), -1}, 0),
                  cuprim::argument_error);
  CHECK_SAME(test::get(a), {1, 2, 3});
}

CPU_TEST("on cpu, iterators are inputs, calls nest, and exceptions reach the caller") {
  const cuprim::cpu cpu{3};
  const std::array<int, 3> items{1, 2, 3};
  std::array<int, 3> out{};
  cuprim::transform(cpu, cuprim::host_range{items.rbegin(), items.rend()}, items, out, mix{});
  CHECK_SAME(std::vector<int>(out.begin(), out.end()), {10, 8, 6});

  std::vector<std::vector<int>> inner(2, std::vector<int>(300'000));
  cuprim::for_each_index(cpu, 300'000, [&](std::size_t i) {
    if (i % 150'000 == 0) cuprim::fill(cpu, inner[i / 150'000], 1);
  });
  for (const auto& each : inner) CHECK_SAME(each, std::vector<int>(300'000, 1));

  const auto throwing = [](std::size_t i) {
    if (i == 999'999) throw std::domain_error("the last one");
  };
  CHECK_THROWS_AS(cuprim::for_each_index(cpu, 1'000'000, throwing), std::domain_error);
}

#ifdef __CUDACC__
namespace {

/// nvcc hides the type that it returns from the host compiler.
struct halved_in_kernels {
  __device__ auto operator()(double x) const { return x / 2; }
};

}  // namespace

GPU_TEST("device-only lambdas and iterators, in a graph replayed twice") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  const cuprim::device_buffer<double> in(gpu, {0.5, 1.5, 2.5});
  cuprim::device_buffer<double> out(gpu, 3, 0);
  const cuprim::device_range reversed{cuda::std::make_reverse_iterator(in.data() + 3), 3};
  const auto quarters =
      cuprim::computed<double>(3, [] __device__(std::size_t i) { return 0.25 * i; });
  const auto sum = [] __device__(double a, double b, double c) { return a + b + c; };
  const test::graph work(gpu, [&] { cuprim::transform(gpu, out, reversed, quarters, out, sum); });
  work.replay();
  CHECK_SAME(out.to_host(), {2.5, 1.75, 1});
  work.replay();
  CHECK_SAME(out.to_host(), {5, 3.5, 2});
  cuprim::transform(gpu, out, out, halved_in_kernels{});
  CHECK_SAME(out.to_host(), {2.5, 1.75, 1});
}

GPU_TEST("heavy: sizes around 2^31 and 2^32") {
  const cuprim::gpu gpu;
  constexpr std::size_t two_31 = std::size_t{1} << 31U;
  REQUIRE(test::has_free_memory(2 * two_31 + 2));
  cuprim::device_buffer<std::uint8_t> bytes(gpu, 2 * two_31 + 2);
  for (const std::size_t size : {two_31 - 1, two_31, 2 * two_31 + 1}) {
    cuprim::fill(gpu, bytes, 0);
    const auto used = bytes.subspan(0, size);
    cuprim::generate(gpu, used, [] __device__(std::size_t i) { return i % 251; });
    cuprim::transform(gpu, used, used, [] __device__(std::uint8_t x) { return x + 1; });

    cuprim::device_buffer<unsigned long long> right(gpu, 1, 0);
    cuprim::for_each_index(gpu, size + 1, [used, total = right.data()] __device__(std::size_t i) {
      if (used[i] == (i < used.size() ? i % 251 + 1 : 0)) atomicAdd(total, 1ULL);
    });
    CHECK(right.to_host()[0] == size + 1);

    cuprim::device_buffer<std::uint64_t> counts(gpu, 252, 0);
    cuprim::bincount(gpu, used, counts);
    CHECK_SAME(counts.to_host(), test::tabulate<std::uint64_t>(252, [&](std::size_t bin) {
                 return bin == 0 ? 0 : size / 251 + (bin <= size % 251 ? 1 : 0);
               }));
    CHECK(cudaGetLastError() == cudaSuccess);
  }
}
#endif
