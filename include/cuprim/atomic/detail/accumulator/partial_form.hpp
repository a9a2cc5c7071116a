// The forms that values take while they are being combined.
#pragma once

#include <cstdint>
#include <cuprim/atomic/op.hpp>
#include <type_traits>

namespace cuprim::detail {

/// Values as they are, but perhaps wider.
template <class Partial, class Op>
struct plain_form {
  using type = Partial;

  CUPRIM_HOST_DEVICE static Op operation(Op op) { return op; }
  template <class T>
  CUPRIM_HOST_DEVICE static type encode(const T& value) {
    return detail::convert<type>(value);
  }
  template <class T>
  CUPRIM_HOST_DEVICE static T decode(const type& partial) {
    return detail::convert<T>(partial);
  }
};

/// Floats as ranks, in which any of their four extrema is an unsigned maximum.
template <class Float, class Op>
struct ranked_form {
  using type = bits_of<Float>;
  static constexpr type flip = rule_of<Op>::larger ? 0 : ~type{0};

  CUPRIM_HOST_DEVICE static op::max operation(Op /*op*/) { return {}; }
  template <class T>
  CUPRIM_HOST_DEVICE static type encode(const T& value) {
    const auto number = detail::convert<Float>(value);
    if (detail::is_nan(number)) return rule_of<Op>::nan_wins ? ~type{0} : 0;
    return cuprim::to_ordered_bits(number) ^ flip;
  }
  template <class T>
  CUPRIM_HOST_DEVICE static T decode(type rank) {
    // Rank 0 is a NaN, but stands for no update, so is decoded only for operations that ignore NaN.
    return detail::convert<T>(cuprim::from_ordered_bits<Float>(rank ^ flip));
  }
};

/// The built-in operations give the same or a better result in a whole word, and are faster there.
template <class T, class Op>
auto find_form() {
  if constexpr (is_float<T> && is_one_of<Op, op::min, op::max, op::fmin, op::fmax>) {
    return ranked_form<std::conditional_t<is_half<T>, float, T>, Op>{};
  } else if constexpr (is_half<T> && !is_user_op<Op>) {
    return plain_form<float, Op>{};
  } else if constexpr (is_half_pair<T> && !is_user_op<Op>) {
    return plain_form<float2, Op>{};
  } else if constexpr (sizeof(T) < 4 && !is_user_op<Op>) {
    return plain_form<std::conditional_t<is_signed_integer<T>, std::int32_t, std::uint32_t>, Op>{};
  } else {
    return plain_form<T, Op>{};
  }
}

template <class T, class Op>
using form_for = decltype(detail::find_form<T, Op>());

}  // namespace cuprim::detail
