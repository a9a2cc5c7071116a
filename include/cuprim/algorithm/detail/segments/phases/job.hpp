// A statistic of segments. A team takes one column of a segment through all the phases, with no
// scratch memory. A segment that is too long for one team is listed instead. Its totals are then in
// memory, and each phase takes a step of its own, in which teams add its pieces to them.
//
// A team is a host thread, or some lanes of a warp. Over the items that it was given, it offers:
//
//   column()
//   leads()                                 whether this member speaks for the team
//   any(holds)                              whether a team that runs in step with this one says so
//   count()                                 of those that are present
//   total<Phase>(count, needed, earlier...) the result of a phase, if it is `needed`
//   commit<Phase>(total, earlier...)        adds a phase's terms to a total in memory
//   set_items(function)                     calls `function(output, value)` for each
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/lookup.hpp>
#include <cuprim/algorithm/detail/input/mask.hpp>
#include <cuprim/algorithm/detail/input/offsets.hpp>
#include <cuprim/algorithm/detail/plan/segments.hpp>
#include <cuprim/algorithm/detail/reduction/statistic.hpp>
#include <cuprim/algorithm/detail/segments/pieces.hpp>

namespace cuprim::detail {

struct long_segment {
  slice items;
  std::size_t bin;
};

template <class Phase, class Accumulator = typename Phase::accumulator>
struct phase_total {
  array<typename Accumulator::word, Accumulator::words> words;

  CUPRIM_HOST_DEVICE void clear() {
    for (auto& word : words.items) word = Accumulator{}.blank();
  }
};

/// For one column of a long segment.
template <class Phases>
struct phase_totals;

template <class... Phases>
struct phase_totals<phase_list<Phases...>> : phase_total<Phases>... {
  /// One for each phase, and one to finish.
  static constexpr unsigned steps = sizeof...(Phases) + 1;

  std::uint64_t count;

  CUPRIM_HOST_DEVICE void clear() {
    (phase_total<Phases>::clear(), ...);
    count = 0;
  }

  template <class Phase>
  CUPRIM_HOST_DEVICE total_ref<typename Phase::accumulator::word> of() {
    return {phase_total<Phase>::words.items, 1};
  }
};

template <class Statistic, class Offsets, class Values, class Mask, class Out, class Bins,
          class Reporter>
struct statistic_job {
  using statistic_type = Statistic;
  using values_type = Values;
  using mask_type = Mask;
  using value = typename Statistic::value;
  using cell = typename Out::value_type;
  using totals = phase_totals<typename Statistic::phases>;

  Statistic statistic;
  checked_offsets<Offsets> offsets;
  Values values;
  Mask mask;
  Out out;
  Bins bins;  // where each segment goes in it
  Reporter reporter;
  statistic_plan plan;
  piece_list<long_segment> long_segments;
  totals* long_totals;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t width() const { return detail::width_of(values); }

  [[nodiscard]] CUPRIM_HOST_DEVICE value value_at(std::size_t i, std::size_t column) const {
    return detail::convert<value>(detail::element(values, i, column));
  }

  /// For a statistic that sets items.
  [[nodiscard]] CUPRIM_HOST_DEVICE cell& output_of_item(std::size_t i, std::size_t column) const {
    if constexpr (is_listed<Values>) i = values.list.items[i];
    return detail::cell_at(out, i, column);
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE totals& totals_of(std::size_t entry, std::size_t column) const {
    return long_totals[entry * width() + column];
  }

  /// For a team that has the whole of a segment.
  CUPRIM_DETAIL_CALLS_USER
  template <class Team>
  CUPRIM_HOST_DEVICE void run_whole(Team& team, std::size_t bin, std::uint64_t length) const {
    if constexpr (Statistic::counts && is_masked<Mask>) length = team.count();
    run_phases(team, bin, length, typename Statistic::phases{});
  }

  /// Whether a step has work for this piece. One piece is enough to finish a bin.
  [[nodiscard]] CUPRIM_HOST_DEVICE bool takes_step(unsigned step, std::size_t owner,
                                                   std::size_t piece) const {
    return step + 1 < totals::steps || Statistic::sets_items ||
           long_segments.entries[owner].first_piece == piece;
  }

  /// For a team that has a piece of the long segment `owner`.
  CUPRIM_DETAIL_CALLS_USER
  template <class Team>
  CUPRIM_HOST_DEVICE void run_step(Team& team, unsigned step, std::size_t owner) const {
    const long_segment segment = long_segments.entries[owner].segment;
    totals& all = totals_of(owner, team.column());
    std::uint64_t count = segment.items.size();
    if constexpr (Statistic::counts && is_masked<Mask>) {
      count = step == 0 ? team.count() : all.count;
      if (step == 0 && team.leads()) cuprim::atomic_add(&all.count, count);
    }
    skip_to(step, team, all, segment.bin, count, typename Statistic::phases{});
  }

 private:
  CUPRIM_DETAIL_CALLS_USER
  template <class Team, class Phase, class... Later, class... Earlier>
  CUPRIM_HOST_DEVICE void run_phases(Team& team, std::size_t bin, std::uint64_t count,
                                     phase_list<Phase, Later...> /*phases*/,
                                     Earlier... earlier) const {
    const bool needed = count != 0 && Phase::is_needed(count, earlier...);
    auto result = Phase::start();
    if (team.any(needed)) result = team.template total<Phase>(count, needed, earlier...);
    if constexpr (sizeof...(Later) != 0) {
      run_phases(team, bin, count, phase_list<Later...>{}, earlier..., result);
    } else {
      finish(team, bin, count, earlier..., result);
    }
  }

  /// Each piece rounds the totals of the earlier steps for itself.
  CUPRIM_DETAIL_CALLS_USER
  template <class Team, class Phase, class... Later, class... Earlier>
  CUPRIM_HOST_DEVICE void skip_to(unsigned step, Team& team, totals& all, std::size_t bin,
                                  std::uint64_t count, phase_list<Phase, Later...> /*phases*/,
                                  Earlier... earlier) const {
    if (step == sizeof...(Earlier)) {
      if (team.any(Phase::is_needed(count, earlier...)))
        team.template commit<Phase>(all.template of<Phase>(), earlier...);
      return;
    }
    auto result = Phase::start();
    typename Phase::accumulator{}.finish(all.template of<Phase>(),
                                         detail::output_for<Phase>(result, count));
    if constexpr (sizeof...(Later) != 0) {
      skip_to(step, team, all, bin, count, phase_list<Later...>{}, earlier..., result);
    } else {
      finish(team, bin, count, earlier..., result);
    }
  }

  CUPRIM_DETAIL_CALLS_USER
  template <class Team, class... Results>
  CUPRIM_HOST_DEVICE void finish(Team& team, [[maybe_unused]] std::size_t bin,
                                 [[maybe_unused]] std::uint64_t count, Results... results) const {
    if constexpr (Statistic::sets_items) {
      team.set_items(statistic.for_items(results...));
    } else if (count != 0 && team.leads()) {
      statistic.finish(detail::cell_at(out, bins[bin], team.column()), count, results...);
    }
  }
};

}  // namespace cuprim::detail
