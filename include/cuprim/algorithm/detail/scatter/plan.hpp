// Sizes the scatter kernel's launch from the sizes of its input and output.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/storage.hpp>
#include <cuprim/algorithm/detail/source/pack.hpp>
#include <cuprim/atomic/detail/table/shape.hpp>
#include <cuprim/core/detail/index.hpp>
#include <cuprim/runtime/detail/device_limits.hpp>
#include <cuprim/runtime/detail/parallel.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

inline constexpr int scatter_pack = 4;
inline constexpr unsigned scatter_max_threads = 1024;

/// Wide partial sums need the registers of two threads.
template <class Target>
inline constexpr unsigned scatter_threads =
    sizeof(typename Target::partial) > 16 ? scatter_max_threads / 2 : scatter_max_threads;

inline constexpr std::size_t max_short_input = 16384;  // elements for each multiprocessor

/// How many updates each thread tries the table on; see `choose_strategy`.
inline constexpr unsigned table_samples = 8;

/// A block counts its elements, and a table its bins, in 32 bits.
inline constexpr std::size_t max_per_block = std::size_t{1} << 31U;

/// A byte for each element of a block's step; see `scatter_block::compact`.
inline constexpr unsigned compaction_bytes = scatter_pack * scatter_max_threads;

/// The L1 cache holds the loads in flight, and has what the table leaves of their common memory.
inline unsigned max_table_bytes(const device_limits& device) {
  return lesser(device.max_shared_bytes, 195 * 1024) - compaction_bytes;
}

/// More passes over the input, each for a smaller part of the output, trade reading for misses.
/// Only a block can tell whether that pays, since it depends on the indices.
struct pass_option {
  unsigned passes;
  unsigned min_misses;  // among one sampled update a thread, for it to pay
  unsigned nearby;      // a miss this few bins from its neighbour is cheap, and does not count
};

/// A block's part of the input. Contiguous parts keep blocks on different bins when the indices are
/// sorted.
struct block_share {
  std::size_t first;  // a position
  unsigned packs;

  __device__ static block_share of(const pack_layout& layout) {
    // Whole warps' worth of packs, so that loads stay aligned to cache lines.
    const std::size_t each = ceil_div(layout.packs, gridDim.x * warp_lanes) * warp_lanes;
    const std::size_t first_pack = lesser(each * blockIdx.x, layout.packs);
    return {layout.head + scatter_pack * first_pack,
            static_cast<unsigned>(lesser(each, layout.packs - first_pack))};
  }

  /// For a share that is not empty. Comparing with the last, as `position_of` does, saves a
  /// register.
  [[nodiscard]] __device__ bool has(unsigned pack) const { return pack <= packs - 1; }

  /// Packs beyond the last are loaded as the last one again, and not used.
  [[nodiscard]] __device__ std::size_t position_of(unsigned pack) const {
    return first + scatter_pack * lesser(pack, packs - 1);
  }
};

