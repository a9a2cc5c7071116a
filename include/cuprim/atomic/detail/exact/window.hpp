// Exact sums in registers, for the lanes of a warp to combine. They agree on two neighbouring
// limbs, which hold their greatest term and at least 32 binades below it. Terms there add as plain
// integers, and the few that are smaller go to memory by themselves.
#pragma once

#include <cuprim/atomic/detail/exact/limbs.hpp>
#include <cuprim/bits/shuffle.hpp>

namespace cuprim::detail {

#ifdef __CUDACC__
/// The greatest of the values that `lanes` pass.
__device__ inline unsigned greatest_among(unsigned lanes, unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(lanes, value);
#else
  unsigned most = __shfl_sync(lanes, value, __ffs(static_cast<int>(lanes)) - 1);
  while (const unsigned above = __ballot_sync(lanes, value > most))
    most = __shfl_sync(lanes, value, __ffs(static_cast<int>(above)) - 1);
  return most;
#endif
}

/// See sums/adding.hpp for what a window offers.
template <class T>
class limb_window {
  using format = exact_format<T>;
  static constexpr int count = sizeof(T) == 8 ? 4 : 3;

 public:
  /// The digits of up to 32 terms, in two's complement.
  using partial = array<std::uint32_t, count>;

  template <class Sums, int Width>
  __device__ limb_window(const Sums& /*sums*/, const array<T, Width>& row, unsigned lanes) {
    bits_of<T> most = 0;
    CUPRIM_DETAIL_UNROLL
    for (int j = 0; j < Width; ++j) most = detail::greater(most, detail::magnitude_bits(row[j]));
    const unsigned exponent =
        greatest_among(lanes, static_cast<unsigned>(most >> format::fraction_bits));
    // Beside a value that is not finite, no term is held.
    limb_ = exponent == format::max_exponent ? format::limbs
                                             : static_cast<int>((greater(exponent, 33) - 33) / 32);
  }

  __device__ partial take(T& term, bool may) const {
    const auto [digits, shift] = detail::scaled(term);
    const int place = shift - 32 * limb_;
    const bool is_held = may && place >= 0;
    if (is_held) term = detail::from_bits<T>(0);

    // The digits, shifted within a word, with a word of zeros below and one of signs above.
    const auto whole = is_held ? digits : 0;
    const auto word = [&](int i) {
      return i < 0 ? 0U : static_cast<std::uint32_t>(whole >> lesser(32 * i, 32 * (count - 2) - 1));
    };
    const auto shifted = [&](int i) {
      return i < 0            ? 0U
             : i == count - 1 ? word(i)
                              : __funnelshift_l(word(i - 1), word(i), as_unsigned(place));
    };
    partial sum;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < count; ++i) sum[i] = place < 32 ? shifted(i) : shifted(i - 1);
    return sum;
  }

  /// Written in C++, the carries would take three times the instructions.
  __device__ static partial plus(partial a, const partial& b) {
    if constexpr (count == 3) {
      asm("add.cc.u32 %0, %0, %3; addc.cc.u32 %1, %1, %4; addc.u32 %2, %2, %5;"
          : "+r"(a[0]), "+r"(a[1]), "+r"(a[2])
          : "r"(b[0]), "r"(b[1]), "r"(b[2]));
      return a;
    } else {
      return cuprim::bit_cast<partial>(cuprim::bit_cast<uint128>(a) + cuprim::bit_cast<uint128>(b));
    }
  }

  /// A short sum takes one part fewer. It must leave its limb some room, or that would often carry.
  [[nodiscard]] __device__ array<limb_part, count - 1> addends(const partial& sum) const {
    const std::int64_t top = pair(sum, count - 2);
    const bool is_short = detail::has_room(top, 36);
    array<limb_part, count - 1> all;
    all[0] = {limb_, sum[0]};
    all[count - 3] = {limb_ + count - 3, is_short ? pair(sum, count - 3) : sum[count - 3]};
    all[count - 2] = {limb_ + count - 2, is_short ? 0 : top};
    return all;
  }

  __device__ static auto take_addends(T& term, bool may) {
    const bool is_taken = may && detail::is_finite(term);
    const auto [digits, shift] = detail::scaled(term);
    if (is_taken) term = detail::from_bits<T>(0);
    return detail::limb_parts(is_taken ? digits : 0, shift);
  }

 private:
  __device__ static std::int64_t pair(const partial& sum, int first) {
    return static_cast<std::int64_t>(std::uint64_t{sum[first + 1]} << 32U | sum[first]);
  }

  int limb_;  // the lower one
};
#endif

}  // namespace cuprim::detail
