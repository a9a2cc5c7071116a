// How the groups of a `butterfly` commit their rows, each once.
#pragma once

#include <cuprim/atomic/detail/accumulator/row.hpp>
#include <cuprim/atomic/detail/sums/view.hpp>
#include <cuprim/atomic/detail/warp/butterfly.hpp>
#include <cuprim/atomic/detail/warp/trade.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// Commits the first `count` of `values`, which is a power of two up to `Most`, or 0.
template <int Most, class Accumulator>
__device__ void commit_some(const Accumulator& accumulator, float* first, const float* values,
                            int count) {
  if (count == Most) return detail::commit_row<Most>(accumulator, first, values);
  if constexpr (Most > 1) detail::commit_some<Most / 2>(accumulator, first, values, count);
}

/// To an array of totals. Each element of `row` is for `Grain` of them.
template <int Grain = 1, class Accumulator, class Partial, int Width>
__device__ void commit_groups(const butterfly& lanes, const Accumulator& accumulator,
                              typename Accumulator::word* first, array<Partial, Width> row) {
  const auto plus = [&](Partial sum, const Partial& other) {
    accumulator.combine(sum, other);
    return sum;
  };
  if constexpr (sums_in_halves<Accumulator> && Width > 1) {
    constexpr int grain = Width % 2 == 0 ? 2 : Width;  // so that no pair is split
    detail::commit_groups<grain>(lanes, row_accumulator<Accumulator, grain>{{}, accumulator}, first,
                                 cuprim::bit_cast<array<array<float, grain>, Width / grain>>(row));
  } else if constexpr (sums_in_floats<Accumulator> && (Width & (Width - 1)) == 0) {
    lanes.combine<halving::in_halves>(row, plus);
    const slice mine = lanes.columns<Width>();
    detail::commit_some<Width>(accumulator, first + mine.begin, row.items,
                               static_cast<int>(mine.size()));
  } else {
    lanes.combine<halving::in_turn>(row, plus);
    if constexpr (Grain == 1 && Width > 1 && sizeof(Partial) == 8) {
      if (lanes.has_many_loners()) {
        using places = array<typename Accumulator::word*, trading_lanes<Width>>;
        const auto commit = [&](const places& firsts, int column,
                                const array<Partial, trading_lanes<Width>>& items) {
          CUPRIM_DETAIL_UNROLL
          for (int i = 0; i < trading_lanes<Width>; ++i) {
            if (firsts[i] != nullptr) accumulator.commit({firsts[i] + column, 1}, items[i]);
          }
        };
        detail::trade_rows(lanes.is_alone() ? first : nullptr, row, commit);
        if (lanes.is_alone()) return;
      }
    }
    if constexpr (Grain == 1) {
      if (lanes.is_alone()) return detail::commit_row<Width>(accumulator, first, row.items);
    }
    CUPRIM_DETAIL_UNROLL
    for (int j = 0; j < Width; j += Grain == 1 ? 2 : 1) {
      if (lanes.has_column<Width>(j))
        accumulator.commit({first + (lanes.rank() + as_unsigned(j)) * Grain, 1}, row[j]);
    }
  }
}

/// To exact or fixed sums, from bin `first`.
template <class Sums, class T, int Width>
__device__ void commit_groups(const butterfly& lanes, const destination<Sums>& to,
                              std::size_t first, array<T, Width> row) {
  const sums_output<Sums> output{to};
  detail::add_groups(lanes, to.accumulator, output, first, row);
  if constexpr (Width > 1) {
    // Only bins are traded, so the lanes must have the same sums.
    const auto memory = builtin_word<void*>{reinterpret_cast<std::uintptr_t>(to.bins.words)};
    if (int is_shared = 0;
        lanes.has_many_loners() && __match_all_sync(full_warp, memory, &is_shared) != 0) {
      const auto commit = [&](const array<std::size_t, trading_lanes<Width>>& firsts, int column,
                              const array<T, trading_lanes<Width>>& terms) {
        array<addition<decltype(to.accumulator.addend(T{}))>, trading_lanes<Width>> all;
        CUPRIM_DETAIL_UNROLL
        for (int i = 0; i < trading_lanes<Width>; ++i)
          all[i] = {firsts[i] + as_unsigned(column), to.accumulator.addend(terms[i])};
        output(all);
      };
      return detail::trade_rows(first, row, commit);
    }
  }
  if (detail::has_terms(row)) detail::add_row(to.accumulator, output, first, row);
}

}  // namespace cuprim::detail
#endif
