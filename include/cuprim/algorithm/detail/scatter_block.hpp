// One block's share of a long scatter: a contiguous part of the input, streamed through a combiner.
// Contiguous parts keep blocks on different bins when the indices are sorted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/pack.hpp>
#include <cuprim/algorithm/detail/scatter_plan.hpp>
#include <cuprim/atomic/detail/combiner.hpp>
#include <cuprim/core/detail/index.hpp>
#include <utility>

#ifdef __CUDACC__
namespace cuprim::detail {

/// `Indices` and `Values` are views.
template <class Target, class Indices, class Values>
class scatter_block {
  using index = typename Indices::value_type;
  using item = typename combiner<Target>::item;
  static constexpr int n = scatter_pack;

  struct pack {
    decltype(fetch_pack<n>(std::declval<const Indices&>(), 0)) indices;
    decltype(fetch_pack<n>(std::declval<const Values&>(), 0)) values;
  };

 public:
  __device__ scatter_block(void* storage, const Target& target, const Indices& indices,
                           const Values& values, const scatter_plan& plan, bool checks)
      : table_(storage, plan.shape, target, {threadIdx.x, blockDim.x}),
        sieve_(static_cast<std::uint8_t*>(storage) + plan.shape.bytes<typename Target::cells>()),
        indices_(indices),
        values_(values),
        plan_(plan),
        checks_(checks) {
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
      const auto part = static_cast<unsigned>(lesser(width, plan_.window.end - first_bin));
      table_.open(first_bin);
      if (3 * width < reachable<index>(plan_.bins)) {
        sift(first_bin, part);
      } else {
        sweep(first_bin, part);
      }
      table_.drain();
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
                             Target::lift(element(values_, position)));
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
  [[nodiscard]] __device__ std::size_t position_of(unsigned at) const {
    return first_ + n * lesser(at, packs_ - 1);
  }

  [[nodiscard]] __device__ pack load(unsigned at) const {
    const std::size_t position = position_of(at);
    return {fetch_pack<n>(indices_, position), fetch_pack<n>(values_, position)};
  }

  /// One pass over the block's input, which updates `width` bins from `first_bin`.
  __device__ void sweep(std::size_t first_bin, unsigned width) {
    pack next = load(threadIdx.x);
    for (unsigned at = threadIdx.x; at - lane_id() < packs_; at += blockDim.x) {
      const pack current = next;
      next = load(at + blockDim.x);
      combine(current, keys_of(current.indices, at, first_bin, width));
    }
  }

  /// `sweep`, for when few elements are in the window: each warp lists those that are, and works on
  /// them a lane each.
  __device__ void sift(std::size_t first_bin, unsigned width) {
    const unsigned lane = lane_id();
    std::uint8_t* const list = sieve_ + n * (threadIdx.x - lane);
    auto next = fetch_pack<n>(indices_, position_of(threadIdx.x));
    for (unsigned at = threadIdx.x; at - lane < packs_; at += blockDim.x) {
      const array<unsigned, n> keys = keys_of(next, at, first_bin, width);
      next = fetch_pack<n>(indices_, position_of(at + blockDim.x));
      unsigned listed = 0;
      CUPRIM_DETAIL_UNROLL
      for (int i = 0; i < n; ++i) {
        const unsigned chosen = __ballot_sync(full_warp, keys[i] != no_key);
        if (keys[i] != no_key) list[listed + __popc(chosen & ((1U << lane) - 1))] = n * lane + i;
        listed += __popc(chosen);
      }
      __syncwarp();
      for (unsigned j = lane; j - lane < listed; j += warp_lanes) {
        const std::size_t position = position_of(at - lane) + list[lesser(j, listed - 1)];
        const auto key = static_cast<std::size_t>(fetch_pack<1>(indices_, position)[0]) - first_bin;
        const item update{j < listed ? static_cast<unsigned>(key) : no_key,
                          Target::lift(fetch_pack<1>(values_, position)[0])};
        table_.template commit<1>({{table_.template store<true>(table_.merge_lanes(update))}});
      }
      __syncwarp();
    }
  }

  template <class Pack>
  __device__ array<unsigned, n> keys_of(const Pack& bins, unsigned at, std::size_t first_bin,
                                        unsigned width) {
    using word = index_word<index>;
    const unsigned limit = at < packs_ ? width : 0;
    array<unsigned, n> keys;
    bool outside = false;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < n; ++i) {
      const word key = static_cast<word>(bins[i]) - static_cast<word>(first_bin);
      keys[i] = key < limit ? static_cast<unsigned>(key) : no_key;
      outside = outside || key >= limit;
    }
    if (outside && checks_ && first_bin == plan_.window.begin && at < packs_) {
      CUPRIM_DETAIL_UNROLL
      for (int i = 0; i < n; ++i) {
        if (!is_below(bins[i], plan_.bins)) invalid_ = first_ + n * at + i;
      }
    }
    return keys;
  }

  __device__ void combine(const pack& elements, const array<unsigned, n>& keys) {
    static_assert(n == 4);
    const auto make = [&](int i) { return item{keys[i], Target::lift(elements.values[i])}; };
    array<item, n> items{{make(0), make(1), make(2), make(3)}};
    const auto repeats = [&](int i) { return keys[i] == keys[i - 1] && keys[i] != no_key; };

    // Merging is tried only where it is likely to pay. Runs inside a pack merge first; only its
    // last can go on in other lanes and packs.
    const bool has_runs = __popc(__ballot_sync(full_warp, repeats(1) || repeats(3))) >= 8;
    if (has_runs) {
      CUPRIM_DETAIL_UNROLL
      for (int i = 1; i < n; ++i) {
        if (repeats(i) && table_.target().absorb(items[i].value, items[i - 1].value)) {
          items[i - 1].key = no_key;
        }
      }
      items[n - 1] = table_.merge_lanes(table_.hold(items[n - 1]));
    }
    bool left = false;
    CUPRIM_DETAIL_UNROLL
    for (item& each : items.items) {
      if (has_runs && __all_sync(full_warp, each.key == no_key)) continue;
      each = table_.template store<true>(each);
      left = left || each.key != no_key;
    }
    if (__any_sync(full_warp, left)) table_.commit(items);
  }

  combiner<Target> table_;
  std::uint8_t* sieve_;
  const Indices& indices_;
  const Values& values_;
  const scatter_plan& plan_;
  bool checks_;        // whether anyone wants to hear of an invalid index
  std::size_t first_;  // the position of the block's first pack
  unsigned packs_;
  std::size_t invalid_ = plan_.layout.count;
};

}  // namespace cuprim::detail
#endif
