// Updates of an output by index, fast however the indices collide.
//
// An index outside the output is never written, and all valid ones are applied. It then causes an
// `index_error`, from the call on `cpu` and from the next sync on `gpu`, unless the last argument
// is `skip_invalid`. Sizes that disagree, or an output that overlaps an input, are an
// `argument_error`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/bin_directory.hpp>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/scatter_cpu.hpp>
#include <cuprim/algorithm/detail/scatter_gpu.hpp>
#include <cuprim/algorithm/elementwise.hpp>
#include <cuprim/atomic/detail/reduce_target.hpp>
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

/// Adds a float sum to its half bin, rounding once.
template <class T, class Wide>
struct round_into {
  T* out;
  placed_bins<Wide> sums;

  CUPRIM_HOST_DEVICE void operator()(std::size_t place) const {
    const Wide sum = sums.cells[place];
    if (to_bits(sum) == to_bits(op::add::identity<Wide>())) return;
    T& bin = out[sums.directory.bin_at(place)];
    bin = convert<T>(op::add{}(convert<Wide>(bin), sum));
  }
};

struct ones {
  CUPRIM_HOST_DEVICE std::uint32_t operator[](std::size_t /*i*/) const { return 1; }
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Executor, class Indices, class Values, class Out, class Op, class Reporter>
void reduce_views(const Executor& executor, const Indices& indices, const Values& values,
                  const Out& out, Op op, Reporter& reporter) {
  using value = typename Out::value_type;
  const slice all{0, out.size()};
  if constexpr (is_half<component_of<value>> && std::is_same_v<Op, op::add>) {
    using wide = typename form_for<value, Op>::type;
    bin_places<Executor> places(executor, indices.size(), out.size());
    scratch<wide, Executor> cells(executor, places.size());
    cuprim::fill(executor, cells, op::add::identity<wide>());
    const placed_bins<wide> sums{cells.data(), places.directory()};
    run_scatter(executor, reduce_target<value, Op, placed_bins<wide>>{sums, op}, indices, values,
                out.size(), all, reporter);
    run_for_each(executor, places.size(), round_into<value, wide>{out.items, sums});
  } else {
    run_scatter(executor, reduce_target<value, Op>{{out.items}, op}, indices, values, out.size(),
                all, reporter);
  }
}

template <class Executor, class Indices, class Values, class Out, class Op, class Policy>
void reduce_ranges(const char* function, const Executor& executor, const Indices& indices,
                   const Values& values, Out& out, Op op, Policy policy) {
  const auto keys = input_of<Executor>(indices);
  const auto terms = input_of<Executor>(values);
  const auto cells = output_of<Executor>(out);
  check_scatter(function, keys, terms, cells);
  if (keys.size() == 0) return;
  with_index_check(executor, policy, [&](auto& reporter) {
    reduce_views(executor, keys, terms, cells, op, reporter);
  });
}

template <class Executor, class Indices, class Counts, class Reporter>
void count_views(const Executor& executor, const Indices& indices, const Counts& counts,
                 Reporter& reporter) {
  using count = typename Counts::value_type;
  static_assert(is_integer<count> || is_one_of<count, float, double>,
                "cuprim: counts must be integers, floats or doubles");
  // A GPU block sees fewer than 2^32 elements, so its counts fit the fastest cells.
  using partial =
      std::conditional_t<Executor::memory_space == space::device, std::uint32_t, std::uint64_t>;
  run_scatter(executor, reduce_target<partial, op::add, array_bins<count>>{{counts.items}, {}},
              indices, view<std::uint32_t, ones, Executor::memory_space>{{}, indices.size()},
              counts.size(), {0, counts.size()}, reporter);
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
  detail::reduce_ranges("scatter_reduce", executor, indices, values, out, op, policy);
}

/// `out[indices[i]] += values[i]` for every i, in any order. Float subnormals may be flushed to
/// zero. Halves are summed in float and rounded once, which takes scratch memory.
template <class Executor, class Indices, class Values, class Out,
          class Policy = detail::report_invalid_t>
void scatter_add(const Executor& executor, const Indices& indices, const Values& values, Out&& out,
                 Policy policy = {}) {
  detail::reduce_ranges("scatter_add", executor, indices, values, out, op::add{}, policy);
}

/// `counts[indices[i]] += 1` for every i.
template <class Executor, class Indices, class Counts, class Policy = detail::report_invalid_t>
void bincount(const Executor& executor, const Indices& indices, Counts&& counts,
              Policy policy = {}) {
  const auto keys = detail::input_of<Executor>(indices);
  const auto cells = detail::output_of<Executor>(counts);
  detail::check_scatter("bincount", keys, keys, cells);
  if (keys.size() == 0) return;
  detail::with_index_check(executor, policy, [&](auto& reporter) {
    detail::count_views(executor, keys, cells, reporter);
  });
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
