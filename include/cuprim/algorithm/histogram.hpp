// Histograms with even bins, one for each element of the output, from `low` to `high`.
//
// Samples are binned as numpy.histogram bins them as doubles: the last bin includes `high`, and NaN
// and outliers are not counted. 64-bit integers are never rounded. No bins, or a range that is
// empty, reversed or not finite, is an `argument_error`.
#pragma once

#include <cstdint>
#include <cuprim/algorithm/detail/source/even_bins.hpp>
#include <cuprim/algorithm/detail/source/mapped.hpp>
#include <cuprim/algorithm/scatter.hpp>

namespace cuprim {
namespace detail {

/// The samples, seen as the indices of their bins.
template <class Executor, class Samples, class Low, class High, class Out>
auto binned(const char* function, const Samples& samples, Low low, High high, Out& out) {
  const auto all = detail::input_of<Executor>(samples);
  const auto bins = detail::output_of<Executor>(out);
  detail::require_apart(function, "the samples", all, bins);
  using map = even_bins<typename decltype(all)::value_type>;
  return detail::mapped<std::int64_t>(all, map(function, low, high, bins.size()));
}

}  // namespace detail

inline namespace CUPRIM_DETAIL_COMPILER {

/// Adds the number of samples in each bin to `counts`.
template <class Executor, class Samples, class Low, class High, class Counts>
void histogram(const Executor& executor, const Samples& samples, Low low, High high,
               Counts&& counts) {
  cuprim::bincount(executor, detail::binned<Executor>("histogram", samples, low, high, counts),
                   counts, skip_invalid);
}

/// Adds each sample's weight to its bin of `sums`, as `scatter_add` does.
template <class Executor, class Samples, class Weights, class Low, class High, class Sums>
void weighted_histogram(const Executor& executor, const Samples& samples, const Weights& weights,
                        Low low, High high, Sums&& sums) {
  const char* const name = "weighted_histogram";
  detail::run_aggregates(name, executor, detail::binned<Executor>(name, samples, low, high, sums),
                         skip_invalid, agg::sum(weights, sums));
}

/// Adds each sample's weight to its bin of `sums`, as `scatter_add_exact` does.
template <class Executor, class Samples, class Weights, class Low, class High, class Sums>
void weighted_histogram_exact(const Executor& executor, const Samples& samples,
                              const Weights& weights, Low low, High high, Sums&& sums) {
  const char* const name = "weighted_histogram_exact";
  detail::run_aggregates(name, executor, detail::binned<Executor>(name, samples, low, high, sums),
                         skip_invalid, agg::exact_sum(weights, sums));
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
