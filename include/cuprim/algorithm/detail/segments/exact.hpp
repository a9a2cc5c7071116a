// Exact sums of segments. A segment is totalled in registers, as a window or as bounds. If those
// are spoilt, it is read again into limbs: a short one on the spot, and a long one afterwards, by
// many threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/accumulator/exact_bounds.hpp>
#include <cuprim/algorithm/detail/aggregate/output.hpp>
#include <cuprim/algorithm/detail/segments/reducers.hpp>

namespace cuprim::detail {

/// The long segments that must be read again, in pieces.
template <class Cell>
struct deferred_sums {
  static constexpr std::size_t piece = 512;

  struct entry {
    cell_origin<Cell> origin;
    std::size_t first_piece;
  };

  /// Entries in the high half and their pieces in the low, so that both are numbered in one order.
  std::uint64_t* counts;
  entry* entries;
  std::int64_t* words;  // a total for each entry

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t size() const { return *counts >> 32U; }
  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t pieces() const { return *counts & UINT32_MAX; }

  /// Returns the new entry's number.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t add(const cell_origin<Cell>& origin) const {
    const std::uint64_t before = cuprim::atomic_add(
        counts, (std::uint64_t{1} << 32U) + detail::ceil_div(origin.items.size(), piece));
    entries[before >> 32U] = {origin, before & UINT32_MAX};
    return before >> 32U;
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t owner_of(std::size_t number) const {
    std::size_t owner = 0;
    for (std::size_t count = size(); count > 1; count -= count / 2) {
      if (entries[owner + count / 2].first_piece <= number) owner += count / 2;
    }
    return owner;
  }
};

template <class Window, class Accumulator, class Values, class Presence, class Cell>
struct exact_reducer : basic_reducer {
  using state = Window;
  using total = array<std::int64_t, Accumulator::words>;

  Values values;
  Presence presence;
  deferred_sums<Cell> deferred;

  CUPRIM_DETAIL_CALLS_USER
  [[nodiscard]] CUPRIM_HOST_DEVICE state identity() const { return state::zero(); }

  CUPRIM_DETAIL_CALLS_USER
  template <class Value>
  CUPRIM_HOST_DEVICE void add(state& sum, const Value& value, std::size_t /*position*/) const {
    sum.add(detail::window_term<Accumulator>(value));
  }

  CUPRIM_DETAIL_CALLS_USER
  CUPRIM_HOST_DEVICE void merge(state& sum, const state& other) const { sum.merge(other); }

  CUPRIM_DETAIL_CALLS_USER
  CUPRIM_HOST_DEVICE void finish(const state& sum, Cell& cell,
                                 const cell_origin<Cell>& origin) const {
    if (!sum.add_to(cell)) cell = finish_spoilt(cell, origin);
  }

  /// Adds piece `number` of the deferred segments to its total.
  CUPRIM_HOST_DEVICE void add_piece(std::size_t number) const {
    if (number >= deferred.pieces()) return;
    const std::size_t owner = deferred.owner_of(number);
    const auto [origin, first_piece] = deferred.entries[owner];
    const std::size_t first = origin.items.begin + (number - first_piece) * deferred.piece;
    total sum =
        total_of({first, detail::lesser(first + deferred.piece, origin.items.end)}, origin.column);
    Accumulator{}.normalize({sum.items, 1});
    for (int k = 0; k < Accumulator::words; ++k) {
      if (sum[k] != 0) cuprim::atomic_add(&deferred_total(owner)[k], sum[k]);
    }
  }

  CUPRIM_HOST_DEVICE void round_deferred(std::size_t number) const {
    if (number >= deferred.size()) return;
    Accumulator{}.finish(deferred_total(number), *deferred.entries[number].origin.home);
  }

 private:
  [[nodiscard]] CUPRIM_HOST_DEVICE total_ref<std::int64_t> deferred_total(std::size_t i) const {
    return {deferred.words + i * Accumulator::words, 1};
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE total total_of(slice items, std::size_t column) const {
    total sum{};
    CUPRIM_DETAIL_NO_UNROLL
    for (std::size_t i = items.begin; i < items.end; ++i) {
      if (presence.holds(i))
        Accumulator{}.apply({sum.items, 1}, Accumulator::lift(detail::element(values, i, column)));
    }
    return sum;
  }

  /// Kept out of line, so that it takes no registers from the usual path.
  [[nodiscard]] CUPRIM_DETAIL_NO_INLINE CUPRIM_HOST_DEVICE Cell
  finish_spoilt(Cell cell, cell_origin<Cell> origin) const {
    if (origin.items.size() <= deferred.piece) {
      total sum = total_of(origin.items, origin.column);
      Accumulator{}.finish({sum.items, 1}, cell);
    } else {
      const total_ref<std::int64_t> words = deferred_total(deferred.add(origin));
      CUPRIM_DETAIL_NO_UNROLL
      for (int k = 0; k < Accumulator::words; ++k) words[k] = 0;
    }
    return cell;
  }
};

template <class Reducer>
struct redo_deferred {
  Reducer reducer;
  bool rounds;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    rounds ? reducer.round_deferred(i) : reducer.add_piece(i);
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// Owns the memory for the most segments that could be deferred. Ordinary data never touches it.
template <class Executor, class Accumulator, class Cell>
class deferred_memory {
  using list = deferred_sums<Cell>;

 public:
  deferred_memory(const Executor& executor, std::size_t count, std::size_t bins, std::size_t width)
      : most_(detail::checked_product(detail::lesser(count / (list::piece + 1), bins), width)),
        pieces_(checked_pieces(detail::checked_product(count / list::piece, width))),
        counts_(executor, most_ != 0 ? 1 : 0),
        entries_(executor, most_),
        words_(executor, most_ * Accumulator::words) {
    cuprim::fill(executor, counts_, 0);
  }

  [[nodiscard]] list sums() { return {counts_.data(), entries_.data(), words_.data()}; }

  template <class Reducer>
  void redo(const Executor& executor, const Reducer& reducer) const {
    if (most_ == 0) return;
    detail::run_for_each(executor, pieces_ + most_, redo_deferred<Reducer>{reducer, false});
    detail::run_for_each(executor, most_, redo_deferred<Reducer>{reducer, true});
  }

 private:
  static std::size_t checked_pieces(std::size_t pieces) {
    if (pieces <= INT32_MAX / 2) return pieces;
    throw_argument_error({"an exact sum of segments takes fewer than 2^39 elements"});
  }

  std::size_t most_;
  std::size_t pieces_;  // whole ones
  scratch<std::uint64_t, Executor> counts_;
  scratch<typename list::entry, Executor> entries_;
  scratch<std::int64_t, Executor> words_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
