// Bitwise operations, wrapping counters and saturating arithmetic.
#pragma once

#include <cuprim/atomic/detail/arithmetic_rules.hpp>
#include <cuprim/atomic/detail/device_memory.hpp>
#include <cuprim/atomic/detail/host_memory.hpp>
#include <cuprim/atomic/detail/rule.hpp>
#include <cuprim/bits/ordered_bits.hpp>

namespace cuprim::detail {

enum class bitwise { bit_and, bit_or, bit_xor };

template <bitwise Op>
struct bitwise_rule : rule {
  template <class T>
  static constexpr bool accepts = is_integer<T> || std::is_same_v<T, bool>;

  template <class T>
  CUPRIM_HOST_DEVICE static T combine(T a, T b) {
    return static_cast<T>(Op == bitwise::bit_and ? a & b : Op == bitwise::bit_or ? a | b : a ^ b);
  }

  template <class T>
  CUPRIM_HOST_DEVICE static T identity() {
    return static_cast<T>(Op == bitwise::bit_and ? -1 : 0);
  }

  template <class T, int Sm>
  static constexpr bool on_device = sizeof(T) <= 8;
  template <class T>
  static constexpr bool on_host = sizeof(T) <= 8;

  template <ordering Order, class T>
  CUPRIM_DETAIL_HOST static T host(T* p, T value) {
    using memory = host_memory<Order>;
    return Op == bitwise::bit_and  ? memory::bit_and(p, value)
           : Op == bitwise::bit_or ? memory::bit_or(p, value)
                                   : memory::bit_xor(p, value);
  }

#ifdef __CUDACC__
  /// A narrow value is padded to a word with the identity, which leaves its neighbours alone.
  template <ordering Order, reach Scope, class T>
  __device__ static T device(T* p, T value) {
    using memory = device_memory<Scope>;
    const word_field<T> field(p);
    const auto padded = field.write(identity<typename word_field<T>::word>(), value);
    return field.read(Op == bitwise::bit_and  ? memory::bit_and(field.address(), padded)
                      : Op == bitwise::bit_or ? memory::bit_or(field.address(), padded)
                                              : memory::bit_xor(field.address(), padded));
  }
#endif
};

/// inc and dec: an add that only integers have.
struct step_rule : add_rule {
  template <class T>
  static constexpr bool accepts = is_integer<T>;
};

/// The rule of CUDA's atomicInc and atomicDec. Like them, it compares as unsigned.
template <bool Up>
struct wrap_rule : rule {
  template <class T>
  static constexpr bool accepts = is_integer<T>;

  template <class T>
  CUPRIM_HOST_DEVICE static T combine(T old, T limit) {
    const auto count = detail::computable(old);
    const auto top = detail::computable(limit);
    if constexpr (Up) {
      return detail::from_bits<T>(count >= top ? 0 : count + 1);
    } else {
      return detail::from_bits<T>(count == 0 || count > top ? top : count - 1);
    }
  }

  template <class T, int Sm>
  static constexpr bool on_device = sizeof(T) == 4;

#ifdef __CUDACC__
  template <ordering Order, reach Scope, class T>
  __device__ static T device(T* p, T limit) {
    return Up ? device_memory<Scope>::inc_wrap(p, limit) : device_memory<Scope>::dec_wrap(p, limit);
  }
#endif
};

template <bool Adds>
struct saturating_rule : rule {
  template <class T>
  static constexpr bool accepts = is_integer<T>;

  template <class T>
  CUPRIM_HOST_DEVICE static T combine(T old, T operand) {
    const T wrapped = Adds ? add_rule::combine(old, operand) : sub_rule::combine(old, operand);
    const bool rises = Adds != (is_signed_integer<T> && detail::has_sign(operand));
    const bool overflowed = rises ? wrapped < old : wrapped > old;
    return overflowed ? cuprim::from_ordered_bits<T>(static_cast<bits_of<T>>(rises ? -1 : 0))
                      : wrapped;
  }
};

}  // namespace cuprim::detail
