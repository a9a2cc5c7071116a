// Lists the positions that share each index: a counting sort with no scan, since the order of the
// groups does not matter. Rows are wide enough that this costs little beside reading them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/algorithm/detail/input/offsets.hpp>
#include <cuprim/algorithm/detail/scatter/directory.hpp>
#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/atomic/warp_atomic.hpp>
#include <cuprim/core/detail/index.hpp>

namespace cuprim::detail {

inline constexpr std::uint32_t no_number = UINT32_MAX;

struct row_groups {
  bin_directory directory;
  // These two are by slot.
  std::uint32_t* counts;
  std::uint32_t* firsts;

  /// Groups in the high half and their rows in the low, so that both are numbered in one order.
  std::uint64_t* taken;
  std::uint32_t* ranks;    // of each position within its group
  std::uint32_t* order;    // positions, group by group
  std::uint32_t* offsets;  // of the groups in that order
  std::size_t* bins;       // of the groups
  std::size_t max_groups;
  std::size_t* unused_groups;
};

/// Takes `count` consecutive numbers from a counter, and returns the first.
template <class Counter>
CUPRIM_HOST_DEVICE Counter take(Counter& counter, non_deduced<Counter> count) {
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
    all.ranks[i] =
        bin == no_bin ? no_number : detail::take(all.counts[all.directory.slot_of(bin)], 1);
  }
};

/// Gives a group its number, and its place in the order.
struct reserve_group {
  row_groups all;

  CUPRIM_HOST_DEVICE void operator()(std::size_t slot) const {
    const std::uint32_t count = all.counts[slot];
    if (count == 0) return;
    const std::uint64_t before = detail::take(*all.taken, (std::uint64_t{1} << 32U) + count);
    all.firsts[slot] = static_cast<std::uint32_t>(before);
    all.offsets[(before >> 32U) + 1] = all.firsts[slot] + count;
    all.bins[before >> 32U] = all.directory.bin_at(slot);
  }
};

/// Puts position i in its group, and fills element i of the order if the groups have left it over.
template <class Indices>
struct list_row {
  row_groups all;
  Indices indices;
  slice part;  // of the slots

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const std::uint32_t rank = all.ranks[i];
    const auto bin = static_cast<std::size_t>(detail::element(indices, i));
    const auto rows = static_cast<std::uint32_t>(*all.taken);
    if (i == 0) {
      all.offsets[0] = 0;
      *all.unused_groups = all.max_groups - (*all.taken >> 32U);
    }
    if (i >= rows) all.order[i] = 0;
    if (rank == no_number) return;
    const std::size_t slot = all.directory.slot_of(bin);
    if (slot - part.begin < part.size())
      all.order[all.firsts[slot] + rank] = static_cast<std::uint32_t>(i);
  }
};

/// The order is written at random, which is several times faster for a part that fits the L2 cache.
inline unsigned listing_passes(const gpu& executor, std::size_t bytes) {
  const std::size_t passes = ceil_div(bytes, gpu_internals::planning(executor).limits.l2_bytes / 2);
  return passes <= 8 ? static_cast<unsigned>(passes) : 1;
}
inline unsigned listing_passes(const cpu& /*executor*/, std::size_t /*bytes*/) { return 1; }

inline namespace CUPRIM_DETAIL_COMPILER {

/// Owns the memory for sorting `count` indices of `bins` bins.
template <class Executor>
class row_sorter {
 public:
  using list = view<std::uint32_t, const std::uint32_t*, Executor::memory_space>;

  row_sorter(const Executor& executor, std::size_t count, std::size_t bins)
      : directory_(executor, count, bins),
        counts_(executor, directory_.size()),
        taken_(executor, 1),
        bins_(executor, lesser(count, bins) + 1),
        lists_(executor, 2 * count + directory_.size() + bins_.size()),
        count_(count),
        all_bins_(bins) {}

  /// Only the executor's memory knows the true number.
  [[nodiscard]] std::size_t max_groups() const { return bins_.size() - 1; }

  [[nodiscard]] list order() const { return {lists_.data(), count_}; }

  /// Sorts the indices, and runs `pass` on the segments that the groups then make in `order()`.
  template <class Indices, class Reporter, class Pass>
  void run(const Executor& executor, const Indices& indices, const Reporter& reporter, Pass& pass) {
    std::uint32_t* const ranks = lists_.data() + count_ + max_groups() + 1;
    const row_groups all{directory_,
                         counts_.data(),
                         ranks + count_,
                         taken_.data(),
                         ranks,
                         lists_.data(),
                         lists_.data() + count_,
                         bins_.data(),
                         max_groups(),
                         bins_.data() + max_groups()};
    detail::fill_scratch(executor, counts_, 0);
    detail::fill_scratch(executor, taken_, 0);
    detail::run_for_each(executor, count_,
                         rank_row<Indices, Reporter>{all, indices, all_bins_, reporter});
    detail::run_for_each(executor, directory_.size(), reserve_group{all});
    const unsigned passes = detail::listing_passes(executor, count_ * sizeof(std::uint32_t));
    for (unsigned part = 0; part < passes; ++part) {
      detail::run_for_each(
          executor, count_,
          list_row<Indices>{all, indices, detail::slice_of(directory_.size(), passes, part)});
    }
    if (max_groups() == 0) return;
    pass.run(executor, checked_offsets<list>{{all.offsets, max_groups() + 1}, all.unused_groups},
             reporter, all.bins);
  }

 private:
  owned_directory<Executor> directory_;
  scratch<std::uint32_t, Executor> counts_;
  scratch<std::uint64_t, Executor> taken_;
  scratch<std::size_t, Executor> bins_;  // and then the number of unused groups
  scratch<std::uint32_t, Executor> lists_;
  std::size_t count_;
  std::size_t all_bins_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
