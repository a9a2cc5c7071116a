// The kernel behind the scatter family. Each block streams one contiguous part of the input through
// a combiner. Contiguous parts keep blocks on different bins when the indices are sorted.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/pack.hpp>
#include <cuprim/algorithm/detail/scatter_plan.hpp>
#include <cuprim/atomic/detail/combiner.hpp>
#include <cuprim/core/detail/index.hpp>
#include <cuprim/runtime/launch.hpp>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
/// `Indices` and `Values` are views.
template <class Target, class Indices, class Values>
class scatter_block {
  using index = typename Indices::value_type;
  using value = typename Values::value_type;
  using item = typename combiner<Target>::item;
  static constexpr int n = scatter_pack;

  struct pack {
    array<index, n> indices;
    array<value, n> values;
  };

 public:
  __device__ scatter_block(void* storage, const Target& target, const Indices& indices,
                           const Values& values, const scatter_plan& plan)
      : table_(storage, plan.shape, target, {threadIdx.x, blockDim.x}),
        indices_(indices),
        values_(values),
        plan_(plan) {
    // Whole warps' worth of packs, so that loads stay aligned to cache lines.
    const std::size_t each = ceil_div(plan.layout.packs, gridDim.x * warp_lanes) * warp_lanes;
    const std::size_t first_pack = lesser(each * blockIdx.x, plan.layout.packs);
    first_ = plan.layout.head + n * first_pack;
    packs_ = static_cast<unsigned>(lesser(each, plan.layout.packs - first_pack));
  }

  /// Returns the position of an invalid index that this thread met, or the input's size.
  __device__ std::size_t run() {
    if (blockIdx.x == 0 && threadIdx.x < plan_.layout.edge) commit_edge();
    if (packs_ == 0) return invalid_;
    const unsigned passes =
        plan_.option.passes > plan_.passes && option_pays() ? plan_.option.passes : plan_.passes;
    const std::size_t width = ceil_div(plan_.window.end - plan_.window.begin, passes);
    std::size_t first_bin = plan_.window.begin;
    while (true) {
      sweep(first_bin, static_cast<unsigned>(lesser(width, plan_.window.end - first_bin)));
      first_bin += width;
      if (first_bin >= plan_.window.end) return invalid_;
      __syncthreads();
    }
  }

 private:
  __device__ void commit_edge() {
    const std::size_t position = plan_.layout.edge_position(threadIdx.x);
    const index bin = indices_.items[position];
    if (!is_below(bin, plan_.bins)) {
      invalid_ = position;
    } else if (plan_.covers(bin)) {
      table_.target().commit(static_cast<std::size_t>(bin),
                             Target::lift(static_cast<value>(values_.items[position])));
    }
  }

  /// Whether, on a sample, enough updates both miss the table and land far from their neighbours
  /// that extra passes pay.
  __device__ bool option_pays() {
    constexpr unsigned samples = 8;
    const unsigned stride = n * packs_ / (samples * blockDim.x);
    if (stride == 0) return false;
    array<unsigned, samples> keys;
    CUPRIM_DETAIL_UNROLL
    for (unsigned i = 0; i < samples; ++i) {
      const index bin = indices_.items[first_ + i * stride * blockDim.x + threadIdx.x];
      keys[i] = plan_.covers(bin) ? static_cast<unsigned>(bin - plan_.window.begin) : no_key;
    }
    table_.open(0);
    CUPRIM_DETAIL_UNROLL
    for (unsigned i = 1; i < samples; ++i) table_.find(keys[i]);
    __syncthreads();
    const bool far = __usad(keys[0], __shfl_xor_sync(full_warp, keys[0], 1), 0) > plan_.option.near;
    const unsigned misses =
        __syncthreads_count(far && keys[0] != no_key && !table_.has_slot(keys[0]));
    return misses >= plan_.option.min_misses;
  }

  /// Packs beyond the block's last are loaded as the last one again, and not used.
  [[nodiscard]] __device__ pack load(unsigned at) const {
    const std::size_t position = first_ + n * lesser(at, packs_ - 1);
    const auto indices = load_pack<n, reading::streaming>(indices_.items, position);
    const auto values = load_pack<n, reading::streaming>(values_.items, position);
    static_assert(n == 4);
    return {{{indices[0], indices[1], indices[2], indices[3]}},
            {{values[0], values[1], values[2], values[3]}}};
  }

  /// One pass over the block's input, which updates `width` bins from `first_bin`.
  __device__ void sweep(std::size_t first_bin, unsigned width) {
    pack next = load(threadIdx.x);
    table_.open(first_bin);
    for (unsigned at = threadIdx.x; at - lane_id() < packs_; at += blockDim.x) {
      const pack current = next;
      next = load(at + blockDim.x);
      combine(current, keys_of(current, at, first_bin, width));
    }
    table_.drain();
  }

