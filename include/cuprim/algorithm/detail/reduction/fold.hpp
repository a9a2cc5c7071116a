// Which accumulator serves an operation, for the types of its values and its output.
#pragma once

#include <cstdint>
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

/// Counts ones into a `Count`. A GPU block sees fewer than 2^32 of them, so its partial counts fit
/// the fastest slots. A float stops counting at 2^24, so it gets an integer total in one step.
template <class Count, class Executor>
using count_accumulator = reduce_accumulator<
    std::conditional_t<Executor::memory_space == space::device, std::uint32_t, std::uint64_t>,
    op::add, std::conditional_t<std::is_same_v<Count, float>, std::uint64_t, Count>>;

}  // namespace cuprim::detail
