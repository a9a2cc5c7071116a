#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cuprim/algorithm/detail/call/checks.hpp>
#include <cuprim/algorithm/detail/call/composed.hpp>
#include <cuprim/algorithm/detail/segments/dots.hpp>
#include <cuprim/algorithm/detail/staged/feed.hpp>
#include <cuprim/algorithm/detail/staged/output.hpp>
#include <cuprim/algorithm/rows.hpp>
#include <type_traits>

namespace cuprim {
namespace detail {

template <class Items>
inline constexpr bool is_rows_of_floats =
    is_rows<leaf_type<const Items>> && is_float<element_type<const Items>>;

inline namespace CUPRIM_DETAIL_COMPILER {

/// Rows cross the bus whole, since strips of them would be added in another order.
template <class Job>
void run_staged_dots(const fed_gpu& executor, const Job& job) {
  staged_output output(executor, job.out);
  const auto queue = [&](chunk_slot& slot, std::size_t first, std::size_t count, auto left,
                         auto right) {
    detail::run_dots(slot.executor(),
                     dots_job{left, right, job.mask,
                              detail::some_rows(output.cells(), first, count), job.reporter});
  };
  detail::feed(executor, job.out.size(), 0, queue, job.left, job.right);
  output.bring_back(executor);
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace detail

inline namespace CUPRIM_DETAIL_COMPILER {

/// Sets `out[i]` to the dot product of row i of `a` and row i of `b`, either of which may be
/// `gathered`. With `rows(out, h)`, it gives that of each of h equal parts of the rows. Products
/// are added in one fixed order, in float or, if any of the types is, in double.
///
/// Throws `argument_error` if sizes disagree or `out` overlaps an input. A bad gathered index
/// leaves its outputs as they were, and is reported as by the scatter family.
template <class Executor, class A, class B, class Out, class Policy = detail::report_invalid_t>
void row_dots(const Executor& executor, const A& a, const B& b, Out&& out, Policy policy = {}) {
  using cell = detail::element_type<std::remove_reference_t<Out>>;
  constexpr bool has_floats =
      detail::is_rows_of_floats<A> && detail::is_rows_of_floats<B> && detail::is_float<cell>;
  if constexpr (detail::passes_on<Executor, detail::check_values<Executor, A>,
                                  detail::check_values<Executor, B>,
                                  detail::check_output_items<Executor, Out>(),
                                  detail::unless(has_floats, detail::misuse::dot_type),
                                  detail::check_policy<Policy>>) {
    CUPRIM_DETAIL_CALL_RANGE("row_dots");
    const auto left = detail::make_readable<Executor, cell>(a);
    const auto right = detail::make_readable<Executor, cell>(b);
    const auto cells = detail::output_items<Executor>(detail::items_of(out));
    const std::size_t width = left.values.width;
    detail::require_same_size("row_dots", "a row of a", width, "a row of b", right.values.width);
    detail::require_equal_parts("row_dots", width, detail::width_of(cells));
    if (width != 0 || detail::is_composite<A> || detail::is_composite<B>) {
      detail::require_same_size("row_dots", "a", a.size(), "b", b.size());
      detail::require_same_size("row_dots", "a", a.size(), "the output", cells.size());
    }
    detail::require_no_overlap("row_dots", "a", a, detail::footprint_of(cells));
    detail::require_no_overlap("row_dots", "b", b, detail::footprint_of(cells));
    if (detail::cell_count(cells) == 0) return;

    const detail::runner_for<Executor> runner(executor);
    detail::fault_check<std::decay_t<decltype(runner)>> faults(runner);
    const detail::dots_job job{left.values, right.values, detail::in_both(left.mask, right.mask),
                               cells, faults.reporter(policy)};
    if constexpr (std::is_same_v<Executor, staged>) {
      detail::run_staged_dots(runner, job);
    } else {
      detail::run_dots(runner, job);
    }
    faults.finish();
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
