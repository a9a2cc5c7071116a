// The sizes, costs and limits that the planner is tuned by. Whatever depends on the size of a chip
// is a function of its `device_limits`. The ratios between costs were measured on Hopper.
#pragma once

#include <cstddef>
#include <cuprim/core/config.hpp>
#include <cuprim/runtime/detail/device_limits.hpp>

namespace cuprim::detail::tuning {

// Blocks

inline constexpr unsigned max_threads = 1024;

inline namespace CUPRIM_DETAIL_COMPILER {

/// For kernels that hold several updates in each thread. A block of 256 leaves its threads as many
/// registers as any function can take.
inline constexpr unsigned busy_threads = CUPRIM_DETAIL_UNBOUNDED_CALLS ? 256 : max_threads;

/// A partial wider than 16 bytes needs the registers of two threads.
constexpr unsigned threads_for(std::size_t partial_bytes) {
  return partial_bytes > 16 ? lesser(busy_threads, max_threads / 2) : busy_threads;
}

}  // namespace CUPRIM_DETAIL_COMPILER

/// Up to this many updates for each multiprocessor, setting up a large table costs more than it
/// saves.
inline constexpr std::size_t max_short_share = 16384;
/// With at most one update for each of a large block's threads, small blocks spread the work
/// better.
inline constexpr unsigned tiny_threads = 256;

// Tables

/// Shared memory that a block keeps beside its table, for the sample's sketch and the bucket sizes.
inline constexpr unsigned spare_shared_bytes = 4096;
inline constexpr unsigned min_table_bytes = 4096;
/// A table of more bytes than this for each update costs more to clear and flush than it can save.
inline constexpr unsigned table_bytes_per_update = 3;
/// Replicas in a bucket's table are not worth clearing and flushing beyond this size.
inline constexpr unsigned replicated_bucket_bytes = 32768;

inline unsigned largest_table_bytes(const device_limits& chip) {
  return chip.max_shared_bytes - spare_shared_bytes;
}

/// The L1 cache holds the loads in flight, and has what shared memory leaves of their common store.
/// Chips split it in steps of 32 KiB. A large one can spare a step, and a small one cannot.
inline unsigned usual_table_bytes(const device_limits& chip) {
  constexpr unsigned step = 32768;
  return largest_table_bytes(chip) - (chip.max_shared_bytes >= 5 * step ? step : 0);
}

/// With this many updates of each bin in a block's share, a table that holds them all always pays.
inline constexpr unsigned busy_table = 8;
inline constexpr unsigned busy_small_table = 4;
/// With fewer replicas than this, keys that are a multiple of 32 apart crowd a few banks.
inline constexpr unsigned sure_replicas = 8;

/// One pass that misses the table this often takes as long as two that never do.
constexpr unsigned bearable_miss_percent(unsigned atomics_per_update) {
  return atomics_per_update == 1 ? 20 : 3;
}

/// A sample misses more often than a whole pass would, since it leaves most tagged slots unclaimed.
constexpr unsigned sampled_miss_percent(unsigned atomics_per_update) {
  return bearable_miss_percent(atomics_per_update) * 4 / 3;
}

/// How often a table is flushed if the keys move on: in packs for its slots, and for each thread.
inline constexpr unsigned flush_packs_per_100_slots = 150;
inline constexpr unsigned min_flush_packs_each = 12;

/// A part of an output takes two fifths of the L2 cache, or three if that saves a third pass.
inline std::size_t cached_parts(const device_limits& chip, std::size_t output_bytes) {
  const std::size_t fifths = ceil_div(output_bytes, chip.l2_bytes / 5);
  return ceil_div(fifths, fifths <= 6 ? 3 : 2);
}
inline constexpr std::size_t max_bytes_per_cached_update = 8;
/// Hot keys stay in the cache in larger parts, and so take this share of the passes.
inline constexpr unsigned hot_pass_percent = 60;

/// Plain counters are so fast that a few passes of them beat any other strategy.
inline constexpr std::size_t max_counter_passes = 4;
inline constexpr std::size_t max_searched_counter_passes = 2;

// Buckets

/// This many passes that fit the table cost less than buckets do.
constexpr unsigned cheap_passes(unsigned atomics_per_update) {
  return atomics_per_update == 1 ? 3 : 2;
}
/// Fewer buckets would collide as they are counted.
inline constexpr unsigned min_buckets = 32;
/// Keys are hot if they miss the table less than this much as often as even ones would.
inline constexpr unsigned even_miss_percent = 70;
inline std::size_t min_hot_bucket_bytes(const device_limits& chip) {
  return std::size_t{2} * chip.l2_bytes;
}
inline constexpr unsigned max_hot_bucket_passes = 2;
/// Of clearing and flushing a bucket's table, in updates.
constexpr unsigned bucket_overhead(unsigned table_bytes) { return 4096 + table_bytes / 16; }

// Rows

/// A warp's tile is a few batches of its widest field, so that it waits for indices less often.
inline constexpr unsigned batches_per_tile = 4;
inline constexpr unsigned max_tile_rows = 256;

/// Each strip of columns reads the indices again.
inline constexpr unsigned max_strips = 32;
inline constexpr unsigned max_strip_columns = 1024;
/// With this many rows for each bin in a block's share, a table that holds every bin pays, and with
/// the second number for each replica, so do those.
inline constexpr unsigned busy_row_table = 4;
inline constexpr unsigned rows_per_replica = 2;
/// A share of fewer rows than this is over before a sample of it would be.
inline constexpr std::size_t min_sampled_rows = 1024;
/// Up to this many rows for each multiprocessor, several fields gain more from sharing a launch
/// than they would from tables of their own.
inline constexpr std::size_t max_joint_share = 4096;
/// A tagged table has rows of about this many columns, and is no use with fewer than this many
/// rows.
inline constexpr std::size_t tagged_columns = 64;
inline constexpr unsigned min_tagged_rows = 8;
/// It has a row for each this many of a block's, and is taken with no sample if it has one for each
/// this many bins.
inline constexpr unsigned rows_per_tagged_row = 8;
inline constexpr unsigned bins_per_sure_row = 4;
/// With no table, a multiprocessor gets at most this many small blocks.
inline constexpr std::size_t max_direct_blocks = 64;
inline std::size_t min_row_bucket_bytes(const device_limits& chip) {
  return std::size_t{3} * chip.l2_bytes / 2;
}
/// A wider row fills enough of its sector that buckets would move more bytes than they save.
inline constexpr std::size_t max_bucketed_width = 3;

/// Sorting rows also saves clearing and finishing their scratch totals.
constexpr std::size_t min_sorted_width(std::size_t total_bytes) {
  return total_bytes == 0 ? 96 : total_bytes <= 8 ? 32 : 12;
}
inline constexpr std::size_t min_uncached_sorted_width = 64;
inline constexpr std::size_t min_uncached_rows_per_bin = 8;
/// With no totals to save, only rows that share a bin repay being sorted.
inline constexpr std::size_t min_sorted_rows_per_bin = 2;
/// Sorting takes nine launches.
inline std::size_t min_sorted_elements(const device_limits& chip) {
  return std::size_t{128} * 1024 * chip.multiprocessors;
}
inline constexpr std::size_t min_sorted_host_width = 16;

// Segments

/// In a block of the kernel that walks segments.
inline constexpr unsigned walking_warps = 4;
/// How many such blocks a multiprocessor has registers for, given the size of a lane's states.
constexpr unsigned walking_blocks(std::size_t state_bytes, bool only_compares) {
  return state_bytes <= 8 ? 8 : state_bytes <= 16 || only_compares ? 6 : state_bytes <= 32 ? 5 : 4;
}
/// A share leaves two rows of states, so it must be well longer than that.
inline constexpr unsigned min_share_steps = 32;
inline constexpr std::size_t host_share_elements = 65536;
inline constexpr std::size_t max_host_shares = 4096;
/// A warp's share has at least this many elements.
inline constexpr std::size_t min_share_elements = 256;
/// The end of a segment costs as much as 2^this items. Those that are read in packs cost the least.
constexpr unsigned end_bits(bool is_packed) { return is_packed ? 3 : 2; }
/// Each share starts with a search and ends with a join, so one wave of them is fastest. But an end
/// costs less if its segment is empty, so where ends are much of the work, some shares end early.
constexpr std::size_t share_waves(std::size_t item_steps, std::size_t end_steps) {
  return end_steps > item_steps / 2 ? 2 : 1;
}

/// For a statistic, a warp takes this many tiles at once, as long as that leaves this many warps
/// for each multiprocessor.
inline constexpr std::size_t batch_tiles = 2;
inline constexpr std::size_t min_batches = 16;
/// A segment is cut into pieces if it has more than this many tiles, or times the mean length,
/// since its batch would then last far longer than the others.
inline constexpr std::size_t max_whole_tiles = 4;
inline constexpr std::size_t max_over_mean = 4;
/// Its totals then take hundreds of bytes for each column, so it must be far longer.
inline constexpr std::size_t min_long_rows = 512;

// Samples

/// How many indices each thread of a long scatter samples.
inline constexpr int samples = 8;
/// Keys that lie at most this far from that of a lane nearby are local. Their atomics share sectors
/// and pages, so buckets and passes have nothing to add.
inline constexpr unsigned local_distance = 4096;
/// Comparing keys this many positions apart sees that in 1, 2, 3, 4, 6, 8 or 12 interleaved
/// streams.
inline constexpr unsigned local_lag = 24;
/// A miss this few bins from its neighbour's is cheap, and more passes would not save it. The first
/// is for passes that fit the table, and the second for those that fit the L2 cache.
inline constexpr unsigned coalesced_distance = 32;
inline constexpr unsigned cached_distance = 65536;
/// What a bin among scattered ones takes of the L2 cache, which keeps lines in both of its halves.
inline constexpr unsigned cached_bin_bytes = 96;

// Costs, in bytes that could be read in the same time

inline constexpr std::size_t cached_atomic_cost = 44;
inline constexpr std::size_t uncached_atomic_cost = 128;
/// Of one more pass, for each update, however little it reads.
inline constexpr unsigned min_pass_cost = 6;
/// Of sorting one update into its bucket, beyond the traffic.
inline constexpr std::size_t sorting_cost = 12;
/// Of starting and ending a run of updates in a bucket, which wastes parts of sectors.
inline constexpr std::size_t run_cost = 64;

/// Of the kernels that buckets add. It is a fixed time, in which a larger chip reads more.
inline std::size_t bucket_launch_cost(const device_limits& chip) {
  return std::size_t{760'000} * chip.multiprocessors;
}

/// Those kernels are launched even if every block turns them down. Below this many updates, that
/// alone would make a direct scatter noticeably slower than a plain kernel.
inline std::size_t min_bucket_updates(const device_limits& chip) {
  return std::size_t{96} * 1024 * chip.multiprocessors;
}

// Exact sums

/// A block can read this many terms and pick out its own as soon as several could share them,
inline constexpr std::size_t cheap_reread_terms = 32768;
/// and this many as soon as they could be sorted by bucket.
inline constexpr std::size_t max_reread_terms = 65536;
/// A table must hold a few whole rows. Wider ones gain more from being sorted.
inline constexpr std::size_t max_owned_width = 64;
/// Fetching a narrower row by its position would waste most of a sector, so buckets hold it whole.
inline constexpr std::size_t max_carried_row_bytes = 12;
/// Owners round every bin, so with more than this many for each term a hash table is faster.
inline constexpr std::size_t max_owned_cells_per_term = 16;
/// Doubles reach more limbs than a table has room for. Plans count on this many planes, which hold
/// terms that span 250 binades.
inline constexpr unsigned expected_planes = 12;
/// Reading the input once for each tableful of bins, up to this often, costs less than sorting it.
inline constexpr unsigned max_owner_passes = 3;
/// Blocks that take strips of the same rows share their sectors in the L2 cache, as long as they
/// keep in step. A strip has a multiple of this many columns.
inline constexpr unsigned min_owned_strip = 4;
inline constexpr unsigned max_owned_strips = 4;
/// Few buckets are filled fastest, but each multiprocessor needs nearly two.
inline std::size_t min_owned_buckets(const device_limits& chip) {
  return chip.multiprocessors * 15 / 8;
}
/// A block should get about this many terms, to repay clearing and rounding its table.
inline constexpr std::size_t min_owned_terms = 8192;

/// A sum of a whole array gets a block for each this many terms, up to one for each multiprocessor.
inline constexpr std::size_t whole_block_terms = 16384;

// Scratch memory

/// Longer inputs go through the buckets in batches.
inline constexpr std::size_t max_bucket_bytes = std::size_t{512} << 20U;
/// For the limbs of buckets that several blocks share. With less, larger buckets go to one block.
inline constexpr std::size_t max_shared_limb_bytes = std::size_t{320} << 20U;
/// Totals for more bins than fit in this are made a part at a time.
inline constexpr std::size_t max_totals_bytes = std::size_t{1} << 30U;
/// Each part reads all of the input, so parts that are very small or very many are refused.
inline constexpr std::size_t min_totals_bytes = std::size_t{1} << 20U;
inline constexpr std::size_t max_totals_parts = 256;
}  // namespace cuprim::detail::tuning
