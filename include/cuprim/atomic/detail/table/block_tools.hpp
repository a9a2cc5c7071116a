// Small tools for tables in shared memory.
#pragma once

#include <cuprim/atomic/detail/device_memory.hpp>
#include <cuprim/atomic/detail/table/shape.hpp>
#include <cuprim/bits/shuffle.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// A thread's place in its block, whatever the block's dimensions.
struct block_team {
  unsigned rank;
  unsigned size;

  __device__ static block_team current() {
    return {threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z),
            blockDim.x * blockDim.y * blockDim.z};
  }

  template <class T>
  __device__ void fill(T* items, unsigned count, T value) const {
    for (unsigned i = rank; i < count; i += size) items[i] = value;
  }
};

using shared_memory = device_memory<reach::block>;

template <class Word>
__device__ Word peek(const Word* cell) {
  if constexpr (sizeof(Word) == 16) {
    return shared_memory::load(cell);
  } else {
    return *static_cast<const volatile Word*>(cell);
  }
}

/// Whether the slot with this tag belongs to `key`, which takes it if it is free.
__device__ inline bool claim(unsigned* tag, unsigned key) {
  const unsigned owner = peek(tag);
  if (owner != no_key) return owner == key;
  const unsigned winner = shared_memory::cas(tag, no_key, key);
  return winner == no_key || winner == key;
}

/// Spreads keys over [0, range). Each block does so differently, so that two hot keys that collide
/// in one block do not collide in all of them.
__device__ inline unsigned hash_below(unsigned key, unsigned range) {
  return __umulhi(key * (0x61c88647U + 0x2545f492U * blockIdx.x), range);
}

/// Visits each of a key's replicas. Lanes start at different ones, and so in different banks.
template <class Visit>
__device__ void for_each_replica(unsigned replicas, Visit visit) {
  const unsigned start = replicas < warp_lanes ? 0 : lane_id();
#pragma unroll 4
  for (unsigned i = start; i < start + replicas; ++i) visit(i < replicas ? i : i - replicas);
}

}  // namespace cuprim::detail
#endif
