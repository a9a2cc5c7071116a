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

/// Spreads keys over [0, range), differently for each `salt`. With the block's number for that, two
/// hot keys that collide in one block do not collide in all of them.
__device__ inline unsigned hash_below(unsigned key, unsigned range, unsigned salt) {
  return __umulhi(key * (0x61c88647U + 0x2545f492U * salt), range);
}

/// Keys go round `count` tagged slots in steps of just over one slot, so neighbours never collide
/// and their flush is coalesced. Each block's step differs, so that two hot keys that collide in
/// one table do not collide in all.
__device__ inline unsigned tagged_slot(unsigned key, unsigned slot_step, unsigned count) {
  return __umulhi(key * (slot_step + blockIdx.x % 64 * (slot_step / 1024)), count);
}

/// Left to itself, ptxas rebuilds a shared address from a slow special register at every use.
__device__ inline char* in_register(void* shared) {
  auto address = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  asm volatile("" : "+r"(address));
  return static_cast<char*>(__cvta_shared_to_generic(address));
}

/// The slots that hold parts of one total.
struct replica_slots {
  unsigned first;
  unsigned count;
  unsigned stride = 1;

  /// Lanes start at different ones, and so in different banks.
  template <class Visit>
  __device__ void for_each(Visit visit) const {
    const unsigned start = count < warp_lanes ? 0 : lane_id();
#pragma unroll 4
    for (unsigned i = start; i < start + count; ++i)
      visit(first + (i < count ? i : i - count) * stride);
  }
};

}  // namespace cuprim::detail
#endif
