// The tally of a statistic. Each phase is an ordinary scatter into an array of results, whose terms
// look up the results before it. Those change no output, so they all run while the tally is made,
// and each takes its scratch memory in turn. Wide rows are instead grouped once, into segments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/call/tasks/slots.hpp>
#include <cuprim/algorithm/detail/input/columns.hpp>
#include <cuprim/algorithm/detail/segments/phases/pass.hpp>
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

  void finish(const Executor& executor) const {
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
    cuprim::fill(executor, results, Phase::start());
    slots_->run(executor, detail::make_fold_tally<false>(executor, typename Phase::accumulator{},
                                                         terms<Phase>(earlier...),
                                                         output<Phase>(results.data())));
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

/// Owns the memory for grouping rows, and for a statistic of the groups.
template <class Executor, class Statistic, class Values, class Out>
class statistic_in_groups {
 public:
  statistic_in_groups(const Executor& executor, const Statistic& statistic, const Values& values,
                      const Out& out, std::size_t bins)
      : grouping_(executor, values.size(), bins),
        pass_(executor, statistic, {{}, grouping_.order(), values}, {}, out,
              grouping_.max_groups()) {}

  template <class Input>
  void run(const Executor& executor, const Input& input) {
    grouping_.run(executor, input.indices, input.reporter, pass_);
  }

 private:
  row_sorter<Executor> grouping_;
  statistic_of_segments<Executor, Statistic, listed_rows<Values>, no_mask, Out> pass_;
};

/// One grouping serves all the phases, so it pays as it would for rows that many times as wide.
template <class Executor, class Values, class... Phases>
bool groups_rows(const Executor& executor, const Values& values, std::size_t bins,
                 phase_list<Phases...> /*phases*/) {
  using last =
      std::tuple_element_t<sizeof...(Phases) - 1, std::tuple<typename Phases::accumulator...>>;
#ifdef __CUDACC__
  if constexpr (has_owners<Executor, last, Values>) {
    // Owners that must sort the rows do so again for each phase.
    const auto plan =
        detail::plan_owners_on<typename last::wide>(executor, values.size(), bins, values.width);
    if (plan && (!plan->sorts || sizeof...(Phases) == 1)) return false;
  }
#endif
  return detail::prefers_grouping<last, Values>(executor, values.size(),
                                                values.width * sizeof...(Phases), bins,
                                                last::words * sizeof(typename last::word));
}

template <class Executor, class Input, class Statistic, class Values, class Out>
class statistic_passes {
  static constexpr bool may_group = detail::may_group<Executor, Values>();

 public:
  /// `shared` is empty until one of the call's statistics needs it.
  statistic_passes(const Executor& executor, const Input& input,
                   std::shared_ptr<bin_slots<Executor, Input>>& shared, const Statistic& statistic,
                   const Values& values, const Out& out) {
    if constexpr (may_group) {
      if (detail::groups_rows(executor, values, input.bins, typename Statistic::phases{})) {
        in_groups_.emplace(executor, statistic, values, out, input.bins);
        return;
      }
    }
    if (!shared) shared = std::make_shared<bin_slots<Executor, Input>>(executor, input);
    in_slots_.emplace(executor, shared, statistic, values, out);
  }

  void run_alone(const Executor& executor, [[maybe_unused]] const Input& input) {
    if constexpr (may_group) {
      if (in_groups_) return in_groups_->run(executor, input);
    }
    in_slots_->finish(executor);
  }

 private:
  std::optional<statistic_in_slots<Executor, Input, Statistic, Values, Out>> in_slots_;
  std::optional<
      std::conditional_t<may_group, statistic_in_groups<Executor, Statistic, Values, Out>, bool>>
      in_groups_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
