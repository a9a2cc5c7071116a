// The tasks that run on the engine for segments: those of items that are sorted already, and those
// of wide rows, which repay being sorted.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/reduction/count.hpp>
#include <cuprim/algorithm/detail/reduction/extreme.hpp>
#include <cuprim/algorithm/detail/scatter/sort_rows.hpp>
#include <cuprim/algorithm/detail/segments/fold/pass.hpp>
#include <cuprim/algorithm/detail/segments/phases/pass.hpp>
#include <type_traits>

namespace cuprim::detail {

template <class Offsets, class Count>
struct add_length {
  checked_offsets<Offsets> offsets;
  Count* counts;

  CUPRIM_HOST_DEVICE void operator()(std::size_t bin) const {
    count_statistic::finish(counts[bin], offsets.good().items_of(bin).size());
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// A `Reduction` is an accumulator, a statistic, or a reducer.
template <class Executor, class Reduction, class... Arguments>
using pass_for = std::conditional_t<
    is_accumulator<Reduction>, fold_pass<Executor, Reduction, Arguments...>,
    std::conditional_t<has_phases<Reduction>, phases_pass<Executor, Reduction, Arguments...>,
                       segment_pass<Executor, Reduction, Arguments...>>>;

/// The items of the indices of `Input` are checked offsets.
template <class Executor, class Input, class Reduction, class Values, class Mask, class Out>
class segments_task {
 public:
  segments_task(const Executor& executor, const Input& input, const Reduction& reduction,
                const Values& values, Mask mask, const Out& out)
      : input_(input), pass_(executor, reduction, values, mask, out, input.bins) {}

  void run(const Executor& executor) { pass_.run(executor, input_.indices.items, input_.reporter); }

 private:
  Input input_;
  pass_for<Executor, Reduction, Values, Mask, Out> pass_;
};

/// A count reads only the offsets.
template <class Offsets, class Count>
struct lengths_task {
  add_length<Offsets, Count> step;

  template <class Executor>
  void run(const Executor& executor) const {
    detail::run_for_each(executor, step.offsets.offsets.size() - 1, step);
  }
};

/// Sorting needs all the rows at once, which `staged` never has, and vectors are too narrow for it.
template <class Executor, class Values, class = void>
inline constexpr bool may_sort = false;
template <class Executor, class Values>
inline constexpr bool may_sort<Executor, Values, std::enable_if_t<Values::fixed_width == 0>> =
    !std::is_same_v<Executor, fed_gpu>;

template <class Executor, class Input, class Reduction, class Values, class Out>
class sorting_task {
 public:
  sorting_task(const Executor& executor, const Input& input, const Reduction& reduction,
               const Values& values, const Out& out)
      : input_(input),
        sorter_(executor, values.size(), input.bins),
        pass_(executor, reduction, {{}, sorter_.order(), values}, {}, out, sorter_.max_groups()) {}

  void run(const Executor& executor) {
    sorter_.run(executor, input_.indices, input_.reporter, pass_);
  }

 private:
  Input input_;
  row_sorter<Executor> sorter_;
  pass_for<Executor, Reduction, listed_rows<Values>, no_mask, Out> pass_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
