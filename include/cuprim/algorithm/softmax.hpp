#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cuprim/algorithm/aggregate.hpp>
#include <cuprim/algorithm/detail/reduction/softmax.hpp>
#include <type_traits>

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
  using request = decltype(detail::make_request(detail::softmax_kind{}, values, out));
  if constexpr (detail::passes_on<Executor, detail::check_staging<Executor>(false),
                                  detail::check_indices<Executor, Where>,
                                  detail::check_request<Executor, request>(),
                                  detail::check_policy<Policy>>) {
    const char* const name = "scatter_softmax";
    CUPRIM_DETAIL_CALL_RANGE(name);
    const auto where = detail::where_of<Executor>(indices);
    const auto given = detail::make_request(detail::softmax_kind{}, values, out);
    const std::size_t count = detail::items_placed(where, given.values.size());
    const auto checked = detail::checked_request<Executor, Where>(name, count, given);
    if (detail::width_of(checked.out) == 0) return;
    detail::require_same_size(name, "values", count, "the output", checked.out.size());
    const detail::footprint written = detail::footprint_of(checked.out);
    detail::check_where(name, where, detail::checked_product(bins, 1), written);
    if (!detail::is_in_place(given.values, given.out))
      detail::require_no_overlap(name, "part of the values", given.values, written);
    detail::run_requests(executor, where, count, bins, policy, checked);
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
