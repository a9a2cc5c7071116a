// A reducer totals the items of a segment with no atomics and no scratch totals. Its state stays in
// registers. It offers:
//
//   state, identity()
//   add(state, value, position)
//   merge(state, other)             in an order that depends only on the offsets and the executor
//   finish(state, cell, origin)     brings a whole segment's state to a copy of its output element
//   sets_empty_bins                 whether `finish` is also for segments with no items
//   only_compares                   whether merging takes no registers beside the two states
//
// That of exact sums is in segments/fold/exact.hpp.
#pragma once

#include <cstddef>
#include <cuprim/core/detail/index.hpp>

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
  static constexpr bool only_compares = false;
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

}  // namespace cuprim::detail
