// One block's share of a long scatter: a contiguous part of the input, streamed through a combiner.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/pack.hpp>
#include <cuprim/algorithm/detail/scatter_plan.hpp>
#include <cuprim/algorithm/detail/scatter_way.hpp>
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
  /// Of the bins. The more work an element is, the more is saved by leaving out the idle lanes.
  static constexpr unsigned max_sifted_percent = Target::atomics_per_update == 1 ? 25 : 43;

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
        checks_(checks) {}

  /// Takes this block's share of the plan. Returns the position of an invalid index that this
  /// thread met, or the input's size.
  __device__ std::size_t run() {
    if (blockIdx.x == 0 && threadIdx.x < plan_.layout.edge) commit_edge();
    share_ = block_share::of(plan_.layout);
    if (share_.packs == 0) return invalid_;
    const way chosen = choose_way(table_, indices_, share_, plan_);
    if (has_buckets<Target> && chosen == way::buckets) {
      size_buckets();
      return invalid_;
    }
    for (unsigned left = share_.packs; left != 0; left -= share_.packs) {
      stream({share_.first, chosen == way::stints ? lesser(plan_.stint_packs, left) : left},
             chosen == way::passes ? plan_.option.passes : plan_.passes, 0);
      share_.first += n * share_.packs;
    }
    return invalid_;
  }

  /// Applies the updates in `share`, whose indices count from bin `base`.
  __device__ void stream(block_share share, unsigned passes, std::size_t base) {
    share_ = share;
    // Filling the table leaves a small last part, which costs less than a whole pass.
    const std::size_t width =
        greater(ceil_div(plan_.window.end - plan_.window.begin, passes), plan_.shape.direct_keys);
    std::size_t first_bin = plan_.window.begin;
    while (true) {
      const auto part = static_cast<unsigned>(lesser(width, plan_.window.end - first_bin));
      table_.open(base + first_bin);
      if (std::size_t{part} * 100 / max_sifted_percent < reachable<index>(plan_.bins)) {
        sift(first_bin, part);
      } else {
        sweep(first_bin, part);
      }
      table_.drain();
      __syncthreads();
      first_bin += width;
      if (first_bin >= plan_.window.end) return;
    }
  }

 private:
  __device__ void commit_edge() {
    const std::size_t position = plan_.layout.edge_position(threadIdx.x);
    const index bin = element(indices_, position);
    if (!is_below(bin, plan_.bins)) {
      invalid_ = position;
    } else if (plan_.covers(bin)) {
      table_.target().commit(static_cast<std::size_t>(bin),
                             Target::lift(element(values_, position)));
    }
  }

  /// Adds this block's share to the sizes of the buckets.
  __device__ void size_buckets() {
    auto* const sizes = reinterpret_cast<unsigned*>(sieve_);
    static_assert(max_buckets * sizeof(unsigned) <= sieve_bytes);
    const block_team team{threadIdx.x, blockDim.x};
    team.fill(sizes, max_buckets, 0U);
    __syncthreads();
    const auto width = static_cast<unsigned>(plan_.window.end - plan_.window.begin);
    const auto fetch = [&](unsigned at) { return fetch_pack<n>(indices_, share_.position_of(at)); };
    read_ahead(team.rank, team.size, share_.packs, fetch, [&](const auto& bins, unsigned at) {
      for (const unsigned key : keys_of(bins, at, plan_.window.begin, width).items) {
        if (key != no_key) atomicAdd(sizes + (key >> plan_.buckets.shift), 1U);
      }
    });
    __syncthreads();
    bucket_ledger& ledger = *plan_.buckets.ledger;
    for (unsigned i = team.rank; i < plan_.buckets.count; i += team.size)
      atomicAdd(ledger.sizes + i, sizes[i]);
    if (team.rank == 0) ledger.chosen_by[blockIdx.x] = 1;
  }

  [[nodiscard]] __device__ pack load(unsigned at) const {
    const std::size_t position = share_.position_of(at);
    return {fetch_pack<n>(indices_, position), fetch_pack<n>(values_, position)};
  }

  /// One pass over the block's input, which updates `width` bins from `first_bin`.
  __device__ void sweep(std::size_t first_bin, unsigned width) {
    pack next = load(threadIdx.x);
    for (unsigned at = threadIdx.x; at - lane_id() < share_.packs; at += blockDim.x) {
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
    unsigned at = threadIdx.x;
    auto ahead = fetch_pack<n>(indices_, share_.position_of(at));
    unsigned listed = 0;
    unsigned taken = 0;

    const auto list_next_packs = [&] {
      const array<unsigned, n> keys = keys_of(ahead, at, first_bin, width);
      at += blockDim.x;
      ahead = fetch_pack<n>(indices_, share_.position_of(at));
      listed = taken = 0;
      __syncwarp();
      CUPRIM_DETAIL_UNROLL
      for (int i = 0; i < n; ++i) {
        const unsigned chosen = __ballot_sync(full_warp, keys[i] != no_key);
        if (keys[i] != no_key) list[listed + __popc(chosen & ((1U << lane) - 1))] = n * lane + i;
        listed += __popc(chosen);
      }
      __syncwarp();
    };
    // Where in the share this lane's next element is, or `no_key` if too few are left.
    const auto take = [&] {
      unsigned offset = no_key;
      for (unsigned served = 0;; list_next_packs()) {
        const unsigned more = lesser(warp_lanes - served, listed - taken);
        if (lane - served < more)
          offset = n * (at - blockDim.x - lane) + list[taken + lane - served];
        served += more;
        taken += more;
        if (served == warp_lanes || at - lane >= share_.packs) return offset;
      }
    };

    // An element is read one round before it is used.
    bool exists = false;
    auto bin = fetch_pack<1>(indices_, share_.first);
    auto term = fetch_pack<1>(values_, share_.first);
    do {
      const unsigned offset = take();
      const item update{exists ? key_in(bin[0], first_bin, width) : no_key, Target::lift(term[0])};
      exists = offset != no_key;
      bin = fetch_pack<1>(indices_, share_.first + (exists ? offset : 0));
      term = fetch_pack<1>(values_, share_.first + (exists ? offset : 0));
      table_.template commit<1>({{table_.template store<true>(table_.merge_lanes(update))}});
    } while (__any_sync(full_warp, exists));
  }

  template <class Pack>
  __device__ array<unsigned, n> keys_of(const Pack& bins, unsigned at, std::size_t first_bin,
                                        unsigned width) {
    const unsigned limit = at < share_.packs ? width : 0;
    array<unsigned, n> keys;
    bool outside = false;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < n; ++i) {
      keys[i] = key_in(bins[i], first_bin, limit);
      outside = outside || keys[i] == no_key;
    }
    if (outside && checks_ && first_bin == plan_.window.begin && at < share_.packs) {
      CUPRIM_DETAIL_UNROLL
      for (int i = 0; i < n; ++i) {
        if (!is_below(bins[i], plan_.bins)) invalid_ = share_.first + n * at + i;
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
  bool checks_;  // whether anyone wants to hear of an invalid index
  block_share share_{};
  std::size_t invalid_ = plan_.layout.count;
};

}  // namespace cuprim::detail
#endif
