// Every reduction is one or more aggregates over the same indices. An aggregate's kind says what is
// kept for each bin, and its tally keeps that during one call. A kind offers:
//
//   adds                                    whether it takes vectors as rows of their components
//   sets_empty_bins                         whether it has work to do when there is no input
//   check_sizes(values, out)                refuses the types and sizes that it cannot take
//   tally(executor, values, out)            a tally, which has taken all of its scratch memory
//
// For segments, a kind has a reducer in place of a tally; see segments/reducers.hpp.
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
#include <cuprim/algorithm/detail/scatter/job.hpp>
#include <cuprim/algorithm/detail/scatter/run.hpp>
#include <cuprim/algorithm/detail/where/indices.hpp>
#include <tuple>

namespace cuprim::detail {

struct basic_kind {
  static constexpr bool adds = false;
  static constexpr bool sets_empty_bins = false;

  /// What can be checked only at run time. `check_elements<Value, Out>` is for the compiler.
  template <class Values, class Out>
  static void check_sizes(const Values& /*values*/, const Out& /*out*/) {}
};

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
