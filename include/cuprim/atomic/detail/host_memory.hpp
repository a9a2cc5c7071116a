// The host's atomic instructions, through the built-ins of GCC and Clang.
#pragma once

#include <cuprim/atomic/tags.hpp>
#include <cuprim/bits/bit_cast.hpp>

namespace cuprim::detail {

#ifdef __SIZEOF_INT128__
/// The __atomic built-ins would need libatomic at this width; this one is an instruction.
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
[[gnu::target("cx16"), gnu::noinline]]  // clang would inline it into code without the instruction
#endif
inline uint128 host_cas_16(void* p, uint128 expected, uint128 desired) {
  return __sync_val_compare_and_swap(static_cast<uint128*>(p), expected, desired);
}
#endif

template <ordering Order>
struct host_memory {
  static constexpr int order = Order == ordering::relaxed   ? __ATOMIC_RELAXED
                               : Order == ordering::acquire ? __ATOMIC_ACQUIRE
                               : Order == ordering::release ? __ATOMIC_RELEASE
                               : Order == ordering::acq_rel ? __ATOMIC_ACQ_REL
                                                            : __ATOMIC_SEQ_CST;
  static constexpr int read_order = Order == ordering::release   ? __ATOMIC_RELAXED
                                    : Order == ordering::acq_rel ? __ATOMIC_ACQUIRE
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
      __atomic_store_n(word(p), detail::to_bits(value), order);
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
      return detail::from_bits<T>(__atomic_exchange_n(word(p), detail::to_bits(value), order));
    }
  }

  template <class T>
  static T add(T* p, T value) {
    return detail::from_bits<T>(__atomic_fetch_add(word(p), detail::to_bits(value), order));
  }

  template <class T>
  static T bit_and(T* p, T value) {
    return detail::from_bits<T>(__atomic_fetch_and(word(p), detail::to_bits(value), order));
  }

  template <class T>
  static T bit_or(T* p, T value) {
    return detail::from_bits<T>(__atomic_fetch_or(word(p), detail::to_bits(value), order));
  }

  template <class T>
  static T bit_xor(T* p, T value) {
    return detail::from_bits<T>(__atomic_fetch_xor(word(p), detail::to_bits(value), order));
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
      return __atomic_load_n(word(p), read_order);
    }
  }

 private:
  template <class T>
  static bits_of<T> cas_bits(T* p, bits_of<T> expected, bits_of<T> desired) {
    if constexpr (sizeof(T) == 16) {
      return detail::host_cas_16(p, expected, desired);
    } else {
      __atomic_compare_exchange_n(word(p), &expected, desired, false, order, read_order);
      return expected;
    }
  }

  template <class T>
  static auto* word(T* p) {
    // NOLINTNEXTLINE(modernize-use-using): nvcc drops the attribute from an alias declaration
    typedef bits_of<T> __attribute__((may_alias)) aliasing;
    return reinterpret_cast<aliasing*>(p);
  }
};

}  // namespace cuprim::detail
