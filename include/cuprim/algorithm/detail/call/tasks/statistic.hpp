// The task of a statistic. Each phase is an ordinary scatter into an array of results, whose terms
// look up the results before it. Those change no output, so they all run while the task is made,
// and each takes its scratch memory in turn. Wide rows are instead sorted once, into segments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/call/tasks/slots.hpp>
#include <cuprim/algorithm/detail/input/columns.hpp>
#include <memory>
#include <optional>
#include <tuple>
#include <type_traits>

namespace cuprim::detail {

/// The term of a `Phase`, for a value in some slot and column.
template <class Phase, class... Earlier>
struct term_in_slot {
  tuple<const Earlier*...> earlier;
  std::size_t slot_count;
  std::size_t width;

  /// The term for an invalid slot is never used.
  template <class Value, class Slot>
  CUPRIM_HOST_DEVICE typename Phase::result operator()(Value value, Slot slot,
                                                       std::size_t column = 0) const {
    const std::size_t cell =
        detail::is_below(slot, slot_count) ? static_cast<std::size_t>(slot) * width + column : 0;
    return earlier.apply(
        [&](const Earlier*... results) { return Phase::term(value, results[cell]...); });
  }
};

/// Finishes one column of a slot.
template <class Statistic, class Out, class... Results>
struct finish_slot {
  Statistic statistic;
  bin_directory directory;
  const std::uint64_t* counts;
  tuple<const Results*...> results;
  Out out;

  CUPRIM_HOST_DEVICE void operator()(std::size_t cell) const {
    const std::size_t width = detail::width_of(out);
    const std::size_t slot = width == 1 ? cell : cell / width;
    const std::size_t bin = directory.bin_at(slot);
    if (bin == no_bin) return;
    results.apply([&](const Results*... each) {
      statistic.finish(detail::cell_at(out, bin, cell - slot * width),
                       Statistic::counts ? counts[slot] : 0, each[cell]...);
    });
  }
};

/// Sets `Width` columns of one item.
template <int Width, class Statistic, class Slots, class Values, class Out, class... Results>
struct set_item {
  Statistic statistic;
  Slots of_items;
  std::size_t slot_count;
  Values values;
  tuple<const Results*...> results;
  Out out;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t lanes = detail::width_of(out) / Width;
    const std::size_t row = lanes == 1 ? i : i / lanes;
    const std::size_t column = (i - row * lanes) * Width;
    const auto given = detail::fetch_columns<Width, reading::streaming>(values, row, column);
    const auto slot = detail::element(of_items, row);
    if (!detail::is_below(slot, slot_count)) return;
    const std::size_t first = static_cast<std::size_t>(slot) * detail::width_of(out) + column;
    array<typename Out::value_type, Width> items;
    results.apply([&](const Results*... each) {
      [&](const auto&... packs) {
        CUPRIM_DETAIL_UNROLL
        for (int c = 0; c < Width; ++c) statistic.for_items(packs[c]...)(items[c], given[c]);
      }(detail::fetch_pack<Width, reading::cached, margins::absent>(
          view<Results, const Results*, space::universal>{each, 0}, first)...);
    });
    auto* const cells = &detail::cell_at(out, row, column);
#ifdef __CUDA_ARCH__
    detail::store_pack(cells, items);
#else
    for (int c = 0; c < Width; ++c) cells[c] = items[c];
#endif
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Executor, class Input, class Statistic, class Values, class Out,
          class Phases = typename Statistic::phases>
class statistic_in_slots;

template <class Executor, class Input, class Statistic, class Values, class Out, class... Phases>
class statistic_in_slots<Executor, Input, Statistic, Values, Out, phase_list<Phases...>> {
 public:
  statistic_in_slots(const Executor& executor, std::shared_ptr<bin_slots<Executor, Input>> shared,
                     const Statistic& statistic, const Values& values, const Out& out)
      : slots_(std::move(shared)),
        statistic_(statistic),
        values_(values),
        out_(out),
        // With no bins, there is still an element for invalid indices to look up.
        results_(
            scratch<typename Phases::result, Executor>(executor, detail::greater(cells(), 1))...) {
    if constexpr (Statistic::counts) counts_ = slots_->counts(executor);
    run_phases(executor, phase_list<Phases...>{});
  }

