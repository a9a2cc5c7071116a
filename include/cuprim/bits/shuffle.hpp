// Warp shuffles of any trivially copyable type. As with CUDA's own, every lane in `mask` must call.
#pragma once

#include <cuprim/bits/bit_cast.hpp>

#ifdef __CUDACC__
namespace cuprim {
namespace detail {

inline constexpr unsigned warp_lanes = 32;
inline constexpr unsigned full_warp = 0xffffffffU;

__device__ inline unsigned lane_id() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

__device__ inline unsigned count_bits(unsigned lanes) { return as_unsigned(__popc(lanes)); }

/// A barrier that returns the number of the block's threads for which `holds` is true.
__device__ inline unsigned count_in_block(bool holds) {
  return as_unsigned(__syncthreads_count(holds));
}

template <class T, class Move>
__device__ T move_words(const T& value, Move move) {
  if constexpr (passes<detail::unless(is_plain_data<T>, misuse::not_plain_data)>) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    ::memcpy(words, static_cast<const void*>(&value), sizeof(T));
    CUPRIM_DETAIL_UNROLL
    for (unsigned& word : words) word = move(word);
    uninitialized<T> moved;
    ::memcpy(static_cast<void*>(&moved.value), words, sizeof(T));
    return moved.value;
  } else {
    return value;
  }
}

/// `first ? a : b`, in PTX. nvcc makes one branch of several choices on one condition, and copies
/// the shuffles between them into both of its arms, where each takes many times as long.
template <class T>
__device__ T either(bool first, const T& a, const T& b) {
  constexpr int count = (sizeof(T) + 3) / 4;
  unsigned words[2][count] = {};
  ::memcpy(words[0], static_cast<const void*>(&a), sizeof(T));
  ::memcpy(words[1], static_cast<const void*>(&b), sizeof(T));
  CUPRIM_DETAIL_UNROLL
  for (int i = 0; i < count; ++i) {
    asm("{.reg .pred p; setp.ne.u32 p, %2, 0; selp.b32 %0, %0, %1, p;}"
        : "+r"(words[0][i])
        : "r"(words[1][i]), "r"(first ? 1U : 0U));
  }
  uninitialized<T> chosen;
  ::memcpy(static_cast<void*>(&chosen.value), words[0], sizeof(T));
  return chosen.value;
}

}  // namespace detail

/// The value that `lane` passed.
template <class T>
__device__ T shuffle(const T& value, int lane, unsigned mask = detail::full_warp) {
  return detail::move_words(value, [=](unsigned word) { return __shfl_sync(mask, word, lane); });
}

/// The value passed `delta` lanes below; the lowest lanes get their own.
template <class T>
__device__ T shuffle_up(const T& value, unsigned delta, unsigned mask = detail::full_warp) {
  return detail::move_words(value,
                            [=](unsigned word) { return __shfl_up_sync(mask, word, delta); });
}

/// The value passed `delta` lanes above; the highest lanes get their own.
template <class T>
__device__ T shuffle_down(const T& value, unsigned delta, unsigned mask = detail::full_warp) {
  return detail::move_words(value,
                            [=](unsigned word) { return __shfl_down_sync(mask, word, delta); });
}

/// The value passed by the lane whose number is this one's xor `flip`.
template <class T>
__device__ T shuffle_xor(const T& value, int flip, unsigned mask = detail::full_warp) {
  return detail::move_words(value,
                            [=](unsigned word) { return __shfl_xor_sync(mask, word, flip); });
}

}  // namespace cuprim
#endif
