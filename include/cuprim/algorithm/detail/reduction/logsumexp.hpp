// The logsumexp: the peak, which is the greatest value, and then the sum of the exponentials of the
// distances from it. The peak's own is 1, and the exact sum leaves that out, so that the others
// keep all their digits however small they are.
#pragma once

#include <cstdint>
#include <cuprim/algorithm/detail/reduction/exp_log.hpp>
#include <cuprim/algorithm/detail/reduction/statistic.hpp>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <cuprim/atomic/detail/exact/accumulator.hpp>
#include <type_traits>

namespace cuprim::detail {

template <class Value, class Real>
struct exponential_phases {
  using peak_type = std::conditional_t<is_integer<Value>, partial_for<Value, op::max>, Real>;

  /// A scaled exponential of 0.
  CUPRIM_HOST_DEVICE static Real one() { return detail::power_of_two<Real>(exp_scale); }

  /// The word for infinities, which is 0 for a finite peak.
  CUPRIM_HOST_DEVICE static std::int64_t infinities([[maybe_unused]] peak_type peak) {
    if constexpr (is_integer<Value>) {
      return 0;
    } else {
      return detail::infinities_of(peak);
    }
  }

  CUPRIM_HOST_DEVICE static Real below_peak(Value value, peak_type peak) {
    return detail::scaled_exp(detail::difference<Real>(detail::convert<peak_type>(value), peak));
  }

  struct peak_phase : basic_phase<extremum_accumulator<peak_type, op::max>, peak_type> {
    CUPRIM_HOST_DEVICE static peak_type start() { return op::max::identity<peak_type>(); }
  };

  /// Its result is negative only for a bin with no values.
  struct others_phase : basic_phase<exact_accumulator<Real>, Real> {
    static constexpr bool cancels = true;

    CUPRIM_HOST_DEVICE static Real start() { return -one(); }
    CUPRIM_HOST_DEVICE static Real term(Value value, peak_type peak) {
      const Real exponential = below_peak(value, peak);
      return infinities(peak) == 0 ? exponential : one();
    }
  };

  using statistic = basic_statistic<Value, false, peak_phase, others_phase>;
};

template <class Value, class Out, class Real = real_for<Value, Out>,
          class Phases = exponential_phases<Value, Real>>
struct logsumexp_statistic : Phases::statistic {
  CUPRIM_HOST_DEVICE void finish(Out& out, std::uint64_t /*count*/, typename Phases::peak_type peak,
                                 Real others) const {
    if (detail::has_sign(others)) return;
    const std::int64_t infinities = Phases::infinities(peak);
    if (infinities != 0) return detail::set_bits(out, detail::not_finite<Out>(infinities));
    const strict<Real> unscaled = strict<Real>(others) * detail::power_of_two<Real>(-exp_scale);
    out = detail::narrowed<Out>((static_cast<Real>(peak) + detail::log_one_plus(unscaled)).value);
  }
};

struct logsumexp_kind : statistic_kind {
  template <class Value, class Out>
  static constexpr misuse check_elements =
      detail::unless(is_number<Value> && is_float<Out>, misuse::statistic_type);

  template <class Value, class Out>
  [[nodiscard]] logsumexp_statistic<Value, Out> statistic() const {
    return {};
  }
};

}  // namespace cuprim::detail
