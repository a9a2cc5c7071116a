// A reduction of segments walks a path that has a step for each item, and a few for the end of each
// segment. The path is cut into equal shares, so the work is even whatever the lengths. A share
// finishes the segments that lie inside it. It leaves a head for the first that ends there, and a
// tail for the one that is still open, and a second step joins those in their order.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/offsets.hpp>
#include <cuprim/algorithm/detail/plan/segments.hpp>
#include <cuprim/algorithm/detail/reduction/output.hpp>
#include <cuprim/algorithm/detail/reduction/reducer.hpp>

namespace cuprim::detail {

/// How many segments have ended before a step, and the next item.
struct path_point {
  std::size_t bin;
  std::size_t item;
};

/// The segment that is open when a share starts.
struct share_head {
  std::size_t bin;
  slice items;
  std::size_t first_share;
  bool ends;  // in this share
};

template <class Offsets>
struct segment_path {
  good_offsets<Offsets> offsets;
  std::size_t bins;
  unsigned end_bits;  // an end takes 2^this steps
  std::size_t first_item;
  std::size_t items;
  std::size_t each;  // steps in a share

  /// The bins beyond the last good offset are empty, so most reducers leave them off the path.
  template <class Job>
  CUPRIM_HOST_DEVICE segment_path(const Job& job, const segment_plan& plan)
      : offsets(job.offsets.good()),
        bins(Job::reducer_type::sets_empty_bins ? offsets.bins() : offsets.last),
        end_bits(plan.end_bits),
        first_item(offsets[0]),
        items(offsets[bins] - first_item),
        each(detail::ceil_div(steps(), plan.shares)) {}

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t steps() const { return items + (bins << end_bits); }
  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t start_of(std::size_t share) const {
    return detail::lesser(share * each, steps());
  }

  /// The bins among which the point at `step` lies, both ends included.
  [[nodiscard]] CUPRIM_HOST_DEVICE slice candidates(std::size_t step) const {
    return {(step - lesser(step, items)) >> end_bits, detail::lesser((step >> end_bits) + 1, bins)};
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE bool ends_before(std::size_t bin, std::size_t step) const {
    return offsets[bin + 1] - first_item + (bin << end_bits) < step;
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE path_point point(std::size_t step, std::size_t bin) const {
    // The step may be among those of the end before.
    return {bin, detail::greater(first_item + step - lesser(bin << end_bits, step), offsets[bin])};
  }

  /// For the share from `first` to `last`.
  [[nodiscard]] CUPRIM_HOST_DEVICE share_head head_of(path_point first, path_point last) const {
    if (first.bin == bins) return {};
    const slice all = offsets.items_of(first.bin);
    const std::size_t step = all.begin - first_item + (first.bin << end_bits);
    return {first.bin, all, step / each, first.bin != last.bin};
  }
};

/// What the shares leave. There is a state for each column of each head and tail.
template <class State>
struct segment_carries {
  State* heads;
  State* tails;
  share_head* about;
};

template <class Reducer, class Offsets, class Values, class Mask, class Out, class Bins,
          class Reporter>
struct segment_job {
  using reducer_type = Reducer;
  using offsets_type = Offsets;
  using values_type = Values;
  using mask_type = Mask;
  using state = typename Reducer::state;
  using cell = typename Out::value_type;

  Reducer reducer;
  checked_offsets<Offsets> offsets;
  Values values;
  Mask mask;
  Out out;
  Bins bins;  // where each segment goes in it
  Reporter reporter;
  segment_carries<state> carries;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t width() const { return detail::width_of(values); }

  [[nodiscard]] CUPRIM_HOST_DEVICE cell* cell_at(std::size_t bin, std::size_t column) const {
    return &detail::cell_at(out, bins[bin], column);
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE static bool must_finish(slice items) {
    return items.size() != 0 || Reducer::sets_empty_bins;
  }
};

}  // namespace cuprim::detail
