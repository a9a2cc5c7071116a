// scatter_add_exact, bit for bit.
#include <algorithm>
#include <cfloat>
#include <limits>

#include "support/exact_reference.hpp"
#include "support/gpu_tools.hpp"
#include "support/indices.hpp"

namespace {

template <class T, class Executor>
void check_exact(const Executor& ex, const std::vector<int>& indices, const std::vector<T>& values,
                 const std::vector<T>& start) {
  auto out = test::put(ex, start);
  cuprim::scatter_add_exact(ex, test::put(ex, indices), test::put(ex, values), out);
  CHECK_SAME(test::get(out), test::exact_scatter(start, indices, values));
}

template <class T, class Executor>
void check_random(const Executor& ex, test::pattern kind, std::size_t count, std::size_t bins) {
  CAPTURE(kind);
  CAPTURE(bins);
  std::vector<int> indices = test::make_indices(kind, count, bins);
  check_exact(ex, indices, test::normal_values<T>(count), test::normal_values<T>(bins, 2));

  // All but one term in a hundred cancel, so the sum is far smaller than its parts.
  std::vector<T> values = test::any_finite<T>(count);
  const std::vector<T> small = test::normal_values<T>(count);
  for (std::size_t i = 0; i < count / 2; ++i) {
    indices[count - 1 - i] = indices[i];
    if (i % 100 == 0) values[i] = small[i];
    values[count - 1 - i] =
        i % 100 == 0 ? small[i + 1] : static_cast<T>(-static_cast<double>(values[i]));
  }
  check_exact(ex, indices, values, std::vector<T>(bins, static_cast<T>(-0.0F)));
  check_exact(ex, indices, test::any_finite<T>(count, 3), test::any_finite<T>(bins, 4));
}

template <class T, class Executor>
T sum_of(const Executor& ex, T start, const std::vector<T>& terms) {
  auto out = test::put<T>(ex, {start});
  cuprim::scatter_add_exact(ex, test::put(ex, std::vector<int>(terms.size())), test::put(ex, terms),
                            out);
  return test::get(out)[0];
}

template <class T, class Executor>
void check_known(const Executor& ex) {
  using limits = std::numeric_limits<T>;
  const T max = limits::max();
  const T inf = limits::infinity();
  const T nan = limits::quiet_NaN();
  const T tiny = limits::denorm_min();
  const T ulp = limits::epsilon();
  const T half_top_ulp = (max - std::nextafter(max, T{0})) / 2;
  struct known {
    T start;
    std::vector<T> terms;
    T sum;
  };
  const known cases[] = {{0, {T(1e30), 1, T(-1e30)}, 1},
                         {0, {max, max, -max}, max},
                         {0, {T(1e-40)}, T(1e-40)},
                         {tiny, {tiny, tiny}, 3 * tiny},
                         {limits::min(), {-tiny}, std::nextafter(limits::min(), T{0})},
                         {1, {ulp / 2}, 1},  // ties go to even, and the least excess breaks them
                         {1 + ulp, {ulp / 2}, 1 + 2 * ulp},
                         {1, {ulp / 2, tiny}, 1 + ulp},
                         {-1 - ulp, {-ulp / 2, tiny}, -1 - ulp},
                         {max, {half_top_ulp}, inf},
                         {max, {half_top_ulp, -tiny}, max},
                         {T(-0.0), {1, -1, 0}, T(-0.0)},  // terms that cancel keep the bin's bits
                         {-nan, {1, -1}, -nan},
                         {-1, {1}, 0},
                         {-nan, {1}, nan},
                         {-inf, {max, max}, -inf},
                         {1, {inf, -max, inf}, inf},
                         {1, {inf, -inf}, nan},
                         {inf, {-inf}, nan},
                         {1, {-nan}, nan}};
  for (const known& each : cases) {
    CAPTURE(&each - cases);
    CHECK_SAME(std::vector<T>{sum_of(ex, each.start, each.terms)}, {each.sum});
  }
}

/// Two terms that leave exactly minus one unit in their last place, and a third too far below them
/// to share their register.
template <class T, class Executor>
void check_near_cancellation(const Executor& ex, T far_below) {
  const T ulp = std::numeric_limits<T>::epsilon();
  std::vector<T> terms{1, -1 - ulp, far_below};
  auto out = test::put<T>(ex, {0});
  const auto in = test::put(ex, terms);
  cuprim::scatter_add_exact(ex, test::put<int>(ex, {0, 0, 0}), cuprim::rows(in, 1),
                            cuprim::rows(out, 1));
  CHECK_SAME(test::get(out), {-ulp});
  for (const std::size_t padded : {1 << 17, 1 << 22}) {
    terms.resize(padded);
    CHECK_SAME(std::vector<T>{sum_of<T>(ex, 0, terms)}, {-ulp});
  }
}

/// Half an ulp either way from a power of two or its neighbour, then tipped by a term far below.
template <class T, class Executor>
void check_ties(const Executor& ex) {
  using limits = std::numeric_limits<T>;
  std::vector<T> start;
  std::vector<T> values;
  for (int exponent = -16; exponent <= 16; ++exponent) {
    for (int variant = 0; variant < 64; ++variant) {
      const auto sign = [&](int bit) { return (variant >> bit) % 2 == 0 ? T{1} : T{-1}; };
      const T unit = std::ldexp(sign(0), exponent);
      const T tips[] = {0, limits::denorm_min(), unit * limits::epsilon() / 512, unit * T{0x1p-90}};
      start.push_back(unit * (sign(1) > 0 ? 1 : 1 + limits::epsilon()));
      values.insert(values.end(),
                    {unit * sign(2) * limits::epsilon() / 2, sign(3) * tips[variant / 16]});
    }
  }
  check_exact(ex, test::tabulate<int>(values.size(), [](auto i) { return i / 2; }), values, start);
}

}  // namespace

