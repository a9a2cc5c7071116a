// The operations that move bits without interpreting them.
#pragma once

#include <cuprim/atomic/detail/device_memory.hpp>
#include <cuprim/atomic/detail/host_memory.hpp>
#include <cuprim/atomic/detail/rule.hpp>

namespace cuprim::detail {

/// Whether all of a `T` can be read or replaced in one access.
template <class T>
inline constexpr bool is_atomic_unit =
    is_plain_data<T> && sizeof(T) <= 16 && alignof(T) == sizeof(T);

/// update, and the base of the others.
struct whole_value_rule : rule {
  template <class T>
  static constexpr bool accepts = is_atomic_unit<T>;
  template <class T>
  static constexpr bool per_component = false;
};

struct cas_rule : whole_value_rule {
  template <class T, int Sm>
  static constexpr bool on_device = is_word_sized<T> || (sizeof(T) == 16 && Sm >= 90);
};

/// load and store. std::complex is aligned only as its components are, so they move one by one.
struct transfer_rule : rule {
  template <class T>
  static constexpr bool accepts = is_atomic_unit<T> || is_vector<T>;
  template <class T>
  static constexpr bool per_component = is_vector<T> && !is_atomic_unit<T>;
  template <class T, int Sm>
  static constexpr bool on_device = is_atomic_unit<T>;
};

struct exchange_rule : transfer_rule {
  template <class T>
  CUPRIM_HOST_DEVICE static T combine(T /*old*/, T value) {
    return value;
  }

  template <class T, int Sm>
  static constexpr bool on_device = is_atomic_unit<T> && cas_rule::on_device<T, Sm>;
  template <class T>
  static constexpr bool on_host = is_atomic_unit<T>;

  template <ordering Order, class T>
  CUPRIM_DETAIL_HOST static T host(T* p, T value) {
    return host_memory<Order>::exchange(p, value);
  }

#ifdef __CUDACC__
  template <ordering Order, reach Scope, class T>
  __device__ static T device(T* p, T value) {
    return device_memory<Scope>::exchange(p, value);
  }
#endif
};

}  // namespace cuprim::detail
