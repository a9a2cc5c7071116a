// Atomic arithmetic, on the host and in kernels. Each function returns the old value. `T` comes
// from the pointer alone, and may be volatile. An `order::` and a `scope::` tag may follow the
// operands.
#pragma once

#include <cuprim/atomic/detail/dispatch.hpp>

namespace cuprim {
namespace detail {

template <class... Tags, class T, class Op>
CUPRIM_HOST_DEVICE cell_value<T> step(T* p, [[maybe_unused]] Op op) {
  if constexpr (passes<check_writable<T>,
                       detail::unless(step_rule::accepts<cell_value<T>>, misuse::step_type)>) {
    return detail::modify<Tags...>(p, cell_value<T>{1}, op);
  } else {
    return *detail::cell_at(p);
  }
}

}  // namespace detail

/// Integers wrap. Float add and sub may flush subnormals to zero, as the hardware does.
template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_add(T* p, detail::cell_value<T> value, Tags...) {
  return detail::modify<Tags...>(p, value, op::add{});
}

template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_sub(T* p, detail::cell_value<T> value, Tags...) {
  return detail::modify<Tags...>(p, value, op::sub{});
}

template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_mul(T* p, detail::cell_value<T> value, Tags...) {
  return detail::modify<Tags...>(p, value, op::mul{});
}

/// For floats, any NaN gives NaN, and -0 < +0. If relaxed and it cannot win, it may be only a load.
template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_min(T* p, detail::cell_value<T> value, Tags...) {
  return detail::modify<Tags...>(p, value, op::min{});
}

template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_max(T* p, detail::cell_value<T> value, Tags...) {
  return detail::modify<Tags...>(p, value, op::max{});
}

/// As `atomic_min` and `atomic_max` on floats, but NaN loses to any number.
template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_fmin(T* p, detail::cell_value<T> value, Tags...) {
  return detail::modify<Tags...>(p, value, op::fmin{});
}

template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_fmax(T* p, detail::cell_value<T> value, Tags...) {
  return detail::modify<Tags...>(p, value, op::fmax{});
}

template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_and(T* p, detail::cell_value<T> value, Tags...) {
  return detail::modify<Tags...>(p, value, op::bit_and{});
}

template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_or(T* p, detail::cell_value<T> value, Tags...) {
  return detail::modify<Tags...>(p, value, op::bit_or{});
}

template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_xor(T* p, detail::cell_value<T> value, Tags...) {
  return detail::modify<Tags...>(p, value, op::bit_xor{});
}

/// By one, modulo 2^bits.
template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_inc(T* p, Tags...) {
  return detail::step<Tags...>(p, op::add{});
}

template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_dec(T* p, Tags...) {
  return detail::step<Tags...>(p, op::sub{});
}

/// `old >= limit ? 0 : old + 1`, compared as unsigned.
template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_inc_wrap(T* p, detail::cell_value<T> limit,
                                                         Tags...) {
  return detail::modify<Tags...>(p, limit, op::inc_wrap{});
}

/// `old == 0 || old > limit ? limit : old - 1`, compared as unsigned.
template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_dec_wrap(T* p, detail::cell_value<T> limit,
                                                         Tags...) {
  return detail::modify<Tags...>(p, limit, op::dec_wrap{});
}

/// Stops at the limits of `T`.
template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_add_sat(T* p, detail::cell_value<T> value,
                                                        Tags...) {
  return detail::modify<Tags...>(p, value, op::add_sat{});
}

template <class T, class... Tags>
CUPRIM_HOST_DEVICE detail::cell_value<T> atomic_sub_sat(T* p, detail::cell_value<T> value,
                                                        Tags...) {
  return detail::modify<Tags...>(p, value, op::sub_sat{});
}

}  // namespace cuprim
