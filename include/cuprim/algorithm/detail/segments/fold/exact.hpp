// Exact sums of segments. A host thread adds straight into limbs. The GPU keeps an estimate in
// registers, and a segment for which that will not do is read again into limbs: a short one on the
// spot, and a long one afterwards, by many threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/lookup.hpp>
#include <cuprim/algorithm/detail/reduction/fold.hpp>
#include <cuprim/algorithm/detail/reduction/output.hpp>
#include <cuprim/algorithm/detail/reduction/reducer.hpp>
#include <cuprim/algorithm/detail/segments/pieces.hpp>
#include <cuprim/atomic/detail/exact/estimate.hpp>

namespace cuprim::detail {

template <class Accumulator>
struct limbs_reducer : basic_reducer {
  using state = own_limbs<Accumulator>;

  Accumulator accumulator;

  [[nodiscard]] state identity() const { return {}; }

  template <class Value>
  void add(state& sum, const Value& value, std::size_t /*position*/) const {
    sum.add(value);
  }

  void merge(state& sum, const state& other) const { sum.merge(other); }

  template <class Cell>
  void finish(const state& sum, Cell& cell, const cell_origin<Cell>& /*origin*/) const {
    sum.add_to(cell);
  }
};

#ifdef __CUDACC__

/// `value` as an exact `Accumulator` takes it: a float as it is, and anything else as its term.
template <class Accumulator, class Value>
CUPRIM_HOST_DEVICE auto exact_value(const Value& value) {
  return detail::convert<std::conditional_t<is_float<Value>, Value, typename Accumulator::term>>(
      value);
}

/// A longer segment that must be read again is cut into pieces of this many items.
inline constexpr std::size_t deferred_piece = 512;

template <class Accumulator, class Values, class Mask, class Cell>
struct estimate_reducer : basic_reducer {
  /// Has doubles only if the terms or the output do.
  using state = sum_estimate<
      std::conditional_t<is_one_of<double, typename Accumulator::term, Cell>, double, float>>;

  Values values;
  Mask mask;
  piece_list<cell_origin<Cell>> deferred;
  std::int64_t* deferred_words;  // a total for each

  [[nodiscard]] __device__ state identity() const { return {}; }

  template <class Value>
  __device__ void add(state& sum, const Value& value, std::size_t /*position*/) const {
    sum.add(detail::exact_value<Accumulator>(value));
  }

  __device__ void merge(state& sum, const state& other) const { sum.merge(other); }

  __device__ void finish(const state& sum, Cell& cell, const cell_origin<Cell>& origin) const {
    if (!sum.add_to(cell)) cell = finish_in_limbs(cell, origin);
  }

  /// Adds piece `number` of the deferred segments to its total.
  __device__ void add_piece(std::size_t number) const {
    if (number >= deferred.pieces()) return;
    const auto [owner, items] = deferred[number];
    own_limbs<Accumulator> sum;
    read_into(sum, items, deferred.entries[owner].segment.column);
    sum.commit(deferred_total(owner));
  }

  __device__ void round_deferred(std::size_t number) const {
    if (number >= deferred.size()) return;
    Accumulator{}.finish(deferred_total(number), *deferred.entries[number].segment.home);
  }

 private:
  [[nodiscard]] __device__ total_ref<std::int64_t> deferred_total(std::size_t i) const {
    return {deferred_words + i * Accumulator::words, 1};
  }

  __device__ void read_into(own_limbs<Accumulator>& sum, slice items, std::size_t column) const {
    sum.add_all(static_cast<unsigned>(items.size()), [&](unsigned i) {
      const auto value =
          detail::exact_value<Accumulator>(detail::element(values, items.begin + i, column));
      return mask.holds(items.begin + i) ? value
                                         : detail::zero_bits<std::decay_t<decltype(value)>>();
    });
  }

  /// Kept out of line, so that it takes no registers from the usual path.
  [[nodiscard]] CUPRIM_DETAIL_NO_INLINE __device__ Cell
  finish_in_limbs(Cell cell, cell_origin<Cell> origin) const {
    if (origin.items.size() <= deferred_piece) {
      own_limbs<Accumulator> sum;
      read_into(sum, origin.items, origin.column);
      sum.add_to(cell);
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

  __device__ void operator()(std::size_t i) const {
    rounds ? reducer.round_deferred(i) : reducer.add_piece(i);
  }
};

#endif

}  // namespace cuprim::detail
