// What variances, logsumexps and softmaxes share. Each takes one pass to find a centre for every
// bin, and a second for the values' distances from it.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/aggregate/output.hpp>
#include <cuprim/algorithm/detail/aggregate/tally.hpp>
#include <cuprim/algorithm/detail/bin_map/scratch_bins.hpp>
#include <cuprim/algorithm/detail/source/lookup.hpp>
#include <tuple>

namespace cuprim::detail {

/// Turns an index into its slot, so that totals in a small hash table are plain arrays too.
struct to_slot {
  static constexpr bool renumbers = true;

  bin_directory directory;
  std::size_t bins;

  template <class Index>
  CUPRIM_HOST_DEVICE std::size_t operator()(Index bin) const {
    return detail::is_below(bin, bins) ? directory.slot_of(static_cast<std::size_t>(bin)) : no_bin;
  }
};

/// `Distance{}(value, centre)`, with the centre of the value's slot and column.
template <class Distance, class Real>
struct from_centre {
  const Real* centres;
  std::size_t width;

  template <class Value>
  CUPRIM_HOST_DEVICE typename Distance::result operator()(Value value, std::size_t slot,
                                                          std::size_t column = 0) const {
    const Real centre = slot != no_bin ? centres[slot * width + column] : 0;
    return Distance{}(detail::convert<Real>(value), centre);
  }
};

/// Calls `Finish{}(slot, cell, output element)` for each cell of the slots that have a bin.
template <class Finish, class Cells>
struct finish_slots {
  Finish finish;
  bin_directory directory;
  Cells out;
  std::size_t width;

  CUPRIM_HOST_DEVICE void operator()(std::size_t cell) const {
    const std::size_t slot = width == 1 ? cell : cell / width;
    const std::size_t bin = directory.bin_at(slot);
    if (bin != no_bin) finish(slot, cell, out[cell + (bin - slot) * width]);
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// A slot for each bin that `values` may reach, and the passes into arrays of them.
template <class Executor, class Values>
class slotted_passes {
 public:
  slotted_passes(const Executor& executor, const Values& values, std::size_t bins)
      : values_(values), directory_(executor, values.size(), bins), map_{directory_, bins} {}

  [[nodiscard]] const Values& values() const { return values_; }
  [[nodiscard]] const to_slot& map() const { return map_; }
  [[nodiscard]] std::size_t size() const { return directory_.size(); }
  [[nodiscard]] std::size_t cells() const {
    return detail::checked_product(size(), detail::width_of(values_));
  }

  /// Clears `totals`, and returns a field that takes `terms` there.
  template <class Accumulator, class Terms>
  static auto into(const Executor& executor, scratch<typename Accumulator::word, Executor>& totals,
                   const Terms& terms) {
    cuprim::fill(executor, totals, Accumulator{}.blank());
    const destination<Accumulator> to{Accumulator{}, {totals.data(), totals.size()}};
    return detail::make_field(to, terms, detail::width_of(terms));
  }

  template <class Input, class... Fields>
  void scatter(const Executor& executor, const Input& input, const Fields&... fields) const {
    detail::scatter_fields(executor, placed_items{slots_of(input), size(), input.reporter},
                           all_bins, fields...);
  }

  /// The second pass, which has nothing left to report.
  template <class Accumulator, class Distance, class Input, class Real>
  void scatter_distances(const Executor& executor, Input input, const Real* centres,
                         scratch<typename Accumulator::word, Executor>& totals) const {
    input.reporter = {};
    const auto distances = detail::zip_items<typename Distance::result>(
        values_, slots_of(input), from_centre<Distance, Real>{centres, detail::width_of(values_)});
    scatter(executor, input, into<Accumulator>(executor, totals, distances));
  }

  template <class Finish, class Out>
  void finish(const Executor& executor, const Finish& each, const Out& out) const {
    detail::run_for_each(executor, cells(),
                         finish_slots<Finish, cells_in<Out>>{
                             each, directory_, detail::cells_of(out), detail::width_of(out)});
  }

 private:
  template <class Input>
  [[nodiscard]] auto slots_of(const Input& input) const {
    return detail::mapped<std::size_t>(input.indices, map_);
  }

  Values values_;
  owned_directory<Executor> directory_;
  to_slot map_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
