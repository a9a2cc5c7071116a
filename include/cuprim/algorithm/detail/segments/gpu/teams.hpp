// The teams of one warp, for a statistic; see statistic_job.hpp. They have consecutive segments,
// which the warp reads together into a tile of shared memory. All phases then work from there, so
// what fits a tile is read once. Anything longer passes through it again for each phase.
//
// Neighbouring lanes take neighbouring columns, and form a group. A team is 2^n neighbouring groups,
// which take its rows in turn.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/accumulator/choose.hpp>
#include <cuprim/algorithm/detail/segments/statistic_job.hpp>
#include <cuprim/atomic/detail/exact/estimate.hpp>

namespace cuprim::detail {

/// A word of the tile, which holds a value, and may later hold that item's output.
template <class Statistic, class Cell>
using tile_word = unsigned_of_size<detail::greatest(
    sizeof(typename Statistic::value), Statistic::sets_items ? sizeof(Cell) : 0, std::size_t{4})>;

/// The elements of a tile, for each lane.
template <class Word>
inline constexpr unsigned tile_depth = 128 / sizeof(Word);

#ifdef __CUDACC__

/// The whole warp calls every member.
template <class Job>
class warp_teams {
  using value = typename Job::value;
  using word = tile_word<typename Job::statistic_type, typename Job::cell>;
  static constexpr bool has_rows = is_rows<typename Job::values_type>;
  static constexpr bool has_gaps = may_be_absent<typename Job::presence_type>;

 public:
  static constexpr unsigned depth = tile_depth<word>;

  struct storage {
    /// One word of padding for each 32 spreads segments of any even length over the banks.
    word elements[depth * (warp_lanes + 1)];
    unsigned present[has_gaps ? depth : 1];  // a bit for each
  };

  /// `limbs` has room for a `limb_table` with a slot for each lane, if there is to be any `commit`.
  __device__ warp_teams(storage& shared, const Job& job, std::size_t strip, void* limbs = nullptr)
      : shared_(shared), limbs_(limbs), job_(job), column_(has_rows ? strip * warp_lanes + member() : 0) {}

  [[nodiscard]] __device__ unsigned group_bits() const { return has_rows ? job_.plan.lane_bits : 0; }

  /// Gives the warp `rows` from `first`, and this lane's team of 2^`team_bits` lanes the part of
  /// them from `begin` to `end`.
  __device__ void assign(std::size_t first, unsigned rows, unsigned team_bits, unsigned begin, unsigned end) {
    first_ = first;
    elements_ = rows << group_bits();
    team_lanes_ = 1U << team_bits;
    begin_ = (begin << group_bits()) + lane_ % team_lanes_;
    end_ = works() ? end << group_bits() : 0;
    held_ = no_key;
  }

  /// Lanes beyond the last column have no items, and take that one's place.
  [[nodiscard]] __device__ std::size_t column() const { return has_rows ? detail::lesser(column_, job_.width() - 1) : 0; }
  [[nodiscard]] __device__ bool leads() const { return works() && lane_ % team_lanes_ >> group_bits() == 0; }
  [[nodiscard]] __device__ bool any(bool holds) const { return __any_sync(full_warp, holds && works()) != 0; }

  [[nodiscard]] __device__ std::uint64_t count() {
    unsigned present = 0;
    for_each([&](word& /*element*/) { ++present; });
    over_team([&](int flip) { present += cuprim::shuffle_xor(present, flip); });
    return present;
  }

  template <class Phase, class... Earlier>
  [[nodiscard]] __device__ auto total(std::uint64_t count, [[maybe_unused]] bool needed, Earlier... earlier) {
    using accumulator = typename Phase::accumulator;
    auto result = Phase::start();
    if constexpr (is_exact<accumulator>) {
      sum_estimate<real_for<typename accumulator::wide, typename Phase::result>> estimate{};
      for_each([&](word element) { estimate.add(term<Phase>(element, earlier...)); });
      over_team([&](int flip) { estimate.merge(cuprim::shuffle_xor(estimate, flip)); });
      const bool is_known = estimate.add_to(detail::output_for<Phase>(result, count));
      if (any(needed && !is_known)) result = in_limbs<Phase>(*this, count, earlier...);
    } else {
      accumulator{}.finish_partial(partial<Phase>(earlier...), detail::output_for<Phase>(result, count));
    }
    return result;
  }

