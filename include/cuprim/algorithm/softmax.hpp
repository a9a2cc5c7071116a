#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cuprim/algorithm/aggregate.hpp>
#include <cuprim/algorithm/detail/reduction/softmax.hpp>

namespace cuprim {
inline namespace CUPRIM_DETAIL_COMPILER {

/// Sets each item of `out` to `exp(value - the logsumexp of its bin)`, column by column, for `bins`
/// bins. `out` may be `values`, but may not overlap them otherwise. An item that has no bin is left
/// alone. A bin whose greatest value is not finite gives NaNs. Errors are as in scatter.hpp. Not on
/// `staged`.
template <class Executor, class Where, class Values, class Out,
          class Policy = detail::report_invalid_t>
void scatter_softmax(const Executor& executor, const Where& indices, std::size_t bins,
                     const Values& values, Out&& out, Policy policy = {}) {
  if constexpr (detail::passes<detail::check_staging<Executor>(false)>) {
    detail::run_aggregate("scatter_softmax", executor, indices, policy,
                          detail::make_aggregate(detail::softmax_kind{{}, bins}, values, out));
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
