// A reduction of segments walks a path that has a step for each item, and one for the end of each
// segment. The path is cut into equal shares, so the work is even whatever the lengths. A share
// finishes the segments that lie inside it. It leaves a head for the first that ends there, and a
// tail for the one that is still open, and a second step joins those in their order.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/aggregate/output.hpp>
#include <cuprim/algorithm/detail/segments/reducers.hpp>
#include <cuprim/algorithm/detail/where/offsets.hpp>

namespace cuprim::detail {

/// How many segments have ended before a step, and the next item.
struct path_point {
  std::size_t bin;
  std::size_t item;
};

template <class Offsets>
struct segment_path {
  good_offsets<Offsets> offsets;
  std::size_t first_item;
  std::size_t steps;
  std::size_t each;  // in a share

  CUPRIM_HOST_DEVICE segment_path(const checked_offsets<Offsets>& checked, std::size_t shares)
      : offsets(checked.good()),
        first_item(offsets[0]),
        steps(offsets[offsets.bins()] - first_item + offsets.bins()),
        each(ceil_div(steps, shares)) {}

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t start_of(std::size_t share) const {
    return lesser(share * each, steps);
  }

  /// The bins among which the point at `step` lies, both ends included.
  [[nodiscard]] CUPRIM_HOST_DEVICE slice candidates(std::size_t step) const {
    return {step - lesser(step, steps - offsets.bins()), lesser(step, offsets.bins())};
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE bool ends_before(std::size_t bin, std::size_t step) const {
    return offsets[bin + 1] - first_item + bin < step;
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE path_point point(std::size_t step, std::size_t bin) const {
    return {bin, first_item + step - bin};
  }

  /// The share that has the first step of a bin.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t share_of(std::size_t bin) const {
    return (offsets[bin] - first_item + bin) / each;
  }
};

/// What the shares leave: a head and a tail for each column, and the bins that end in each.
template <class State>
struct segment_carries {
  std::size_t shares;
  State* heads;
  State* tails;
  slice* bins;
};

template <class Reducer, class Offsets, class Values, class Presence, class Out, class Reporter>
struct segment_job {
  using reducer_type = Reducer;
  using offsets_type = Offsets;
  using values_type = Values;
  using presence_type = Presence;
  using state = typename Reducer::state;
  using cell = typename Out::value_type;

  Reducer reducer;
  checked_offsets<Offsets> offsets;
  Values values;
  Presence presence;
  Out out;
  Reporter reporter;
  segment_carries<state> carries;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t width() const { return detail::width_of(values); }

  [[nodiscard]] CUPRIM_HOST_DEVICE cell* cell_at(std::size_t bin,
                                                 [[maybe_unused]] std::size_t column) const {
    if constexpr (is_rows<Out>) {
      return out.elements.items + (bin * out.stride + column);
    } else {
      return out.items + bin;
    }
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE static bool must_finish(slice items) {
    return items.size() != 0 || Reducer::sets_empty_bins;
  }
};

}  // namespace cuprim::detail
