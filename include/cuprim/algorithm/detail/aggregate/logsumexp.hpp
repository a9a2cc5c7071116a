// The tally of logsumexps: each bin's greatest value, and then the sum of the exponentials of the
// distances from that, none of which is above 1.
#pragma once

#include <cmath>
#include <cstddef>
#include <cuprim/algorithm/detail/aggregate/centred.hpp>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <type_traits>

namespace cuprim::detail {

/// Floats and halves take their exponentials in float, and all else in double.
template <class Value, class Out>
using exponent_type =
    std::conditional_t<is_float<Value> && sizeof(Value) <= 4 && sizeof(Out) <= 4, float, double>;

/// Only `gpu` adds in short partial sums, which keeps a float from drifting.
template <class Real, class Executor>
using exponential_sum = std::conditional_t<std::is_same_v<Executor, gpu>, Real, double>;

template <class Real>
CUPRIM_HOST_DEVICE Real exponential(Real x) {
  if constexpr (sizeof(Real) == 4) {
    return ::expf(x);
  } else {
    return ::exp(x);
  }
}

/// A peak that is not finite is the logsumexp, and its sum then only shows that it has values.
template <class Real>
struct exponential_below_peak {
  using result = Real;

  CUPRIM_HOST_DEVICE Real operator()(Real value, Real peak) const {
    return detail::is_finite(peak) ? detail::exponential(value - peak) : 1;
  }
};

template <class Real, class Sum, class T>
CUPRIM_HOST_DEVICE void set_logsumexp(Real peak, Sum sum, T& out) {
  if (sum == 0) return;
  if constexpr (sizeof(Sum) == 4) {
    out = detail::convert<T>(peak + ::logf(sum));
  } else {
    out = detail::convert<T>(peak + ::log(sum));
  }
}

template <class Real, class Sum>
struct finish_logsumexp {
  const Real* peaks;
  const Sum* sums;

  template <class T>
  CUPRIM_HOST_DEVICE void operator()(std::size_t /*slot*/, std::size_t cell, T& out) const {
    detail::set_logsumexp(peaks[cell], sums[cell], out);
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// The peak and the sum of each cell.
template <class Real, class Executor, class Values>
struct exponential_passes {
  using sum = exponential_sum<Real, Executor>;

  exponential_passes(const Executor& executor, const Values& values, std::size_t bins)
      : passes(executor, values, bins),
        peaks(executor, passes.cells()),
        sums(executor, passes.cells()) {}

  template <class Input>
  void run(const Executor& executor, const Input& input) {
    using greatest_value = extremum_accumulator<Real, op::max>;
    passes.scatter(executor, input,
                   passes.template into<greatest_value>(executor, peaks, passes.values()));
    passes
        .template scatter_distances<reduce_accumulator<sum, op::add>, exponential_below_peak<Real>>(
            executor, input, peaks.data(), sums);
  }

  slotted_passes<Executor, Values> passes;
  scratch<Real, Executor> peaks;
  scratch<sum, Executor> sums;
};

template <class Executor, class Values, class Out>
class logsumexp_passes {
  using real = exponent_type<typename Values::value_type, typename Out::value_type>;
  using finisher = finish_logsumexp<real, exponential_sum<real, Executor>>;

 public:
  logsumexp_passes(const Executor& executor, const Values& values, const Out& out)
      : out_(out), totals_(executor, values, out.size()) {}

  template <class Input>
  void run_alone(const Executor& executor, const Input& input) {
    totals_.run(executor, input);
    totals_.passes.finish(executor, finisher{totals_.peaks.data(), totals_.sums.data()}, out_);
  }

 private:
  Out out_;
  exponential_passes<real, Executor, Values> totals_;
};

struct logsumexp_kind : basic_kind {
  template <class Value, class Out>
  static constexpr misuse check_elements =
      detail::unless(is_number<Value> && is_float<Out>, misuse::statistic_type);

  template <class Executor, class Values, class Out>
  [[nodiscard]] auto tally(const Executor& executor, const Values& values, const Out& out) const {
    return tally_apart<logsumexp_passes<Executor, Values, Out>>(executor, values, out);
  }
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
