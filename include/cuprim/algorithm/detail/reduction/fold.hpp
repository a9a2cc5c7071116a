// Sums and other reductions by an operation, which fold their values into what the output holds.
#pragma once

#include <cstdint>
#include <cuprim/algorithm/detail/reduction/kind.hpp>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <cuprim/atomic/detail/exact/accumulator.hpp>
#include <cuprim/core/span.hpp>
#include <cuprim/runtime/cpu.hpp>
#include <cuprim/runtime/gpu.hpp>
#include <type_traits>

namespace cuprim::detail {

/// The operation of `scatter_add_exact`.
struct exact_add {};

template <class Accumulator>
inline constexpr bool is_exact = false;
template <class T, class Term>
inline constexpr bool is_exact<exact_accumulator<T, Term>> = true;

/// The narrowest exact sums that lose nothing of a `Value` or a `T`.
template <class T, class Value>
auto choose_exact() {
  if constexpr (is_integer<Value> && sizeof(Value) <= 8) {
    return exact_accumulator<
        std::conditional_t<sizeof(Value) == 8 || sizeof(T) == 8, double, float>, Value>{};
  } else if constexpr (holds_float<T, Value> ||
                       !(is_number<Value> || std::is_floating_point_v<Value>)) {
    return exact_accumulator<T>{};
  } else {
    return exact_accumulator<std::conditional_t<sizeof(Value) <= 4, float, double>>{};
  }
}

/// A float stops growing once it is 2^24 times its terms. Only `gpu` keeps far from that by adding
/// a few partial sums to each total. A host thread adds one term at a time, and on `staged` every
/// block of every chunk sends a sum of its own, so both total floats in doubles.
template <class Executor, class T, class Value, class Op>
auto choose_accumulator([[maybe_unused]] Op op) {
  using plain = accumulator_for<term_for<T, Op>, Op>;
  if constexpr (std::is_same_v<Op, exact_add>) {
    return detail::choose_exact<T, Value>();
  } else if constexpr ((std::is_same_v<Op, op::add> && is_integer<T> && is_float<Value>) ||
                       (sums_in_floats<plain> && std::is_same_v<Executor, cpu>)) {
    return reduce_accumulator<double, Op>{};
  } else if constexpr (sums_in_floats<plain> && !std::is_same_v<Executor, gpu>) {
    return reduce_accumulator<float, Op, double>{};
  } else {
    return plain(op);
  }
}

/// Combines values by `Op`, which may be `exact_add`.
template <class Op>
struct fold_kind : basic_kind {
  static constexpr bool adds = is_one_of<Op, op::add, exact_add>;

  Op op;

  template <class Value, class Out>
  static constexpr misuse check_elements =
      detail::first_of(std::is_same_v<Op, exact_add> ? check_exact<Out> : check_reduction<Op, Out>,
                       detail::unless(can_convert<Out, Value>, misuse::not_convertible));
};

}  // namespace cuprim::detail
