// The accumulator for any associative, commutative operation.
#pragma once

#include <cuprim/atomic/detail/accumulator/accumulator.hpp>
#include <cuprim/atomic/detail/accumulator/extremum.hpp>
#include <cuprim/atomic/detail/dispatch.hpp>

namespace cuprim::detail {

/// Adds to a 128-bit integer as two 64-bit atomics, which every chip has.
template <class T>
CUPRIM_HOST_DEVICE void add_with_carry(T* cell, T value) {
  auto* const words = reinterpret_cast<std::uint64_t*>(cell);
  const auto low = static_cast<std::uint64_t>(value);
  const bool carries = modify(words, low, op::add{}) + low < low;
  const std::uint64_t high =
      static_cast<std::uint64_t>(detail::to_bits(value) >> 64U) + (carries ? 1 : 0);
  if (high != 0) modify(words + 1, high, op::add{});
}

/// `whole + total`, rounded toward zero. Integers wrap.
template <class T>
CUPRIM_HOST_DEVICE T truncated_sum(T whole, double total) {
  const auto size =
      detail::saturated<bits_of<std::conditional_t<sizeof(T) <= 8, std::uint64_t, T>>>(fabs(total));
  const T sum =
      total < 0 ? op::sub{}(whole, static_cast<T>(size)) : op::add{}(whole, static_cast<T>(size));
  if (total == trunc(total) || sum == 0 || detail::is_negative(sum) == (total < 0)) return sum;
  return static_cast<T>(total < 0 ? sum - 1 : sum + 1);
}

/// The built-in operations give the same or a better result in a whole word, and are faster there.
template <class T, class Op>
using partial_for = std::conditional_t<
    is_user_op<Op>, T,
    std::conditional_t<
        is_half<T>, float,
        std::conditional_t<is_half_pair<T>, float2,
                           std::conditional_t<(sizeof(T) >= 4), T,
                                              std::conditional_t<is_signed_integer<T>, std::int32_t,
                                                                 std::uint32_t>>>>>;

/// Sums and products of halves take their values as floats, so that nothing is rounded to a half
/// before it reaches the output.
template <class T, class Op>
using term_for = std::conditional_t<is_half<component_of<T>> && is_one_of<Op, op::add, op::mul>,
                                    partial_for<T, Op>, T>;

/// Values are combined by `Op` as `T`s, and totalled in a `Word`.
template <class T, class Op, class Word = T>
struct reduce_accumulator : combined_by<partial_for<T, Op>, Op> {
  using term = term_for<T, Op>;
  using partial = partial_for<T, Op>;
  using word = Word;
  using combined_by<partial, Op>::combined_by;

  template <class Value>
  CUPRIM_HOST_DEVICE static partial lift(const Value& value) {
    return detail::convert<partial>(detail::convert<term>(value));
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE word blank() const {
    return detail::identity_of<word>(this->op);
  }

  CUPRIM_HOST_DEVICE void commit(total_ref<word> total, const partial& value) const {
    if constexpr (is_integer<word> && sizeof(word) == 16 && std::is_same_v<Op, op::add>) {
      detail::add_with_carry(total.first, detail::convert<word>(value));
    } else {
      detail::modify(total.first, detail::convert<word>(value), this->op);
    }
  }

  CUPRIM_DETAIL_CALLS_USER
  CUPRIM_HOST_DEVICE void apply(total_ref<word> total, const partial& value) const {
    total[0] = detail::convert<word>(this->op(total[0], detail::convert<word>(value)));
  }

  template <class Out>
  CUPRIM_HOST_DEVICE void finish(total_ref<word> total, Out& out) const {
    fold(total[0], out);
  }

  template <class Out>
  CUPRIM_HOST_DEVICE void finish_partial(const partial& value, Out& out) const {
    fold(detail::convert<term>(value), out);
  }

 private:
  CUPRIM_DETAIL_CALLS_USER
  template <class Total, class Out>
  CUPRIM_HOST_DEVICE void fold(const Total& total, Out& out) const {
    if (detail::to_bits(total) == detail::to_bits(detail::identity_of<Total>(this->op))) return;
    if constexpr (is_integer<Out> && is_float<Total>) {
      out = detail::truncated_sum(out, total);
    } else if constexpr (is_float<Out> && is_integer<Total>) {
      out = detail::convert<Out>(detail::convert<double>(out) + static_cast<double>(total));
    } else {
      out = detail::convert<Out>(this->op(detail::convert<Total>(out), total));
    }
  }
};

/// The accumulator that combines `T`s by `Op`, and keeps each total in a `T`.
template <class T, class Op>
using accumulator_for = std::conditional_t<is_extremum<Op> && is_number<T>,
                                           extremum_accumulator<T, Op>, reduce_accumulator<T, Op>>;

/// Whether an accumulator sums floats into totals that are no wider.
template <class Accumulator>
inline constexpr bool sums_in_floats =
    std::is_same_v<Accumulator, reduce_accumulator<float, op::add>>;

}  // namespace cuprim::detail
