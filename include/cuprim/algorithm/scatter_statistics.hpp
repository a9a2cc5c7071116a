// For each bin, the position of its extreme value, or its mean. Errors are as in scatter.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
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
    if (!is_below(bin, bins)) return no_bin;
    bool wins = to_bits(value) == to_bits(extremes[bin]);
    if constexpr (is_float<Value>) wins = wins || is_nan(value);
    return wins ? static_cast<std::size_t>(bin) : no_bin;
  }
};

template <class T, class Sum>
struct divide_place {
  bin_directory directory;
  const Sum* sums;
  const std::uint64_t* counts;
  T* out;

  CUPRIM_HOST_DEVICE void operator()(std::size_t place) const {
    if (counts[place] == 0) return;
    using quotient = std::conditional_t<is_integer<Sum>, Sum, double>;
    out[directory.bin_at(place)] =
        convert<T>(static_cast<quotient>(sums[place]) / static_cast<quotient>(counts[place]));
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
  check_scatter(function, indices, values, out);
  update_output(executor, out, policy, [&](const auto& runner, auto cells, auto reporter) {
    const std::size_t bins = cells.size();
    scratch<value, decltype(runner)> extremes(runner, bins);
    cuprim::fill(runner, extremes, Op::template identity<value>());
    cuprim::fill(runner, cells, -1);
    if (indices.size() == 0) return;
    run_scatter(runner, reduce_target<value, Op>{{extremes.data()}, {}}, indices, values, bins,
                {0, bins}, reporter);

    // As an unsigned number, -1 loses to every position.
    using lowest = std::make_unsigned_t<position>;
    run_scatter(runner,
                reduce_target<lowest, op::min>{{reinterpret_cast<lowest*>(cells.items)}, {}},
                zip<std::size_t>(indices, values, winning_bin<value>{extremes.data(), bins}),
                view<std::size_t, positions, Indices::memory_space>{{}, indices.size()}, bins,
                {0, bins}, decltype(reporter){});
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

/// Sets `out[b]` to the mean of the values of bin b; a bin that has none is left alone. Halves are
/// summed in float. Integers are summed in at least 64 bits, and their mean rounds toward zero.
template <class Executor, class Indices, class Values, class Out,
          class Policy = detail::report_invalid_t>
void scatter_mean(const Executor& executor, const Indices& indices, const Values& values, Out&& out,
                  Policy policy = {}) {
  using namespace detail;
  const auto keys = input_of<Executor>(indices);
  const auto terms = input_of<Executor>(values);
  const auto means = output_of<Executor>(out);
  using value = typename decltype(means)::value_type;
  static_assert(is_number<value>, "cuprim: scatter_mean needs integers or floats");
  using wide_integer = std::conditional_t<is_signed_integer<value>, std::int64_t, std::uint64_t>;
  using sum = std::conditional_t<is_integer<value> && sizeof(value) < 8, wide_integer,
                                 typename reduce_stage<value, op::add>::word>;
  check_scatter("scatter_mean", keys, terms, means);
  if (keys.size() == 0) return;

  update_output(executor, means, policy, [&](const auto& runner, auto cells, auto reporter) {
    const std::size_t bins = cells.size();
    bin_places places(runner, keys.size(), bins);
    scratch<sum, decltype(runner)> sums(runner, places.size());
    scratch<std::uint64_t, decltype(runner)> counts(runner, places.size());
    cuprim::fill(runner, sums, op::add::identity<sum>());
    cuprim::fill(runner, counts, 0);
    using adding = reduce_target<value, op::add, placed_bins<sum>, plain_form<sum, op::add>>;
    run_scatter(runner, adding{places.in(sums), {}}, keys, terms, bins, {0, bins}, reporter);
    count_into(runner, keys, places.in(counts), bins, decltype(reporter){});
    run_for_each(
        runner, places.size(),
        divide_place<value, sum>{places.directory(), sums.data(), counts.data(), cells.items});
  });
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
