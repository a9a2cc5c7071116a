// One exact total on the GPU. Each block adds its terms into limbs in shared memory, with a copy
// for each lane, which keeps the lanes in different banks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/algorithm/detail/plan/segments.hpp>
#include <cuprim/algorithm/detail/segments/whole/terms.hpp>
#include <cuprim/atomic/detail/exact/accumulator.hpp>
#include <cuprim/runtime/launch.hpp>

namespace cuprim::detail {

#ifdef __CUDACC__
/// Elements in a pack, which is 16 bytes of the widest array.
template <class Term>
inline constexpr int whole_pack = alignof(Term) >= 8   ? 2
                                  : alignof(Term) == 4 ? 4
                                                       : 8;

/// Packs that a thread fetches before it adds any: 64 bytes of one array, or of two.
template <class Term>
inline constexpr int whole_depth = sizeof(Term) == alignof(Term) ? 4 : 2;

/// Adds to this lane's slot.
template <class Wide, class Term, int Count>
__device__ void add_terms(const limb_table<Wide>& table, const array<Term, Count>& terms) {
  const auto scaled = [](auto... floats) { return detail::scaled(floats...); };
  const auto is_finite = [](auto... floats) { return (detail::is_finite(floats) && ...); };
  const unsigned lane = threadIdx.x % warp_lanes;
  array<unsigned, Count> places;
  array<decltype(detail::with_floats(terms[0], scaled)), Count> integers;
  bool all_finite = true;
  CUPRIM_DETAIL_UNROLL
  for (int i = 0; i < Count; ++i) {
    places[i] = lane;
    integers[i] = detail::with_floats(terms[i], scaled);
    all_finite &= detail::with_floats(terms[i], is_finite);
  }
  table.add(places, integers);
  if (all_finite) return;
  CUPRIM_DETAIL_UNROLL
  for (const Term& term : terms.items)
    table[lane].add_infinities(
        detail::with_floats(term, [](auto... floats) { return detail::infinities_of(floats...); }));
}

#endif

inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
/// Adds `terms` to `total`. Or, as the only block, sets `out` to their sum if that is not null.
template <class Terms, class Out>
__global__ void __launch_bounds__(tuning::busy_threads, 1)
    whole_sum_kernel(const __grid_constant__ Terms terms, pack_layout layout,
                     total_ref<std::int64_t> total, Out* out, index_reporter reporter) {
  using term = typename Terms::value_type;
  using wide = wide_of<Terms>;
  constexpr int n = whole_pack<term>;
  extern __shared__ uint4 scatter_storage[];
  const block_team team{threadIdx.x, tuning::busy_threads};
  const limb_table<wide> table(detail::in_register(scatter_storage), warp_lanes);
  table.clear(team);
  __syncthreads();

  [[maybe_unused]] std::size_t invalid = layout.count;
  const auto noted = [&](const term& item, [[maybe_unused]] std::size_t position) {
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
    CUPRIM_DETAIL_UNROLL
    for (int p = 0; p < int{sizeof...(ahead)}; ++p) {
      array<term, n> read;
      CUPRIM_DETAIL_UNROLL
      for (int i = 0; i < n; ++i) read[i] = noted(fetched[p][i], start_of(p) + as_unsigned(i));
      detail::add_terms(table, read);
    }
  };
  constexpr int depth = whole_depth<term>;
  for (; (pack | (warp_lanes - 1)) + (depth - 1) * step < layout.packs; pack += depth * step) {
    if constexpr (depth == 4) {
      take_packs(0, 1, 2, 3);
    } else {
      take_packs(0, 1);
    }
    // A lane that has had a carry might otherwise run apart from the rest from then on.
    __syncwarp();
  }
  for (; pack < layout.packs; pack += step) take_packs(0);
  if (first < layout.edge) {
    const std::size_t position = layout.edge_position(threadIdx.x);
    detail::add_terms(table, array<term, 1>{{noted(detail::element(terms, position), position)}});
  }

  __syncthreads();
  table.gather(team, 1, warp_lanes, [](unsigned /*slot*/) { return 0U; });
  __syncthreads();
  if (out == nullptr) {
    table.template commit<false>(
        {0, 1}, [&] { return limb_sink<wide_of<Terms>, true>{total}; }, team);
  } else if (threadIdx.x == 0) {
    const std::int64_t infinities = table.infinities(0);
    detail::set_bits(*out, infinities != 0 ? detail::not_finite<Out>(infinities)
                                           : table.template lead<Out>(0).rounded());
  }
  if constexpr (term_traits<term>::is_checked)
    detail::report_first_lane(reporter, terms.items.left, invalid, 1);
}

/// One warp finds the words that are not zero, and one lane rounds those.
template <class Wide, class Out>
__global__ void round_whole_kernel(std::int64_t* words, Out* out) {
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
void launch_whole_sum(const gpu& executor, const Terms& terms, total_ref<std::int64_t> total,
                      Out* out, const index_reporter& reporter) {
  const std::size_t blocks =
      detail::whole_sum_blocks(gpu_internals::planning(executor).limits, terms.size());
  detail::launch_own(
      executor,
      {blocks, tuning::busy_threads, warp_lanes * exact_slots<wide_of<Terms>>::sizes.bytes},
      whole_sum_kernel<Terms, Out>, terms,
      detail::layout_of<whole_pack<typename Terms::value_type>>(terms), total, out, reporter);
}
#endif

/// Adds `terms` to `total`. `Out` only chooses a kernel that may have been compiled already.
template <class Out = float, class Terms>
void add_whole([[maybe_unused]] const gpu& executor, [[maybe_unused]] const Terms& terms,
               [[maybe_unused]] total_ref<std::int64_t> total,
               [[maybe_unused]] const index_reporter& reporter) {
  detail::require_cuda_compiler<Terms>();
#ifdef __CUDACC__
  detail::launch_whole_sum<Terms, Out>(executor, terms, total, nullptr, reporter);
#endif
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
