// Updates that are spread over more bins than a table holds are sorted into buckets of neighbouring
// bins, in scratch memory, and each bucket then goes through a table of its own. That reads the
// input twice and moves it once more, which costs less than an atomic in global memory for each.
//
// Only the GPU sees the indices, so each block of `scatter_kernel` chooses for its own share. One
// that chooses buckets just counts their sizes, and leaves its share to two more kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/source/pack.hpp>
#include <cuprim/atomic/access.hpp>
#include <cuprim/bits/shuffle.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// A bin, counted from its bucket's first.
using bucket_key = std::uint16_t;

/// The kernel that fills them has a thread for each.
inline constexpr unsigned max_buckets = 1024;

/// In elements. Buckets start on cache lines.
inline constexpr unsigned bucket_alignment = 64;

/// In device memory, and zero at the start of a scatter.
struct bucket_offsets {
  static constexpr unsigned max_blocks = 1024;

  unsigned sizes[max_buckets];
  unsigned filled[max_buckets];
  unsigned starts[max_buckets];
  unsigned extent;      // of all the buckets, with their padding
  unsigned first_vote;  // 1 against buckets, 2 for
  unsigned chosen_by[max_blocks];
};

struct bucket_option {
  unsigned count;        // none if they cannot pay
  unsigned shift;        // a bucket has 2^shift bins
  unsigned min_misses;   // among one sampled update a thread, for them to pay
  unsigned min_percent;  // of the sampled updates in the window; with fewer misses, keys are hot
  bucket_offsets* offsets;

  /// Blocks that disagree take the time of both ways, so those near the limit follow whichever
  /// block came first. The whole block calls it.
  [[nodiscard]] __device__ bool pay(unsigned misses, unsigned covered) const {
    const unsigned limit = greater(min_misses, covered * min_percent / 100);
    if (__usad(misses, limit, 0) > blockDim.x / 8) return misses > limit;
    unsigned vote = misses > limit ? 2 : 1;
    if (threadIdx.x == 0) {
      const unsigned first = cuprim::atomic_cas(&offsets->first_vote, 0, vote);
      vote = first != 0 ? first : vote;
    }
    return __syncthreads_or(threadIdx.x == 0 && vote == 2) != 0;
  }
};

template <class Target, class Values>
auto find_bucket_value() {
  using given = typename Values::value_type;
  using taken = typename Target::value_type;
  if constexpr (std::is_same_v<decltype(Values::items), ones>) {
    return type_is<ones>{};
  } else {
    return type_is<
        std::conditional_t<is_float<taken> && sizeof(taken) < sizeof(given), taken, given>>{};
  }
}

/// Counts need no values. Others are kept as they were given, or as floats if that is how they will
/// be taken and it saves room.
template <class Target, class Values>
using bucket_value = typename decltype(detail::find_bucket_value<Target, Values>())::type;

template <class Value>
inline constexpr std::size_t stored_bytes = std::is_same_v<Value, ones> ? 0 : sizeof(Value);

/// Buckets cost two more kernels to compile, so rarer types go without.
template <class Target, class Values>
inline constexpr bool has_buckets =
    is_number<typename Target::value_type> && sizeof(typename Target::value_type) >= 2 &&
    is_number<typename Values::value_type> && sizeof(typename Values::value_type) <= 8;

}  // namespace cuprim::detail
#endif
