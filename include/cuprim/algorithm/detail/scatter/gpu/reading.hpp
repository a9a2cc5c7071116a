// What the scatter kernels share: their launch shapes, and how their blocks divide and read the
// input.
#pragma once

#include <cstddef>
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

/// `plan`, for the arrays that `blocks` blocks will read.
template <class Indices, class Values>
block_plan laid_out(block_plan plan, unsigned blocks, const Indices& indices,
                    const Values& values) {
  plan.layout = detail::layout_of<pack_width>(indices, values);
  // Whole warps' worth of packs, so that loads stay aligned to cache lines.
  plan.share = static_cast<unsigned>(ceil_div(plan.layout.packs, blocks * warp_lanes) * warp_lanes);
  return plan;
}

/// A block's part of the input. Contiguous parts keep blocks on different bins when the indices are
/// sorted.
struct block_share {
  std::size_t first;  // a position
  unsigned packs;

  __device__ static block_share of(const block_plan& plan) {
    const pack_layout& layout = plan.layout;
    const std::size_t each = plan.share;
    const std::size_t first_pack = lesser(each * blockIdx.x, layout.packs);
    return {layout.head + pack_width * first_pack,
            static_cast<unsigned>(lesser(each, layout.packs - first_pack))};
  }

  /// For a share that is not empty. Written with `packs - 1` because `position_of` needs that value
  /// too; keeping `packs` as well would cost a register.
  [[nodiscard]] __device__ bool has(unsigned pack) const { return pack <= packs - 1; }

  /// Packs beyond the last are loaded as the last one again, and not used.
  [[nodiscard]] __device__ std::size_t position_of(unsigned pack) const {
    return first + pack_width * lesser(pack, packs - 1);
  }
};

/// Calls `visit(element, position)` for this thread's part of `range`, in blocks of
/// `tuning::max_threads` that stride over it together. The layout has at least one pack.
template <class View, class Visit>
__device__ void stream_elements(const View& range, const pack_layout& layout, Visit visit) {
  const std::size_t first = std::size_t{blockIdx.x} * tuning::max_threads + threadIdx.x;
  const std::size_t step = std::size_t{gridDim.x} * tuning::max_threads;
  const auto fetch = [&](std::size_t pack) {
    return detail::fetch_pack<pack_width>(
        range, layout.head + pack_width * lesser(pack, layout.packs - 1));
  };
  detail::read_ahead(first, step, layout.packs, fetch, [&](const auto& items, std::size_t pack) {
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < pack_width; ++i)
      visit(items[i], layout.head + pack_width * pack + as_unsigned(i));
  });
  if (first >= layout.edge) return;
  const std::size_t position = layout.edge_position(threadIdx.x);
  visit(detail::element(range, position), position);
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
