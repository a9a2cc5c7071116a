// The library's own exponential and logarithm. With CUPRIM_EVERY_FLOAT=1, these tests take every
// float and not a sample, which needs a few minutes of one core.
#include <atomic>
#include <cmath>
#include <cstdlib>

#include "support/test.hpp"

namespace {

/// Of the number whose bits are `first + i * step`.
template <class Real, bool IsExp>
struct own_function {
  std::uint64_t first;
  std::uint64_t step;

  [[nodiscard]] CUPRIM_HOST_DEVICE Real size(std::size_t i) const {
    return cuprim::detail::from_bits<Real>(first + i * step);
  }

  CUPRIM_HOST_DEVICE Real operator()(std::size_t i) const {
    const cuprim::detail::strict<Real> x = size(i);
    return IsExp ? cuprim::detail::scaled_exp(Real{0} - x) : cuprim::detail::log_one_plus(x).value;
  }

  /// In units in the last place.
  [[nodiscard]] double error_of(Real got, std::size_t i) const {
    using wide = std::conditional_t<sizeof(Real) == 4, double, long double>;
    using limits = std::numeric_limits<Real>;
    const wide x = size(i);
    if (IsExp && x > (sizeof(Real) == 4 ? 130 : 750)) return got == 0 ? 0 : HUGE_VAL;
    const wide truth = IsExp ? std::ldexp(std::exp(-x), cuprim::detail::exp_scale) : std::log1p(x);
    const int place = std::max(std::ilogb(truth), limits::min_exponent - 1) - limits::digits + 1;
    return static_cast<double>(std::ldexp(std::fabs(got - truth), -place));
  }
};

template <class Real, bool IsExp, class Executor>
void check_function(const Executor& ex, std::uint64_t step) {
  // The sum of a logsumexp is far below 2^64.
  const std::uint64_t end =
      cuprim::detail::to_bits(IsExp ? std::numeric_limits<Real>::infinity() : Real{0x1p64}) + 1;
  constexpr std::uint64_t chunk = 1U << 24U;
  double worst = 0;
  std::atomic<std::size_t> unlike{0};
  for (std::uint64_t done = 0; done < end / step; done += chunk) {
    const own_function<Real, IsExp> function{done * step, step};
    auto results = test::put(ex, std::vector<Real>(std::min(chunk, end / step - done)));
    cuprim::generate(ex, results, function);
    const std::vector<Real> got = test::get(results);
    cuprim::detail::parallel_for(cuprim::cpu{}, got.size(), [&](std::size_t i) {
      if (!test::same_bits(got[i], function(i))) ++unlike;
      cuprim::atomic_max(&worst, function.error_of(got[i], i));
    });
  }
  CHECK(unlike == 0);
  CHECK(worst <= 4);
  if (step == 1) MESSAGE("the greatest error is ", worst, " units in the last place");
}

}  // namespace

EXECUTOR_TEST("exp and log are within four units in the last place, with the host's bits") {
  const std::uint64_t step = std::getenv("CUPRIM_EVERY_FLOAT") != nullptr ? 1 : 4099;
  check_function<float, true>(ex, step);
  check_function<float, false>(ex, step);
  check_function<double, true>(ex, 0x7654321fedcbU);
  check_function<double, false>(ex, 0x7654321fedcbU);
}
