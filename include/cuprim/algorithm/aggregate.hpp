// Several results for each bin from one call. Errors are as in scatter.hpp.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cuprim/algorithm/binned.hpp>
#include <cuprim/algorithm/detail/call/run.hpp>
#include <cuprim/algorithm/detail/reduction/logsumexp.hpp>
#include <cuprim/algorithm/detail/reduction/mean.hpp>
#include <cuprim/algorithm/detail/reduction/variance.hpp>
#include <cuprim/algorithm/elementwise.hpp>
#include <cuprim/algorithm/gathered.hpp>
#include <cuprim/algorithm/rows.hpp>
#include <cuprim/algorithm/segments.hpp>
#include <cuprim/atomic/op.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

namespace cuprim {

/// The arguments of `aggregate`. Each does what its `scatter_` function does, and refers to its
/// ranges without owning them.
namespace agg {
inline namespace CUPRIM_DETAIL_COMPILER {

template <class Values, class Out, class Op>
[[nodiscard]] auto reduce(const Values& values, Out&& out, Op op) {
  return detail::make_aggregate(detail::fold_kind<Op>{{}, op}, values, out);
}

template <class Values, class Out>
[[nodiscard]] auto sum(const Values& values, Out&& out) {
  return agg::reduce(values, out, op::add{});
}

template <class Values, class Out>
[[nodiscard]] auto exact_sum(const Values& values, Out&& out) {
  return agg::reduce(values, out, detail::exact_add{});
}

/// As `bincount`.
template <class Counts>
[[nodiscard]] auto count(Counts&& counts) {
  return detail::make_aggregate(detail::count_kind{}, detail::no_values{}, counts);
}

template <class Values, class Out>
[[nodiscard]] auto mean(const Values& values, Out&& out) {
  return detail::make_aggregate(detail::mean_kind{}, values, out);
}

/// Sets each bin to the sum of its values' squared distances from their mean, over their number
/// less `ddof`. A bin with `ddof` values or fewer is left alone. Throws `argument_error` if `ddof`
/// is negative.
template <class Values, class Out, class Count = int>
[[nodiscard]] auto variance(const Values& values, Out&& out, Count ddof = 0) {
  if constexpr (detail::passes<detail::unless(detail::is_integer<Count>,
                                              detail::misuse::ddof_type)>) {
    if (detail::is_negative(ddof))
      detail::throw_argument_error({"variance: ddof is negative: ", ddof});
    return detail::make_aggregate(detail::variance_kind{{}, static_cast<std::size_t>(ddof)}, values,
                                  out);
  } else {
    return detail::refused{};
  }
}

/// Sets each bin to the logarithm of the sum of its values' exponentials, with no overflow. As in
/// SciPy, any NaN gives NaN, and otherwise any +inf gives +inf. A bin with no values is left alone.
template <class Values, class Out>
[[nodiscard]] auto logsumexp(const Values& values, Out&& out) {
  return detail::make_aggregate(detail::logsumexp_kind{}, values, out);
}

template <class Values, class Positions>
[[nodiscard]] auto argmin(const Values& values, Positions&& positions) {
  return detail::make_aggregate(detail::extreme_kind<op::min>{}, values, positions);
}

template <class Values, class Positions>
[[nodiscard]] auto argmax(const Values& values, Positions&& positions) {
  return detail::make_aggregate(detail::extreme_kind<op::max>{}, values, positions);
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace agg

inline namespace CUPRIM_DETAIL_COMPILER {

/// Runs 1 to 16 aggregates from `agg` over the same indices, in one pass wherever that is faster.
/// `skip_invalid` may follow them. Outputs that overlap each other, or that differ in their number
/// of bins, are an `argument_error`, and none is changed.
template <class Executor, class Indices, class... Aggregates>
void aggregate(const Executor& executor, const Indices& indices, const Aggregates&... aggregates) {
  constexpr bool skips = (std::is_same_v<Aggregates, skip_invalid_t> || ...);
  constexpr std::size_t count = sizeof...(Aggregates) - (skips ? 1 : 0);
  if constexpr (detail::passes<detail::unless(count != 0 && count <= detail::max_fields,
                                              detail::misuse::not_an_aggregate)>) {
    detail::run_aggregates("aggregate", executor, indices,
                           std::conditional_t<skips, skip_invalid_t, detail::report_invalid_t>{},
                           std::tie(aggregates...), std::make_index_sequence<count>{});
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
