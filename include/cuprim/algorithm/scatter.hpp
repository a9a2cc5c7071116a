// Updates of an output by index, fast however the indices collide.
//
// An index outside the output is never written, and all valid ones are applied. It then causes an
// `index_error`, from the call on `cpu` and `staged` and from the next sync on `gpu`, unless the
// last argument is `skip_invalid`. Sizes that disagree, or an output that overlaps an input, are an
// `argument_error`. The values and the output may both be `rows`. The values may be `gathered` or
// `weighted`, and `segments`, `binned` or `crossed` may take the place of the indices.
#pragma once

#include <cuprim/algorithm/aggregate.hpp>

namespace cuprim {
inline namespace CUPRIM_DETAIL_COMPILER {

/// `out[indices[i]] = op(out[indices[i]], values[i])` for every i, in any order. `op` is a
/// reduction from `cuprim::op`, or your own associative, commutative function object with an
/// `identity()`.
template <class Executor, class Indices, class Values, class Out, class Op,
          class Policy = detail::report_invalid_t>
void scatter_reduce(const Executor& executor, const Indices& indices, const Values& values,
                    Out&& out, Op op, Policy policy = {}) {
  detail::run_aggregate("scatter_reduce", executor, indices, policy, agg::reduce(values, out, op));
}

/// `out[indices[i]] += values[i]` for every i, in any order. Float subnormals may be flushed to
/// zero. An output of halves is summed in float, and floats for an integer output in double; each
/// is then rounded once, which takes scratch memory.
template <class Executor, class Indices, class Values, class Out,
          class Policy = detail::report_invalid_t>
void scatter_add(const Executor& executor, const Indices& indices, const Values& values, Out&& out,
                 Policy policy = {}) {
  detail::run_aggregate("scatter_add", executor, indices, policy, agg::sum(values, out));
}

/// Sets `out[b]` to the exact value of `out[b]` plus the values of bin b, rounded once to nearest
/// even, so the result is the same in any order and on any executor. For half, bf16, float and
/// double. A bin whose values cancel, or that has none, keeps its bits.
template <class Executor, class Indices, class Values, class Out,
          class Policy = detail::report_invalid_t>
void scatter_add_exact(const Executor& executor, const Indices& indices, const Values& values,
                       Out&& out, Policy policy = {}) {
  detail::run_aggregate("scatter_add_exact", executor, indices, policy,
                        agg::exact_sum(values, out));
}

/// `counts[indices[i]] += 1` for every i.
template <class Executor, class Indices, class Counts, class Policy = detail::report_invalid_t>
void bincount(const Executor& executor, const Indices& indices, Counts&& counts,
              Policy policy = {}) {
  detail::run_aggregate("bincount", executor, indices, policy, agg::count(counts));
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
