// Lists the positions that share each index: a counting sort with no scan, since the order of the
// groups does not matter. Rows are wide enough that this costs little beside reading them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/bin_map/scratch_bins.hpp>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/atomic/warp_atomic.hpp>
#include <cuprim/core/detail/index.hpp>

namespace cuprim::detail {

/// A larger group is split into pieces of this many rows, so that threads get even work.
inline constexpr std::uint32_t piece_rows = 128;

/// Rows are counted in 32 bits, which halves the random traffic.
inline constexpr std::size_t max_grouped_rows = UINT32_MAX - 1;
inline constexpr std::uint32_t no_number = UINT32_MAX;

struct row_piece {
  std::size_t bin;
  std::uint32_t first;  // in `order`
  std::uint32_t count;
  std::uint32_t split;  // the group's number among those that are split, or `no_number`
};

struct row_groups {
  struct totals {
    std::uint32_t rows;
    std::uint32_t long_pieces;
    std::uint32_t short_pieces;
    std::uint32_t splits;
  };

  bin_directory directory;
  // These three are by slot.
  std::uint32_t* counts;
  std::uint32_t* firsts;
  std::uint32_t* first_pieces;
  totals* used;
  std::uint32_t* ranks;  // of each position within its group
  std::uint32_t* order;  // positions, group by group
  row_piece* pieces;
  std::size_t max_pieces;
  std::size_t* split_bins;

  /// Long pieces fill the array from its start, and short ones from its end. They are taken in that
  /// order, so that no long one is left running after the rest. Null beyond the last.
  [[nodiscard]] CUPRIM_HOST_DEVICE const row_piece* piece(std::size_t number) const {
    if (number < used->long_pieces) return pieces + number;
    number -= used->long_pieces;
    return number < used->short_pieces ? pieces + (max_pieces - 1 - number) : nullptr;
  }
};

/// Takes `count` consecutive numbers from a counter, and returns the first.
CUPRIM_HOST_DEVICE inline std::uint32_t take(std::uint32_t& counter, std::uint32_t count) {
#ifdef __CUDA_ARCH__
  return cuprim::warp_atomic(&counter, count, op::add{});
#else
  return cuprim::atomic_add(&counter, count);
#endif
}

template <class Indices, class Reporter>
struct rank_row {
  row_groups all;
  Indices indices;
  std::size_t bins;
  Reporter reporter;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t bin = detail::checked_bin(indices, i, bins, reporter);
    all.ranks[i] = bin == no_bin ? no_number : take(all.counts[all.directory.slot_of(bin)], 1);
  }
};

/// Gives a group its place in the order and its pieces, and describes the first of those.
struct reserve_group {
  row_groups all;

  CUPRIM_HOST_DEVICE void operator()(std::size_t slot) const {
    const std::uint32_t count = all.counts[slot];
    if (count == 0) return;
    const std::size_t bin = all.directory.bin_at(slot);
    const std::uint32_t first = all.firsts[slot] = take(all.used->rows, count);
    const auto piece = all.first_pieces[slot] = static_cast<std::uint32_t>(
        count > piece_rows / 4 ? take(all.used->long_pieces, ceil_div(count, piece_rows))
                               : all.max_pieces - 1 - take(all.used->short_pieces, 1));
    const std::uint32_t split = count > piece_rows ? take(all.used->splits, 1) : no_number;
    if (split != no_number) all.split_bins[split] = bin;
    all.pieces[piece] = {bin, first, lesser(count, piece_rows), split};
  }
};

template <class Indices>
struct list_row {
  row_groups all;
  Indices indices;
  slice window;  // of slots

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const std::uint32_t rank = all.ranks[i];
    const auto bin = static_cast<std::size_t>(detail::element(indices, i));
    if (rank == no_number) return;
    const std::size_t slot = all.directory.slot_of(bin);
    if (slot - window.begin >= window.size()) return;
    const std::uint32_t place = all.firsts[slot] + rank;
    all.order[place] = static_cast<std::uint32_t>(i);
    if (rank == 0 || rank % piece_rows != 0) return;
    row_piece* const pieces = all.pieces + all.first_pieces[slot];
    pieces[rank / piece_rows] = {bin, place, lesser(all.counts[slot] - rank, piece_rows),
                                 pieces->split};
  }
};

/// The order is written at random, which is several times faster for a part that fits the L2 cache.
inline unsigned listing_passes(const gpu& executor, std::size_t bytes) {
  const std::size_t passes = ceil_div(bytes, gpu_internals::planning(executor).limits.l2_bytes / 2);
  return passes <= 8 ? static_cast<unsigned>(passes) : 1;
}
inline unsigned listing_passes(const cpu& /*executor*/, std::size_t /*bytes*/) { return 1; }

inline namespace CUPRIM_DETAIL_COMPILER {

/// Owns the memory for grouping `count` indices of `bins` bins.
template <class Executor>
class row_grouping {
 public:
  row_grouping(const Executor& executor, std::size_t count, std::size_t bins)
      : directory_(executor, count, bins),
        counts_(executor, directory_.size()),
        used_(executor, 1),
        lists_(executor, 2 * (count + directory_.size())),
        split_bins_(executor, lesser(count / piece_rows, bins)),
        pieces_(executor, lesser(count, bins + count / piece_rows)),
        count_(count),
        bins_(bins) {}

  // Only the executor's memory knows the true numbers.
  [[nodiscard]] std::size_t max_pieces() const { return pieces_.size(); }
  [[nodiscard]] std::size_t max_splits() const { return split_bins_.size(); }

  template <class Indices, class Reporter>
  row_groups group(const Executor& executor, const Indices& indices, const Reporter& reporter) {
    std::uint32_t* const by_slot = lists_.data() + 2 * count_;
    const row_groups all{directory_,
                         counts_.data(),
                         by_slot,
                         by_slot + directory_.size(),
                         used_.data(),
                         lists_.data(),
                         lists_.data() + count_,
                         pieces_.data(),
                         pieces_.size(),
                         split_bins_.data()};
    cuprim::fill(executor, counts_, 0);
    cuprim::fill(executor, used_, {});
    detail::run_for_each(executor, count_,
                         rank_row<Indices, Reporter>{all, indices, bins_, reporter});
    detail::run_for_each(executor, directory_.size(), reserve_group{all});
    const unsigned passes = detail::listing_passes(executor, count_ * sizeof(std::uint32_t));
    for (unsigned pass = 0; pass < passes; ++pass) {
      detail::run_for_each(
          executor, count_,
          list_row<Indices>{all, indices, detail::slice_of(directory_.size(), passes, pass)});
    }
    return all;
  }

 private:
  owned_directory<Executor> directory_;
  scratch<std::uint32_t, Executor> counts_;
  scratch<row_groups::totals, Executor> used_;
  scratch<std::uint32_t, Executor> lists_;
  scratch<std::size_t, Executor> split_bins_;
  scratch<row_piece, Executor> pieces_;
  std::size_t count_;
  std::size_t bins_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
