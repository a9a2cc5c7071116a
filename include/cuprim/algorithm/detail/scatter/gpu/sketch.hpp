// What a block can tell about its indices from a sample of them, before it sets up any table.
#pragma once

#include <cuprim/algorithm/detail/scatter/gpu/direct.hpp>
#include <cuprim/atomic/detail/table/block_tools.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

inline constexpr unsigned sketch_counters = 1024;
static_assert(sketch_counters * sizeof(unsigned) <= tuning::spare_shared_bytes);

__device__ inline unsigned* sketch_counter(unsigned* counters, unsigned key) {
  // One multiplication would not do: for some strides, it sends many keys to one counter.
  const unsigned mixed = key * 0x9e3779b1U;
  return counters + __umulhi((mixed ^ mixed >> 15U) * 0x85ebca6bU, sketch_counters);
}

/// Whether some key is so common that its atomics would queue up in the L2 cache. Each warp's
/// `keys[i]` are consecutive in the input. The whole block calls it, with shared memory for the
/// counters.
template <int Samples>
__device__ bool has_hot_key(const array<unsigned, Samples>& keys, unsigned* counters) {
  block_team{threadIdx.x, blockDim.x}.fill(counters, sketch_counters, 0U);
  __syncthreads();
  // Keys that come only once or twice almost never take a counter this far above the mean.
  const unsigned limit = 9 + Samples * blockDim.x / 160;
  bool hot = false;
  CUPRIM_DETAIL_UNROLL
  for (const unsigned key : keys.items) {
    // Repeats within a warp do not count, since the direct strategy merges those.
    if (!repeats_nearby(key) && key != no_key &&
        ::atomicAdd(sketch_counter(counters, key), 1U) >= limit)
      hot = true;
  }
  return __syncthreads_or(hot) != 0;
}

/// Whether so few updates have a key that most values need not be read. The whole block calls it.
__device__ inline bool keys_are_sparse(unsigned key) {
  return static_cast<unsigned>(__syncthreads_count(key != no_key)) < blockDim.x / 4;
}

/// Whether most keys lie near those before them, so that their atomics stay in a few lines and
/// pages. The whole block calls it.
__device__ inline bool keys_are_local(unsigned key, unsigned width) {
  constexpr unsigned lag = tuning::local_lag;
  const unsigned earlier = __shfl_up_sync(full_warp, key, lag);
  const bool is_near = lane_id() >= lag && key != no_key &&
                       __usad(key, earlier, 0) <= lesser(width / 16, tuning::local_distance);
  const unsigned pairs = blockDim.x / warp_lanes * (warp_lanes - lag);
  return static_cast<unsigned>(__syncthreads_count(is_near)) >= pairs * 3 / 4;
}

}  // namespace cuprim::detail
#endif
