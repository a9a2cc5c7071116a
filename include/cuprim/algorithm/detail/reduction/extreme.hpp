// Argmin and argmax: the lowest position of each bin's extreme value, or -1.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/reduction/kind.hpp>
#include <cuprim/algorithm/detail/reduction/reducer.hpp>
#include <cuprim/atomic/detail/accumulator/extremum.hpp>
#include <cuprim/core/error.hpp>

namespace cuprim::detail {

template <class Value, class Op>
struct extreme_reducer {
  static constexpr bool sets_empty_bins = true;
  static constexpr bool only_compares = true;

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

/// `Op` is `op::min` or `op::max`.
template <class Op>
struct extreme_kind : basic_kind {
  using op_type = Op;
  static constexpr bool sets_empty_bins = true;

  template <class Value, class Out>
  static constexpr misuse check_elements = detail::first_of(
      detail::unless(is_number<Value>, misuse::extreme_type),
      detail::unless(is_signed_integer<Out>&& is_word_sized<Out>, misuse::position_type));

  template <class Values, class Out>
  static void check_sizes(const Values& values, const Out& /*out*/) {
    if (detail::reachable<typename Out::value_type>(values.size()) < values.size()) {
      detail::throw_argument_error(
          {"the positions of ", values.size(), " items do not fit std::int32_t; use std::int64_t"});
    }
  }
};

}  // namespace cuprim::detail
