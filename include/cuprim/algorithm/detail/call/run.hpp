// A reduction, from top to bottom: check the arguments, take all the scratch memory, run.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/call/aggregate.hpp>
#include <cuprim/algorithm/detail/call/item_bins.hpp>
#include <cuprim/algorithm/detail/call/tasks/segments.hpp>
#include <cuprim/algorithm/detail/call/tasks/statistic.hpp>
#include <cuprim/algorithm/detail/call/tasks/task.hpp>
#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/algorithm/detail/plan/tuning.hpp>
#include <cuprim/algorithm/detail/reduction/variance.hpp>
#include <cuprim/algorithm/detail/staged/output.hpp>
#include <memory>
#include <type_traits>
#include <utility>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

template <class Request, class Kind = decltype(Request::kind)>
inline constexpr bool has_counts = is_one_of<Kind, mean_kind, variance_kind>;

/// If the call `HasCounts` for a statistic, a count is taken from those.
template <bool HasCounts, class Executor, class Input, class Kind, class Values, class Out,
          class Mask>
auto make_tally(const Executor& executor, [[maybe_unused]] const Input& input,
                [[maybe_unused]] std::shared_ptr<bin_slots<Executor, Input>>& shared,
                const request<Kind, Values, Out, Mask>& each) {
  const auto tally_of = [&](const auto& statistic) {
    using passes =
        statistic_passes<Executor, Input, std::decay_t<decltype(statistic)>, Values, Out>;
    return tally_apart<passes>(executor, input, shared, statistic, each.values, each.out);
  };
  if constexpr (is_statistic<Kind>) {
    return tally_of(
        each.kind.template statistic<typename Values::value_type, typename Out::value_type>());
  } else if constexpr (HasCounts && std::is_same_v<Kind, count_kind>) {
    return tally_of(count_statistic{});
  } else {
    return each.kind.tally(executor, each.values, each.out);
  }
}

template <class Where, class Executor, class Indices, class Reporter, class... Requests>
void run_on_indices(const Executor& executor, const Indices& indices, std::size_t bins,
                    const Reporter& reporter, const Requests&... requests) {
  const auto placed = [&](const auto& mask) {
    return detail::place_items<Where>(executor, indices, bins, mask, reporter);
  };
  if constexpr ((is_masked<decltype(Requests::mask)> || ...)) {
    // Aggregates of gathered items may each leave out other ones, so they share nothing.
    const auto apart = [&](const auto& each) {
      auto input = placed(each.mask);
      std::shared_ptr<bin_slots<Executor, decltype(input)>> own;
      return std::pair(detail::make_tally<false>(executor, input, own, each), input);
    };
    [&](auto&&... each) { (each.first.run_alone(executor, each.second), ...); }(apart(requests)...);
  } else {
    auto input = placed(no_mask{});
    std::shared_ptr<bin_slots<Executor, decltype(input)>> shared;
    constexpr bool counted = (has_counts<Requests> || ...);
    [&](auto&&... tallies) {
      detail::run_tallies(executor, input, tallies...);
    }(detail::make_tally<counted>(executor, input, shared, requests)...);
  }
}

template <class... Requests>
inline constexpr bool needs_input = !(decltype(Requests::kind)::sets_empty_bins || ...);

template <class Executor, class Where, class Reporter, class... Requests>
void run_reported(const Executor& executor, const Where& where, std::size_t count, std::size_t bins,
                  const Reporter& reporter, const Requests&... requests) {
  if constexpr (is_segments<Where>) {
    detail::run_segment_passes(executor, where, count, reporter,
                               detail::pass_for(executor, bins, requests)...);
  } else {
    detail::with_indices(executor, where, count, [&](const auto& indices) {
      if (count == 0 && needs_input<Requests...>) return;
      detail::run_on_indices<Where>(executor, indices, bins, reporter, requests...);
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
        return detail::with_sizes(request{each.kind, each.values, out, each.mask}, count, bins);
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
