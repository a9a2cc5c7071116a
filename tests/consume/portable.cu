// What toolchain.sh and host_compiler.sh build: results that no compiler, standard, chip or flag
// may change. Expected values are given as bits or integers, since fast-math flags would change a
// reference too.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cuprim/cuprim.hpp>
#include <cuprim/interop/c.hpp>
#include <vector>

#include "../../examples/example.hpp"

namespace {

using words = std::vector<std::uint32_t>;

constexpr std::uint32_t one = 0x3f800000;
constexpr std::uint32_t huge = 0x7f7fffff;
constexpr std::uint32_t infinity = 0x7f800000;
constexpr std::uint32_t not_a_number = 0x7fc00000;
constexpr std::uint32_t minus = 0x80000000;

std::vector<float> floats(const words& bits) {
  std::vector<float> all;
  for (const std::uint32_t word : bits) all.push_back(cuprim::bit_cast<float>(word));
  return all;
}

words bits_of(const std::vector<float>& all) {
  words bits;
  for (const float value : all) bits.push_back(cuprim::bit_cast<std::uint32_t>(value));
  return bits;
}

template <class T>
void expect_same(const std::vector<T>& got, const std::vector<T>& expected, const char* what) {
  example::expect(got.size() == expected.size(), what);
  for (std::size_t i = 0; i < got.size(); ++i) {
    example::expect(got[i] == expected[i], std::to_string(expected[i]) + ", not " +
                                               std::to_string(got[i]) + ", at position " +
                                               std::to_string(i) + " of " + what);
  }
}

template <class Executor>
void check_algorithms(const Executor& ex) {
  const std::vector<int> keys{0, 0, 0, 1, 1, 2, 2, 3, 3};
  const auto values =
      floats({huge, one, minus | huge, 3, minus | 1, infinity, minus | infinity, minus, 0});
  auto out = floats({0, 0, 0, minus});
  cuprim::scatter_add_exact(ex, keys, values, out);
  expect_same(bits_of(out), words{one, 2, not_a_number, minus}, "exact sums");

  out = floats({0, huge, 0, infinity, minus | infinity, not_a_number});
  cuprim::scatter_add_exact(ex, std::vector<int>{0, 0, 1, 2, 3, 4, 5},
                            floats({huge, huge, huge, minus | infinity, one, infinity, one}), out);
  expect_same(bits_of(out),
              words{infinity, infinity, minus | infinity, infinity, not_a_number, not_a_number},
              "overflow, and outputs that are not finite");

  // A subnormal double breaks a tie between floats, and a subnormal float is kept.
  out = floats({0, 1});
  cuprim::scatter_add_exact(ex, std::vector<int>{0, 0, 0, 1},
                            std::vector<double>{1, 0x1p-24, 0x1p-1074, 0x1p-149}, out);
  expect_same(bits_of(out), words{one + 1, 2}, "sums of wider terms");

  // Subnormal terms, and what rounding takes from sums and products, are all kept.
  const auto tiny = floats({huge, one, 3, minus | huge, minus | one});
  const std::vector<double> a{1e200, 1e200, 1 + 0x1p-52, -1};
  const std::vector<double> b{1e200, -1e200, 1 - 0x1p-52, 1};
  out = floats({0, 0, 0});
  cuprim::sum_exact(ex, tiny, cuprim::host_span{out.data(), 1});
  cuprim::dot_exact(ex, a, b, cuprim::host_span{out.data() + 1, 1});
  cuprim::sum_exact(ex, values, cuprim::host_span{out.data() + 2, 1});
  expect_same(bits_of(out), words{3, minus | 23U << 23U, not_a_number}, "exact totals");

  out = floats({minus | infinity, 1, not_a_number, minus | one});
  cuprim::scatter_reduce(ex, keys, values, out, cuprim::op::max{});
  words peaks = bits_of(out);
  example::expect((peaks[2] & ~minus) > infinity, "NaN to win");
  peaks[2] = 0;
  expect_same(peaks, words{huge, 3, 0, 0}, "maxima");

  // NumPy's edges for ten bins in [0, 1] include 0.30000000000000004, 0.6000000000000001 and
  // 0.7000000000000001, so 0.3, 0.6 and 0.7 each lie just below one.
  std::vector<int> counts(10);
  const std::vector<double> samples{
      0.1, 0.3, 0.6, 0.7, 1.0, -0x1p-1070, cuprim::bit_cast<double>(UINT64_MAX)};
  cuprim::histogram(ex, samples, 0.0, 1.0, counts);
  cuprim::histogram(ex, floats({1, minus | 1, one + 1, infinity, not_a_number}), 0.0, 1.0, counts);
  expect_same(counts, std::vector<int>{1, 1, 1, 0, 0, 1, 1, 0, 0, 1}, "NumPy's bins");

  // Subnormal products are kept.
  out = floats({0, 0});
  const auto left = floats({3, 4, one, one});
  const auto right = floats({one, one, minus | 1, 6});
  cuprim::row_dots(ex, cuprim::rows(left, 4), cuprim::rows(right, 4), cuprim::rows(out, 2));
  expect_same(bits_of(out), words{7, 5}, "dot products of rows");
}

struct alignas(16) two_counts {
  std::int64_t up;
  std::int64_t down;
};

/// What needs 128-bit integers, bit counts, atomics and threads on the host.
void check_host() {
  const cuprim::cpu ex{4};
  constexpr std::size_t count = 1U << 18U;
  constexpr std::int64_t whole = count;
  two_counts pair{};
  std::int64_t live = 0;
  float greatest = 0;
  long narrow = 0;
  cuprim::for_each_index(ex, count, [&](std::size_t i) {
    cuprim::atomic_update(&pair,
                          [](two_counts old) { return two_counts{old.up + 1, old.down - 1}; });
    cuprim::atomic_dec(&live, cuprim::order::acq_rel);
    cuprim::atomic_max(&greatest, static_cast<float>(i));
    cuprim::atomic_or(&narrow, 1L << i % 31);
  });
  expect_same<std::int64_t>(
      {pair.up, pair.down, cuprim::atomic_load(&live), std::lround(greatest), narrow},
      {whole, -whole, -whole, whole - 1, INT32_MAX}, "the host's atomics");

  std::vector<long> keys(count);
  cuprim::generate(ex, keys, [](std::size_t i) { return i * 40503 % (count / 4); });
  std::vector<double> sums(count / 4);
  const auto terms = cuprim::computed<double>(count, [](std::size_t i) {
    constexpr double each[] = {0x1p60, 0x1.0000000000001p0, -0x1p60, 0x1p-52};
    return each[i / (count / 4)];
  });
  cuprim::scatter_add_exact(ex, keys, terms, sums);
  expect_same(sums, std::vector<double>(count / 4, 0x1.0000000000002p0), "exact sums of doubles");

  const std::vector<std::int64_t> large{INT64_MIN, INT64_MIN + 2, INT64_MAX, INT64_MAX - 4};
  std::vector<std::int64_t> results(2);
  cuprim::scatter_mean(ex, cuprim::segments(std::vector<int>{0, 2, 4}), large, results);
  expect_same(results, {INT64_MIN + 1, INT64_MAX - 2}, "means of integers");
  std::vector<std::uint64_t> counts(3);
  cuprim::histogram(ex, large, INT64_MIN + 1, INT64_MAX, counts);
  cuprim::bincount(ex, cuprim::binned(large, std::vector<std::uint64_t>{0, 1, 2, UINT64_MAX}),
                   counts);
  expect_same(counts, {1, 0, 4}, "bins of integers");

  cuprim::fixed_sums<double> fixed(ex, 2, 1e30);
  fixed.add(std::vector<int>{0, 0},
            cuprim::rows(std::vector<double>{0x1p90, 0x1p60, 0x1p60, 0x1p52}, 2));
  sums.resize(2);
  fixed.round_to(sums);
  expect_same(sums, {0x1.00000004p90, 0x1p60}, "fixed sums");

  cuprim::exact_sums<double> exact(ex, 2);
  cuprim::atomic_add(exact.view(), double2{-0x1.00000004p90, 0x1p-1074});
  cuprim::atomic_add(exact.view() + 1, -0x1p60);
  cuprim::drain(ex, exact.view(), sums);
  expect_same<std::uint64_t>(
      {cuprim::bit_cast<std::uint64_t>(sums[0]), cuprim::bit_cast<std::uint64_t>(sums[1])}, {0, 1},
      "drained sums");
}

#ifdef __CUDACC__
__global__ void update(std::uint64_t* live, float* least) {
  cuprim::atomic_dec(live);
  cuprim::warp_atomic(live + 1, 2, cuprim::op::add{});
  cuprim::atomic_min(least, cuprim::bit_cast<float>(minus | threadIdx.x));
}

__global__ void add_fixed(cuprim::fixed_sums_view<float> sums) {
  sums.add(0, {cuprim::bit_cast<float>(threadIdx.x), cuprim::bit_cast<float>(+not_a_number)});
}

/// Lane 0 is alone, and the others are in one group.
__global__ void add_exact(cuprim::exact_sums_view<float> sums) {
  using combiner = cuprim::block_combiner<cuprim::exact_sums_view<float>>;
  __shared__ combiner::storage storage;
  combiner table(storage, sums);
  const float terms[] = {cuprim::bit_cast<float>(+threadIdx.x), cuprim::bit_cast<float>(1U)};
  cuprim::warp_group(threadIdx.x == 0 ? 0 : 1).update(sums, terms, cuprim::op::add{});
  table.update(0, terms);
  table.flush();
}

struct scrambled {
  __device__ int operator()(std::size_t i) const { return static_cast<int>(i * 40503 % 65536); }
};

void check_kernels() {
  const cuprim::gpu gpu;
  // Long enough for buckets.
  const auto keys = cuprim::computed<int>(1 << 24, scrambled{});
  const cuprim::device_buffer<float> least_subnormals(gpu, keys.size(), floats({1})[0]);
  cuprim::device_buffer<float> sums(gpu, 1 << 16, 0);
  cuprim::scatter_add_exact(gpu, keys, least_subnormals, sums);
  expect_same(bits_of(sums.to_host()), words(1 << 16, 256), "long exact sums");

  cuprim::fixed_sums<float> fixed(gpu, 2, 0x1p-120);
  cuprim::device_buffer<float> pair(gpu, 2);
  cuprim::launch(gpu, {1, 4}, add_fixed, fixed.view());
  fixed.round_to(pair);
  expect_same(bits_of(pair.to_host()), words{6, not_a_number}, "fixed sums");

  cuprim::exact_sums<float> exact(gpu, 2);
  cuprim::launch(gpu, {1, 32}, add_exact, exact.view());
  cuprim::fill(gpu, pair, 0);
  cuprim::drain(gpu, exact.view(), pair);
  expect_same(bits_of(pair.to_host()), words{2 * 496, 2 * 32}, "exact sums through combiners");

  cuprim::device_buffer<std::uint64_t> live(gpu, 2, 100);
  cuprim::device_buffer<float> least(gpu, 1, 0);
  cuprim::launch(gpu, {1, 64}, update, live.data(), least.data());
  expect_same(live.to_host(), std::vector<std::uint64_t>{36, 228}, "the counts");
  expect_same(bits_of(least.to_host()), words{minus | 63}, "the least subnormal");
}
#endif

}  // namespace

int main() {
  const auto check_cpu = [] {
    check_algorithms(cuprim::cpu{});
    check_host();
    std::puts("Right on cpu.");
  };
#ifdef __CUDACC__
  return example::run([&] {
    check_cpu();
    if (cuprim::gpu_count() == 0) return;
    check_algorithms(cuprim::staged{});
    check_kernels();
    std::puts("Right on the GPU.");
  });
#else
  check_cpu();  // with no CUDA library
#endif
}
