// Updates of an output by index, fast however the indices collide.
//
// An index outside the output is never written, and all valid ones are applied. It then causes an
// `index_error`, from the call on `cpu` and `staged` and from the next sync on `gpu`, unless the
// last argument is `skip_invalid`. Sizes that disagree, or an output that overlaps an input, are an
// `argument_error`. The values and the output may both be `rows`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/count_gpu.hpp>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/rows_staged.hpp>
#include <cuprim/algorithm/detail/scatter_rows.hpp>
#include <cuprim/algorithm/detail/scatter_totals.hpp>
#include <cuprim/algorithm/rows.hpp>
#include <cuprim/atomic/op.hpp>
#include <type_traits>

namespace cuprim {
namespace detail {

template <class Indices, class Values, class Out>
void check_scatter(const char* function, const Indices& indices, const Values& values,
                   const Out& out) {
  static_assert(is_integer<typename Indices::value_type>, "cuprim: indices must be integers");
  require_same_size(function, "indices", indices.size(), "values", values.size());
  require_apart(function, "the indices", indices, out);
  require_apart(function, "the values", values, out);
}

/// The operation of `scatter_add_exact`.
struct exact_add {};

template <class T, class Op>
auto stage_for(Op op) {
  if constexpr (std::is_same_v<Op, exact_add>) {
    return exact_stage<T>{};
  } else {
    return reduce_stage<T, Op>{op};
  }
}

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Executor, class Indices, class Values, class Out, class Op, class Policy>
void scatter_ranges(const char* function, const Executor& executor, const Indices& indices,
                    const Values& values, Out& out, Op op, Policy policy) {
  const auto keys = input_of<Executor>(indices);
  if constexpr (is_rows<Values> || is_rows<Out>) {
    const auto both = matched_rows<Executor>(function, "the values", values, out);
    require_same_size(function, "indices", keys.size(), "the rows of values", values.size());
    require_apart(function, "the indices", keys, both.second.elements);
    if (keys.size() == 0) return;
    update_output(executor, both.second.elements, policy,
                  [&](const auto& runner, auto bins, auto reporter) {
                    scatter_rows(runner, stage_for<typename Out::value_type>(op), keys, both.first,
                                 both.second.over(bins), reporter);
                  });
  } else {
    const auto terms = input_of<Executor>(values);
    const auto cells = output_of<Executor>(out);
    check_scatter(function, keys, terms, cells);
    if (keys.size() == 0) return;
    update_output(executor, cells, policy, [&](const auto& runner, auto bins, auto reporter) {
      scatter_elements(runner, stage_for<value_of<Out>>(op), keys, terms, bins, reporter);
    });
  }
}

template <class Executor, class Indices, class Bins, class Reporter>
void count_into(const Executor& executor, const Indices& indices, Bins counts, std::size_t bins,
                const Reporter& reporter) {
  static_assert(
      is_integer<typename Bins::stored> || is_one_of<typename Bins::stored, float, double>,
      "cuprim: counts must be integers, floats or doubles");
  // A GPU block sees fewer than 2^32 elements, so its counts fit the fastest cells.
  using partial =
      std::conditional_t<Executor::memory_space == space::device, std::uint32_t, std::uint64_t>;
  const reduce_target<partial, op::add, Bins> target{counts, {}};
#ifdef __CUDACC__
  if constexpr (std::is_same_v<Executor, gpu>) {
    if (try_count(executor, target, indices, bins, reporter)) return;
  }
#endif
  run_scatter(executor, target, indices,
              view<std::uint32_t, ones, Executor::memory_space>{{}, indices.size()}, bins,
              {0, bins}, reporter);
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace detail

inline namespace CUPRIM_DETAIL_COMPILER {

/// `out[indices[i]] = op(out[indices[i]], values[i])` for every i, in any order. Values convert to
/// the output's type first. `op` is a reduction from `cuprim::op`, or your own associative,
/// commutative function object with an `identity()`.
template <class Executor, class Indices, class Values, class Out, class Op,
          class Policy = detail::report_invalid_t>
void scatter_reduce(const Executor& executor, const Indices& indices, const Values& values,
                    Out&& out, Op op, Policy policy = {}) {
  detail::scatter_ranges("scatter_reduce", executor, indices, values, out, op, policy);
}

/// `out[indices[i]] += values[i]` for every i, in any order. Float subnormals may be flushed to
/// zero. Halves are summed in float and rounded once, which takes scratch memory.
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
  detail::check_scatter("bincount", keys, keys, cells);
  if (keys.size() == 0) return;
  detail::update_output(executor, cells, policy, [&](const auto& runner, auto bins, auto reporter) {
    detail::count_into(runner, keys, detail::array_bins<detail::value_of<Counts>>{bins.items},
                       bins.size(), reporter);
  });
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
