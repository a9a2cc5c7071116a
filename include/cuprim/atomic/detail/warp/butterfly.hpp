// Combines rows among groups of lanes.
//
// A shuffle moves a value to every lane, so each can keep half of its columns and give the other
// half away. The row halves at every level: 9 columns in 32 lanes take 12 shuffles, not 45. The
// result ends spread over the group's lanes, whose atomics share a sector.
#pragma once

#include <cuprim/bits/shuffle.hpp>
#include <cuprim/core/detail/index.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// How a row is halved. Dealing its columns out in turn suits any width, and puts neighbouring
/// columns in neighbouring lanes. Cutting it, for a power of two, keeps them together in a lane.
enum class halving { in_turn, in_halves };

/// A group's first lanes fold together in pairs, until a power of two are left. Those form a ring,
/// and a lane's rank is its place in it. At level s, a lane keeps the half that bit s of its rank
/// names, and takes that half from the lane 2^s places before it, whose bit is the other.
class butterfly {
 public:
  /// All of `lanes` call it, each with the mask of its own group.
  __device__ butterfly(unsigned lanes, unsigned peers) : lanes_(lanes) {
    const unsigned lower = (1U << lane_id()) - 1;
    const unsigned count = count_bits(peers);
    const unsigned place = count_bits(peers & lower);
    const unsigned ring = 1U << highest(count);
    const bool is_paired = place < 2 * (count - ring);
    const bool folds = is_paired && place % 2 == 0;
    const unsigned folding = __ballot_sync(lanes, folds);
    has_folds_ = folding != 0;
    takes_fold_ = is_paired && !folds;
    folded_from_ = highest(takes_fold_ ? peers & lower : peers);
    size_ = folds ? 0 : ring;
    rank_ = is_paired ? place / 2 : place - (count - ring);

    const unsigned loners = __ballot_sync(lanes, count == 1);
    has_many_loners_ = lanes == full_warp && __popc(loners) >= 8;
    has_few_loners_ = loners != 0 && !has_many_loners_;

    const unsigned members = peers & ~folding;
    sources_[0] = highest((members & lower) != 0 ? members & lower : members);
    CUPRIM_DETAIL_UNROLL
    for (int s = 0; s < levels; ++s) {
      if (s != 0) sources_[s] = __shfl_sync(lanes, sources_[s - 1], sources_[s - 1]);
      has_level_[s] = __any_sync(lanes, ring > 1U << s);
    }
  }

  [[nodiscard]] __device__ unsigned mask() const { return lanes_; }
  [[nodiscard]] __device__ bool is_alone() const { return size_ == 1; }
  /// Whether any lane is not alone.
  [[nodiscard]] __device__ bool has_groups() const { return has_level_[0]; }
  /// Whether the warp is whole, and has enough lanes that are alone to be worth `trade_rows`.
  [[nodiscard]] __device__ bool has_many_loners() const { return has_many_loners_; }
  /// Whether there are some, but not many.
  [[nodiscard]] __device__ bool has_few_loners() const { return has_few_loners_; }

  [[nodiscard]] __device__ unsigned rank() const { return rank_; }

  /// After combining `in_turn`: whether `row[j]` is the group's column `rank() + j`, for this lane
  /// to commit.
  template <int Width>
  [[nodiscard]] __device__ bool has_column(int j) const {
    return size_ != 0 && (as_unsigned(j) & (size_ - 1)) == 0 && rank_ + as_unsigned(j) < Width;
  }

  /// After combining `in_halves`: the group's columns that are at the start of `row`, for this lane
  /// to commit.
  template <int Width>
  [[nodiscard]] __device__ slice columns() const {
    const unsigned first = __umulhi(__brev(rank_), Width);
    return {first, first + (size_ != 0 && rank_ < Width ? ((Width - 1) >> highest(size_)) + 1 : 0)};
  }

  /// Combines the rows of each group by `plus`, and leaves each lane with some of the columns.
  template <halving Halving, class Partial, int Width, class Plus>
  __device__ void combine(array<Partial, Width>& row, Plus plus) const {
    if (has_folds_) {
      CUPRIM_DETAIL_UNROLL
      for (int j = 0; j < Width; ++j) {
        const Partial theirs = cuprim::shuffle(row[j], folded_from_, lanes_);
        row[j] = detail::either(takes_fold_, plus(row[j], theirs), row[j]);
      }
    }
    halve<Halving, 0, Width>(row, plus);
  }

 private:
  static constexpr int levels = 5;

  __device__ static int highest(unsigned bits) { return 31 - __clz(static_cast<int>(bits)); }

  /// A ring stops at the first level that it is too small for. A row of one is not halved: both
  /// lanes get the whole, and only the lower has a share.
  template <halving Halving, int Level, int Held, class Partial, int Width, class Plus>
  __device__ void halve(array<Partial, Width>& row, Plus plus) const {
    if (!has_level_[Level]) return;
    constexpr int half = (Held + 1) / 2;
    const bool is_upper = (rank_ >> Level & 1U) != 0;
    CUPRIM_DETAIL_UNROLL
    for (int j = 0; j < half; ++j) {
      const int home = Halving == halving::in_turn ? j << (Level + 1) : j;
      const int other = Halving == halving::in_halves ? Held / 2 + j
                        : 2 * j + 1 < Held            ? home + (1 << Level)
                                                      : home;
      const Partial kept = detail::either(is_upper, row[other], row[home]);
      const Partial theirs =
          cuprim::shuffle(detail::either(is_upper, row[home], row[other]), sources_[Level], lanes_);
      row[home] = detail::either(size_ > 1U << Level, plus(kept, theirs), kept);
    }
    if constexpr (Level + 1 < levels) halve<Halving, Level + 1, half>(row, plus);
  }

  unsigned lanes_;
  unsigned size_;  // of this lane's ring, or 0 if the lane folds into another
  unsigned rank_;
  array<bool, levels> has_level_;  // in any group
  array<int, levels> sources_;
  bool has_folds_;  // in any group
  bool takes_fold_;
  bool has_many_loners_;
  bool has_few_loners_;
  int folded_from_;
};

}  // namespace cuprim::detail
#endif
