// Scatter of rows. Rows are first grouped by index. A thread then totals a few columns of one group
// in registers, and updates the output once, with no atomic. Only groups that are split meet in
// scratch memory.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/pack.hpp>
#include <cuprim/algorithm/detail/row_groups.hpp>
#include <cuprim/algorithm/detail/staging.hpp>
#include <cuprim/algorithm/rows.hpp>
#include <utility>

namespace cuprim::detail {

/// The totals of the groups that are split, one for each column of each.
template <class Stage, class Out>
struct split_totals {
  Stage stage;
  row_groups groups;
  Out out;
  typename Stage::word* cells;
  std::size_t stride;

  [[nodiscard]] CUPRIM_HOST_DEVICE bool in_use(std::size_t i) const {
    return i < groups.used->splits * out.width;
  }
};

template <class Totals, bool Finishes>
struct visit_split {
  Totals totals;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    if (!totals.in_use(i)) return;
    if constexpr (Finishes) {
      const std::size_t bin = totals.groups.split_bins[i / totals.out.width];
      totals.stage.finish(
          totals.cells + i, totals.stride,
          totals.out.elements.items[bin * totals.out.stride + i % totals.out.width]);
    } else {
      for (int k = 0; k < decltype(totals.stage)::words; ++k) {
        totals.cells[k * totals.stride + i] = totals.stage.blank();
      }
    }
  }
};

/// Totals `N` columns of one piece.
template <int N, class Stage, class Values, class Out>
struct total_piece {
  using word = typename Stage::word;

  split_totals<Stage, Out> totals;
  Values values;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t lanes = values.width / N;
    if (i >= totals.groups.used->pieces * lanes) return;
    total(totals.groups.pieces[i / lanes], i % lanes * N, std::make_integer_sequence<int, N>{});
  }

 private:
  template <int... Column>
  CUPRIM_HOST_DEVICE void total(const row_piece piece, std::size_t column,
                                std::integer_sequence<int, Column...> /*columns*/) const {
    const auto target = totals.stage.target(array_bins<word>{totals.cells}, totals.stride);
    using partial = typename decltype(target)::partial;
    const std::size_t* const order = totals.groups.order + piece.first;
    const bool is_split = piece.split != no_bin;
    const std::size_t first_total = piece.split * values.width + column;
    array<partial, N> sums{{(static_cast<void>(Column), target.identity())...}};
    bool in_registers = true;

    // Several rows are asked for before any is used. Rows past the last repeat it, and are unused.
    constexpr unsigned ahead = 4;
    const auto count = static_cast<unsigned>(piece.count);
    for (unsigned row = 0; row < count; row += ahead) {
      const auto fetch = [&](unsigned j) {
        return fetch_pack<N>(values.elements,
                             order[lesser(row + j, count - 1)] * values.stride + column);
      };
      const decltype(fetch(0)) fetched[ahead] = {fetch(0), fetch(1), fetch(2), fetch(3)};
      CUPRIM_DETAIL_UNROLL
      for (unsigned j = 0; j < ahead; ++j) {
        CUPRIM_DETAIL_UNROLL
        for (int c = 0; c < N; ++c) {
          const partial term = target.lift(fetched[j][c]);
          if (row + j >= count || target.absorb(sums[c], term)) continue;
          if (is_split) target.commit(first_total + c, sums[c]);
          sums[c] = term;
          in_registers = false;
        }
      }
    }

    CUPRIM_DETAIL_UNROLL
    for (int c = 0; c < N; ++c) {
      auto& out = totals.out.elements.items[piece.bin * totals.out.stride + column + c];
      if (is_split) {
        target.commit(first_total + c, sums[c]);
      } else if (!in_registers || !totals.stage.finish_directly(sums[c], out)) {
        if constexpr (decltype(target)::may_refuse) total_in_memory(order, count, column + c, out);
      }
    }
  }

  /// Starts again with a whole-range total, for terms too far apart in size for registers.
  template <class T>
  CUPRIM_HOST_DEVICE void total_in_memory(const std::size_t* order, unsigned count,
                                          std::size_t column, T& out) const {
    word words[Stage::words] = {};
    const auto target = totals.stage.target(array_bins<word>{words}, 1);
    for (unsigned row = 0; row < count; ++row) {
      target.apply(0, target.lift(element(values.elements, order[row] * values.stride + column)));
    }
    totals.stage.finish(words, 1, out);
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Executor, class Stage, class Indices, class Values, class Out, class Reporter>
void scatter_rows(const Executor& executor, const Stage& stage, const Indices& indices,
                  const Values& values, const Out& out, const Reporter& reporter) {
  row_grouping<Executor> grouping(executor, indices.size(), out.size());
  const std::size_t stride = grouping.max_splits() * out.width;
  scratch<typename Stage::word, Executor> cells(executor, checked_product(stride, Stage::words));
  using totals_type = split_totals<Stage, Out>;
  const totals_type totals{stage, grouping.group(executor, indices, reporter), out, cells.data(),
                           stride};

  run_for_each(executor, stride, visit_split<totals_type, false>{totals});
  // Exact totals take too many registers for a thread to hold several.
  constexpr int n = Stage::words == 1 && sizeof(typename Values::value_type) <= 8 ? 4 : 1;
  if (out.width % n == 0) {
    run_for_each(executor, grouping.max_pieces() * (out.width / n),
                 total_piece<n, Stage, Values, Out>{totals, values});
  } else {
    run_for_each(executor, grouping.max_pieces() * out.width,
                 total_piece<1, Stage, Values, Out>{totals, values});
  }
  run_for_each(executor, stride, visit_split<totals_type, true>{totals});
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