  void run(const Executor& executor) const {
    const tuple<const typename Phases::result*...> results = std::apply(
        [](const auto&... each) {
          return tuple<const typename Phases::result*...>{{each.data()}...};
        },
        results_);
    if constexpr (Statistic::sets_items) {
      const auto set = [&](auto width) {
        using step = set_item<decltype(width)::value, Statistic, decltype(slots_->of_items()),
                              Values, Out, typename Phases::result...>;
        detail::run_for_each(
            executor, detail::cell_count(out_) / width,
            step{statistic_, slots_->of_items(), slots_->size(), values_, results, out_});
      };
      if constexpr (is_rows<Out>) {
        if (detail::has_aligned_columns<4>(out_)) return set(std::integral_constant<int, 4>{});
      }
      set(std::integral_constant<int, 1>{});
    } else {
      detail::run_for_each(executor, cells(),
                           finish_slot<Statistic, Out, typename Phases::result...>{
                               statistic_, slots_->directory(), counts_, results, out_});
    }
  }

 private:
  [[nodiscard]] std::size_t width() const { return detail::width_of(values_); }
  [[nodiscard]] std::size_t cells() const {
    return detail::checked_product(slots_->size(), width());
  }

  template <class... Earlier>
  void run_phases(const Executor& /*executor*/, phase_list<> /*none*/, const Earlier*... /*all*/) {}

  template <class Phase, class... Later, class... Earlier>
  void run_phases(const Executor& executor, phase_list<Phase, Later...> /*phases*/,
                  const Earlier*... earlier) {
    auto& results = std::get<sizeof...(Earlier)>(results_);
    detail::fill_scratch(executor, results, Phase::start());
    slots_->template fold<typename Phase::accumulator>(executor, terms<Phase>(earlier...),
                                                       output<Phase>(results.data()));
    run_phases(executor, phase_list<Later...>{}, earlier..., results.data());
  }

  /// The terms of the first phase are the values themselves.
  template <class Phase, class... Earlier>
  [[nodiscard]] auto terms(const Earlier*... earlier) const {
    if constexpr (sizeof...(Earlier) == 0) {
      return values_;
    } else {
      return detail::zip_items<typename Phase::result>(
          values_, slots_->of_items(),
          term_in_slot<Phase, Earlier...>{{{earlier}...}, slots_->size(), width()});
    }
  }

  template <class Phase, class Result>
  [[nodiscard]] auto output(Result* results) const {
    const view<Result, Result*, Executor::memory_space> all{results, cells()};
    if constexpr (Phase::divides) {
      return mean_rows<Result, Executor::memory_space>{
          {}, results, counts_, slots_->size(), width()};
    } else if constexpr (is_rows<Values>) {
      return rows_view<std::decay_t<decltype(all)>, Values::fixed_width>{
          {}, all, slots_->size(), width(), width()};
    } else {
      return all;
    }
  }

  std::shared_ptr<bin_slots<Executor, Input>> slots_;
  Statistic statistic_;
  Values values_;
  Out out_;
  const std::uint64_t* counts_ = nullptr;
  std::tuple<scratch<typename Phases::result, Executor>...> results_;
};

template <class Executor, class Input, class Statistic, class Values, class Out>
class statistic_task {
  static constexpr bool may_sort = detail::may_sort<Executor, Values>;

 public:
  /// `shared` is empty until one of the call's statistics needs it.
  statistic_task(const Executor& executor, const Input& input,
                 std::shared_ptr<bin_slots<Executor, Input>>& shared, const Statistic& statistic,
                 const Values& values, const Out& out) {
    if constexpr (may_sort) {
      if (sorts_rows(executor, values, input.bins, typename Statistic::phases{})) {
        sorting_.emplace(executor, input, statistic, values, out);
        return;
      }
    }
    if (!shared) shared = std::make_shared<bin_slots<Executor, Input>>(executor, input);
    in_slots_.emplace(executor, shared, statistic, values, out);
  }

  void run(const Executor& executor) {
    if constexpr (may_sort) {
      if (sorting_) return sorting_->run(executor);
    }
    in_slots_->run(executor);
  }

 private:
  /// The last phase stands for them all.
  template <class... Phases>
  static bool sorts_rows(const Executor& executor, const Values& values, std::size_t bins,
                         phase_list<Phases...> /*phases*/) {
    using last =
        std::tuple_element_t<sizeof...(Phases) - 1, std::tuple<typename Phases::accumulator...>>;
    const engine_plan plan = detail::engine_for<last>(
        executor, values, bins, last::words * sizeof(typename last::word), sizeof...(Phases));
    return plan.sorts_rows && !plan.owners;
  }

  std::optional<statistic_in_slots<Executor, Input, Statistic, Values, Out>> in_slots_;
  std::optional<only_if<may_sort, sorting_task<Executor, Input, Statistic, Values, Out>>> sorting_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