  /// For a team that is the whole warp.
  template <class Phase, class Total, class... Earlier>
  __device__ void commit(Total total, Earlier... earlier) {
    using accumulator = typename Phase::accumulator;
    if constexpr (is_exact<accumulator>) {
      const limb_table<typename accumulator::wide> table(limbs_, warp_lanes);
      table.clear({lane_, warp_lanes});
      for_each([&](word element) { detail::add_float(table[lane_], term<Phase>(element, earlier...)); });
      __syncwarp();
      const unsigned groups = warp_lanes >> group_bits();
      table.commit({member(), groups, 1U << group_bits()}, [&] { return total; }, {lane_ >> group_bits(), groups});
      __syncwarp();
    } else {
      const auto sum = partial<Phase>(earlier...);
      if (leads() && !accumulator{}.is_identity(sum)) accumulator{}.commit(total, sum);
    }
  }

  /// The outputs go back through the tile, so that their stores coalesce.
  template <class Function>
  __device__ void set_items(Function function) {
    for (unsigned tile = 0; tile < elements_; tile += tile_size) {
      for_each_in(tile, [&](word& element) {
        typename Job::cell output;
        function(output, detail::from_bits<value>(element));
        element = detail::to_bits(output);
      });
      __syncwarp();
      const unsigned end = works() ? detail::lesser(elements_ - tile, unsigned{tile_size}) : 0;
#pragma unroll 4
      for (unsigned k = 0; k * warp_lanes + lane_ < end; ++k) {
        if (!is_present(k * warp_lanes + lane_)) continue;
        job_.output_of_item(item_of(tile + lane_) + k * std::size_t{warp_lanes >> group_bits()}, column()) =
            detail::from_bits<typename Job::cell>(shared_.elements[k * (warp_lanes + 1) + lane_]);
      }
    }
  }

  /// Reports cross the bus, so only one lane sends one.
  __device__ void report_absent() const {
    if constexpr (has_gaps) {
      const unsigned offenders = __ballot_sync(full_warp, absent_ != no_bin);
      if (static_cast<int>(lane_) == __ffs(static_cast<int>(offenders)) - 1)
        detail::report(job_.reporter, job_.presence.fault(absent_));
    }
  }

 private:
  static constexpr unsigned tile_size = depth * warp_lanes;
  /// Loads in flight, for each lane.
  static constexpr unsigned batch = is_stored_view<typename Job::values_type> ? depth / 2 : depth / 4;

  [[nodiscard]] __device__ unsigned member() const { return lane_ & ((1U << group_bits()) - 1); }
  [[nodiscard]] __device__ bool works() const { return !has_rows || column_ < job_.width(); }

  [[nodiscard]] __device__ std::size_t item_of(unsigned element) const { return first_ + (element >> group_bits()); }
  [[nodiscard]] __device__ bool is_present(unsigned i) const {
    return !has_gaps || (shared_.present[i / warp_lanes] >> i % warp_lanes & 1U) != 0;
  }

  template <class Phase, class... Earlier>
  __device__ static auto term(word element, Earlier... earlier) {
    return Phase::term(detail::from_bits<value>(element), earlier...);
  }

