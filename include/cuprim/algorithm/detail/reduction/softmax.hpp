// The softmax: the phases of a logsumexp, and then each item's exponential over their sum. The peak
// and the sum stay apart, since a large logsumexp would have too few digits after its point.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/reduction/logsumexp.hpp>

namespace cuprim::detail {

template <class Value, class Out, class Real = real_for<Value, Out>,
          class Phases = exponential_phases<Value, Real>>
struct softmax_statistic : Phases::statistic {
  static constexpr bool sets_items = true;

  struct item_function {
    typename Phases::peak_type peak;
    strict<Real> reciprocal;  // of the sum

    CUPRIM_HOST_DEVICE void operator()(Out& share, Value x) const {
      share = detail::narrowed<Out>((reciprocal * Phases::below_peak(x, peak)).value);
      if (Phases::infinities(peak) != 0) detail::set_bits(share, float_format<Out>::quiet_nan);
    }
  };

  CUPRIM_HOST_DEVICE static item_function for_items(typename Phases::peak_type peak, Real others) {
    return {peak, Real{1} / (strict<Real>(others) + Phases::one())};
  }
};

struct softmax_kind : statistic_kind {
  static constexpr bool sets_items = true;

  std::size_t bins;

  template <class Value, class Out>
  static constexpr misuse check_elements = logsumexp_kind::check_elements<Value, Out>;

  template <class Value, class Out>
  [[nodiscard]] softmax_statistic<Value, Out> statistic() const {
    return {};
  }
};

}  // namespace cuprim::detail
