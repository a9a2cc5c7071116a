// What the scatter kernels share: their launch shapes, and how their blocks divide and read the
// input.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/algorithm/detail/input/source.hpp>
#include <cuprim/algorithm/detail/plan/element_plan.hpp>
#include <cuprim/algorithm/detail/plan/tuning.hpp>
#include <cuprim/bits/shuffle.hpp>
#include <cuprim/runtime/launch.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

inline namespace CUPRIM_DETAIL_COMPILER {
template <class Destination>
inline constexpr unsigned threads_of = tuning::threads_for(sizeof(typename Destination::partial));
}  // namespace CUPRIM_DETAIL_COMPILER

inline launch_config config_of(const launch_shape& shape) {
  return {shape.blocks, shape.threads, shape.shared_bytes};
}

/// The partition of packs that are aligned in `indices`.
template <class Indices, class Values>
partition partition_for(unsigned blocks, const Indices& indices, const Values& values) {
  return partition::of_packs(detail::layout_of<pack_width>(indices, values), blocks);
}

/// Whether this thread takes item `threadIdx.x` of the edge.
__device__ inline bool has_edge(const partition& items) {
  return blockIdx.x == 0 && threadIdx.x < items.edge;
}

/// A share, in packs.
struct block_share {
  std::size_t first;  // a position
  unsigned packs;

  __device__ static block_share of(const partition& items) {
    const slice mine = items.share_of(blockIdx.x);
    return {mine.begin, static_cast<unsigned>(mine.size() / pack_width)};
  }

  /// For a share that is not empty. Written with `packs - 1` because `position_of` needs that value
  /// too; keeping `packs` as well would cost a register.
  [[nodiscard]] __device__ bool has(unsigned pack) const { return pack <= packs - 1; }

  /// Packs beyond the last are loaded as the last one again, and not used.
  [[nodiscard]] __device__ std::size_t position_of(unsigned pack) const {
    return first + pack_width * lesser(pack, packs - 1);
  }
};

/// Calls `visit(index)` for each of this thread's part of its block's share, and of the edge.
template <class Indices, class Visit>
__device__ void for_each_index_in(const partition& items, const Indices& indices, Visit visit) {
  if (has_edge(items)) visit(detail::element(indices, items.edge_position(threadIdx.x)));
  const block_share share = block_share::of(items);
  if (share.packs == 0) return;
  const auto fetch = [&](unsigned at) {
    return detail::fetch_pack<pack_width>(indices, share.position_of(at));
  };
  detail::read_ahead(threadIdx.x, blockDim.x, share.packs, fetch,
                     [&](const auto& pack, unsigned /*at*/) {
                       CUPRIM_DETAIL_UNROLL
                       for (int i = 0; i < pack_width; ++i) visit(pack[i]);
                     });
}

/// The whole block calls it once its work is done. `met_one` says that this thread read an invalid
/// index in the block's share.
template <class Indices>
__device__ void report_invalid_in(const partition& items, const Indices& indices, std::size_t bins,
                                  const index_reporter& reporter, bool met_one) {
  if (has_edge(items))
    detail::checked_bin(indices, items.edge_position(threadIdx.x), bins, reporter);
  detail::report_invalid_among(reporter, indices, items.share_of(blockIdx.x), bins, met_one);
}

/// `bin` counted from `first_bin`, or `no_key` if it is not one of the `width` from there.
template <class Index>
__device__ unsigned key_in(Index bin, std::size_t first_bin, unsigned width) {
  using word = index_word<Index>;
  const word key = static_cast<word>(bin) - static_cast<word>(first_bin);
  return key < width ? static_cast<unsigned>(key) : no_key;
}

/// Tells a test that is watching which strategy this block took.
template <class Plan>
__device__ void note_strategy(const Plan& plan, strategy taken) {
  if (plan.strategies_run != nullptr && threadIdx.x == 0)
    ::atomicOr(plan.strategies_run, 1U << static_cast<unsigned>(taken));
}

}  // namespace cuprim::detail
#endif
