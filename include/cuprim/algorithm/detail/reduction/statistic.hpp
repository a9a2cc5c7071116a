// A statistic is a few phases and a finish. Each phase totals a term for every value of a bin, and
// its terms may use the results of the phases before it. The totals are exact sums and maxima, and
// all other arithmetic is strict, so the outcome depends on nothing but the bin's values.
//
// A phase offers, where `earlier` are those results:
//
//   accumulator, result            how its terms are totalled, and what that gives
//   start()                        what the total is combined with
//   divides                        whether the result is the total over the bin's count instead
//   cancels                        whether the result is often far smaller than its terms
//   term(value, earlier...)
//   is_needed(count, earlier...)   if not, it may be left out, and nothing may use its result
//
// The kind of a statistic has `statistic<Value, Out>()`, which offers:
//
//   value                              the type that values are taken as
//   phases                             a `phase_list`
//   counts                             whether it uses the count, which may otherwise be anything
//   finish(out, count, results...)     sets the output of a bin, or leaves it alone
//
// One that `sets_items` has an output for each item, which `for_items(results...)(out, value)`
// sets. Outputs are never returned, since under -ffast-math clang assumes that no NaN is.
#pragma once

#include <cstdint>
#include <cuprim/algorithm/detail/reduction/kind.hpp>
#include <cuprim/atomic/detail/exact/quotient.hpp>
#include <cuprim/bits/detail/strict.hpp>
#include <cuprim/core/error.hpp>
#include <type_traits>

namespace cuprim::detail {

template <class... Phases>
struct phase_list {};

template <class Accumulator, class Result>
struct basic_phase {
  using accumulator = Accumulator;
  using result = Result;
  static constexpr bool divides = false;
  static constexpr bool cancels = false;

  CUPRIM_HOST_DEVICE static result start() { return {}; }

  template <class Value>
  CUPRIM_HOST_DEVICE static Value term(Value value) {
    return value;
  }

  template <class... Earlier>
  CUPRIM_HOST_DEVICE static bool is_needed(std::uint64_t /*count*/, Earlier... /*earlier*/) {
    return true;
  }
};

/// What the accumulator of a `Phase` takes as its output, to set `result`.
template <class Phase>
CUPRIM_HOST_DEVICE decltype(auto) output_for(typename Phase::result& result,
                                             [[maybe_unused]] std::uint64_t count) {
  if constexpr (Phase::divides) {
    return mean_ref<typename Phase::result>{&result, detail::greater(count, 1)};
  } else {
    return (result);
  }
}

template <class Value, bool Counts, class... Phases>
struct basic_statistic {
  using value = Value;
  using phases = phase_list<Phases...>;
  static constexpr bool counts = Counts;
  static constexpr bool sets_items = false;
};

template <class T, class = void>
inline constexpr bool has_phases = false;
template <class T>
inline constexpr bool has_phases<T, std::void_t<typename T::phases>> = true;

struct statistic_kind : basic_kind {
  template <class Values, class Out>
  static void check_sizes(const Values& values, const Out& /*out*/) {
    if (values.size() < max_divisor) return;
    detail::throw_argument_error({"a statistic takes fewer than 2^37 items, not ", values.size()});
  }
};

template <class Kind>
inline constexpr bool is_statistic = std::is_base_of_v<statistic_kind, Kind>;

/// What a statistic computes in. It has doubles only if the values or the output do.
template <class Value, class Out>
using real_for = std::conditional_t<is_one_of<double, Value, Out>, double, float>;

/// `a - b`, rounded once however far from zero both are.
template <class Real, class Number>
CUPRIM_HOST_DEVICE strict<Real> difference(Number a, Number b) {
  if constexpr (is_integer<Number>) {
    const auto size = static_cast<Real>(static_cast<bits_of<Number>>(
        detail::to_bits(detail::greater(a, b)) - detail::to_bits(detail::lesser(a, b))));
    return a < b ? -size : size;
  } else {
    return strict<Real>(a) - b;
  }
}

}  // namespace cuprim::detail
