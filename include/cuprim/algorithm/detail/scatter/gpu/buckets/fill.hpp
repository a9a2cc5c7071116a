// Moves a block's share of the input into the buckets. Each tile is first sorted in shared memory,
// so that it is written in runs.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/storage.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/reading.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

struct prefix {
  unsigned before;
  unsigned total;
};

/// Sums `value` over a block of 32 warps. `warp_totals` is free again after the next barrier.
__device__ inline prefix block_prefix(unsigned value, unsigned* warp_totals) {
  const auto through_lane = [](unsigned sum) {
    CUPRIM_DETAIL_UNROLL
    for (unsigned step = 1; step < warp_lanes; step *= 2) {
      const unsigned below = __shfl_up_sync(full_warp, sum, step);
      if (lane_id() >= step) sum += below;
    }
    return sum;
  };
  const unsigned warp = threadIdx.x / warp_lanes;
  const unsigned in_warp = through_lane(value);
  if (lane_id() == warp_lanes - 1) warp_totals[warp] = in_warp;
  __syncthreads();
  const unsigned own = warp_totals[lane_id()];
  const unsigned warps = through_lane(own);
  return {__shfl_sync(full_warp, warps - own, static_cast<int>(warp)) + in_warp - value,
          __shfl_sync(full_warp, warps, warp_lanes - 1)};
}

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Value, class Indices, class Values>
__global__ void __launch_bounds__(max_buckets, 1)
    bucket_fill_kernel(const __grid_constant__ Indices indices,
                       const __grid_constant__ Values values,
                       const __grid_constant__ partition items,
                       const __grid_constant__ block_plan plan, bucket_key* bucket_keys,
                       Value* bucket_values) {
  constexpr int n = pack_width;
  constexpr int packs = fill_packs<Value, Indices>;
  constexpr bool has_values = stored_bytes<Value> != 0;
  extern __shared__ uint4 scatter_storage[];
  // A tile has as many packs as shared memory holds, which may be fewer than the threads' registers
  // do.
  const unsigned tile_packs = plan.buckets.tile_packs;
  auto& tile = *reinterpret_cast<bucket_tile_head*>(scatter_storage);
  auto* const tile_keys =
      reinterpret_cast<unsigned*>(&tile + 1);  // bins, counted from the window's first
  [[maybe_unused]] auto* const tile_values = reinterpret_cast<Value*>(tile_keys + n * tile_packs);
  bucket_offsets& offsets = *plan.buckets.offsets;
  if (offsets.chosen_by[blockIdx.x] == 0) return;

  // Each thread looks after one bucket. Every block finds, and writes, the same starts.
  const unsigned mine = threadIdx.x;
  const prefix start =
      detail::block_prefix(round_up(offsets.sizes[mine], bucket_alignment), tile.warp_totals);
  offsets.starts[mine] = start.before;
  if (mine == 0) offsets.extent = start.total;
  tile.cursors[mine] = 0;
  __syncthreads();

  const block_share share = block_share::of(items);
  const unsigned shift = plan.buckets.shift;
  const auto width = static_cast<unsigned>(plan.window.size());
  if (has_edge(items)) {
    const std::size_t position = items.edge_position(mine);
    const unsigned key =
        detail::key_in(detail::element(indices, position), plan.window.begin, width);
    if (key != no_key) {
      const unsigned to =
          offsets.starts[key >> shift] + atomicAdd(offsets.filled + (key >> shift), 1U);
      bucket_keys[to] = static_cast<bucket_key>(key & ((1U << shift) - 1));
      if constexpr (has_values)
        bucket_values[to] = detail::convert<Value>(detail::element(values, position));
    }
  }
  if (share.packs == 0) return;
  array<uninitialized<decltype(detail::fetch_pack<n>(indices, 0))>, packs> bins;
  array<uninitialized<decltype(detail::fetch_pack<n>(values, 0))>, packs> terms;
  const auto position_of = [&](unsigned first, int p) {
    return share.position_of(first + lesser(as_unsigned(p) * max_buckets + mine, tile_packs - 1));
  };
  const auto fetch = [&](unsigned first) {
    CUPRIM_DETAIL_UNROLL
    for (int p = 0; p < packs; ++p)
      bins[p].value = detail::fetch_pack<n>(indices, position_of(first, p));
    CUPRIM_DETAIL_UNROLL
    for (int p = 0; p < packs; ++p)
      terms[p].value = detail::fetch_pack<n>(values, position_of(first, p));
  };

  fetch(0);
  for (unsigned first = 0; first < share.packs; first += tile_packs) {
    array<unsigned, packs * n> keys;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < packs * n; ++i) {
      const bool exists =
          as_unsigned(i / n) * max_buckets + mine < lesser(share.packs - first, tile_packs);
      keys[i] = detail::key_in(bins[i / n].value[i % n], plan.window.begin, exists ? width : 0);
      if (keys[i] != no_key) ::atomicAdd(tile.cursors + (keys[i] >> shift), 1U);
    }
    __syncthreads();

    const unsigned run = tile.cursors[mine];
    const unsigned reserved = run != 0 ? atomicAdd(offsets.filled + mine, run) : 0;
    const prefix sorted = detail::block_prefix(run, tile.warp_totals);
    tile.cursors[mine] = sorted.before;
    __syncthreads();

    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < packs * n; ++i) {
      if (keys[i] == no_key) continue;
      const unsigned at = ::atomicAdd(tile.cursors + (keys[i] >> shift), 1U);
      tile_keys[at] = keys[i];
      if constexpr (has_values) tile_values[at] = detail::convert<Value>(terms[i / n].value[i % n]);
    }
    tile.moves[mine] = start.before + reserved - sorted.before;
    fetch(first + tile_packs);
    __syncthreads();

    tile.cursors[mine] = 0;
#pragma unroll 4
    for (unsigned at = mine; at < sorted.total; at += max_buckets) {
      const unsigned key = tile_keys[at];
      const unsigned to = at + tile.moves[key >> shift];
      bucket_keys[to] = static_cast<bucket_key>(key & ((1U << shift) - 1));
      if constexpr (has_values) bucket_values[to] = tile_values[at];
    }
    __syncthreads();
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
