// Every reduction is one or more aggregates over the same indices. A tally keeps what one of them
// needs for each bin during a call. It comes from the `tally(executor, values, out)` of its kind,
// or for a statistic, from statistic.hpp.
//
// Once the tallies exist, nothing may run out of memory, since outputs then begin to change. A
// tally offers:
//
//   can_share_pass()            whether one pass over the whole input and all the bins will do
//   begin(executor)             if so, clears its totals, and returns a `std::tuple` of its fields
//   end(executor, input)        after that pass, brings the totals to the output
//   run_alone(executor, input)  does all of its work by itself, in any case
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/call/item_bins.hpp>
#include <cuprim/algorithm/detail/reduction/kind.hpp>
#include <cuprim/algorithm/detail/scatter/job.hpp>
#include <cuprim/algorithm/detail/scatter/run.hpp>
#include <tuple>

namespace cuprim::detail {

inline namespace CUPRIM_DETAIL_COMPILER {

/// `input` is the `placed_items` that the tallies of a call share.
template <class Executor, class Input, class... Fields>
void scatter_fields(const Executor& executor, const Input& input, slice window,
                    const Fields&... fields) {
  if constexpr (sizeof...(Fields) != 0) {
    detail::run_in_batches(
        executor, detail::make_job(input.indices, input.bins, window, input.reporter, fields...));
  }
}

template <class Executor, class Input, class... Tallies>
void run_one_pass(const Executor& executor, const Input& input, Tallies&... tallies) {
  std::apply(
      [&](const auto&... fields) { detail::scatter_fields(executor, input, all_bins, fields...); },
      std::tuple_cat(tallies.begin(executor)...));
  (tallies.end(executor, input), ...);
}

template <class Executor, class Input, class... Tallies>
void run_tallies(const Executor& executor, const Input& input, Tallies&... tallies) {
  if constexpr (sizeof...(Tallies) > 1) {
    if ((tallies.can_share_pass() && ...)) return detail::run_one_pass(executor, input, tallies...);
  }
  (tallies.run_alone(executor, input), ...);
}

/// Makes a tally of `Passes`, which has only `run_alone`, and does not keep others from sharing a
/// pass.
template <class Passes>
struct tally_apart : Passes {
  using Passes::Passes;

  [[nodiscard]] bool can_share_pass() const { return true; }
  template <class Executor>
  std::tuple<> begin(const Executor& /*executor*/) const {
    return {};
  }
  template <class Executor, class Input>
  void end(const Executor& executor, const Input& input) {
    this->run_alone(executor, input);
  }
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
