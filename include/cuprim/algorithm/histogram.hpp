// Histograms with even bins, one for each element of the output, from `low` to `high`.
//
// Samples are binned as numpy.histogram bins them as doubles: the last bin includes `high`, and NaN
// and outliers are not counted. 64-bit integers are never rounded. No bins, or a range that is
// empty, reversed or not finite, is an `argument_error`.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cuprim/algorithm/detail/call/placements.hpp>
#include <cuprim/algorithm/scatter.hpp>

namespace cuprim {
namespace detail {

/// Only weights can have anything to report.
template <class Weights>
using policy_for = std::conditional_t<is_composite<Weights>, report_invalid_t, skip_invalid_t>;

inline namespace CUPRIM_DETAIL_COMPILER {

/// The samples, in a bin for each element of the output of `aggregate`.
template <class Executor, class Samples, class Low, class High, class Aggregate, class Policy>
void run_histogram(const char* function, const Executor& executor, const Samples& samples, Low low,
                   High high, const Aggregate& aggregate, Policy policy) {
  if constexpr (passes<check_even_bins<Samples, Low, High>,
                       detail::unless(is_aggregate<Aggregate>, misuse::reported)>) {
    detail::run_aggregate(function, executor,
                          detail::bin_evenly(function, samples, low, high, aggregate.out.size()),
                          policy, aggregate);
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace detail

inline namespace CUPRIM_DETAIL_COMPILER {

/// Adds the number of samples in each bin to `counts`.
template <class Executor, class Samples, class Low, class High, class Counts>
void histogram(const Executor& executor, const Samples& samples, Low low, High high,
               Counts&& counts) {
  detail::run_histogram("histogram", executor, samples, low, high, agg::count(counts),
                        skip_invalid);
}

/// Adds each sample's weight to its bin of `sums`, as `scatter_add` does.
template <class Executor, class Samples, class Weights, class Low, class High, class Sums>
void weighted_histogram(const Executor& executor, const Samples& samples, const Weights& weights,
                        Low low, High high, Sums&& sums) {
  detail::run_histogram("weighted_histogram", executor, samples, low, high, agg::sum(weights, sums),
                        detail::policy_for<Weights>{});
}

/// Adds each sample's weight to its bin of `sums`, as `scatter_add_exact` does.
template <class Executor, class Samples, class Weights, class Low, class High, class Sums>
void weighted_histogram_exact(const Executor& executor, const Samples& samples,
                              const Weights& weights, Low low, High high, Sums&& sums) {
  detail::run_histogram("weighted_histogram_exact", executor, samples, low, high,
                        agg::exact_sum(weights, sums), detail::policy_for<Weights>{});
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
