// A task does the work of one aggregate in one call. Making it plans that work and takes its
// scratch memory, and changes no output. `run(executor)` then does the rest, and cannot run out of
// memory.
//
// A task whose work begins with one pass of the scatter engine can share that with others. It
// offers:
//
//   input                its `placed_items`
//   can_share()          whether one pass over all of those will do this time
//   start(executor)      if so, clears its totals, and returns the field for that pass
//   finish(executor)     after the pass, brings the totals to the output
#pragma once

#include <cuprim/algorithm/detail/call/scatter_fields.hpp>
#include <tuple>
#include <type_traits>

namespace cuprim::detail {

/// Items with a mask are of another type than the call's `Input`, and share nothing.
template <class Task, class Input, class = void>
inline constexpr bool may_share = false;
template <class Task, class Input>
inline constexpr bool may_share<Task, Input, std::void_t<decltype(&Task::can_share)>> =
    std::is_same_v<decltype(Task::input), Input>;

inline namespace CUPRIM_DETAIL_COMPILER {

/// Runs the tasks in one pass, if they all can.
template <class Executor, class Input, class... Tasks>
void run_together([[maybe_unused]] const Executor& executor, [[maybe_unused]] const Input& input,
                  Tasks&... tasks) {
  if constexpr (sizeof...(Tasks) > 1) {
    if ((tasks.can_share() && ...)) {
      detail::scatter_fields(executor, input, all_bins, tasks.start(executor)...);
      return (tasks.finish(executor), ...);
    }
  }
  (tasks.run(executor), ...);
}

template <class Executor, class Input, class... Tasks>
void run_tasks(const Executor& executor, const Input& input, Tasks&&... tasks) {
  const auto unless_run = [&](auto& task) {
    if constexpr (may_share<std::decay_t<decltype(task)>, Input>) {
      return std::tie(task);
    } else {
      task.run(executor);
      return std::tuple();
    }
  };
  std::apply([&](auto&... others) { detail::run_together(executor, input, others...); },
             std::tuple_cat(unless_run(tasks)...));
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