ALGORITHM_TEST("known exact sums") {
  check_known<float>(ex);
  check_known<double>(ex);
}

ALGORITHM_TEST("a sum that nearly cancels keeps its size beside a far smaller term") {
  check_near_cancellation(ex, 1e-30F);
  check_near_cancellation(ex, 1e-300);
}

ALGORITHM_TEST("ties round to even wherever they lie in a limb") {
  check_ties<float>(ex);
  check_ties<double>(ex);
}

ALGORITHM_TEST("exact sums equal the reference") {
  // The last output is so large that its sums are kept in a hash table.
  for (const std::size_t bins : {1, 700, 100'000}) {
    for (const test::pattern kind : {test::pattern::skewed, test::pattern::runs}) {
      check_random<__half>(ex, kind, 6000, bins);
      check_random<__nv_bfloat16>(ex, kind, 6000, bins);
      check_random<float>(ex, kind, 6000, bins);
      check_random<double>(ex, kind, 6000, bins);
    }
  }
}

ALGORITHM_TEST("heavy: long exact sums") {
  check_random<float>(ex, test::pattern::sorted, 2'500'002, 3);
  check_random<float>(ex, test::pattern::skewed, 2'500'002, 9000);
  check_random<double>(ex, test::pattern::runs, 2'500'002, 1000);
  CHECK(sum_of(ex, 0.0F, std::vector<float>(1 << 25, 1)) == 33554432);
}

EXECUTOR_TEST("heavy: shuffled terms give one bit pattern") {
  std::vector<double> terms = test::normal_values<double>(50'000);
  const double expected =
      test::exact_scatter<double>({0}, std::vector<int>(terms.size()), terms)[0];
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::shuffle(terms.begin(), terms.end(), random);
    CHECK_SAME(std::vector<double>{sum_of(ex, 0.0, terms)}, {expected});
  }
}

GPU_TEST("heavy: more than 2^32 terms in one bin, and an invalid index among them") {
  const cuprim::gpu gpu;
  constexpr std::size_t count = (std::size_t{1} << 32U) + (1 << 30) + 1;
  const auto bins =
      cuprim::computed<int>(count, [] __device__(std::size_t i) { return i == count - 9; });
  cuprim::device_buffer<float> out(gpu, 1, 0);
  cuprim::scatter_add_exact(
      gpu, bins,
      cuprim::computed<float>(count, [] __device__(std::size_t) { return 0x1.fffffep90F; }), out);
  CHECK_CONTAINS(test::message_of<cuprim::index_error>([&] { gpu.sync(); }),
                 "position " + std::to_string(count - 9));
  CHECK(out.to_host()[0] == static_cast<float>(0x1.fffffep90 * (count - 1)));
}

GPU_TEST("heavy: 2^24 double bins within 1 GiB of scratch") {
  test::counting_resource resource;
  const cuprim::gpu gpu;
  const cuprim::gpu counted{nullptr, resource};
  constexpr std::size_t bins = 1 << 24;
  // Each bin gets one random term, and a huge pair that cancels.
  const std::vector<double> terms = test::any_finite<double>(bins);
  std::vector<double> values = terms;
  values.resize(2 * bins, DBL_MAX);
  values.resize(3 * bins, -DBL_MAX);
  const auto keys = test::put(gpu, test::tabulate<int>(3 * bins, [](auto i) { return i % bins; }));
  const auto in = test::put(gpu, values);
  cuprim::device_buffer<double> out(gpu, bins, 0);

  resource.allowed = 0;
  CHECK_THROWS_AS(cuprim::scatter_add_exact(counted, keys, in, out), cuprim::out_of_memory);
  resource.allowed = SIZE_MAX;
  cuprim::scatter_add_exact(counted, keys, in, out);
  CHECK_SAME(out.to_host(), terms);
  CHECK(resource.peak <= std::size_t{1} << 30U);
}
