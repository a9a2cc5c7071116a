// Which task an aggregate gets.
#pragma once

#include <cuprim/algorithm/detail/call/aggregate.hpp>
#include <cuprim/algorithm/detail/call/tasks/extreme.hpp>
#include <cuprim/algorithm/detail/call/tasks/packed_extreme.hpp>
#include <cuprim/algorithm/detail/call/tasks/statistic.hpp>
#include <memory>
#include <type_traits>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

/// The accumulator, statistic or reducer of a kind. If the call `HasCounts` anyway, a count takes
/// those.
template <class Executor, class Value, class Out, bool HasCounts, class Kind>
auto reduction_for([[maybe_unused]] Kind kind) {
  if constexpr (is_statistic<Kind>) {
    return kind.template statistic<Value, Out>();
  } else if constexpr (std::is_same_v<Kind, count_kind>) {
    return std::conditional_t<HasCounts, count_statistic, count_accumulator<Out, Executor>>();
  } else if constexpr (is_a<Kind, fold_kind>) {
    return detail::choose_accumulator<Executor, Out, Value>(kind.op);
  } else {
    return extreme_reducer<Value, typename Kind::op_type>{};
  }
}

/// Makes the tasks of one call, and holds what they share. `Where` is what the call was given for
/// `Indices`, and it `HasCounts` if a statistic needs them.
template <class Executor, class Where, class Indices, class Reporter, bool HasCounts>
class task_maker {
  using input_type = placed_items<Indices, Reporter>;

 public:
  task_maker(const Executor& executor, const Indices& indices, std::size_t bins,
             const Reporter& reporter)
      : executor_(executor), all_{indices, bins, reporter} {}

  /// The items that a mask leaves.
  template <class Mask = no_mask>
  [[nodiscard]] auto input(Mask mask = {}) const {
    return detail::place_items<Where>(executor_, all_.indices, all_.bins, mask, all_.reporter);
  }

  template <class Kind, class Values, class Given, class Mask, class Out>
  auto make(const aggregate_of<Kind, Values, Given, Mask>& each, const Out& out) {
    const auto reduction = detail::reduction_for<Executor, typename Values::value_type,
                                                 typename Out::value_type, HasCounts>(each.kind);
    if constexpr (is_segments<Where> && std::is_same_v<Kind, count_kind>) {
      return lengths_task<decltype(all_.indices.items.offsets), typename Out::value_type>{
          {all_.indices.items, out.items}};
    } else if constexpr (is_segments<Where>) {
      return segments_task(executor_, all_, reduction, each.values, each.mask, out);
    } else if constexpr (is_masked<Mask>) {
      std::shared_ptr<bin_slots<Executor, decltype(input(each.mask))>> own;
      return by_indices<Kind>(input(each.mask), own, reduction, each.values, out);
    } else {
      return by_indices<Kind>(input(), slots_, reduction, each.values, out);
    }
  }

 private:
  template <class Kind, class Input, class Slots, class Reduction, class Values, class Out>
  auto by_indices(const Input& items, [[maybe_unused]] Slots& shared,
                  [[maybe_unused]] const Reduction& reduction, const Values& values,
                  const Out& out) const {
    if constexpr (has_phases<Reduction>) {
      return statistic_task(executor_, items, shared, reduction, values, out);
    } else if constexpr (is_accumulator<Reduction>) {
      return detail::make_fold_task(executor_, items, reduction, values, out);
    } else if constexpr (sizeof(typename Values::value_type) <= 4) {
      return packed_extreme_task<typename Kind::op_type, Executor, Input, Values, Out>(
          executor_, items, values, out);
    } else {
      return two_pass_extreme_task<typename Kind::op_type, Executor, Input, Values, Out>(
          executor_, items, values, out);
    }
  }

  const Executor& executor_;
  input_type all_;
  std::shared_ptr<bin_slots<Executor, input_type>> slots_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