/// Calls `visit(element, position)` for this thread's part of `range`, in blocks of
/// `scatter_max_threads` that stride over it together.
template <class View, class Visit>
__device__ void stream_elements(const View& range, const pack_layout& layout, Visit visit) {
  const std::size_t first = std::size_t{blockIdx.x} * scatter_max_threads + threadIdx.x;
  const std::size_t step = std::size_t{gridDim.x} * scatter_max_threads;
  const auto fetch = [&](std::size_t pack) {
    return detail::fetch_pack<scatter_pack>(
        range, layout.head + scatter_pack * lesser(pack, layout.packs - 1));
  };
  detail::read_ahead(first, step, layout.packs, fetch, [&](const auto& items, std::size_t pack) {
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < scatter_pack; ++i) visit(items[i], layout.head + scatter_pack * pack + i);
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

/// The bins of `window` that an `Index` can name.
template <class Index>
slice reachable_part(slice window) {
  return {detail::reachable<Index>(window.begin), detail::reachable<Index>(window.end)};
}

struct scatter_plan {
  pack_layout layout;
  std::size_t bins;  // indices from here up are invalid
  slice window;      // the bins to update; others are left to another launch
  unsigned blocks;
  unsigned threads;
  table_shape shape;
  unsigned passes;  // the fewest possible
  pass_option option;
  unsigned flush_period;  // see `strategy::periodic_flush`
  bucket_option buckets;

  template <class Index>
  [[nodiscard]] __device__ bool covers(Index bin) const {
    return detail::is_below(bin, window.end) && !detail::is_below(bin, window.begin);
  }
};

// Costs are in bytes that could be read in the same time, as measured on Hopper.
inline constexpr std::size_t cached_atomic_cost = 44;
inline constexpr std::size_t uncached_atomic_cost = 128;

/// One pass that misses the table this often takes as long as two that never do.
template <class Target>
inline constexpr unsigned bearable_miss_percent = Target::atomics_per_update == 1 ? 20 : 3;

template <class Target>
pass_option consider_passes(const device_limits& device, const table_shape& shape,
                            std::size_t count, std::size_t element_bytes, std::size_t width) {
  if (shape.tagged_slots == 0) return {};
  // Parts that fit the table save an atomic in the L2 cache.
  if (shape.direct_keys != 0) {
    const auto passes = static_cast<unsigned>(ceil_div(width, shape.direct_keys));
    // A sample misses more often, since it leaves most tagged slots unclaimed.
    const unsigned percent = (passes - 1) * bearable_miss_percent<Target> * 4 / 3;
    return {passes, scatter_threads<Target> * percent / 100, 32};
  }
  // Parts that fit the L2 cache save a trip to memory, if each sector is due several updates.
  const std::size_t output_bytes = width * Target::bytes_per_bin;
  if (count < output_bytes / 8) return {};
  // Smaller parts miss less, but are not worth a third pass where two nearly do.
  const std::size_t fifths = ceil_div(output_bytes, device.l2_bytes / 5);
  const std::size_t passes = ceil_div(fifths, fifths <= 6 ? 3 : 2);
  const std::size_t cost = passes * greater(element_bytes, 6);
  const std::size_t miss_cost = uncached_atomic_cost * Target::atomics_per_update;
  if (cost >= miss_cost) return {};
  return {static_cast<unsigned>(passes),
          static_cast<unsigned>(scatter_threads<Target> * cost / miss_cost), 1U << 16U};
}

/// A table larger than its block's input costs more to clear and flush than it can save.
template <class Target>
table_shape table_for(const device_limits& device, std::size_t width, std::size_t per_block) {
  using cells = typename Target::cells;
  const unsigned least = detail::greater(min_table_bytes<cells>, 4096);
  const unsigned most = max_table_bytes(device);
  const table_shape shape = detail::shape_for<cells>(
      width, static_cast<unsigned>(lesser(greater(3 * per_block, least), most)));
  if (shape.tagged_slots == 0 || shape.direct_keys == 0 || 3 * per_block < most) return shape;
  // Starving the L1 cache costs less than another pass.
  const table_shape stretched =
      detail::shape_for<cells>(width, device.max_shared_bytes - compaction_bytes);
  const bool saves_a_pass =
      width * (100 - bearable_miss_percent<Target>) / 100 <= stretched.slot_count() ||
      ceil_div(width, stretched.direct_keys) < ceil_div(width, shape.direct_keys);
  return saves_a_pass ? stretched : shape;
}

template <class Target>
scatter_plan plan_short_scatter(const device_limits& device, std::size_t count, std::size_t bins,
                                slice window) {
  const std::size_t width = window.end - window.begin;
  const std::size_t each = ceil_div(count, device.multiprocessors);
  const bool tiny = each <= scatter_max_threads;
  scatter_plan plan{};
  plan.bins = bins;
  plan.window = window;
  plan.threads = tiny ? 256 : scatter_threads<Target>;
  plan.blocks =
      tiny ? static_cast<unsigned>(ceil_div(count, plan.threads)) : device.multiprocessors;
  // With more bins than elements, a table can only catch the hottest keys.
  plan.shape = detail::table_for<Target>(device, width, tiny || width > each ? 0 : each);
  return plan;
}

/// `element_bytes` is what must be read for each update.
template <class Target>
scatter_plan plan_long_scatter(const device_limits& device, const pack_layout& layout,
                               std::size_t element_bytes, std::size_t bins, slice window) {
  const std::size_t width = window.end - window.begin;
  scatter_plan plan{};
  plan.layout = layout;
  plan.bins = bins;
  plan.window = window;
  plan.passes = static_cast<unsigned>(greater(ceil_div(width, max_per_block), 1));
  // One block a multiprocessor makes the largest tables, and the fewest to flush.
  plan.threads = scatter_threads<Target>;
  // Sorted indices leave many blocks outside a window on part of the bins, and those can make way
  // for others. With many windows, the extra tables cost as much as that saves.
  const unsigned waves = width > bins / 5 && width < bins / 3 * 2 ? 2 : 1;
  plan.blocks = static_cast<unsigned>(
      greater(ceil_div(layout.count, max_per_block), waves * device.multiprocessors));
  plan.shape = detail::table_for<Target>(device, width, ceil_div(layout.count, plan.blocks));
  plan.option =
      detail::consider_passes<Target>(device, plan.shape, layout.count, element_bytes, width);
  plan.flush_period =
      round_up(greater(plan.shape.tagged_slots * 3 / 2, 12 * plan.threads), plan.threads);
  return plan;
}

}  // namespace cuprim::detail
#endif
