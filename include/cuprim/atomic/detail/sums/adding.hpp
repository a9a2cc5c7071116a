// How rows of terms reach exact and fixed sums, from one thread or from groups of lanes. They go to
// an `output(additions)`, a few at a time, since each add waits to see whether it overflowed.
//
// Lanes combine their terms in the `window` of their kind of sums, which offers:
//
//   window(sums, row, lanes)  all of `lanes` make it together, each with its terms
//   partial                   the sum of some terms
//   take(term, may)           moves one into a partial, if it `may` and can
//   plus(a, b)                which cannot overflow within a warp
//   addends(partial)          what a sum adds to memory, in pieces that each take one atomic
//   take_addends(term, may)   moves a single term into such pieces, at least half as many
#pragma once

#include <cuprim/atomic/detail/exact/term.hpp>
#include <cuprim/atomic/detail/sums/addition.hpp>
#include <cuprim/atomic/detail/warp/butterfly.hpp>
#include <cuprim/bits/detail/float_format.hpp>

namespace cuprim::detail {

/// A term, or an array or vector of them, as a row of `T`s.
template <class T, class Term>
struct term_row {
  using given =
      std::conditional_t<std::is_array_v<Term>, std::remove_extent_t<Term>, scalar_of<Term>>;
  static constexpr int width = static_cast<int>(sizeof(Term) / sizeof(given));
  static constexpr misuse checked =
      detail::unless(std::is_same_v<given, Term> ? is_number<Term> || std::is_convertible_v<Term, T>
                                                 : holds_float<T, given>,
                     misuse::term_type);

  CUPRIM_HOST_DEVICE static array<T, width> of(const Term& term) {
    if constexpr (std::is_same_v<given, Term>) {
      return {{detail::convert<T>(term)}};
    } else {
      array<given, width> parts;
      ::memcpy(static_cast<void*>(&parts), static_cast<const void*>(&term), sizeof(parts));
      array<T, width> row;
      CUPRIM_DETAIL_UNROLL
      for (int j = 0; j < width; ++j) row[j] = detail::convert<T>(parts[j]);
      return row;
    }
  }
};

template <class T, int Width>
CUPRIM_HOST_DEVICE bool has_terms(const array<T, Width>& row) {
  bits_of<T> any = 0;
  CUPRIM_DETAIL_UNROLL
  for (int j = 0; j < Width; ++j) any |= detail::magnitude_bits(row[j]);
  return any != 0;
}

/// How many columns are under way at once. More would take too many registers.
template <class T>
inline constexpr int column_batch = sizeof(T) == 8 ? 2 : 4;

/// Adds one thread's row to the sums from `first`.
CUPRIM_DETAIL_CALLS_USER
template <class Sums, class Output, class T, int Width>
CUPRIM_HOST_DEVICE void add_row(const Sums& sums, const Output& output, std::size_t first,
                                const array<T, Width>& row) {
  constexpr int batch = detail::lesser(column_batch<T>, Width);
  CUPRIM_DETAIL_UNROLL
  for (int done = 0; done < Width; done += batch) {
    array<addition<decltype(sums.addend(row[0]))>, batch> some{};
    CUPRIM_DETAIL_UNROLL
    for (int j = done; j < lesser(done + batch, Width); ++j)
      some[j - done] = {first + as_unsigned(j), sums.addend(row[j])};
    output(some);
  }
}

#ifdef __CUDACC__
/// Adds a batch of columns, from `column`. A lane that is alone has a term in each, and any other
/// has a sum in every second at most. So both fit the same atomics, and wait for them together.
template <class Window, class Output, class T, int Width>
__device__ void add_with_loners(const butterfly& lanes, const Window& window, const Output& output,
                                std::size_t first, int column,
                                const array<typename Window::partial, Width>& held,
                                array<T, Width>& row) {
  using of_term = decltype(window.take_addends(row[0], true));
  using of_sum = decltype(window.addends(held[0]));
  using addend = std::decay_t<decltype(of_term{}[0])>;
  constexpr int per_term = sizeof(of_term) / sizeof(addend);
  constexpr int batch = Width <= 2 ? 2 : column_batch<T>;
  const bool is_alone = lanes.is_alone();
  array<addition<addend>, batch * per_term> all{};
  CUPRIM_DETAIL_UNROLL
  for (int j = column; j < lesser(column + batch, Width); j += 2) {
    const of_sum sum = window.addends(held[j]);
    const of_term terms[] = {
        window.take_addends(row[j], is_alone),
        window.take_addends(row[lesser(j + 1, Width - 1)], is_alone && j + 1 < Width)};
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < 2 * per_term; ++i) {
      auto& each = all[(j - column) * per_term + i];
      each.bin = first + as_unsigned(j) + (is_alone ? as_unsigned(i / per_term) : lanes.rank());
      if (i < static_cast<int>(sizeof(sum) / sizeof(addend)) && lanes.has_column<Width>(j))
        each.addend = sum[i];
      if (is_alone) each.addend = terms[i / per_term][i % per_term];
    }
  }
  output(all);
}

/// Adds the rows of each group to the sums from its `first`, and leaves in `row` the terms that are
/// still to be added: those that the window cannot hold, and those of loners if they are many.
template <class Sums, class Output, class T, int Width>
__device__ void add_groups(const butterfly& lanes, const Sums& sums, const Output& output,
                           std::size_t first, array<T, Width>& row) {
  if (!lanes.has_groups()) return;
  using window_type = typename Sums::window;
  using partial = typename window_type::partial;
  const window_type window(sums, row, lanes.mask());
  array<partial, Width> held;
  CUPRIM_DETAIL_UNROLL
  for (int j = 0; j < Width; ++j) held[j] = window.take(row[j], !lanes.is_alone());
  lanes.combine<halving::in_turn>(
      held, [](const partial& a, const partial& b) { return window_type::plus(a, b); });
  if (lanes.has_few_loners()) {
    CUPRIM_DETAIL_UNROLL
    for (int j = 0; j < Width; j += column_batch<T>) {
      if (lanes.has_column<Width>(j))
        detail::add_with_loners(lanes, window, output, first, j, held, row);
    }
  } else if (!lanes.is_alone()) {
    CUPRIM_DETAIL_UNROLL
    for (int j = 0; j < Width; j += 2) {
      const std::size_t bin = first + lanes.rank() + as_unsigned(j);
      if (lanes.has_column<Width>(j)) output(detail::additions_to(bin, window.addends(held[j])));
    }
  }
}
#endif

}  // namespace cuprim::detail
