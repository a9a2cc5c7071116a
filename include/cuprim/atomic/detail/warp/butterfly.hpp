// Combines rows among groups of lanes, and commits each group's result once.
//
// A shuffle moves a value each way, so two lanes that meet each keep half of the columns and give
// the other half. The row halves at every level: 9 columns in 32 lanes take 12 shuffles, not 45.
// The result ends spread over neighbouring lanes, whose atomics share a sector.
#pragma once

#include <cuprim/atomic/detail/accumulator/row.hpp>
#include <cuprim/bits/shuffle.hpp>
#include <utility>

#ifdef __CUDACC__
namespace cuprim::detail {

/// A lane's rank is its place in its group. At level s it meets the lane whose rank differs in bit
/// s. That needs a power of two, so the ranks beyond the greatest one first fold into those below.
class butterfly {
 public:
  /// All of `lanes` call it, each with the mask of its own group.
  __device__ butterfly(unsigned lanes, unsigned peers) : lanes_(lanes) {
    size_ = __popc(peers);
    rank_ = __popc(peers & ((1U << lane_id()) - 1));
    has_level_[0] = __any_sync(lanes, size_ >= 2);
    if (!has_level_[0]) return;

    array<unsigned, levels> alike;  // the lanes whose ranks agree with this one's in each bit
    CUPRIM_DETAIL_UNROLL
    for (int s = 0; s < levels; ++s) {
      alike[s] = __ballot_sync(lanes, is_upper(s));
      if (!is_upper(s)) alike[s] = ~alike[s];
      if (s != 0) has_level_[s] = __any_sync(lanes, size_ >= 2U << s);
    }
    unsigned all_partners = 0;
    CUPRIM_DETAIL_UNROLL
    for (int s = 0; s < levels; ++s) {
      unsigned partner = peers;
      CUPRIM_DETAIL_UNROLL
      for (int t = 0; t < levels; ++t) partner &= t == s ? ~alike[t] : alike[t];
      partners_[s] = lane_in(partner);
      all_partners |= partner;
    }
    // A rank is beyond the greatest power of two if it has the top bit of the size.
    const bool folds = (rank_ ^ size_) < rank_;
    const unsigned folding = __ballot_sync(lanes, folds);
    has_folds_ = folding != 0;
    takes_fold_ = (all_partners & folding) != 0 && !folds;
    folded_from_ = lane_in(all_partners & folding);
    if (folds) size_ = 0;
  }

  /// Commits each group's rows, combined, to the totals from `first`, unless it is not `wanted`. The
  /// lanes of a group agree on both.
  template <class Accumulator, class Partial, int Width>
  __device__ void commit(const Accumulator& accumulator,
                         total_ref<typename Accumulator::word> first, array<Partial, Width> row,
                         bool wanted = true) const {
    if (has_folds_) {
      CUPRIM_DETAIL_UNROLL
      for (int j = 0; j < Width; ++j) {
        const Partial theirs = cuprim::shuffle(row[j], folded_from_, lanes_);
        if (takes_fold_) take(accumulator, first, j, row[j], theirs, wanted);
      }
    }
    from_level<0>(accumulator, first, row, Width, wanted ? size_ : 0);
  }

 private:
  static constexpr int levels = 5;

  /// The one lane in `mask`. If there is none, it is still a lane that takes part in the shuffles.
  [[nodiscard]] __device__ int lane_in(unsigned mask) const {
    return 31 - __clz(static_cast<int>(mask | (lanes_ & (0 - lanes_))));
  }

  [[nodiscard]] __device__ bool is_upper(int level) const { return (rank_ >> level & 1U) != 0; }

  /// Lanes whose sums no longer `matter` combine too, since that is cheaper than asking.
  template <class Accumulator, class Partial>
  __device__ static void take(const Accumulator& accumulator,
                              total_ref<typename Accumulator::word> first, int column, Partial& sum,
                              const Partial& theirs, bool matters) {
    if (!accumulator.combine(sum, theirs) && matters)
      accumulator.commit({first.first + column, first.stride}, theirs);
  }

  template <class Partial, int Width, int... Column>
  __device__ static array<Partial, sizeof...(Column)> half_of(
      const array<Partial, Width>& row, bool upper, std::integer_sequence<int, Column...> /*half*/) {
    constexpr int half = sizeof...(Column);
    return {{(upper ? row[lesser(half + Column, Width - 1)] : row[Column])...}};
  }

  /// The lane holds the first `count` columns of `row`, for the totals from `first`. A group of
  /// `size` lanes commits at the first level that it is too small for.
  template <int Level, class Accumulator, class Partial, int Width>
  __device__ void from_level(const Accumulator& accumulator,
                             total_ref<typename Accumulator::word> first, array<Partial, Width> row,
                             int count, unsigned size) const {
    if constexpr (Width == 1 || Level == levels) {
      CUPRIM_DETAIL_UNROLL
      for (int s = Level; s < levels; ++s) {
        if (!has_level_[s]) break;
        const Partial theirs = cuprim::shuffle(row[0], partners_[s], lanes_);
        const bool is_lowest = (rank_ & ((2U << s) - 1)) >> Level == 0;
        if (size >= 2U << s) take(accumulator, first, 0, row[0], theirs, is_lowest && count > 0);
      }
      if (size >> Level != 0 && rank_ >> Level == 0) detail::commit_row(accumulator, first, row, count);
    } else {
      if (size >> Level == 1) detail::commit_row(accumulator, first, row, count);
      if (!has_level_[Level]) return;

      constexpr int half = (Width + 1) / 2;
      const bool upper = is_upper(Level);
      auto kept = half_of(row, upper, std::make_integer_sequence<int, half>{});
      const auto given = half_of(row, !upper, std::make_integer_sequence<int, half>{});
      count = upper ? count - half : lesser(count, half);
      first.first += upper ? half : 0;
      CUPRIM_DETAIL_UNROLL
      for (int j = 0; j < half; ++j) {
        const Partial theirs = cuprim::shuffle(given[j], partners_[Level], lanes_);
        take(accumulator, first, j, kept[j], theirs, size >= 2U << Level && j < count);
      }
      from_level<Level + 1>(accumulator, first, kept, count, size);
    }
  }

  unsigned lanes_;
  unsigned size_;  // of this lane's group, or 0 if the lane folds into another
  unsigned rank_;
  array<bool, levels> has_level_{};  // in any group
  array<int, levels> partners_{};
  bool has_folds_ = false;  // in any group
  bool takes_fold_ = false;
  int folded_from_ = 0;
};

}  // namespace cuprim::detail
#endif
