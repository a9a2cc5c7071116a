// The teams of one warp, for a statistic; see job.hpp. A team is 2^n neighbouring lanes,
// at least as many as a row of the warp's tile has elements. They take its elements in turn, so
// each lane keeps to one column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/reduction/fold.hpp>
#include <cuprim/algorithm/detail/segments/phases/tile.hpp>
#include <cuprim/atomic/detail/exact/estimate.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// This lane's team has the rows from `begin` to `end` of the warp's. Each team's follow those of
/// the one before, and only the whole warp can have more than a tile.
struct team_rows {
  unsigned lanes;
  unsigned begin;
  unsigned end;
};

/// The whole warp calls every member.
template <class Job>
class warp_teams {
  using value = typename Job::value;
  using word = typename warp_tile<Job>::word;
  static constexpr unsigned tile_size = warp_tile<Job>::tile_size;

 public:
  /// For `commit`, `limbs` has room for a `limb_table` with a slot for each lane.
  __device__ warp_teams(warp_tile<Job>& tile, team_rows team, void* limbs = nullptr)
      : tile_(tile), team_(team), limbs_(limbs) {}

  [[nodiscard]] __device__ std::size_t column() const { return tile_.column(); }
  [[nodiscard]] __device__ bool leads() const {
    return tile_.has_column() && rank() >> tile_.row_bits() == 0;
  }
  [[nodiscard]] __device__ bool any(bool holds) const {
    return __any_sync(full_warp, holds && tile_.has_column()) != 0;
  }

  [[nodiscard]] __device__ std::uint64_t count() const {
    if (!tile_.has_gaps()) return team_.end - team_.begin;
    unsigned present = 0;
    for (unsigned i = begin_; i < end_; i += team_.lanes) present += tile_.is_present(i) ? 1 : 0;
    over_team([&](int flip) { present += cuprim::shuffle_xor(present, flip); });
    return present;
  }

  template <class Phase, class... Earlier>
  __device__ auto total(std::uint64_t count, [[maybe_unused]] bool needed,
                        Earlier... earlier) const {
    using accumulator = typename Phase::accumulator;
    auto result = Phase::start();
    if constexpr (is_exact<accumulator>) {
      using real = real_for<typename accumulator::wide, typename Phase::result>;
      sum_estimate<real, Phase::cancels ? 2 : 1> estimate{};
      for_each([&](word element) { estimate.add(term<Phase>(element, earlier...)); });
      over_team([&](int flip) { estimate.merge(cuprim::shuffle_xor(estimate, flip)); });
      const bool is_known = estimate.add_to(detail::output_for<Phase>(result, count));
      if (any(needed && !is_known)) result = in_limbs<Phase>(tile_, team_, count, earlier...);
    } else {
      accumulator{}.finish_partial(partial<Phase>(earlier...),
                                   detail::output_for<Phase>(result, count));
    }
    return result;
  }

  /// For a team that is the whole warp.
  template <class Phase, class Total, class... Earlier>
  __device__ void commit(Total total, Earlier... earlier) const {
    using accumulator = typename Phase::accumulator;
    if constexpr (is_exact<accumulator>) {
      using wide = typename accumulator::wide;
      const unsigned lane = tile_.lane();
      const limb_table<wide> table(detail::in_register(limbs_), warp_lanes);
      table.clear({lane, warp_lanes});
      for_each([&](word element) {
        const auto x = detail::convert<wide>(term<Phase>(element, earlier...));
        const auto [whole, shift] = detail::scaled(x);
        table[lane].add(whole, shift);
        if (!detail::is_finite(x)) table[lane].add_infinities(detail::infinities_of(x));
      });
      __syncwarp();
      const unsigned row = 1U << tile_.row_bits();
      table.template commit<true>({lane % row, warp_lanes / row, row},
                                  [&] { return limb_sink<wide, true>{total}; },
                                  {lane / row, warp_lanes / row});
      __syncwarp();
    } else {
      const auto sum = partial<Phase>(earlier...);
      if (leads() && !accumulator{}.is_identity(sum)) accumulator{}.commit(total, sum);
    }
  }

