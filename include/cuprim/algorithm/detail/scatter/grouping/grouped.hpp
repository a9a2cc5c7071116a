// The grouping strategy, for wide rows. Rows are first grouped by index. A thread then totals a few
// columns of one group in registers, and updates the output once, with no atomic. Only groups that
// are split meet in scratch memory.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/grouping/groups.hpp>
#include <cuprim/algorithm/detail/scatter/grouping/piece_sum.hpp>
#include <cuprim/algorithm/detail/source/columns.hpp>
#include <cuprim/algorithm/detail/source/source.hpp>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <cuprim/atomic/detail/destination.hpp>
#include <utility>

namespace cuprim::detail {

/// The totals of the groups that are split, one for each column of each.
template <class Accumulator, class Out>
struct split_totals {
  Accumulator accumulator;
  row_groups groups;
  Out out;
  typename Accumulator::word* partials;
  std::size_t stride;
};

enum class split_step { clear, normalize, finish };

template <class Accumulator, class Out>
struct visit_split {
  split_totals<Accumulator, Out> totals;
  split_step step;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const auto& [accumulator, groups, out, partials, stride] = totals;
    if (i >= groups.used->splits * out.width) return;
    if (step == split_step::clear) {
      for (int k = 0; k < Accumulator::words; ++k)
        partials[as_unsigned(k) * stride + i] = accumulator.blank();
    } else if (step == split_step::finish) {
      const std::size_t bin = groups.split_bins[i / out.width];
      accumulator.finish({partials + i, stride},
                         out.elements.items[bin * out.stride + i % out.width]);
    } else if constexpr (Accumulator::max_terms != SIZE_MAX) {
      accumulator.normalize({partials + i, stride});
    }
  }
};

/// Totals `Width` columns of one piece, each in a `Sum`.
template <int Width, class Sum, class Accumulator, class Values, class Out>
struct total_piece {
  using word = typename Accumulator::word;

  split_totals<Accumulator, Out> totals;
  Values values;
  std::size_t first_piece;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t lanes = values.width / Width;
    const row_piece* const piece = totals.groups.piece(first_piece + i / lanes);
    if (piece != nullptr)
      total(*piece, i % lanes * Width, std::make_integer_sequence<int, Width>{});
  }

 private:
  template <int... Column>
  CUPRIM_HOST_DEVICE void total(const row_piece piece, std::size_t column,
                                std::integer_sequence<int, Column...> /*columns*/) const {
    const Accumulator& accumulator = totals.accumulator;
    const std::uint32_t* const order = totals.groups.order + piece.first;
    array<Sum, Width> sums{{(static_cast<void>(Column), Sum(accumulator))...}};

    // Several rows are asked for before any is used. Rows past the last repeat it, and are unused.
    constexpr unsigned ahead = 4;
    const unsigned count = piece.count;
    for (unsigned row = 0; row < count; row += ahead) {
      const auto fetch = [&](unsigned j) {
        return detail::fetch_columns<Width, reading::streaming>(
            values, order[lesser(row + j, count - 1)], column);
      };
      const decltype(fetch(0)) fetched[ahead] = {fetch(0), fetch(1), fetch(2), fetch(3)};
      CUPRIM_DETAIL_UNROLL
      for (unsigned j = 0; j < ahead; ++j) {
        if (row + j >= count) break;
        CUPRIM_DETAIL_UNROLL
        for (int c = 0; c < Width; ++c) sums[c].add(accumulator, fetched[j][c]);
      }
    }

    if (piece.split != no_number) {
      word* const first = totals.partials + (piece.split * values.width + column);
      CUPRIM_DETAIL_UNROLL
      for (int c = 0; c < Width; ++c) {
        sums[c].commit(accumulator, {first + c, totals.stride},
                       piece_column<Values>{values, order, count, column + as_unsigned(c)});
      }
      return;
    }
    // All the cells are read before any is written, so that the reads overlap.
    auto* const out = totals.out.elements.items + (piece.bin * totals.out.stride + column);
    array<typename Out::value_type, Width> cells{{out[Column]...}};
    CUPRIM_DETAIL_UNROLL
    for (int c = 0; c < Width; ++c)
      sums[c].finish(accumulator, cells[c],
                     piece_column<Values>{values, order, count, column + as_unsigned(c)});
    ((out[Column] = cells[Column]), ...);
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// Owns the memory for scattering `count` rows into `out`.
template <class Executor, class Accumulator, class Out>
class grouped_scatter {
 public:
  grouped_scatter(const Executor& executor, const Accumulator& accumulator, std::size_t count,
                  const Out& out)
      : accumulator_(accumulator),
        out_(out),
        grouping_(executor, count, out.size()),
        stride_(grouping_.max_splits() * out.width),
        partials_(executor, detail::checked_product(stride_, Accumulator::words)) {}

  template <class Indices, class Values, class Reporter>
  void run(const Executor& executor, const Indices& indices, const Values& values,
           const Reporter& reporter) {
    const split_totals<Accumulator, Out> totals{accumulator_,
                                                grouping_.group(executor, indices, reporter), out_,
                                                partials_.data(), stride_};
    const auto visit_splits = [&](split_step step) {
      detail::run_for_each(executor, stride_, visit_split<Accumulator, Out>{totals, step});
    };

    visit_splits(split_step::clear);
    using sum = piece_sum<Executor, Accumulator>;
    constexpr int n = sizeof(typename Values::value_type) <= 8 ? 4 : 1;
    const std::size_t batch = Accumulator::max_terms / piece_rows;
    for (std::size_t first = 0; first < grouping_.max_pieces(); first += batch) {
      if (first != 0) visit_splits(split_step::normalize);
      const std::size_t pieces = detail::lesser(batch, grouping_.max_pieces() - first);
      if (out_.width % n == 0) {
        detail::run_for_each(executor, pieces * (out_.width / n),
                             total_piece<n, sum, Accumulator, Values, Out>{totals, values, first});
      } else {
        detail::run_for_each(executor, pieces * out_.width,
                             total_piece<1, sum, Accumulator, Values, Out>{totals, values, first});
      }
    }
    visit_splits(split_step::finish);
  }

 private:
  Accumulator accumulator_;
  Out out_;
  row_grouping<Executor> grouping_;
  std::size_t stride_;
  scratch<typename Accumulator::word, Executor> partials_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
