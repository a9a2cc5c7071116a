// The bins of samples, in place of the indices of any reduction. The last bin includes its upper
// edge. NaN and outliers are skipped quietly. The outputs must have as many bins as are named here.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/call/placements.hpp>

namespace cuprim {

/// Even bins from `low` to `high`, with the rule and the errors of `histogram`.
template <class Samples, class Low, class High>
auto binned(const Samples& samples, Low low, High high, std::size_t bins) {
  if constexpr (detail::passes<detail::check_even_bins<Samples, Low, High>>) {
    return detail::bin_evenly("binned", samples, low, high, detail::checked_product(bins, 1));
  } else {
    return detail::refused{};
  }
}

/// The bins between `edges`, which must rise strictly, as in `numpy.histogram`. Not on `staged`.
///
/// Throws `argument_error` for fewer than 2 edges, or more than 2^32. An edge that is NaN or does
/// not rise makes the reduction throw `argument_error` on `cpu`. On `gpu` it is an `index_error`,
/// even with `skip_invalid`, and no sample then has a bin.
template <class Samples, class Edges>
auto binned(const Samples& samples, const Edges& edges) {
  if constexpr (detail::passes<detail::check_range<const Samples>, detail::check_range<const Edges>,
                               detail::check_sample_types<detail::value_of<const Samples>,
                                                          detail::value_of<const Edges>>,
                               detail::check_one_side<Samples, Edges>>) {
    auto all = detail::view_of(samples);
    auto limits = detail::view_of(edges);
    if (limits.size() < 2 || limits.size() - 1 > UINT32_MAX) {
      detail::throw_argument_error({"binned: too ", limits.size() < 2 ? "few" : "many", " edges: ",
                                    limits.size(), ", where there must be from 2 to 2^32"});
    }
    return detail::binned_by_edges<decltype(all), decltype(limits)>{{}, all, limits};
  } else {
    return detail::refused{};
  }
}

/// For two results of `binned` or `crossed`: bin `a * (the bins of inner) + b`, as
/// `numpy.histogram2d` lays them out. Throws `argument_error` if they differ in their number of
/// samples, or if the number of bins overflows.
template <class Outer, class Inner>
auto crossed(const Outer& outer, const Inner& inner) {
  using detail::misuse;
  if constexpr (detail::passes<detail::unless(!detail::is_one_of<detail::refused, Outer, Inner>,
                                              misuse::reported),
                               detail::unless(
                                   detail::is_binning<Outer> && detail::is_binning<Inner>,
                                   misuse::not_a_binning),
                               detail::check_one_side<Outer, Inner>>) {
    detail::require_same_size("crossed", "the first", outer.size(), "the second", inner.size());
    detail::checked_product(outer.bins(), inner.bins());
    return detail::crossed_bins<Outer, Inner>{{}, outer, inner};
  } else {
    return detail::refused{};
  }
}

}  // namespace cuprim
