// A reducer totals the items of a segment with no atomics and no scratch totals. Its state stays in
// registers. It offers:
//
//   state, identity()
//   add(state, value, position)
//   merge(state, other)             in an order that depends only on the offsets and the executor
//   finish(state, cell, origin)     brings a whole segment's state to a copy of its output element
//   sets_empty_bins                 whether `finish` is also for segments with no items
//
// That of exact sums is in exact.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/accumulator/mean.hpp>
#include <cuprim/algorithm/detail/aggregate/logsumexp.hpp>
#include <cuprim/atomic/detail/accumulator/extremum.hpp>
#include <cuprim/core/detail/index.hpp>
#include <type_traits>

namespace cuprim::detail {

/// Where a state came from, and where it goes.
template <class Cell>
struct cell_origin {
  slice items;
  std::size_t column;
  Cell* home;
};

struct basic_reducer {
  static constexpr bool sets_empty_bins = false;
};

/// For an accumulator that never refuses.
template <class Accumulator>
struct fold_reducer : basic_reducer {
  using state = typename Accumulator::partial;

  Accumulator accumulator;

  [[nodiscard]] CUPRIM_HOST_DEVICE state identity() const { return accumulator.identity(); }

  template <class Value>
  CUPRIM_HOST_DEVICE void add(state& sum, const Value& value, std::size_t /*position*/) const {
    accumulator.combine(sum, Accumulator::lift(value));
  }
  CUPRIM_HOST_DEVICE void merge(state& sum, const state& other) const {
    accumulator.combine(sum, other);
  }

  template <class Cell>
  CUPRIM_HOST_DEVICE void finish(const state& sum, Cell& cell,
                                 const cell_origin<Cell>& /*origin*/) const {
    if (!accumulator.is_identity(sum)) accumulator.finish_partial(sum, cell);
  }
};

/// Unless it `Counts`, every item is present, so the offsets give their number.
template <class Mean, bool Counts>
struct mean_reducer : basic_reducer {
  using word = typename Mean::word;
  /// The words of a total, and then any count. That is exact in a double up to 2^53.
  using state = array<word, Mean::words + (Counts ? 1 : 0)>;

  [[nodiscard]] CUPRIM_HOST_DEVICE state identity() const {
    state none{};
    none[0] = Mean{}.blank();
    return none;
  }

  template <class Value>
  CUPRIM_HOST_DEVICE void add(state& sum, const Value& value, std::size_t /*position*/) const {
    const auto term = detail::convert<word>(Mean::lift(value));
    if constexpr (Mean::words == 2) {
      if (Mean::is_huge(term)) {
        sum[1] += term / Mean::scale;
      } else {
        sum[0] += term;
      }
    } else {
      sum[0] = op::add{}(sum[0], term);
    }
    if constexpr (Counts) sum[Mean::words] += 1;
  }

  CUPRIM_HOST_DEVICE void merge(state& sum, const state& other) const {
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < Mean::words + (Counts ? 1 : 0); ++k) sum[k] = op::add{}(sum[k], other[k]);
  }

  template <class Cell>
  CUPRIM_HOST_DEVICE void finish(state sum, Cell& cell, const cell_origin<Cell>& origin) const {
    std::uint64_t count = origin.items.size();
    if constexpr (Counts) count = static_cast<std::uint64_t>(sum[Mean::words]);
    if (count != 0) cell = Mean::template mean<Cell>({sum.items, 1}, count);
  }
};

template <class Value, class Op>
struct extreme_reducer {
  static constexpr bool sets_empty_bins = true;

  struct state {
    rank_of<Value> rank;
    std::size_t position;
  };

  [[nodiscard]] CUPRIM_HOST_DEVICE state identity() const { return {0, SIZE_MAX}; }

  CUPRIM_HOST_DEVICE void add(state& best, Value value, std::size_t position) const {
    merge(best, {extremum_accumulator<Value, Op>::lift(value), position});
  }
  CUPRIM_HOST_DEVICE void merge(state& best, const state& other) const {
    if (other.rank > best.rank || (other.rank == best.rank && other.position < best.position))
      best = other;
  }

  template <class Cell>
  CUPRIM_HOST_DEVICE void finish(const state& best, Cell& cell,
                                 const cell_origin<Cell>& /*origin*/) const {
    cell = static_cast<Cell>(best.position);
  }
};

/// Chan's pairwise update. The mean is kept as its distance from one of the values, so that it
/// loses no digits to an offset that they share.
struct variance_reducer : basic_reducer {
  struct state {
    double origin;
    double mean;
    double squares;
    double count;
  };

  std::size_t ddof;

  [[nodiscard]] CUPRIM_HOST_DEVICE static state identity() { return {}; }

  template <class Value>
  CUPRIM_HOST_DEVICE void add(state& all, Value value, std::size_t /*position*/) const {
    merge(all, {detail::convert<double>(value), 0, 0, 1});
  }

  CUPRIM_HOST_DEVICE static void merge(state& all, const state& other) {
    if (all.count == 0 || other.count == 0) {
      if (all.count == 0) all = other;
      return;
    }
    const double gap = (other.origin - all.origin) + (other.mean - all.mean);
    const double count = all.count + other.count;
    const double shift = gap * (other.count / count);
    all = {all.origin, all.mean + shift, all.squares + other.squares + gap * shift * all.count,
           count};
  }

  template <class Cell>
  CUPRIM_HOST_DEVICE void finish(const state& all, Cell& cell,
                                 const cell_origin<Cell>& /*origin*/) const {
    const double freedom = all.count - static_cast<double>(ddof);
    if (freedom <= 0) return;
    // An infinity among the values leaves their mean no number, and so their variance too.
    const double squares = is_finite(all.origin + all.mean)
                               ? all.squares
                               : from_bits<double>(float_format<double>::quiet_nan);
    cell = detail::convert<Cell>(squares / freedom);
  }
};

/// The sum is rescaled whenever the peak rises, so one pass finds both.
template <class Real, class Sum>
struct exponential_reducer : basic_reducer {
  struct state {
    Real peak;
    Sum sum;
  };

  [[nodiscard]] CUPRIM_HOST_DEVICE state identity() const { return {op::max::identity<Real>(), 0}; }

  template <class Value>
  CUPRIM_HOST_DEVICE void add(state& all, Value value, std::size_t /*position*/) const {
    merge(all, {detail::convert<Real>(value), 1});
  }

  CUPRIM_HOST_DEVICE void merge(state& all, const state& other) const {
    const bool rises = other.peak > all.peak || detail::is_nan(other.peak);
    const state high = rises ? other : all;
    const state low = rises ? all : other;
    all = {high.peak, high.sum + low.sum * exponential_below_peak<Sum>{}(low.peak, high.peak)};
  }
};

template <class Real, class Sum>
struct logsumexp_reducer : exponential_reducer<Real, Sum> {
  template <class State, class Cell>
  CUPRIM_HOST_DEVICE void finish(const State& all, Cell& cell,
                                 const cell_origin<Cell>& /*origin*/) const {
    detail::set_logsumexp(all.peak, all.sum, cell);
  }
};

}  // namespace cuprim::detail
