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
  using direct = direct_updates<Destination, Indices, Values>;
  static constexpr int n = pack_width;
  static constexpr unsigned max_compacted_percent =
      tuning::max_compacted_percent(accumulator::atomics_per_update);
  static_assert(n * tuning::max_threads <= tuning::spare_shared_bytes);

  struct pack {
    decltype(detail::fetch_pack<n>(std::declval<const Indices&>(), 0)) indices;
    decltype(detail::fetch_pack<n>(std::declval<const Values&>(), 0)) values;
  };

 public:
  __device__ scatter_block(void* storage, const Destination& to, const Indices& indices,
                           const Values& values, const block_plan& plan)
      : table_(storage, plan.shape, to, {threadIdx.x, blockDim.x}),
        spare_(static_cast<std::uint8_t*>(storage) + plan.shape.bytes()),
        indices_(indices),
        values_(values),
        plan_(plan) {}

  /// Takes this block's share of the plan.
  __device__ void run() {
    if (has_edge()) commit_edge();
    share_ = block_share::of(plan_);
    using sample = share_sample<Destination, Indices>;
    const bool samples = plan_.settled == strategy::automatic && sample::is_possible(plan_);
    const strategy unsampled =
        plan_.settled == strategy::automatic ? strategy::table : plan_.settled;
    const auto [chosen, is_sparse, takes_turns] =
        samples ? sample(indices_, share_, plan_).choose(table_, spare_)
                : block_choice{unsampled, false, false};
    if (share_.packs == 0 && !takes_turns) return;
    is_sparse_ = is_sparse;
    detail::note_strategy(plan_, chosen);

    if constexpr (accumulator::atomics_per_update == 1) {
      if (chosen == strategy::direct) {
        took_turns_ = takes_turns;
        met_invalid_ = direct(indices_, plan_, positions()).run(table_.to(), values_);
        return;
      }
    }
    if (has_buckets<Destination, Values> && chosen == strategy::buckets) return size_buckets();
    for (unsigned left = share_.packs; left != 0; left -= share_.packs) {
      // The sample's keys keep their slots, which rare keys would otherwise get to first.
      if (!samples || chosen != strategy::table) table_.open(plan_.window.begin);
      run_passes({share_.first,
                  chosen == strategy::periodic_flush ? lesser(plan_.flush_period, left) : left},
                 chosen == strategy::passes ? plan_.more_passes.passes : plan_.passes, 0);
      share_.first += n * share_.packs;
    }
  }

  /// The whole block calls it after `run`. If the block met an invalid index, some thread returns
  /// the position of one; the others return the input's size. It is looked for only now, since the
  /// passes have no registers to spare.
  [[nodiscard]] __device__ std::size_t find_invalid() const {
    const auto is_invalid = [&](std::size_t i) {
      return !detail::is_below(detail::element(indices_, i), plan_.bins);
    };
    const bool block_met_one = __syncthreads_or(met_invalid_) != 0;
    if (has_edge() && is_invalid(edge_position())) return edge_position();
    if (!block_met_one) return plan_.layout.count;
    const auto [first, end, stride] = positions();
    for (std::size_t tile = first; tile < end; tile += stride * direct::tile) {
      CUPRIM_DETAIL_NO_UNROLL
      for (std::size_t i = tile + threadIdx.x; i < detail::lesser(tile + direct::tile, end);
           i += blockDim.x) {
        if (is_invalid(i)) return i;
      }
    }
    return plan_.layout.count;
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
      const auto part = static_cast<unsigned>(lesser(plan_.window.end - first_bin, width));
      if (is_sparse_ ||
          std::size_t{part} * 100 / max_compacted_percent < detail::reachable<index>(plan_.bins)) {
        compact(first_bin, part);
      } else {
        sweep(first_bin, part);
      }
      table_.flush();
      __syncthreads();
      first_bin += width;
      if (first_bin >= plan_.window.end) return;
      table_.open(base + first_bin);
    }
  }

  /// What `run` covers, apart from the edge.
  [[nodiscard]] __device__ tiled_positions positions() const {
    const pack_layout& layout = plan_.layout;
    if (took_turns_) {
      return {layout.head + std::size_t{blockIdx.x} * direct::tile, layout.head + n * layout.packs,
              gridDim.x};
    }
    const block_share share = block_share::of(plan_);
    return {share.first, share.first + n * share.packs, 1};
  }

  [[nodiscard]] __device__ bool has_edge() const {
    return blockIdx.x == 0 && threadIdx.x < plan_.layout.edge;
  }
  [[nodiscard]] __device__ std::size_t edge_position() const {
    return plan_.layout.edge_position(threadIdx.x);
  }

  __device__ void commit_edge() {
    const index bin = detail::element(indices_, edge_position());
    if (!plan_.covers(bin)) return;
    table_.to().commit(static_cast<std::size_t>(bin),
                       table_.to().accumulator.lift(detail::element(values_, edge_position())));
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

  /// `sweep`, for when few elements are in the window: each warp lists those that are, and works on
  /// them a lane each.
  __device__ void compact(std::size_t first_bin, unsigned width) {
    const unsigned lane = lane_id();
    std::uint8_t* const list = spare_ + n * (threadIdx.x - lane);
    unsigned at = threadIdx.x;
    auto ahead = detail::fetch_pack<n>(indices_, share_.position_of(at));
    array<unsigned, n> keys{};
    unsigned listed = 0;
    unsigned taken = 0;

    const auto list_next_packs = [&] {
      keys = keys_of(ahead, at, first_bin, width);
      at += blockDim.x;
      ahead = detail::fetch_pack<n>(indices_, share_.position_of(at));
      listed = taken = 0;
      __syncwarp();
      CUPRIM_DETAIL_UNROLL
      for (int i = 0; i < n; ++i) {
        const unsigned chosen = __ballot_sync(full_warp, keys[i] != no_key);
        if (keys[i] != no_key)
          list[listed + count_bits(chosen & ((1U << lane) - 1))] =
              static_cast<std::uint8_t>(n * lane + as_unsigned(i));
        listed += count_bits(chosen);
      }
      __syncwarp();
    };
    struct choice {
      unsigned key;     // `no_key` if too few are left
      unsigned offset;  // in the share
    };
    // This lane's next element. Its key comes from the lane that listed it, since a streamed index
    // may have left the cache by now.
    const auto take = [&] {
      choice next{no_key, 0};
      for (unsigned served = 0;; list_next_packs()) {
        const unsigned more = lesser(warp_lanes - served, listed - taken);
        const bool takes = lane - served < more;
        const unsigned entry = takes ? list[taken + lane - served] : 0;
        unsigned key = 0;
        CUPRIM_DETAIL_UNROLL
        for (unsigned i = 0; i < n; ++i) {
          const unsigned theirs = __shfl_sync(full_warp, keys[i], static_cast<int>(entry / n));
          if (entry % n == i) key = theirs;
        }
        if (takes) next = {key, n * (at - blockDim.x - lane) + entry};
        served += more;
        taken += more;
        if (served == warp_lanes || !share_.has(at - lane)) return next;
      }
    };

    // A value is read one round before it is used.
    unsigned key = no_key;
    auto term = detail::fetch_pack<1>(values_, share_.first);
    do {
      const choice next = take();
      const item update{key, table_.to().accumulator.lift(term[0])};
      key = next.key;
      term = detail::fetch_pack<1>(values_, share_.first + next.offset);
      table_.template commit<1>({{table_.template store<true>(table_.merge_lanes(update))}});
    } while (__any_sync(full_warp, key != no_key));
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
  std::uint8_t* spare_;
  const Indices& indices_;
  const Values& values_;
  const block_plan& plan_;
  block_share share_{};
  bool met_invalid_ = false;
  bool is_sparse_ = false;
  bool took_turns_ = false;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
