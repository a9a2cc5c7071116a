// min, max, fmin and fmax. Floats compare by their ordered bits, so -0 < +0 and subnormals count
// whatever the compiler's flags.
#pragma once

#include <cuprim/atomic/detail/device_retry.hpp>
#include <cuprim/atomic/detail/rule.hpp>
#include <cuprim/bits/detail/float_format.hpp>
#include <cuprim/bits/ordered_bits.hpp>

namespace cuprim::detail {

template <bool Larger, bool NanWins>
struct extremum_rule : rule {
  template <class T>
  static constexpr bool accepts =
      (is_float<component_of<T>> && !is_complex<T>) || (NanWins && is_integer<T>);
  static constexpr bool may_skip_write = true;
  static constexpr bool larger = Larger;
  static constexpr bool nan_wins = NanWins;

  template <class T>
  CUPRIM_HOST_DEVICE static T combine(T a, T b) {
    if constexpr (is_float<T>) {
      if (NanWins ? detail::is_nan(a) : detail::is_nan(b)) return a;
      if (NanWins ? detail::is_nan(b) : detail::is_nan(a)) return b;
    }
    return (cuprim::to_ordered_bits(a) < cuprim::to_ordered_bits(b)) == Larger ? b : a;
  }

  template <class T>
  CUPRIM_HOST_DEVICE static T identity() {
    if constexpr (is_float<T>) {
      using format = float_format<T>;
      return detail::from_bits<T>(NanWins ? format::infinity | (Larger ? format::sign : 0)
                                          : format::quiet_nan);
    } else {
      return cuprim::from_ordered_bits<T>(static_cast<bits_of<T>>(Larger ? 0 : -1));
    }
  }

  template <class T, int Sm>
  static constexpr bool on_device = is_number<T> && is_word_sized<T>;

#ifdef __CUDACC__
  template <ordering Order, reach Scope, class T>
  __device__ static T device(T* p, T value) {
    using memory = device_memory<Scope>;
    if constexpr (is_integer<T>) {
      return memory::template keep<Larger, is_signed_integer<T>>(p, value);
    } else {
      // Reading first skips most updates of a contended cell, and finds a NaN that the integer
      // instructions would misplace. They write only NaNs that they keep, so none appears later.
      constexpr bool relaxed = Order == ordering::relaxed;
      const T seen = memory::load(p);
      if (relaxed && detail::to_bits(combine(seen, value)) == detail::to_bits(seen)) return seen;
      if constexpr (!relaxed || !NanWins) {
        if (detail::is_nan(seen) || (!NanWins && detail::is_nan(value))) {
          return detail::device_retry<Order, Scope, !relaxed>(
              p, [=](T old) { return combine(old, value); });
        }
      }
      if (detail::is_nan(value))
        value = cuprim::from_ordered_bits<T>(static_cast<bits_of<T>>(Larger ? -1 : 0));
      // As signed integers, positive floats ascend; as unsigned ones, negative floats descend.
      if (detail::has_sign(value)) return memory::template keep<!Larger, false>(p, value);
      return memory::template keep<Larger, true>(p, value);
    }
  }
#endif
};

}  // namespace cuprim::detail
