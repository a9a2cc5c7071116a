// The host's atomics, for any type that the instructions fit.
#pragma once

#include <cuprim/atomic/tags.hpp>
#include <cuprim/bits/bit_cast.hpp>
#include <cuprim/core/detail/compiler/host_word.hpp>

namespace cuprim::detail {

template <ordering Order>
struct host_memory;

#ifndef __CUDACC_RTC__
template <ordering Order>
struct host_memory {
  static constexpr auto order = Order == ordering::relaxed   ? host_order::relaxed
                                : Order == ordering::acquire ? host_order::acquire
                                : Order == ordering::release ? host_order::release
                                : Order == ordering::acq_rel ? host_order::acq_rel
                                                             : host_order::seq_cst;
  static constexpr auto read_order = Order == ordering::release   ? host_order::relaxed
                                     : Order == ordering::acq_rel ? host_order::acquire
                                                                  : order;

  template <class T>
  static T load(const T* p) {
    return detail::from_bits<T>(load_bits(const_cast<T*>(p)));
  }

  template <class T>
  static void store(T* p, T value) {
    if constexpr (sizeof(T) == 16) {
      exchange(p, value);
    } else {
      word(p)->store(detail::to_bits(value), order);
    }
  }

  template <class T>
  static T cas(T* p, T expected, T desired) {
    return detail::from_bits<T>(cas_bits(p, detail::to_bits(expected), detail::to_bits(desired)));
  }

  template <class T>
  static T exchange(T* p, T value) {
    if constexpr (sizeof(T) == 16) {
      return retry<true>(p, [&](const T&) { return value; });
    } else {
      return detail::from_bits<T>(word(p)->exchange(detail::to_bits(value), order));
    }
  }

  template <class T>
  static T add(T* p, T value) {
    return detail::from_bits<T>(word(p)->fetch_add(detail::to_bits(value), order));
  }

  template <class T>
  static T bit_and(T* p, T value) {
    return detail::from_bits<T>(word(p)->fetch_and(detail::to_bits(value), order));
  }

  template <class T>
  static T bit_or(T* p, T value) {
    return detail::from_bits<T>(word(p)->fetch_or(detail::to_bits(value), order));
  }

  template <class T>
  static T bit_xor(T* p, T value) {
    return detail::from_bits<T>(word(p)->fetch_xor(detail::to_bits(value), order));
  }

  /// Replaces `*p` with `function(*p)` and returns the old value.
  template <bool WriteAlways, class T, class Function>
  static T retry(T* p, Function function) {
    auto seen = host_memory<ordering::relaxed>::load_bits(p);
    while (true) {
      const auto wanted = detail::to_bits<T>(function(detail::from_bits<T>(seen)));
      if (!WriteAlways && wanted == seen) break;
      const auto found = cas_bits(p, seen, wanted);
      if (found == seen) break;
      seen = found;
    }
    return detail::from_bits<T>(seen);
  }

  // Loops keep the raw bits, because a copy of a struct need not keep its padding.
  template <class T>
  static bits_of<T> load_bits(T* p) {
    if constexpr (sizeof(T) == 16) {
      return cas_bits(p, 0, 0);
    } else {
      return word(p)->load(read_order);
    }
  }

 private:
  template <class T>
  static bits_of<T> cas_bits(T* p, bits_of<T> expected, bits_of<T> desired) {
    if constexpr (sizeof(T) == 16) {
      return detail::host_cas_16(p, expected, desired);
    } else {
      word(p)->compare_exchange_strong(expected, desired, order, read_order);
      return expected;
    }
  }

  template <class T>
  static host_word<bits_of<T>> word(T* p) {
    return host_word<bits_of<T>>(p);
  }
};
#endif

}  // namespace cuprim::detail
