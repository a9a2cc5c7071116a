// What a block can tell about its indices from a sample of them, before it sets up any table.
#pragma once

#include <cuprim/algorithm/detail/scatter/gpu/direct.hpp>
#include <cuprim/atomic/detail/table/block_tools.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

inline constexpr unsigned sketch_counters = 1024;
static_assert(sketch_counters * sizeof(unsigned) <= tuning::spare_shared_bytes);

/// Whether some key is so common that its atomics would queue up in the L2 cache. Each warp's
/// `keys[i]` are consecutive in the input. The whole block calls it, with shared memory for the
/// counters.
template <int Samples>
__device__ bool has_hot_key(const array<unsigned, Samples>& keys, unsigned* counters) {
  block_team{threadIdx.x, blockDim.x}.fill(counters, sketch_counters, 0U);
  __syncthreads();
  // Distinct keys almost never take a counter this far above the mean.
  const unsigned limit = 6 + 13 * Samples * blockDim.x / (4 * sketch_counters) + blockDim.x / 512;
  bool hot = false;
  CUPRIM_DETAIL_UNROLL
  for (const unsigned key : keys.items) {
    // Repeats within a warp do not count, since the direct strategy merges those.
    if (repeats_nearby(key) || key == no_key) continue;
    hot = atomicAdd(counters + hash_below(key, sketch_counters), 1U) >= limit || hot;
  }
  return __syncthreads_or(hot) != 0;
}

/// Whether most keys lie near those before them, so that their atomics stay in a few lines and
/// pages. Comparing 24 lanes back sees that in 1, 2, 3, 4, 6, 8 or 12 interleaved streams. The
/// whole block calls it.
__device__ inline bool keys_are_local(unsigned key, unsigned width) {
  constexpr unsigned lag = 24;
  const unsigned earlier = __shfl_up_sync(full_warp, key, lag);
  const bool is_near = lane_id() >= lag && key != no_key &&
                       __usad(key, earlier, 0) <= lesser(width / 16, tuning::local_distance);
  const unsigned pairs = blockDim.x / warp_lanes * (warp_lanes - lag);
  return static_cast<unsigned>(__syncthreads_count(is_near)) >= pairs * 3 / 4;
}

}  // namespace cuprim::detail
#endif
