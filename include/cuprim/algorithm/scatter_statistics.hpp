// For each bin, the position of its extreme value, or its mean. Errors are as in scatter.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/accumulator/mean.hpp>
#include <cuprim/algorithm/scatter.hpp>
#include <type_traits>

namespace cuprim {
namespace detail {

/// An element's index if its value is its bin's extreme, and otherwise no index at all.
template <class Value>
struct winning_bin {
  const Value* extremes;
  std::size_t bins;

  template <class Index>
  CUPRIM_HOST_DEVICE std::size_t operator()(Index bin, Value value) const {
    if (!detail::is_below(bin, bins)) return no_bin;
    bool wins = detail::to_bits(value) == detail::to_bits(extremes[bin]);
    if constexpr (is_float<Value>) wins = wins || detail::is_nan(value);
    return wins ? static_cast<std::size_t>(bin) : no_bin;
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// Finds each bin's extreme, then the lowest position that holds it.
template <class Op, class Executor, class Indices, class Values, class Out, class Policy>
void find_extremes(const char* function, const Executor& executor, const Indices& indices,
                   const Values& values, const Out& out, Policy policy) {
  using value = typename Values::value_type;
  using position = typename Out::value_type;
  static_assert(is_number<value>, "cuprim: argmin and argmax need integers or floats");
  static_assert(is_signed_integer<position> && sizeof(position) == 8,
                "cuprim: positions must be std::int64_t");
  detail::check_scatter(function, indices, values, out);
  detail::update_output(executor, out, policy, [&](const auto& runner, auto cells, auto reporter) {
    const std::size_t bins = cells.size();
    scratch<value, decltype(runner)> extremes(runner, bins);
    cuprim::fill(runner, extremes, Op::template identity<value>());
    cuprim::fill(runner, cells, -1);
    if (indices.size() == 0) return;
    detail::run_scatter(runner, reduce_target<value, Op>{{extremes.data()}, {}}, indices, values,
                        bins, {0, bins}, reporter);

    // As an unsigned number, -1 loses to every position.
    using lowest = std::make_unsigned_t<position>;
    detail::run_scatter(
        runner, reduce_target<lowest, op::min>{{reinterpret_cast<lowest*>(cells.items)}, {}},
        detail::zip<std::size_t>(indices, values, winning_bin<value>{extremes.data(), bins}),
        view<std::size_t, positions, Indices::memory_space>{{}, indices.size()}, bins, {0, bins},
        decltype(reporter){});
  });
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace detail

inline namespace CUPRIM_DETAIL_COMPILER {

/// Sets `positions[b]` to the lowest i at which bin b has its greatest value, or to -1 if it has
/// none. Values are ordered as by `op::max`: the first NaN wins, and -0 < +0.
template <class Executor, class Indices, class Values, class Positions,
          class Policy = detail::report_invalid_t>
void scatter_argmax(const Executor& executor, const Indices& indices, const Values& values,
                    Positions&& positions, Policy policy = {}) {
  detail::find_extremes<op::max>("scatter_argmax", executor, detail::input_of<Executor>(indices),
                                 detail::input_of<Executor>(values),
                                 detail::output_of<Executor>(positions), policy);
}

/// As `scatter_argmax`, for the least value. Here too the first NaN wins.
template <class Executor, class Indices, class Values, class Positions,
          class Policy = detail::report_invalid_t>
void scatter_argmin(const Executor& executor, const Indices& indices, const Values& values,
                    Positions&& positions, Policy policy = {}) {
  detail::find_extremes<op::min>("scatter_argmin", executor, detail::input_of<Executor>(indices),
                                 detail::input_of<Executor>(values),
                                 detail::output_of<Executor>(positions), policy);
}

/// Sets `out[b]` to the mean of the values of bin b; a bin that has none is left alone. Floats are
/// summed in double, and integers in 128 bits. An integer output is rounded toward zero.
template <class Executor, class Indices, class Values, class Out,
          class Policy = detail::report_invalid_t>
void scatter_mean(const Executor& executor, const Indices& indices, const Values& values, Out&& out,
                  Policy policy = {}) {
  using namespace detail;
  const auto keys = detail::input_of<Executor>(indices);
  const auto terms = detail::input_of<Executor>(values);
  const auto means = detail::output_of<Executor>(out);
  using value = typename decltype(means)::value_type;
  static_assert(is_number<value>, "cuprim: scatter_mean needs integers or floats");
  detail::check_scatter("scatter_mean", keys, terms, means);
  if (keys.size() == 0) return;

  detail::update_output(
      executor, means, policy, [&](const auto& runner, auto cells, auto reporter) {
        const std::size_t bins = cells.size();
        bin_slots layout(runner, keys.size(), bins);
        using runner_type = std::decay_t<decltype(runner)>;
        using mean = mean_for<value_of<const Values>, runner_type>;
        using word = typename mean::word;
        scratch<word, runner_type> sums(runner, layout.size() * mean::words);
        scratch<std::uint64_t, runner_type> counts(runner, layout.size());
        cuprim::fill(runner, sums, op::add::identity<word>());
        cuprim::fill(runner, counts, 0);
        detail::run_scatter(runner, mean::target(layout.in(sums)), keys, terms, bins, {0, bins},
                            reporter);
        using counter =
            reduce_target<partial_count<runner_type>, op::add, scratch_bins<std::uint64_t>>;
        detail::run_scatter(runner, counter{layout.in(counts), {}}, keys,
                            detail::ones_for<runner_type>(keys.size()), bins, {0, bins},
                            decltype(reporter){});
        detail::run_for_each(runner, layout.size(),
                             divide_slot<mean, value>{layout.in(sums), counts.data(), cells.items});
      });
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
