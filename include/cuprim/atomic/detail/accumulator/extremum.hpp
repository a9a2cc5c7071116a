// The accumulator for the minimum and maximum of numbers. A partial is a value's rank: an unsigned
// integer that is greater for the value that wins. Every extremum is then an unsigned maximum, for
// which shared memory has an instruction.
#pragma once

#include <cuprim/atomic/detail/accumulator/accumulator.hpp>
#include <cuprim/atomic/detail/dispatch.hpp>
#include <cuprim/bits/ordered_bits.hpp>

namespace cuprim::detail {

template <class Op>
inline constexpr bool is_extremum = is_one_of<Op, op::min, op::max, op::fmin, op::fmax>;

template <class T>
using rank_of = unsigned_of_size<greater(sizeof(T), 4)>;

template <class T, class Op>
struct extremum_accumulator : combined_by<rank_of<T>, op::max> {
  using term = T;
  using partial = rank_of<T>;
  using word = T;
  static constexpr bool screens = true;

  CUPRIM_HOST_DEVICE explicit extremum_accumulator(Op /*op*/ = {}) {}

  template <class Value>
  CUPRIM_HOST_DEVICE static partial lift(const Value& value) {
    if constexpr (is_integer<T> && is_number<Value>) {
      return rank(detail::saturated<T>(value));  // a value that wrapped could win
    } else {
      return rank(detail::convert<T>(value));
    }
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE word blank() const { return Op::template identity<T>(); }

  [[nodiscard]] CUPRIM_HOST_DEVICE bool would_change(word seen, partial value) const {
    return value > rank(seen);
  }

  CUPRIM_HOST_DEVICE void commit(total_ref<word> total, partial value) const {
    detail::modify(total.first, ranked(value), Op{});
  }
  CUPRIM_HOST_DEVICE void apply(total_ref<word> total, partial value) const {
    finish_partial(value, total[0]);
  }
  CUPRIM_HOST_DEVICE void finish(total_ref<word> total, T& out) const { out = Op{}(out, total[0]); }
  CUPRIM_HOST_DEVICE void finish_partial(partial value, T& out) const {
    out = Op{}(out, ranked(value));
  }

 private:
  static constexpr auto all_ones = static_cast<bits_of<T>>(~bits_of<T>{0});
  static constexpr bits_of<T> flip = rule_of<Op>::larger ? 0 : all_ones;

  CUPRIM_HOST_DEVICE static partial rank(T value) {
    if constexpr (is_float<T>) {
      if (detail::is_nan(value)) return rule_of<Op>::nan_wins ? all_ones : 0;
    }
    return cuprim::to_ordered_bits(value) ^ flip;
  }

  /// For floats, rank 0 is a NaN. It also stands for no values, but that partial is never
  /// committed.
  CUPRIM_HOST_DEVICE static T ranked(partial value) {
    return cuprim::from_ordered_bits<T>(static_cast<bits_of<T>>(value ^ flip));
  }
};

}  // namespace cuprim::detail
