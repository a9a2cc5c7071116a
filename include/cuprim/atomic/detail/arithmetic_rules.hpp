// add, sub and mul. Integers wrap. Halves are computed in float, which is wide enough that rounding
// twice gives the correctly rounded result.
#pragma once

#include <cuprim/atomic/detail/device_memory.hpp>
#include <cuprim/atomic/detail/host_memory.hpp>
#include <cuprim/atomic/detail/rule.hpp>

namespace cuprim::detail {

/// `value` in a type whose arithmetic is that of `T`, without undefined overflow.
template <class T>
CUPRIM_HOST_DEVICE auto computable(T value) {
  if constexpr (is_integer<T>) {
    return static_cast<std::conditional_t<(sizeof(T) < 4), unsigned, bits_of<T>>>(
        detail::to_bits(value));
  } else if constexpr (is_half<T>) {
    return detail::convert<float>(value);
  } else {
    return value;
  }
}

template <class T>
CUPRIM_HOST_DEVICE T negated(T value) {
  if constexpr (is_vector<T>) {
    auto parts = detail::split(value);
    for (auto& part : parts.items) part = detail::negated(part);
    return cuprim::bit_cast<T>(parts);
  } else if constexpr (is_float<T>) {
    return detail::from_bits<T>(detail::to_bits(value) ^ sign_bit<T>);
  } else {
    return detail::from_bits<T>(0U - detail::computable(value));
  }
}

struct add_rule : rule {
  template <class T>
  static constexpr bool accepts = is_number<component_of<T>>;

  template <class T>
  CUPRIM_HOST_DEVICE static T combine(T a, T b) {
    return detail::convert<T>(detail::computable(a) + detail::computable(b));
  }

  /// For floats it is -0, since -0 + +0 is +0.
  template <class T>
  CUPRIM_HOST_DEVICE static T identity() {
    return detail::from_bits<T>(is_float<T> ? sign_bit<T> : 0);
  }

  template <class T, int Sm>
  static constexpr bool on_device =
      (is_number<T> && is_word_sized<T>) || std::is_same_v<T, __half2> ||
      (Sm >= 90 && std::is_same_v<T, __nv_bfloat162>) ||
      (Sm >= 90 && std::is_same_v<component_of<T>, float> && alignof(T) == sizeof(T));

  template <class T>
  static constexpr bool on_host = is_integer<T> && sizeof(T) <= 8;

  template <ordering Order, class T>
  CUPRIM_DETAIL_HOST static T host(T* p, T value) {
    return host_memory<Order>::add(p, value);
  }

#ifdef __CUDACC__
  template <ordering Order, reach Scope, class T>
  __device__ static T device(T* p, T value) {
    if constexpr (is_vector<T> && !is_half_pair<T>) {
      if (!__isGlobal(p)) {
        auto parts = detail::split(value);
        CUPRIM_DETAIL_UNROLL
        for (int i = 0; i < component_count<T>; ++i) {
          parts[i] = device_memory<Scope>::add(reinterpret_cast<float*>(p) + i, parts[i]);
        }
        return cuprim::bit_cast<T>(parts);
      }
    }
    return device_memory<Scope>::add(p, value);
  }
#endif
};

/// An add of the negation, which for integers is the two's complement.
struct sub_rule : add_rule {
  template <class T>
  CUPRIM_HOST_DEVICE static T combine(T a, T b) {
    return add_rule::combine(a, detail::negated(b));
  }

  template <ordering Order, class T>
  CUPRIM_DETAIL_HOST static T host(T* p, T value) {
    return add_rule::host<Order>(p, detail::negated(value));
  }

#ifdef __CUDACC__
  template <ordering Order, reach Scope, class T>
  __device__ static T device(T* p, T value) {
    return add_rule::device<Order, Scope>(p, detail::negated(value));
  }
#endif
};

struct mul_rule : rule {
  template <class T>
  static constexpr bool accepts = is_number<component_of<T>>;
  template <class T>
  static constexpr bool per_component = is_vector<T> && !is_complex<T>;

  template <class T>
  CUPRIM_HOST_DEVICE static T combine(T a, T b) {
    if constexpr (is_complex<T>) {
      const auto x = detail::split(a);
      const auto y = detail::split(b);
      return cuprim::bit_cast<T>(
          components_of<T>{{x[0] * y[0] - x[1] * y[1], x[0] * y[1] + x[1] * y[0]}});
    } else {
      return detail::convert<T>(detail::computable(a) * detail::computable(b));
    }
  }

  template <class T>
  CUPRIM_HOST_DEVICE static T identity() {
    if constexpr (is_complex<T>) {
      return cuprim::bit_cast<T>(components_of<T>{{1, 0}});
    } else {
      return detail::convert<T>(1.0F);
    }
  }
};

}  // namespace cuprim::detail