  /// Fills the tile with the elements from number `tile`.
  __device__ void read(unsigned tile) {
    __syncwarp();
    held_ = tile;
    CUPRIM_DETAIL_NO_UNROLL
    for (unsigned first = 0; first < depth && tile + first * warp_lanes < elements_; first += batch) {
      const unsigned mine = tile + first * warp_lanes + lane_;
      const auto item = [&](unsigned k) { return item_of(detail::lesser(mine + k * warp_lanes, elements_ - 1)); };
      array<word, batch> found;
      CUPRIM_DETAIL_UNROLL
      for (unsigned k = 0; k < batch; ++k) {
        // One load can be left out with no branch. Behind one, a chain of them would hold up the
        // next, so there those past the end repeat the last.
        if constexpr (is_stored_view<typename Job::values_type>) {
          const bool exists = static_cast<int>(k * warp_lanes) < static_cast<int>(elements_ - mine);
          found[k] = exists ? detail::to_bits(job_.value_at(first_ + mine + k * warp_lanes, 0)) : 0;
        } else {
          found[k] = detail::to_bits(job_.value_at(item(k), column()));
        }
      }
      CUPRIM_DETAIL_UNROLL
      for (unsigned k = 0; k < batch; ++k) {
        shared_.elements[(first + k) * (warp_lanes + 1) + lane_] = found[k];
        if constexpr (has_gaps) {
          const bool holds = job_.presence.holds(item(k));
          const unsigned bits = __ballot_sync(full_warp, holds);
          if (lane_ == 0) shared_.present[first + k] = bits;
          if (!holds) absent_ = item(k);
        }
      }
    }
    __syncwarp();
  }

  /// Calls `visit(word)` for each of this lane's elements in a tile.
  template <class Visit>
  __device__ void for_each_in(unsigned tile, const Visit& visit) {
    if (held_ != tile) read(tile);
    // Only a team that is the whole warp has a second tile.
    const unsigned end = detail::lesser(end_ - detail::lesser(tile, end_), unsigned{tile_size});
    const auto take = [&](unsigned i) {
      if (is_present(i)) visit(shared_.elements[i + i / warp_lanes]);
    };
    unsigned i = begin_;
    CUPRIM_DETAIL_NO_UNROLL
    for (; i + 3 * team_lanes_ < end; i += 4 * team_lanes_) {
      CUPRIM_DETAIL_UNROLL
      for (unsigned k = 0; k < 4; ++k) take(i + k * team_lanes_);
    }
    CUPRIM_DETAIL_NO_UNROLL
    for (; i < end; i += team_lanes_) take(i);
  }

  template <class Visit>
  __device__ void for_each(const Visit& visit) {
    for (unsigned tile = 0; tile < elements_; tile += tile_size) for_each_in(tile, visit);
  }

  /// Calls `merge(flip)` so that each lane of a team hears of all those that have its column.
  template <class Merge>
  __device__ void over_team(const Merge& merge) const {
    CUPRIM_DETAIL_NO_UNROLL
    for (unsigned flip = 1U << group_bits(); flip < team_lanes_; flip *= 2) merge(static_cast<int>(flip));
  }

  template <class Phase, class... Earlier>
  __device__ auto partial(Earlier... earlier) {
    const typename Phase::accumulator all{};
    auto sum = all.identity();
    for_each([&](word element) { all.combine(sum, all.lift(term<Phase>(element, earlier...))); });
    over_team([&](int flip) { all.combine(sum, cuprim::shuffle_xor(sum, flip)); });
    return sum;
  }

  /// For a sum that its estimate cannot round. It is kept out of line, so that it takes no
  /// registers from the usual path, and leaves the same tile in place as that did.
  template <class Phase, class... Earlier>
  CUPRIM_DETAIL_NO_INLINE __device__ static auto in_limbs(warp_teams teams, std::uint64_t count, Earlier... earlier) {
    own_limbs<typename Phase::accumulator> sum;
    teams.for_each([&](word element) { sum.add(term<Phase>(element, earlier...)); });
    teams.over_team([&](int flip) { sum.merge_lane(flip); });
    auto result = Phase::start();
    sum.add_to(detail::output_for<Phase>(result, count));
    return result;
  }

  storage& shared_;
  void* limbs_;
  const Job& job_;
  unsigned lane_ = threadIdx.x % warp_lanes;
  std::size_t column_;
  std::size_t absent_ = no_bin;  // an item that was

  std::size_t first_ = 0;
  unsigned team_lanes_ = 0;
  // These count elements from the first row's, with one for each lane of a group in every row.
  unsigned elements_ = 0;
  unsigned begin_ = 0;
  unsigned end_ = 0;
  unsigned held_ = no_key;  // the first in the tile
};

#endif

}  // namespace cuprim::detail
