// One block's share of a long scatter: a contiguous part of the input, streamed through a combiner.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/sizes.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/storage.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/table/sample.hpp>
#include <cuprim/atomic/detail/table/combiner.hpp>
#include <cuprim/core/detail/index.hpp>
#include <utility>

#ifdef __CUDACC__
namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

/// `Indices` and `Values` are views.
template <class Destination, class Indices, class Values>
class scatter_block {
  using accumulator = typename Destination::accumulator_type;
  using index = typename Indices::value_type;
  using item = typename combiner<Destination>::item;
  static constexpr int n = pack_width;

  struct pack {
    decltype(detail::fetch_pack<n>(std::declval<const Indices&>(), 0)) indices;
    decltype(detail::fetch_pack<n>(std::declval<const Values&>(), 0)) values;
  };

 public:
  __device__ scatter_block(void* storage, const Destination& to, const Indices& indices,
                           const Values& values, const block_plan& plan)
      : table_(storage, plan.shape, to, {threadIdx.x, blockDim.x}),
        spare_(static_cast<unsigned*>(storage) + plan.shape.bytes() / sizeof(unsigned)),
        indices_(indices),
        values_(values),
        plan_(plan) {}

  /// Takes this block's share. Returns whether this thread met an invalid index there.
  __device__ bool run(const partition& items) {
    if (has_edge(items)) commit_one(items.edge_position(threadIdx.x));
    share_ = block_share::of(items);
    if (share_.packs == 0) return false;
    using sample = share_sample<Destination, Indices>;
    const bool samples = plan_.settled == strategy::automatic && sample::is_possible(share_);
    const strategy chosen = samples ? sample(indices_, share_, plan_).choose(table_, spare_)
                            : plan_.settled == strategy::automatic ? strategy::table
                                                                   : plan_.settled;
    detail::note_strategy(plan_, chosen);

    if constexpr (accumulator::atomics_per_update == 1) {
      if (chosen == strategy::direct)
        return direct_updates<Destination, Indices, Values>(indices_, plan_,
                                                            items.share_of(blockIdx.x))
            .run(table_.to(), values_);
    }
    if (has_buckets<Destination, Values> && chosen == strategy::buckets) {
      size_buckets();
      return met_invalid_;
    }
    for (unsigned left = share_.packs; left != 0; left -= share_.packs) {
      // The sample's keys keep their slots, which rare keys would otherwise get to first.
      if (!samples || chosen != strategy::table) table_.open(plan_.window.begin);
      run_passes({share_.first,
                  chosen == strategy::periodic_flush ? lesser(plan_.flush_period, left) : left},
                 chosen == strategy::passes ? plan_.more_passes.passes : plan_.passes, 0);
      share_.first += n * share_.packs;
    }
    return met_invalid_;
  }

  /// Applies the updates in `share`, whose indices count from bin `base`.
  __device__ void stream(block_share share, unsigned passes, std::size_t base) {
    table_.open(base + plan_.window.begin);
    run_passes(share, passes, base);
  }

 private:
  /// As `stream`, with the table open for the first pass.
  __device__ void run_passes(block_share share, unsigned passes, std::size_t base) {
    share_ = share;
    // Each part fills the table, which leaves a small last one that costs less than a whole pass. A
    // part has at most `max_per_block` bins, so its width is kept in 32 bits: the kernel for exact
    // sums uses every register, and one more would spill in its main loop.
    const auto width = static_cast<unsigned>(
        greater(ceil_div(plan_.window.size(), passes), plan_.shape.direct_keys));
    std::size_t first_bin = plan_.window.begin;
    while (true) {
      sweep(first_bin, static_cast<unsigned>(lesser(plan_.window.end - first_bin, width)));
      table_.flush();
      __syncthreads();
      first_bin += width;
      if (first_bin >= plan_.window.end) return;
      table_.open(base + first_bin);
    }
  }

  __device__ void commit_one(std::size_t position) {
    const index bin = detail::element(indices_, position);
    if (!plan_.covers(bin)) return;
    table_.to().commit(static_cast<std::size_t>(bin),
                       table_.to().accumulator.lift(detail::element(values_, position)));
  }

  /// Adds this block's share to the sizes of the buckets.
  __device__ void size_buckets() {
    bucket_sizes sizes(spare_, plan_.buckets.shift);
    const auto width = static_cast<unsigned>(plan_.window.size());
    const auto fetch = [&](unsigned at) {
      return detail::fetch_pack<n>(indices_, share_.position_of(at));
    };
    detail::read_ahead(
        threadIdx.x, blockDim.x, share_.packs, fetch, [&](const auto& bins, unsigned at) {
          for (const unsigned key : keys_of(bins, at, plan_.window.begin, width).items) {
            if (key != no_key) sizes.count(key);
          }
        });
    sizes.publish(*plan_.buckets.offsets);
  }

  [[nodiscard]] __device__ pack load(unsigned at) const {
    const std::size_t position = share_.position_of(at);
    return {detail::fetch_pack<n>(indices_, position), detail::fetch_pack<n>(values_, position)};
  }

  /// One pass over the block's input, which updates `width` bins from `first_bin`.
  __device__ void sweep(std::size_t first_bin, unsigned width) {
    pack next = load(threadIdx.x);
    for (unsigned at = threadIdx.x; share_.has(at - lane_id()); at += blockDim.x) {
      const pack current = next;
      next = load(at + blockDim.x);
      combine(current, keys_of(current.indices, at, first_bin, width));
    }
  }

  template <class Pack>
  __device__ array<unsigned, n> keys_of(const Pack& bins, unsigned at, std::size_t first_bin,
                                        unsigned width) {
    const unsigned limit = share_.has(at) ? width : 0;
    array<unsigned, n> keys;
    index_word<index> highest = 0;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < n; ++i) {
      const index bin = bins[i];
      keys[i] = detail::key_in(bin, first_bin, limit);
      highest = detail::greater(highest, static_cast<index_word<index>>(bin));
    }
    met_invalid_ = met_invalid_ || !detail::is_below(highest, detail::reachable<index>(plan_.bins));
    return keys;
  }

  __device__ void combine(const pack& elements, const array<unsigned, n>& keys) {
    static_assert(n == 4);
    const auto make = [&](int i) {
      return item{keys[i], table_.to().accumulator.lift(elements.values[i])};
    };
    array<item, n> items{{make(0), make(1), make(2), make(3)}};
    const auto repeats = [&](int i) { return keys[i] == keys[i - 1] && keys[i] != no_key; };

    // Merging is tried only where it is likely to pay. Runs inside a pack merge first; only its
    // last can go on in other lanes and packs.
    const bool has_runs = __popc(__ballot_sync(full_warp, repeats(1) || repeats(3))) >= 8;
    if (has_runs) {
      CUPRIM_DETAIL_UNROLL
      for (int i = 1; i < n; ++i) {
        if (repeats(i) && table_.to().accumulator.combine(items[i].value, items[i - 1].value)) {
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

  combiner<Destination> table_;
  unsigned* spare_;
  const Indices& indices_;
  const Values& values_;
  const block_plan& plan_;
  block_share share_{};
  bool met_invalid_ = false;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
