// How rows of terms reach exact and fixed sums, from one thread or from groups of lanes. They go to
// an `output(additions)`, a few at a time, since each add waits to see whether it overflowed.
//
// Lanes combine their terms in the `window` of their kind of sums, which offers:
//
//   window(sums, row, lanes)   all of `lanes` make it together, each with its terms
//   partial                    the sum of some terms
//   take(term, may)            that of one, which it sets to zero; of none unless it `may` and can
//   plus(a, b)                 which cannot overflow within a warp
//   addend(partial)            the form in which it is added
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

/// Adds one thread's row to the sums from `first`.
CUPRIM_DETAIL_CALLS_USER
template <class Sums, class Output, class T, int Width>
CUPRIM_HOST_DEVICE void add_row(const Sums& sums, const Output& output, std::size_t first,
                                const array<T, Width>& row) {
  constexpr int batch = lesser(sizeof(T) == 8 ? 2 : 4, Width);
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
/// Adds the rows of each group to the sums from its `first`, and leaves in `row` the terms that
/// are still to be added: those of a lane that is alone, and those that the window cannot hold.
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
  CUPRIM_DETAIL_UNROLL
  for (int j = 0; j < Width; j += 2) {
    if (lanes.is_alone() || !lanes.has_column<Width>(j)) continue;
    using sum = addition<decltype(window.addend(held[j]))>;
    output(array<sum, 1>{{{first + lanes.rank() + as_unsigned(j), window.addend(held[j])}}});
  }
}
#endif

}  // namespace cuprim::detail