  /// The outputs go back through the tile, so that their stores coalesce.
  template <class Function>
  __device__ void set_items(Function function) const {
    const unsigned begin = cuprim::shuffle(begin_, 0);
    const unsigned end = cuprim::shuffle(end_, warp_lanes - 1);
    for (unsigned first = 0; first < tile_.size(); first += tile_size) {
      for_each_in(first, [&](word& element) {
        typename Job::cell output;
        function(output, detail::from_bits<value>(element));
        element = detail::to_bits(output);
      });
      tile_.write(begin, detail::lesser(end - first, unsigned{tile_size}));
    }
  }

 private:
  [[nodiscard]] __device__ unsigned rank() const { return tile_.lane() & (team_.lanes - 1); }

  template <class Phase, class... Earlier>
  __device__ static auto term(word element, Earlier... earlier) {
    return Phase::term(detail::from_bits<value>(element), earlier...);
  }

  /// Calls `visit(word)` for each of this lane's elements in the tile from `first`, `Batch` at a
  /// time if it can.
  template <unsigned Batch = 4, class Visit>
  __device__ void for_each_in(unsigned first, const Visit& visit) const {
    tile_.hold(first);
    const unsigned end = tile_.has_column() ? detail::lesser(end_ - first, unsigned{tile_size}) : 0;
    unsigned i = begin_;
    CUPRIM_DETAIL_NO_UNROLL
    for (; Batch > 1 && !tile_.has_gaps() && i + (Batch - 1) * team_.lanes < end;
         i += Batch * team_.lanes) {
      CUPRIM_DETAIL_UNROLL
      for (unsigned k = 0; k < Batch; ++k) visit(tile_[i + k * team_.lanes]);
    }
    CUPRIM_DETAIL_NO_UNROLL
    for (; i < end; i += team_.lanes) {
      if (tile_.is_present(first + i)) visit(tile_[i]);
    }
  }

  template <unsigned Batch = 4, class Visit>
  __device__ void for_each(const Visit& visit) const {
    for (unsigned first = 0; first < tile_.size(); first += tile_size)
      for_each_in<Batch>(first, visit);
  }

  /// Calls `merge(flip)` so that each lane of a team hears of all those that have its column.
  template <class Merge>
  __device__ void over_team(const Merge& merge) const {
    CUPRIM_DETAIL_NO_UNROLL
    for (unsigned flip = 1U << tile_.row_bits(); flip < team_.lanes; flip *= 2)
      merge(static_cast<int>(flip));
  }

  template <class Phase, class... Earlier>
  __device__ auto partial(Earlier... earlier) const {
    const typename Phase::accumulator all{};
    auto sum = all.identity();
    for_each([&](word element) { all.combine(sum, all.lift(term<Phase>(element, earlier...))); });
    over_team([&](int flip) { all.combine(sum, cuprim::shuffle_xor(sum, flip)); });
    return sum;
  }

  /// For a sum that its estimate cannot round. It is kept out of line, with copies of what it
  /// needs, so that it takes no registers from the usual path. It leaves the same tile in place as
  /// that did.
  template <class Phase, class... Earlier>
  CUPRIM_DETAIL_NO_INLINE __device__ static auto in_limbs(warp_tile<Job> tile, team_rows team,
                                                          std::uint64_t count, Earlier... earlier) {
    const warp_teams teams(tile, team);
    own_limbs<typename Phase::accumulator> sum;
    teams.for_each<1>([&](word element) { sum.add(term<Phase>(element, earlier...)); });
    teams.over_team([&](int flip) { sum.merge_lane(flip); });
    auto result = Phase::start();
    sum.add_to(detail::output_for<Phase>(result, count));
    return result;
  }

  warp_tile<Job>& tile_;
  team_rows team_;
  void* limbs_;
  // In elements, from this lane's first.
  unsigned begin_ = (team_.begin << tile_.row_bits()) + rank();
  unsigned end_ = team_.end << tile_.row_bits();
};

}  // namespace cuprim::detail
#endif
