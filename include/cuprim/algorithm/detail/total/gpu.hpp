// One exact total on the GPU. Each thread has a ladder, and each block has limbs in shared memory
// for what falls off those, and at the end for the ladders themselves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/accumulator/block_limbs.hpp>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/scatter/tuning.hpp>
#include <cuprim/algorithm/detail/source/staged.hpp>
#include <cuprim/algorithm/detail/total/ladder.hpp>
#include <cuprim/runtime/launch.hpp>

namespace cuprim::detail {

#ifdef __CUDACC__
/// Elements in a pack, which is 16 bytes of the widest array.
template <class Term>
inline constexpr int total_pack = alignof(Term) >= 8   ? 2
                                  : alignof(Term) == 4 ? 4
                                                       : 8;

/// Packs that a thread fetches before it adds any: 64 bytes of one array, or of two.
template <class Term>
inline constexpr int total_depth = sizeof(Term) == alignof(Term) ? 4 : 2;

/// A replica for each lane keeps the lanes in different banks.
template <class Wide>
__device__ block_limbs<Wide> limbs_of_block() {
  extern __shared__ uint4 scatter_storage[];
  return {scatter_storage, 1, warp_lanes};
}

/// Has no state, so a call that is out of line passes nothing, and knows its memory to be shared.
template <class Wide>
struct block_sink {
  using wide = Wide;

  template <class Integer>
  __device__ void add(Integer whole, int shift) const {
    detail::limbs_of_block<Wide>().sink_of(0).add(whole, shift);
  }
  __device__ void add_infinities(std::int64_t seen) const {
    detail::limbs_of_block<Wide>().sink_of(0).add_infinities(seen);
  }
};
#endif

inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
/// Adds `terms` to `total`. Or, as the only block, sets `out` to their sum if that is not null.
template <class Terms, class Out>
__global__ void __launch_bounds__(tuning::busy_threads, 1)
    total_kernel(const __grid_constant__ Terms terms, pack_layout layout,
                 total_ref<std::int64_t> total, Out* out, index_reporter reporter) {
  using term = typename Terms::value_type;
  using wide = wide_of<Terms>;
  constexpr int n = total_pack<term>;
  block_limbs<wide> limbs = detail::limbs_of_block<wide>();
  limbs.clear();

  ladder<term, block_sink<wide>> sum({});
  [[maybe_unused]] std::size_t invalid = layout.count;
  const auto noted = [&]([[maybe_unused]] const term& item, [[maybe_unused]] std::size_t position) {
    if constexpr (term_traits<term>::is_checked) invalid = item.is_valid ? invalid : position;
    return item;
  };
  const std::size_t first = std::size_t{blockIdx.x} * tuning::busy_threads + threadIdx.x;
  const std::size_t step = std::size_t{gridDim.x} * tuning::busy_threads;
  std::size_t pack = first;
  const auto start_of = [&](int k) { return layout.head + n * (pack + as_unsigned(k) * step); };
  const auto take_packs = [&](auto... ahead) {
    using fetched_pack = decltype(detail::fetch_pack<n>(terms, 0));
    const fetched_pack fetched[] = {detail::fetch_pack<n>(terms, start_of(ahead))...};
    array<term, n * sizeof...(ahead)> read;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < n * int{sizeof...(ahead)}; ++i)
      read[i] = noted(fetched[i / n][i % n], start_of(i / n) + as_unsigned(i % n));
    sum.add(read);
  };
  constexpr int depth = total_depth<term>;
  for (; (pack | (warp_lanes - 1)) + (depth - 1) * step < layout.packs; pack += depth * step) {
    if constexpr (depth == 4) {
      take_packs(0, 1, 2, 3);
    } else {
      take_packs(0, 1);
    }
    // A lane that has been to the sink might otherwise run apart from the rest from then on.
    __syncwarp();
  }
  for (; pack < layout.packs; pack += step) take_packs(0);
  if (first < layout.edge) {
    const std::size_t position = layout.edge_position(threadIdx.x);
    detail::add_term(block_sink<wide>{}, noted(detail::element(terms, position), position));
  }
  sum.flush();

  const word_range used = limbs.collect();
  const limb_sink<wide, true> sink{total};
  static_assert(exact_format<wide>::words <= tuning::busy_threads, "a thread for each word");
  const auto k = static_cast<int>(threadIdx.x);
  if (out != nullptr) {
    if (k == 0) exact_accumulator<wide>{}.round(limbs.total(0), *out, used);
  } else if (k < sink.limbs) {
    sink(k, limbs.total(0)[k]);
  } else if (k == sink.limbs && used.end > k) {
    sink.add_infinities(limbs.total(0)[k]);
  }
  if constexpr (term_traits<term>::is_checked)
    detail::report_first_lane(reporter, terms.items.left, invalid, 1);
}

/// One warp finds the words that are not zero, and one lane rounds those.
template <class Wide, class Out>
__global__ void round_total_kernel(std::int64_t* words, Out* out) {
  constexpr int count = exact_format<Wide>::words;
  word_range used{count, 0};
  CUPRIM_DETAIL_UNROLL
  for (int first = 0; first < count; first += 32) {
    const int k = first + static_cast<int>(threadIdx.x);
    if (k < count && words[k] != 0) used = {lesser(used.first, k), k + 1};
  }
  for (int flip = 1; flip < 32; flip *= 2) {
    const word_range theirs = cuprim::shuffle_xor(used, flip);
    used = {lesser(used.first, theirs.first), greater(used.end, theirs.end)};
  }
  if (threadIdx.x == 0)
    exact_accumulator<Wide>{}.round({words, 1}, *out, {lesser(used.first, used.end), used.end});
}

template <class Terms, class Out>
void launch_total(const gpu& executor, const Terms& terms, total_ref<std::int64_t> total, Out* out,
                  const index_reporter& reporter) {
  const std::size_t blocks =
      detail::lesser(detail::greater(detail::ceil_div(terms.size(), tuning::total_block_terms), 1),
                     gpu_internals::planning(executor).limits.multiprocessors);
  detail::launch_own(
      executor, {blocks, tuning::busy_threads, block_limbs<wide_of<Terms>>::bytes(1, warp_lanes)},
      total_kernel<Terms, Out>, terms,
      detail::layout_of<total_pack<typename Terms::value_type>>(terms), total, out, reporter);
}
#endif

/// Adds `terms` to `total`. `Out` only chooses a kernel that may have been compiled already.
template <class Out = float, class Terms>
void add_to_total([[maybe_unused]] const gpu& executor, [[maybe_unused]] const Terms& terms,
                  [[maybe_unused]] total_ref<std::int64_t> total,
                  [[maybe_unused]] const index_reporter& reporter) {
  detail::require_cuda_compiler<Terms>();
#ifdef __CUDACC__
  detail::launch_total<Terms, Out>(executor, terms, total, nullptr, reporter);
#endif
}

template <class Out = float, class Terms>
void add_to_total(const fed_gpu& executor, const Terms& terms, total_ref<std::int64_t> total,
                  const index_reporter& reporter) {
  const auto queue = [&](chunk_slot& slot, std::size_t first, std::size_t /*count*/,
                         const auto& chunk) {
    detail::add_to_total<Out>(slot.executor(), chunk, total,
                              detail::from_position(reporter, first));
  };
  detail::feed(executor, terms.size(), 0, queue, terms);
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
