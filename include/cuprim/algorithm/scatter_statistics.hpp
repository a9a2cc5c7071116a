// For each bin, the position of its extreme value, or its mean. Errors are as in scatter.hpp.
#pragma once

#include <cuprim/algorithm/aggregate.hpp>
#include <cuprim/algorithm/scatter.hpp>

namespace cuprim {
inline namespace CUPRIM_DETAIL_COMPILER {

/// Sets `positions[b]` to the lowest i at which bin b has its greatest value, or to -1 if it has
/// none. Values are ordered as by `op::max`: the first NaN wins, and -0 < +0. Positions are
/// `std::int64_t`, or `std::int32_t` for at most 2^31 values.
template <class Executor, class Indices, class Values, class Positions,
          class Policy = detail::report_invalid_t>
void scatter_argmax(const Executor& executor, const Indices& indices, const Values& values,
                    Positions&& positions, Policy policy = {}) {
  detail::run_aggregate("scatter_argmax", executor, indices, policy,
                        agg::argmax(values, positions));
}

/// As `scatter_argmax`, for the least value. Here too the first NaN wins.
template <class Executor, class Indices, class Values, class Positions,
          class Policy = detail::report_invalid_t>
void scatter_argmin(const Executor& executor, const Indices& indices, const Values& values,
                    Positions&& positions, Policy policy = {}) {
  detail::run_aggregate("scatter_argmin", executor, indices, policy,
                        agg::argmin(values, positions));
}

/// Sets `out[b]` to the true mean of the values of bin b, rounded once: to nearest, or toward zero
/// for an integer output. A bin that has no values is left alone.
template <class Executor, class Indices, class Values, class Out,
          class Policy = detail::report_invalid_t>
void scatter_mean(const Executor& executor, const Indices& indices, const Values& values, Out&& out,
                  Policy policy = {}) {
  detail::run_aggregate("scatter_mean", executor, indices, policy, agg::mean(values, out));
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
