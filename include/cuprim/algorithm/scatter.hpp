// Updates of an output by index, fast however the indices collide.
//
// An index outside the output is never written, and all valid ones are applied. It then causes an
// `index_error`, from the call on `cpu` and `staged` and from the next sync on `gpu`, unless the
// last argument is `skip_invalid`. Sizes that disagree, or an output that overlaps an input, are an
// `argument_error`. The values and the output may both be `rows`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/accumulator/choose.hpp>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/scatter/rows/grouped.hpp>
#include <cuprim/algorithm/detail/scatter/rows/staged.hpp>
#include <cuprim/algorithm/detail/scatter/totals.hpp>
#include <cuprim/algorithm/rows.hpp>
#include <cuprim/atomic/op.hpp>
#include <type_traits>

namespace cuprim {
namespace detail {

template <class Indices, class Values, class Out>
void check_scatter(const char* function, const Indices& indices, const Values& values,
                   const Out& out) {
  static_assert(is_integer<typename Indices::value_type>, "cuprim: indices must be integers");
  detail::require_same_size(function, "indices", indices.size(), "values", values.size());
  detail::require_apart(function, "the indices", indices, out);
  detail::require_apart(function, "the values", values, out);
}

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Executor, class Indices, class Values, class Out, class Op, class Policy>
void scatter_ranges(const char* function, const Executor& executor, const Indices& indices,
                    const Values& values, Out& out, Op op, Policy policy) {
  const auto keys = detail::input_of<Executor>(indices);
  if constexpr (is_rows<Values> || is_rows<Out>) {
    const auto both = detail::matched_rows<Executor>(function, "the values", values, out);
    detail::require_same_size(function, "indices", keys.size(), "the rows of values",
                              values.size());
    detail::require_apart(function, "the indices", keys, both.second.elements);
    if (keys.size() == 0) return;
    detail::update_output(
        executor, both.second.elements, policy, [&](const auto& runner, auto bins, auto reporter) {
          detail::scatter_rows(
              runner,
              detail::choose_accumulator<typename Out::value_type, typename Values::value_type>(op),
              keys, both.first, both.second.over(bins), reporter);
        });
  } else {
    const auto terms = detail::input_of<Executor>(values);
    const auto cells = detail::output_of<Executor>(out);
    detail::check_scatter(function, keys, terms, cells);
    if (keys.size() == 0) return;
    detail::update_output(
        executor, cells, policy, [&](const auto& runner, auto bins, auto reporter) {
          detail::scatter_elements(
              runner, detail::choose_accumulator<value_of<Out>, value_of<const Values>>(op), keys,
              terms, bins, reporter);
        });
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace detail

inline namespace CUPRIM_DETAIL_COMPILER {

/// `out[indices[i]] = op(out[indices[i]], values[i])` for every i, in any order. `op` is a
/// reduction from `cuprim::op`, or your own associative, commutative function object with an
/// `identity()`.
template <class Executor, class Indices, class Values, class Out, class Op,
          class Policy = detail::report_invalid_t>
void scatter_reduce(const Executor& executor, const Indices& indices, const Values& values,
                    Out&& out, Op op, Policy policy = {}) {
  detail::scatter_ranges("scatter_reduce", executor, indices, values, out, op, policy);
}

/// `out[indices[i]] += values[i]` for every i, in any order. Float subnormals may be flushed to
/// zero. An output of halves is summed in float, and floats for an integer output in double; each
/// is then rounded once, which takes scratch memory.
template <class Executor, class Indices, class Values, class Out,
          class Policy = detail::report_invalid_t>
void scatter_add(const Executor& executor, const Indices& indices, const Values& values, Out&& out,
                 Policy policy = {}) {
  detail::scatter_ranges("scatter_add", executor, indices, values, out, op::add{}, policy);
}

/// Sets `out[b]` to the exact value of `out[b]` plus the values of bin b, rounded once to nearest
/// even, so the result is the same in any order and on any executor. For half, bf16, float and
/// double. A bin whose values cancel, or that has none, keeps its bits.
template <class Executor, class Indices, class Values, class Out,
          class Policy = detail::report_invalid_t>
void scatter_add_exact(const Executor& executor, const Indices& indices, const Values& values,
                       Out&& out, Policy policy = {}) {
  detail::scatter_ranges("scatter_add_exact", executor, indices, values, out, detail::exact_add{},
                         policy);
}

/// `counts[indices[i]] += 1` for every i.
template <class Executor, class Indices, class Counts, class Policy = detail::report_invalid_t>
void bincount(const Executor& executor, const Indices& indices, Counts&& counts,
              Policy policy = {}) {
  const auto keys = detail::input_of<Executor>(indices);
  const auto cells = detail::output_of<Executor>(counts);
  using count = detail::value_of<Counts>;
  static_assert(detail::is_integer<count> || detail::is_one_of<count, float, double>,
                "cuprim: counts must be integers, floats or doubles");
  detail::check_scatter("bincount", keys, keys, cells);
  if (keys.size() == 0) return;
  detail::update_output(executor, cells, policy, [&](const auto& runner, auto bins, auto reporter) {
    const detail::count_accumulator<count, std::decay_t<decltype(runner)>> counter;
    detail::scatter_elements(runner, counter, keys, detail::ones_beside(keys), bins, reporter);
  });
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