  __device__ array<unsigned, n> keys_of(const pack& elements, unsigned at, std::size_t first_bin,
                                        unsigned width) {
    using word = index_word<index>;
    const unsigned limit = at < packs_ ? width : 0;
    array<unsigned, n> keys;
    bool outside = false;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < n; ++i) {
      const word key = static_cast<word>(elements.indices[i]) - static_cast<word>(first_bin);
      keys[i] = key < limit ? static_cast<unsigned>(key) : no_key;
      outside = outside || key >= limit;
    }
    if (outside && first_bin == plan_.window.begin && at < packs_) {
      CUPRIM_DETAIL_UNROLL
      for (int i = 0; i < n; ++i) {
        if (!is_below(elements.indices[i], plan_.bins)) invalid_ = first_ + n * at + i;
      }
    }
    return keys;
  }

  /// Runs inside the pack merge here. Only its last run can go on in other lanes and packs.
  __device__ void combine(const pack& elements, const array<unsigned, n>& keys) {
    auto run = Target::lift(elements.values[0]);
    const item none{no_key, run};
    array<item, n> left{{none, none, none, none}};
    CUPRIM_DETAIL_UNROLL
    for (int i = 1; i < n; ++i) {
      const auto next = Target::lift(elements.values[i]);
      if (keys[i] == keys[i - 1] && table_.target().absorb(run, next)) continue;
      left[i - 1] = table_.store({keys[i - 1], run});
      run = next;
    }
    left[n - 1] = table_.store(table_.merge_lanes(table_.hold({keys[n - 1], run})));
    table_.commit(left);
  }

  combiner<Target> table_;
  const Indices& indices_;
  const Values& values_;
  const scatter_plan& plan_;
  std::size_t first_;  // the position of the block's first pack
  unsigned packs_;
  std::size_t invalid_ = plan_.layout.count;
};

template <class Target, class Indices, class Values>
__global__ void __launch_bounds__(scatter_max_threads, 1)
    scatter_kernel(Target target, Indices indices, Values values, scatter_plan plan,
                   index_reporter reporter) {
  extern __shared__ uint4 scatter_storage[];
  const std::size_t invalid =
      scatter_block<Target, Indices, Values>(scatter_storage, target, indices, values, plan).run();
  report_first_lane(reporter, indices, invalid, plan.bins);
}

/// For inputs too short to repay the set-up above. Lanes take consecutive elements, as in a plain
/// atomic kernel, so that whatever misses the small table coalesces as well as it would there.
template <class Target, class Indices, class Values>
__global__ void __launch_bounds__(scatter_max_threads)
    short_scatter_kernel(Target target, Indices indices, Values values, scatter_plan plan,
                         index_reporter reporter) {
  extern __shared__ uint4 scatter_storage[];
  using index = typename Indices::value_type;
  using value = typename Values::value_type;
  const auto count = static_cast<unsigned>(indices.size());
  const unsigned each = ceil_div(count, gridDim.x * blockDim.x) * blockDim.x;
  const unsigned end = lesser(each * (blockIdx.x + 1), count);
  unsigned at = each * blockIdx.x + threadIdx.x;
  index next_bin = indices.items[lesser(at, count - 1)];
  value next_term = values.items[lesser(at, count - 1)];

  combiner<Target> table(scatter_storage, plan.shape, target, {threadIdx.x, blockDim.x});
  table.open(plan.window.begin);
  unsigned invalid = count;
  for (; at < end; at += blockDim.x) {
    const index bin = next_bin;
    const value term = next_term;
    next_bin = indices.items[lesser(at + blockDim.x, end - 1)];
    next_term = values.items[lesser(at + blockDim.x, end - 1)];
    if (!is_below(bin, plan.bins)) invalid = at;
    const auto key = static_cast<unsigned>(static_cast<std::size_t>(bin) - plan.window.begin);
    table.update({plan.covers(bin) ? key : no_key, Target::lift(term)});
  }
  table.drain();
  report_first_lane(reporter, indices, invalid, plan.bins);
}
#endif

/// Updates the bins in `window`, and reports an index that is not below `bins`.
template <class Target, class Indices, class Values>
void run_scatter([[maybe_unused]] const gpu& executor, [[maybe_unused]] const Target& target,
                 [[maybe_unused]] const Indices& indices, [[maybe_unused]] const Values& values,
                 [[maybe_unused]] std::size_t bins, [[maybe_unused]] slice window,
                 [[maybe_unused]] const index_reporter& reporter) {
  require_cuda_compiler<Target>();
#ifdef __CUDACC__
  window.end = reachable<typename Indices::value_type>(window.end);
  window.begin = lesser(window.begin, window.end);
  const scatter_plan plan = plan_scatter<Target>(
      gpu_internals::device(executor), layout_for<scatter_pack>(indices.items, indices.size()),
      item_bytes<decltype(indices.items)> + item_bytes<decltype(values.items)>, bins, window);
  launch_own(executor, {plan.blocks, plan.threads, plan.shape.bytes<typename Target::cells>()},
             plan.is_short ? short_scatter_kernel<Target, Indices, Values>
                           : scatter_kernel<Target, Indices, Values>,
             target, indices, values, plan, reporter);
#endif
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
