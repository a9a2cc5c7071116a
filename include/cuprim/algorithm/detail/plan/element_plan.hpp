// What a scatter asks of the planner, and what it gets back. Both are plain data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/plan/partition.hpp>
#include <cuprim/algorithm/detail/plan/strategy.hpp>
#include <cuprim/atomic/detail/table/shape.hpp>
#include <cuprim/core/detail/index.hpp>

namespace cuprim::detail {

/// The kernel that fills them has a thread for each.
inline constexpr unsigned max_buckets = 1024;
/// A bin, counted from its bucket's first.
using bucket_key = std::uint16_t;
/// In updates. Buckets start on cache lines.
inline constexpr unsigned bucket_alignment = 64;

/// In device memory, and zero at the start of a batch.
struct bucket_offsets {
  static constexpr unsigned max_blocks = 1024;

  unsigned sizes[max_buckets];
  unsigned filled[max_buckets];
  unsigned starts[max_buckets];
  unsigned extent;  // of all the buckets, with their padding
  unsigned chosen_by[max_blocks];
};

/// What the kernel that fills buckets keeps in shared memory. A tile's keys and values follow it.
struct bucket_tile_head {
  unsigned cursors[max_buckets];
  unsigned moves[max_buckets];  // from a position in the tile to one in the buckets
  unsigned warp_totals[32];
};

/// A job's sizes, and what its types cost.
struct scatter_request {
  std::size_t count;
  std::size_t bins;
  slice window;
  unsigned bytes_read;  // for each update
  slot_sizes slot;
  unsigned threads;
  unsigned atomics_per_update;
  unsigned word_bytes;
  bool only_counts;
  /// The packs that a thread can hold while it fills buckets; 0 if there can be no buckets.
  unsigned bucket_packs;
  unsigned bucket_value_bytes;
  bool reads_once = false;  // since an index costs more than an atomic in global memory

  /// An update of several words gains from any merging, so it never goes directly.
  [[nodiscard]] bool has_direct() const { return atomics_per_update == 1; }
  /// What the updates touch of the window's totals.
  [[nodiscard]] std::size_t output_bytes() const {
    return window.size() * atomics_per_update * word_bytes;
  }
};

/// More passes over the input, each for a smaller part of the output, trade reading for misses.
struct pass_option {
  unsigned passes;
  unsigned min_misses;  // among one sampled update a thread, for it to pay
  unsigned nearby;      // a miss this few bins from its neighbour is cheap, and does not count
};

struct bucket_option {
  unsigned count;        // none if they cannot pay
  unsigned shift;        // a bucket has 2^shift bins
  unsigned min_misses;   // among one sampled update a thread, for them to pay
  unsigned min_percent;  // of the sampled updates in the window; with fewer misses, keys are hot
  unsigned tile_packs;   // how many a block sorts at once
  bucket_offsets* offsets;
};

/// What each block of a kernel is told, beside the partition.
struct block_plan {
  std::size_t bins;  // indices from here up are invalid
  slice window;      // the bins to update
  table_shape shape;
  unsigned passes;  // the fewest possible
  /// The strategy of every block, or `automatic` if each must choose from a sample.
  strategy settled;
  /// Whether the table holds every bin, and gets so many updates that only bank conflicts can make
  /// it lose.
  bool table_is_busy;
  unsigned flush_period;  // in packs
  pass_option more_passes;
  bucket_option buckets;
  /// If the output outgrows the L2 cache, how many scattered bins stay there; otherwise 0.
  unsigned cached_bins;
  unsigned* strategies_run;  // see `plan_overrides`

  template <class Index>
  [[nodiscard]] CUPRIM_HOST_DEVICE bool covers(Index bin) const {
    return detail::is_below(bin, window.end) && !detail::is_below(bin, window.begin);
  }
};

struct launch_shape {
  unsigned blocks;
  unsigned threads;
  unsigned shared_bytes;
};

/// The two kernels that follow if any block chooses buckets, and their scratch memory.
struct bucket_stages {
  std::size_t batch;  // in updates
  std::size_t room;   // the same, with the buckets' padding
  std::size_t scratch_bytes;
  launch_shape fill;
  launch_shape drain;
  block_plan each;    // for the bins of one bucket
  unsigned overhead;  // of clearing and flushing a bucket's tables, in updates
};

struct scatter_plan {
  enum class kernel { short_input, counters, table };

  kernel kind;
  launch_shape launch;
  block_plan block;
  bucket_stages buckets;  // if `block.buckets.count` is not 0
};

}  // namespace cuprim::detail
