// What the statistics of one call share: a slot for each bin that the input may reach, and the
// count in each. With few items for many bins, a hash table hands out the slots, so that the
// results of a phase are a plain array that is never much longer than the input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/call/item_bins.hpp>
#include <cuprim/algorithm/detail/call/tasks/fold.hpp>
#include <cuprim/algorithm/detail/scatter/directory.hpp>
#include <optional>
#include <type_traits>
#include <utility>

namespace cuprim::detail {

/// Turns an index into its slot. An invalid one gives a `Slot` that is invalid too.
template <class Slot>
struct to_slot {
  static constexpr bool renumbers = true;

  bin_directory directory;
  std::size_t bins;

  template <class Index>
  CUPRIM_HOST_DEVICE Slot operator()(Index bin) const {
    return static_cast<Slot>(
        detail::is_below(bin, bins) ? directory.slot_of(static_cast<std::size_t>(bin)) : no_bin);
  }
};

template <class Input, class Slot>
struct store_slot {
  Input input;
  to_slot<Slot> slot_of;
  Slot* stored;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    stored[i] = slot_of(detail::checked_bin(input.indices, i, input.bins, input.reporter));
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// `Input` is the call's `placed_items`.
template <class Executor, class Input>
class bin_slots {
  using indices = decltype(Input::indices);
  /// Slots then take the place of the indices in an array just like theirs, so that the same
  /// kernels read either at full speed.
  static constexpr bool stores = is_stored_view<indices> && !std::is_same_v<Executor, fed_gpu>;
  using slot = std::conditional_t<stores, typename indices::value_type, std::size_t>;

 public:
  bin_slots(const Executor& executor, const Input& input)
      : input_(input),
        directory_(executor, input.indices.size(),
                   detail::reachable<typename indices::value_type>(input.bins)),
        stored_(executor, stores && size() != input.bins ? input.indices.size() : 0) {
    if constexpr (stores) {
      if (size() == input.bins) return;
      detail::run_for_each(
          executor, stored_.size(),
          store_slot<Input, slot>{input, {directory_, input.bins}, stored_.data()});
      input_ = {{stored_.data(), stored_.size()}, size(), {}};
    }
  }

  [[nodiscard]] const bin_directory& directory() const { return directory_; }
  [[nodiscard]] std::size_t size() const { return directory_.size(); }

  /// The slot of each item.
  [[nodiscard]] auto of_items() const {
    if constexpr (stores) {
      return input_.indices;
    } else {
      return detail::mapped<slot>(input_.indices, to_slot<slot>{directory_, input_.bins});
    }
  }

  /// Folds `values` into `out`, whose bins are the slots. Only the first call has invalid indices
  /// to report.
  template <class Accumulator, class Values, class Out>
  void fold(const Executor& executor, const Values& values, const Out& out) {
    const placed_items input{of_items(), size(), std::exchange(input_.reporter, {})};
    detail::make_fold_task<false>(executor, input, Accumulator{}, values, out).run(executor);
  }

  /// The first call counts.
  const std::uint64_t* counts(const Executor& executor) {
    if (!counts_) {
      detail::fill_scratch(executor, counts_.emplace(executor, size()), 0);
      fold<count_accumulator<std::uint64_t, Executor>>(
          executor, detail::ones_beside(input_.indices), detail::output_of<Executor>(*counts_));
    }
    return counts_->data();
  }

 private:
  Input input_;
  owned_directory<Executor> directory_;
  scratch<slot, Executor> stored_;
  std::optional<scratch<std::uint64_t, Executor>> counts_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
