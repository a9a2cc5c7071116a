// A reduction, from top to bottom: check the arguments, take all the scratch memory, run.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/aggregate/staged_output.hpp>
#include <cuprim/algorithm/detail/aggregate/tally.hpp>
#include <cuprim/algorithm/detail/arguments.hpp>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/scatter/tuning.hpp>
#include <cuprim/algorithm/detail/source/components.hpp>
#include <initializer_list>
#include <type_traits>

namespace cuprim::detail {

/// The values of a count.
struct no_values {};

/// What the functions in `agg` return. The values and the output are views or rows.
template <class Kind, class Values, class Out>
struct request {
  Kind kind;
  Values values;
  Out out;
};

template <class T>
inline constexpr bool is_request = false;
template <class Kind, class Values, class Out>
inline constexpr bool is_request<request<Kind, Values, Out>> = true;

template <class Kind, class Values, class Out>
auto make_request(const Kind& kind, const Values& values, Out& out) {
  if constexpr (std::is_same_v<Values, no_values>) {
    return request<Kind, no_values, items_in<Out>>{kind, values, detail::items_of(out)};
  } else {
    return request<Kind, items_in<const Values>, items_in<Out>>{kind, detail::items_of(values),
                                                                detail::items_of(out)};
  }
}

/// A request as `Executor` reads and writes it, with one item for each of `indices`.
template <class Executor, class Indices, class Kind, class Values, class Out>
auto checked_request(const char* function, const Indices& indices,
                     const request<Kind, Values, Out>& given) {
  auto out = detail::output_items<Executor>(given.out);
  if constexpr (std::is_same_v<Values, no_values>) {
    static_assert(!is_rows<Out>, "cuprim: counts have one element for each bin, and are not rows");
    return detail::make_request(given.kind, detail::ones_beside(indices), out);
  } else {
    const auto values = detail::input_items<Executor>(given.values);
    detail::require_same_width(function, "the values", values, out);
    if (detail::width_of(values) != 0) {
      detail::require_same_size(function, "indices", indices.size(),
                                is_rows<Values> ? "the rows of values" : "values", values.size());
    }
    using cell = typename Out::value_type;
    if constexpr (Kind::adds && scalars_in<cell> > 1) {
      auto scalars = detail::components<cell>(out);
      return detail::make_request(given.kind, detail::components<cell>(values), scalars);
    } else {
      return detail::make_request(given.kind, values, out);
    }
  }
}

/// What the checks between aggregates need to know of each.
struct request_outline {
  footprint values;
  footprint out;
  std::size_t bins;
  bool has_columns;
};

template <class Request>
request_outline outline_of(const Request& each) {
  return {detail::footprint_of(each.values), detail::footprint_of(each.out), each.out.size(),
          detail::width_of(each.out) != 0};
}

/// Checks that the outputs agree and overlap nothing. Returns the first that has any columns, or
/// null.
inline const request_outline* check_outputs(const char* function, const footprint& indices,
                                            const request_outline* first,
                                            const request_outline* last) {
  const request_outline* leader = nullptr;
  for (const request_outline* each = first; each != last; ++each) {
    if (!each->has_columns) continue;
    if (leader == nullptr) leader = each;
    if (each->bins != leader->bins) {
      throw_argument_error({function, ": sizes disagree: output ", leader - first + 1, " has ",
                            leader->bins, " bins, output ", each - first + 1, " has ", each->bins});
    }
    require_no_overlap(function, "the indices", indices, each->out);
    for (const request_outline* other = first; other != last; ++other) {
      require_no_overlap(function, "the values", other->values, each->out);
      if (other < each && other->out.overlaps(each->out)) {
        throw_argument_error(
            {function, ": outputs ", other - first + 1, " and ", each - first + 1, " overlap"});
      }
    }
  }
  return leader;
}

/// Rows of width 0 have as many rows as are asked of them.
template <class Request>
Request with_sizes(Request each, [[maybe_unused]] std::size_t count,
                   [[maybe_unused]] std::size_t bins) {
  if constexpr (is_rows<decltype(each.out)>) {
    each.values.resize(count);
    each.out.resize(bins);
  }
  return each;
}

inline namespace CUPRIM_DETAIL_COMPILER {

template <float_totals Floats, class Executor, class Indices, class Policy, class... Requests>
void run_requests(const Executor& executor, const Indices& indices, std::size_t bins, Policy policy,
                  const Requests&... requests) {
  detail::with_index_check(executor, policy, [&](auto reporter) {
    detail::run_tallies(
        executor, tally_input<Indices, decltype(reporter)>{indices, bins, reporter},
        requests.kind.template tally<Floats>(executor, requests.values, requests.out)...);
  });
}

/// Every block of every chunk sends partial sums of its own, so long sums need doubles. Several
/// aggregates always have them, which saves compiling their kernel twice.
template <class Indices, class Policy, class... Requests>
void run_staged_requests(const fed_gpu& executor, const Indices& indices, std::size_t bins,
                         Policy policy, const Requests&... requests) {
  if constexpr (sizeof...(Requests) == 1) {
    if (indices.size() / tuning::long_staged_sum < bins)
      return detail::run_requests<float_totals::floats>(executor, indices, bins, policy,
                                                        requests...);
  }
  detail::run_requests<float_totals::doubles>(executor, indices, bins, policy, requests...);
}

template <class Executor, class Indices, class Policy, class... Requests>
void run_checked(const char* function, const Executor& executor, const Indices& indices,
                 Policy policy, const Requests&... requests) {
  const request_outline outlines[] = {detail::outline_of(requests)...};
  const request_outline* const leader = check_outputs(function, detail::footprint_of(indices),
                                                      outlines, outlines + sizeof...(Requests));
  if (leader == nullptr) return;
  if (indices.size() == 0 && !(decltype(requests.kind)::sets_empty_bins || ...)) return;
  const std::size_t bins = leader->bins;

  if constexpr (std::is_same_v<Executor, staged>) {
    const fed_gpu runner(executor);
    [&](auto&&... outputs) {
      const auto on_gpu = [&](const auto& each, auto out) {
        return detail::with_sizes(detail::make_request(each.kind, each.values, out), indices.size(),
                                  bins);
      };
      detail::run_staged_requests(runner, indices, bins, policy,
                                  on_gpu(requests, outputs.on_gpu())...);
      (outputs.bring_back(runner), ...);
    }(staged_output(runner, requests.out)...);
    runner.sync();
  } else {
    // A float sum on `cpu` takes memory for its doubles as it runs, unless its totals are doubles.
    // That would be too late once another aggregate had changed its output.
    constexpr auto floats = std::is_same_v<Executor, cpu> && sizeof...(Requests) > 1
                                ? float_totals::doubles
                                : float_totals::floats;
    detail::run_requests<floats>(executor, indices, bins, policy,
                                 detail::with_sizes(requests, indices.size(), bins)...);
  }
}

template <class Executor, class Indices, class Policy, class... Requests>
void run_aggregates(const char* function, const Executor& executor, const Indices& indices,
                    Policy policy, const Requests&... requests) {
  const auto keys = detail::input_of<Executor>(indices);
  static_assert(is_integer<value_of<const Indices>>, "cuprim: indices must be integers");
  detail::run_checked(function, executor, keys, policy,
                      detail::checked_request<Executor>(function, keys, requests)...);
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
