// Combines rows among groups of lanes, and commits each group's result once.
//
// A shuffle moves a value to every lane, so each can keep half of its columns and give the other
// half away. The row halves at every level: 9 columns in 32 lanes take 12 shuffles, not 45. The
// result ends spread over the group's lanes, whose atomics share a sector.
#pragma once

#include <cuprim/atomic/detail/accumulator/row.hpp>
#include <cuprim/atomic/detail/warp/quads.hpp>
#include <cuprim/bits/shuffle.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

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

    has_many_loners_ = lanes == full_warp && __popc(__ballot_sync(lanes, count == 1)) >= 8;

    const unsigned members = peers & ~folding;
    sources_[0] = highest((members & lower) != 0 ? members & lower : members);
    CUPRIM_DETAIL_UNROLL
    for (int s = 0; s < levels; ++s) {
      if (s != 0) sources_[s] = __shfl_sync(lanes, sources_[s - 1], sources_[s - 1]);
      has_level_[s] = __any_sync(lanes, ring > 1U << s);
    }
  }

  /// Commits each group's rows, combined, to the totals from `first`, unless it is not `wanted`.
  /// The lanes of a group agree on both.
  template <class Accumulator, class Partial, int Width>
  __device__ void commit(const Accumulator& accumulator,
                         total_ref<typename Accumulator::word> first, array<Partial, Width> row,
                         bool wanted = true) const {
    const row_target<Accumulator, Width> to{accumulator, first, rank_};
    if (has_folds_) {
      CUPRIM_DETAIL_UNROLL
      for (int j = 0; j < Width; ++j) {
        const Partial theirs = cuprim::shuffle(row[j], folded_from_, lanes_);
        if (takes_fold_ && !accumulator.combine(row[j], theirs) && wanted)
          to.template commit_one<0>(j, theirs);
      }
    }
    if constexpr (Width > 1 && sizeof(Partial) == 8 && Accumulator::words == 1) {
      if (has_many_loners_) {
        detail::commit_by_quads(accumulator, wanted && size_ == 1 ? first.first : nullptr, row);
        wanted = wanted && size_ != 1;
      }
    }
    from_level<0>(to, row, wanted ? size_ : 0);
  }

 private:
  static constexpr int levels = 5;

  /// Knows which columns a lane holds after some levels. A width that is a power of two is cut into
  /// halves, which keeps floats together for vector atomics. Any other is dealt out in turn, which
  /// leaves no gaps.
  template <class Accumulator, int Width>
  struct row_target {
    static constexpr bool by_halves = (Width & (Width - 1)) == 0;

    const Accumulator& accumulator;
    total_ref<typename Accumulator::word> first;
    unsigned rank;

    /// Where in a row of `held` the jth element of its lower or `upper` half is.
    __device__ static constexpr int in_half(int held, bool upper, int j) {
      return by_halves ? (upper ? held / 2 : 0) + j : lesser(2 * j + (upper ? 1 : 0), held - 1);
    }

    template <int Level>
    [[nodiscard]] __device__ unsigned column(int j) const {
      if constexpr (by_halves) {
        unsigned start = 0;
        CUPRIM_DETAIL_UNROLL
        for (int s = 0; s < Level; ++s) start += (rank >> s & 1U) * (Width >> (s + 1));
        return start + as_unsigned(j);
      } else {
        return rank % (1U << Level) + (as_unsigned(j) << Level);
      }
    }

    template <int Level, class Partial>
    __device__ void commit_one(int j, const Partial& value) const {
      if (column<Level>(j) < Width)
        accumulator.commit({first.first + column<Level>(j), first.stride}, value);
    }

    template <int Level, class Partial, int Held>
    __device__ void commit(const array<Partial, Held>& row) const {
      if constexpr (by_halves || Level == 0) {
        detail::commit_row(accumulator, {first.first + column<Level>(0), first.stride}, row);
      } else {
        CUPRIM_DETAIL_UNROLL
        for (int j = 0; j < Held; ++j) commit_one<Level>(j, row[j]);
      }
    }
  };

  __device__ static int highest(unsigned bits) { return 31 - __clz(static_cast<int>(bits)); }

  template <class Target, class Partial, int Held, int... Each>
  __device__ static array<Partial, sizeof...(Each)> half_of(
      const array<Partial, Held>& row, bool upper, std::integer_sequence<int, Each...> /*half*/) {
    return {{(upper ? row[Target::in_half(Held, true, Each)]
                    : row[Target::in_half(Held, false, Each)])...}};
  }

  /// A ring of `size` lanes commits at the first level that it is too small for. Its lanes go on
  /// combining after that, to no effect, since that is cheaper than asking.
  template <int Level, class Target, class Partial, int Held>
  __device__ void from_level(const Target& to, array<Partial, Held> row, unsigned size) const {
    if constexpr (Held == 1 || Level == levels) {
      CUPRIM_DETAIL_UNROLL
      for (int s = Level; s < levels; ++s) {
        if (!has_level_[s]) break;
        const Partial theirs = cuprim::shuffle(row[0], sources_[s], lanes_);
        if (size > 1U << s && !to.accumulator.combine(row[0], theirs) &&
            rank_ % (2U << s) < 1U << Level) {
          to.template commit_one<Level>(0, theirs);
        }
      }
      if (size >= 1U << Level && rank_ < 1U << Level) to.template commit<Level>(row);
    } else {
      if (size == 1U << Level) to.template commit<Level>(row);
      if (!has_level_[Level]) return;

      constexpr int half = (Held + 1) / 2;
      const bool upper = (rank_ >> Level & 1U) != 0;
      auto kept = half_of<Target>(row, upper, std::make_integer_sequence<int, half>{});
      const auto given = half_of<Target>(row, !upper, std::make_integer_sequence<int, half>{});
      CUPRIM_DETAIL_UNROLL
      for (int j = 0; j < half; ++j) {
        const Partial theirs = cuprim::shuffle(given[j], sources_[Level], lanes_);
        if (!to.accumulator.combine(kept[j], theirs) && size > 1U << Level)
          to.template commit_one<Level + 1>(j, theirs);
      }
      from_level<Level + 1>(to, kept, size);
    }
  }

  unsigned lanes_;
  unsigned size_;  // of this lane's ring, or 0 if the lane folds into another
  unsigned rank_;
  array<bool, levels> has_level_;  // in any group
  array<int, levels> sources_;
  bool has_folds_;  // in any group
  bool takes_fold_;
  bool has_many_loners_;  // which are lanes alone in their groups
  int folded_from_;
};

}  // namespace cuprim::detail
#endif
