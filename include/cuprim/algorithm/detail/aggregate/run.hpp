// A reduction, from top to bottom: check the arguments, take all the scratch memory, run.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/aggregate/request.hpp>
#include <cuprim/algorithm/detail/aggregate/staged_output.hpp>
#include <cuprim/algorithm/detail/aggregate/tally.hpp>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/scatter/tuning.hpp>
#include <cuprim/algorithm/detail/segments/run.hpp>
#include <cuprim/algorithm/detail/where/indices.hpp>
#include <type_traits>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

template <class Tally, class Presence>
struct tally_of_present {
  Tally tally;
  Presence presence;
};

template <class Executor, class Request>
auto make_tally(const Executor& executor, const Request& each) {
  using tally = decltype(each.kind.tally(executor, each.values, each.out));
  return tally_of_present<tally, decltype(each.presence)>{
      each.kind.tally(executor, each.values, each.out), each.presence};
}

/// Aggregates of gathered items may each leave out other ones, so they cannot share their indices.
template <class Where, class Executor, class Input, class... Tallies, class... Presences>
void run_on_present(const Executor& executor, const Input& all,
                    tally_of_present<Tallies, Presences>&&... each) {
  const auto placed = [&](const auto& presence) {
    return detail::place_items<Where>(executor, all.indices, all.bins, presence, all.reporter);
  };
  if constexpr ((may_be_absent<Presences> || ...)) {
    (each.tally.run_alone(executor, placed(each.presence)), ...);
  } else {
    detail::run_tallies(executor, placed(all_present{}), each.tally...);
  }
}

template <class... Requests>
inline constexpr bool needs_input = !(decltype(Requests::kind)::sets_empty_bins || ...);

template <class Executor, class Where, class Reporter, class... Requests>
void run_reported(const Executor& executor, const Where& where, std::size_t count,
                  [[maybe_unused]] std::size_t bins, const Reporter& reporter,
                  const Requests&... requests) {
  if constexpr (is_segments<Where>) {
    detail::run_segment_passes(executor, where, count, reporter,
                               detail::pass_for(executor, requests)...);
  } else {
    detail::with_indices(executor, where, count, [&](const auto& indices) {
      if (count == 0 && needs_input<Requests...>) return;
      detail::run_on_present<Where>(executor, placed_items{indices, bins, reporter},
                                    detail::make_tally(executor, requests)...);
    });
  }
}

template <class Executor, class Where, class Policy, class... Requests>
void run_requests(const Executor& executor, const Where& where, std::size_t count, std::size_t bins,
                  Policy policy, const Requests&... requests) {
  detail::with_index_check(executor, policy, [&](auto reporter) {
    detail::run_reported(executor, where, count, bins, reporter, requests...);
  });
}

template <class Executor, class Where, class Policy, class... Requests>
void run_checked(const Executor& executor, const Where& where, std::size_t count, std::size_t bins,
                 Policy policy, const Requests&... requests) {
  if constexpr (std::is_same_v<Executor, staged>) {
    if (count == 0 && needs_input<Requests...>) return;
    const fed_gpu runner(executor);
    [&](auto&&... outputs) {
      const auto on_gpu = [&](const auto& each, auto out) {
        return detail::with_sizes(request{each.kind, each.values, out, each.presence}, count, bins);
      };
      detail::run_requests(runner, where, count, bins, policy,
                           on_gpu(requests, outputs.on_gpu())...);
      (outputs.bring_back(runner), ...);
    }(staged_output(runner, requests.out)...);
    runner.sync();
  } else {
    detail::run_requests(executor, where, count, bins, policy,
                         detail::with_sizes(requests, count, bins)...);
  }
}

template <class Executor, class Where, class Policy, class... Requests>
void run_aggregates(const char* function, const Executor& executor, const Where& given,
                    Policy policy, const Requests&... requests) {
  if constexpr (passes_on<Executor, check_indices<Executor, Where>,
                          detail::check_request<Executor, Requests>()..., check_policy<Policy>>) {
    CUPRIM_DETAIL_CALL_RANGE(function);
    const auto where = detail::where_of<Executor>(given);
    std::size_t count = any_count;
    ((count = count == any_count ? detail::count_of(requests.values) : count), ...);
    count = detail::items_placed(where, count);
    const auto checked =
        detail::tuple_of(detail::checked_request<Executor, Where>(function, count, requests)...);
    const std::size_t bins = detail::checked_bins(function, where, requests...);
    if (bins == no_bin) return;
    checked.apply([&](const auto&... each) {
      detail::run_checked(executor, where, count, bins, policy, each...);
    });
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
