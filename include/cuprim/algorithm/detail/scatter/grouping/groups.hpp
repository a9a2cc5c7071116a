// Lists the positions that share each index: a counting sort with no scan, since the order of the
// groups does not matter. Rows are wide enough that this costs little beside reading them.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/bin_map/scratch_bins.hpp>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/atomic/warp_atomic.hpp>
#include <cuprim/core/detail/index.hpp>

namespace cuprim::detail {

/// A larger group is split into pieces of this many rows, so that threads get even work.
inline constexpr std::size_t piece_rows = 128;

struct row_piece {
  std::size_t bin;
  std::size_t first;  // in `order`
  std::size_t count;
  std::size_t split;  // the group's number among those that are split, or `no_bin`
};

struct row_groups {
  struct group {
    std::size_t count;
    std::size_t first;
    std::size_t split;
  };

  struct totals {
    std::size_t rows;
    std::size_t pieces;
    std::size_t splits;
  };

  bin_directory directory;
  group* groups;  // by slot
  totals* used;
  std::size_t* ranks;  // of each position within its group
  std::size_t* order;  // positions, group by group
  row_piece* pieces;
  std::size_t* split_bins;
};

/// Takes `count` consecutive numbers from a counter, and returns the first.
CUPRIM_HOST_DEVICE inline std::size_t take(std::size_t& counter, std::size_t count) {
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
    all.ranks[i] = bin == no_bin ? no_bin : take(all.groups[all.directory.slot_of(bin)].count, 1);
  }
};

struct reserve_group {
  row_groups all;

  CUPRIM_HOST_DEVICE void operator()(std::size_t slot) const {
    row_groups::group& group = all.groups[slot];
    if (group.count == 0) return;
    group.first = take(all.used->rows, group.count);
    group.split = group.count > piece_rows ? take(all.used->splits, 1) : no_bin;
    if (group.split != no_bin) all.split_bins[group.split] = all.directory.bin_at(slot);
  }
};

template <class Indices>
struct list_row {
  row_groups all;
  Indices indices;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t rank = all.ranks[i];
    if (rank == no_bin) return;
    const auto bin = static_cast<std::size_t>(detail::element(indices, i));
    const row_groups::group group = all.groups[all.directory.slot_of(bin)];
    all.order[group.first + rank] = i;
    if (rank % piece_rows != 0) return;
    all.pieces[take(all.used->pieces, 1)] = {bin, group.first + rank,
                                             lesser(group.count - rank, piece_rows), group.split};
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// Owns the memory for grouping `count` indices of `bins` bins.
template <class Executor>
class row_grouping {
 public:
  row_grouping(const Executor& executor, std::size_t count, std::size_t bins)
      : directory_(executor, count, bins),
        groups_(executor, directory_.size()),
        used_(executor, 1),
        lists_(executor, 2 * count + count / piece_rows),
        pieces_(executor, lesser(count, bins + count / piece_rows)),
        count_(count),
        bins_(bins) {}

  // Only the executor's memory knows the true numbers.
  [[nodiscard]] std::size_t max_pieces() const { return pieces_.size(); }
  [[nodiscard]] std::size_t max_splits() const { return lesser(count_ / piece_rows, bins_); }

  template <class Indices, class Reporter>
  row_groups group(const Executor& executor, const Indices& indices, const Reporter& reporter) {
    const row_groups all{directory_,
                         groups_.data(),
                         used_.data(),
                         lists_.data(),
                         lists_.data() + count_,
                         pieces_.data(),
                         lists_.data() + 2 * count_};
    cuprim::fill(executor, groups_, {});
    cuprim::fill(executor, used_, {});
    detail::run_for_each(executor, count_,
                         rank_row<Indices, Reporter>{all, indices, bins_, reporter});
    detail::run_for_each(executor, directory_.size(), reserve_group{all});
    detail::run_for_each(executor, count_, list_row<Indices>{all, indices});
    return all;
  }

 private:
  owned_directory<Executor> directory_;
  scratch<row_groups::group, Executor> groups_;
  scratch<row_groups::totals, Executor> used_;
  scratch<std::size_t, Executor> lists_;
  scratch<row_piece, Executor> pieces_;
  std::size_t count_;
  std::size_t bins_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
