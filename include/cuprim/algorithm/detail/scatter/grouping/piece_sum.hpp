// What a thread keeps in registers for one column of a piece of a group. Each kind offers:
//
//   add(accumulator, value)
//   commit(accumulator, total, column)   adds it to the total of a group that is split
//   finish(accumulator, cell, column)    folds it into an element of the output
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/accumulator/exact_window.hpp>
#include <type_traits>

namespace cuprim::detail {

/// The values that were added, for a sum that must start again.
template <class Values>
struct piece_column {
  Values values;
  const std::uint32_t* order;
  unsigned count;
  std::size_t column;

  CUPRIM_HOST_DEVICE typename Values::value_type operator[](unsigned row) const {
    return values.at(order[row], column);
  }
};

template <class Accumulator>
class partial_piece_sum {
 public:
  CUPRIM_HOST_DEVICE explicit partial_piece_sum(const Accumulator& accumulator)
      : sum_(accumulator.identity()) {}

  template <class Value>
  CUPRIM_HOST_DEVICE void add(const Accumulator& accumulator, const Value& value) {
    accumulator.combine(sum_, accumulator.lift(value));
  }

  template <class Column>
  CUPRIM_HOST_DEVICE void commit(const Accumulator& accumulator,
                                 total_ref<typename Accumulator::word> total,
                                 const Column& /*column*/) const {
    accumulator.commit(total, sum_);
  }

  template <class Cell, class Column>
  CUPRIM_HOST_DEVICE void finish(const Accumulator& accumulator, Cell& cell,
                                 const Column& /*column*/) const {
    accumulator.finish_partial(sum_, cell);
  }

 private:
  typename Accumulator::partial sum_;
};

/// An exact sum in a window. If that is spoilt, the column is read again into limbs, out of line so
/// that it takes no registers from the usual path.
template <class Accumulator, class Window>
class exact_piece_sum {
  using limbs_ref = total_ref<std::int64_t>;

 public:
  CUPRIM_DETAIL_CALLS_USER
  CUPRIM_HOST_DEVICE explicit exact_piece_sum(const Accumulator& /*accumulator*/)
      : sum_(Window::zero()) {}

  CUPRIM_DETAIL_CALLS_USER
  template <class Value>
  CUPRIM_HOST_DEVICE void add(const Accumulator& /*accumulator*/, const Value& value) {
    sum_.add(detail::window_term<Accumulator>(value));
  }

  template <class Column>
  CUPRIM_HOST_DEVICE void commit(const Accumulator& /*accumulator*/, limbs_ref total,
                                 const Column& column) const {
    commit_any(sum_, total, column);
  }

  CUPRIM_DETAIL_CALLS_USER
  template <class Cell, class Column>
  CUPRIM_HOST_DEVICE void finish(const Accumulator& /*accumulator*/, Cell& cell,
                                 const Column& column) const {
    if (!sum_.add_to(cell)) cell = finish_spoilt(cell, column);
  }

 private:
  CUPRIM_DETAIL_CALLS_USER
  template <class Column>
  CUPRIM_DETAIL_NO_INLINE CUPRIM_HOST_DEVICE static void commit_any(Window sum, limbs_ref total,
                                                                    Column column) {
    if (sum.send(limb_sink<typename Accumulator::wide, true>{total})) return;
    CUPRIM_DETAIL_NO_UNROLL
    for (unsigned row = 0; row < column.count; ++row)
      Accumulator{}.commit(total, Accumulator::lift(column[row]));
  }

  template <class Cell, class Column>
  CUPRIM_DETAIL_NO_INLINE CUPRIM_HOST_DEVICE static Cell finish_spoilt(Cell cell, Column column) {
    array<std::int64_t, Accumulator::words> words{};
    CUPRIM_DETAIL_NO_UNROLL
    for (unsigned row = 0; row < column.count; ++row)
      Accumulator{}.apply({words.items, 1}, Accumulator::lift(column[row]));
    Accumulator{}.finish({words.items, 1}, cell);
    return cell;
  }

  Window sum_;
};

template <class Executor, class Accumulator>
using piece_sum = std::conditional_t<Accumulator::may_refuse,
                                     exact_piece_sum<Accumulator, exact_window<Executor>>,
                                     partial_piece_sum<Accumulator>>;

}  // namespace cuprim::detail
