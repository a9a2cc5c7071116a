// Long exact scatters, which try a band before they take to limbs.
#include <limits>

#include "support/exact_reference.hpp"
#include "support/indices.hpp"
#include "support/planning.hpp"

namespace {

enum class outcome { band, limbs };

/// Checks the public call, and whether a band could finish by itself.
template <class T>
void check_band_scatter(const std::vector<int>& indices, const std::vector<T>& values,
                        const std::vector<T>& start, outcome expected) {
  namespace detail = cuprim::detail;
  test::watched_gpu watched(cuprim::gpu{}, {1, 99 * test::kib, 4 * test::mib});
  const cuprim::gpu& gpu = watched.gpu;
  REQUIRE(detail::banded_scatter<T>::suits({1, 99 * test::kib, 0}, values.size(), start.size()));
  const auto keys = test::put(gpu, indices);
  const auto terms = test::put(gpu, values);
  const auto sums = test::exact_scatter(start, indices, values);
  auto out = test::put(gpu, start);
  cuprim::scatter_add_exact(gpu, keys, terms, out);
  CHECK_SAME(out.to_host(), sums);

  cuprim::copy(gpu, start, out);
  detail::banded_scatter<T> band(gpu, values.size(), start.size());
  const detail::placed_items input{detail::input_of<cuprim::gpu>(keys), start.size(),
                                   detail::index_reporter{}};
  band.run(gpu, input, detail::input_of<cuprim::gpu>(terms), out.data());
  CHECK_SAME(out.to_host(), expected == outcome::band ? sums : start);
}

template <class T>
void check_bands(test::pattern kind, std::size_t bins) {
  CAPTURE(bins);
  using limits = std::numeric_limits<T>;
  constexpr std::size_t count = 1U << 17U;
  const auto indices = test::make_indices(kind, count, bins);
  const auto normal = test::normal_values<T>(count);
  const std::vector<T> zeros(bins, -0.0);
  const auto scaled = [&](int exponent) {
    return test::tabulate<T>(count, [&](auto i) { return std::ldexp(normal[i], exponent); });
  };
  check_band_scatter(indices, normal, test::any_finite<T>(bins), outcome::band);
  check_band_scatter(indices, scaled(limits::min_exponent - 10), zeros, outcome::band);
  check_band_scatter(indices, scaled(limits::max_exponent - 4), zeros,
                     sizeof(T) == 4 ? outcome::band : outcome::limbs);
  check_band_scatter(indices, std::vector<T>(count, std::nextafter(T{-2}, T{0})), zeros,
                     outcome::band);
  check_band_scatter(indices, test::any_finite<T>(count), zeros, outcome::limbs);

  // Strays stand together, where the sample misses most of them. The last of these overflow the
  // list.
  for (const std::size_t strays : {20, 64, 193}) {
    std::vector<T> values(count, 1);
    const T odd[] = {limits::denorm_min(), limits::max(), -limits::max(), 0x1p-100, -0x1p40};
    const std::size_t listed = sizeof(T) == 4 ? 192 : 64;
    for (std::size_t i = 0; i < strays; ++i) values[i < 100 ? 8 + i : count - i] = odd[i % 5];
    values[9] = strays == 20 ? limits::infinity() : values[9];
    check_band_scatter(indices, values, zeros, strays <= listed ? outcome::band : outcome::limbs);
  }
}

}  // namespace

GPU_TEST("a band gives the exact sum, or leaves the output to the limbs") {
  check_bands<float>(test::pattern::uniform, 1);
  check_bands<double>(test::pattern::runs, 3);
}

GPU_TEST("heavy: a band gives the exact sum on every pattern") {
  for (const test::pattern kind : test::patterns) {
    check_bands<float>(kind, kind == test::pattern::runs ? 300 : 100'003);
    check_bands<double>(kind, kind == test::pattern::skewed ? 300 : 50'001);
  }
}
