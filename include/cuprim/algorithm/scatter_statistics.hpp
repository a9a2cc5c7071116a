// For each bin, the position of its extreme value, or its mean. Errors are as in scatter.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/accumulator/mean.hpp>
#include <cuprim/algorithm/detail/source/mapped.hpp>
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

template <class Mean, class T>
struct divide_total {
  scratch_bins<typename Mean::word> sums;
  const std::uint64_t* counts;
  T* out;

  CUPRIM_HOST_DEVICE void operator()(std::size_t slot) const {
    if (counts[slot] == 0) return;
    out[sums.directory.bin_at(slot)] =
        Mean::template mean<T>({sums.words + slot, sums.count}, counts[slot]);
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
    const destination<extremum_accumulator<value, Op>> best{extremum_accumulator<value, Op>{},
                                                            {extremes.data(), bins}};
    detail::run_scatter(runner, detail::make_job(best, indices, values, bins, reporter));

    // As an unsigned number, -1 loses to every position.
    using lowest = extremum_accumulator<std::make_unsigned_t<position>, op::min>;
    const destination<lowest> first{lowest{},
                                    {reinterpret_cast<typename lowest::word*>(cells.items), bins}};
    const auto winners =
        detail::zip<std::size_t>(indices, values, winning_bin<value>{extremes.data(), bins});
    const view<std::size_t, positions, Indices::memory_space> all{{}, indices.size()};
    detail::run_scatter(runner, detail::make_job(first, winners, all, bins, decltype(reporter){}));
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
        using runner_type = std::decay_t<decltype(runner)>;
        using mean = mean_accumulator<value_of<const Values>, runner_type>;
        const std::size_t bins = cells.size();
        const owned_directory<runner_type> directory(runner, keys.size(), bins);
        scratch<typename mean::word, runner_type> sums(runner, directory.size() * mean::words);
        scratch<std::uint64_t, runner_type> counts(runner, directory.size());
        cuprim::fill(runner, sums, mean().blank());
        cuprim::fill(runner, counts, 0);

        const destination summed{mean(), directory.in(sums)};
        const destination counted{count_accumulator<std::uint64_t, runner_type>(),
                                  directory.in(counts)};
        detail::run_scatter(runner, detail::make_job(summed, keys, terms, bins, reporter));
        detail::run_scatter(runner, detail::make_job(counted, keys, detail::ones_beside(keys), bins,
                                                     decltype(reporter){}));
        detail::run_for_each(runner, directory.size(),
                             divide_total<mean, value>{summed.bins, counts.data(), cells.items});
      });
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
