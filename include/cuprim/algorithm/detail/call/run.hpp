// A reduction, from top to bottom.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/call/tasks/choose.hpp>
#include <cuprim/algorithm/detail/reduction/variance.hpp>
#include <cuprim/algorithm/detail/staged/output.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

template <std::size_t Position, class Tuple>
using type_at = std::decay_t<std::tuple_element_t<Position, Tuple>>;

/// Runs the aggregates that are at `Position` in `given`.
template <class Executor, class Where, class Policy, class Given, std::size_t... Position>
void run_aggregates(const char* function, const Executor& executor, const Where& indices,
                    Policy policy, const Given& given,
                    std::index_sequence<Position...> /*positions*/) {
  if constexpr (passes_on<Executor, check_indices<Executor, Where>,
                          detail::check_aggregate<Executor, type_at<Position, Given>>()...,
                          check_policy<Policy>>) {
    CUPRIM_DETAIL_CALL_RANGE(function);
    constexpr bool sets_empty_bins =
        (decltype(type_at<Position, Given>::kind)::sets_empty_bins || ...);
    constexpr bool has_counts =
        (is_one_of<decltype(type_at<Position, Given>::kind), mean_kind, variance_kind> || ...);

    // Check the arguments, and make each range a view or rows.
    const auto where = detail::where_of<Executor>(indices);
    const std::size_t count = detail::count_items(where, std::get<Position>(given)...);
    std::tuple checked{
        detail::checked_aggregate<Executor, Where>(function, count, std::get<Position>(given))...};
    const std::size_t bins = detail::checked_bins(function, where, std::get<Position>(given)...);
    if (bins == no_bin) return;
    (detail::fit_empty_rows(std::get<Position>(checked), count, bins), ...);

    // Give each item its bin.
    const runner_for<Executor> runner(executor);
    using runner_type = std::decay_t<decltype(runner)>;
    fault_check<runner_type> faults(runner);
    const item_bins placed(runner, where, count, faults);
    if (count == 0 && !sets_empty_bins) return faults.finish();

    // Plan a task for each aggregate, and take all the scratch memory. Only then run them.
    std::tuple outputs{detail::output_on(runner, std::get<Position>(checked).out)...};
    auto reporter = faults.reporter(policy);
    task_maker<runner_type, Where, decltype(placed.indices), decltype(reporter), has_counts> tasks(
        runner, placed.indices, bins, reporter);
    detail::run_tasks(
        runner, tasks.input(),
        tasks.make(std::get<Position>(checked), std::get<Position>(outputs).cells())...);

    // Finish.
    (std::get<Position>(outputs).bring_back(runner), ...);
    faults.finish();
  }
}

template <class Executor, class Where, class Policy, class Aggregate>
void run_aggregate(const char* function, const Executor& executor, const Where& indices,
                   Policy policy, const Aggregate& one) {
  detail::run_aggregates(function, executor, indices, policy, std::tie(one),
                         std::index_sequence<0>{});
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
