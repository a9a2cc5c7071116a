// One warp's walk along its share of the path, a tile at a time. Each group of lanes reads a few
// consecutive items, with no regard to where segments end, so every load is in flight at once. A
// segmented scan then leaves each segment's state at its last item, in shared memory, and the
// groups take the segments from there in turn.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/columns.hpp>
#include <cuprim/algorithm/detail/input/mask.hpp>
#include <cuprim/algorithm/detail/segments/fold/lanes.hpp>
#include <cuprim/algorithm/detail/segments/fold/share.hpp>

namespace cuprim::detail {

template <class Reducer, class Values>
constexpr lane_items lane_items_of(int columns) {
  const std::size_t state_bytes = as_unsigned(columns) * sizeof(typename Reducer::state);
  return {as_unsigned(columns) * sizeof(typename Values::value_type), state_bytes,
          is_stored_view<Values> || is_stored_rows<Values>, is_rows<Values>,
          tuning::walking_blocks(state_bytes, Reducer::only_compares)};
}

#ifdef __CUDACC__

/// The whole warp calls every member.
template <int Columns, class Job>
class segment_warp {
  using lanes_type = segment_lanes<Columns, Job>;
  using states = typename lanes_type::states;
  using value = typename Job::values_type::value_type;
  static constexpr lane_items shape =
      detail::lane_items_of<typename Job::reducer_type, typename Job::values_type>(Columns);
  static constexpr int depth = shape.depth();
  static constexpr unsigned all_items = (1U << depth) - 1;
  using items = array<uninitialized<array<value, Columns>>, depth>;

 public:
  static constexpr unsigned blocks = shape.blocks;

  struct storage {
    /// Item k of a lane has element `k * 32 + lane`.
    alignas(states) unsigned char totals[depth * warp_lanes * sizeof(states)];
    /// For each group, a bit for each of its items that is the last of a segment.
    unsigned marks[warp_lanes];
  };

  __device__ segment_warp(storage& shared, const Job& job, const segment_plan& plan,
                          std::size_t number, std::size_t strip)
      : shared_(shared),
        job_(job),
        lanes_(job, plan, strip),
        share_({job, plan}, number, depth,
               lanes_.lane == 0 && strip == 0 ? job.carries.about + number : nullptr),
        number_(number) {}

  __device__ void run() {
    states open = lanes_.identity();  // of the segment that has not ended
    bool is_spread = false;           // over the groups; otherwise the first has it all
    unsigned bin = 0;
    unsigned end = share_.end_of(lanes_.lane);
    for (unsigned tile = 0;; tile += tile_items()) {
      const unsigned stop = detail::lesser(tile + tile_items(), share_.end_item);
      items found;
      const unsigned live = read(tile, found);
      const unsigned next_bin = mark_ends(tile, stop, bin, end);
      if (next_bin == bin) {
        add_items(open, found, tile, live, 0);
        is_spread = true;
      } else {
        if (is_spread) lanes_.collect(open);
        is_spread = false;
        const unsigned marks = shared_.marks[lanes_.group()];
        add_items(open, found, tile, live, marks);
        scan(open, marks);
        finish_bins(tile, bin, next_bin);
        bin = next_bin;
      }
      if (stop == share_.end_item) break;
    }

    if (is_spread) lanes_.collect(open);
    if (lanes_.group() == 0 && lanes_.works()) lanes_.carry(job_.carries.tails, number_) = open;
    if constexpr (is_masked<typename Job::mask_type>) {
      // Reports cross the bus, so only one lane sends one.
      const unsigned offenders = __ballot_sync(full_warp, absent_ != ~0U);
      if (static_cast<int>(lanes_.lane) == __ffs(static_cast<int>(offenders)) - 1)
        detail::report(job_.reporter, job_.mask.fault(share_.origin + absent_));
    }
  }

 private:
  [[nodiscard]] __device__ unsigned tile_items() const { return depth * lanes_.groups(); }

  /// Reads this lane's items of a tile, and returns a bit for each that counts.
  __device__ unsigned read(unsigned tile, items& found) {
    const unsigned mine = tile + depth * lanes_.group();
    const std::size_t position = share_.origin + mine;
    if (!lanes_.works()) return 0;
    unsigned wanted = all_items;
    bool is_whole = true;
    if (tile == 0 || tile + tile_items() > share_.end_item) {
      if (mine >= share_.end_item) return 0;
      const unsigned before = share_.first_item - detail::lesser(share_.first_item, mine);
      wanted =
          all_items >> (depth - detail::lesser(share_.end_item - mine, depth)) >> before << before;
      is_whole = position + depth <= job_.values.size();
    }
    unsigned present = 0;
    if (is_whole) {
      present = job_.mask.template bits<depth>(position);
      read_whole(position, found);
    } else {
      // The array's last few items move up past one copy of the code that reads them.
      CUPRIM_DETAIL_NO_UNROLL
      for (int k = depth - 1; k >= 0; --k) {
        const std::size_t i = detail::lesser(position + as_unsigned(k), job_.values.size() - 1);
        present = present << 1U | (job_.mask.holds(i) ? 1 : 0);
        CUPRIM_DETAIL_UNROLL
        for (int c = 0; c < Columns; ++c) {
          CUPRIM_DETAIL_UNROLL
          for (int j = depth - 1; j > 0; --j) found[j].value[c] = found[j - 1].value[c];
          found[0].value[c] = detail::element(job_.values, i, lanes_.column + as_unsigned(c));
        }
      }
    }
    if ((wanted & ~present) != 0)
      absent_ = mine + as_unsigned(__ffs(static_cast<int>(wanted & ~present))) - 1;
    return wanted & present;
  }

  __device__ void read_whole(std::size_t position, items& found) const {
    if constexpr (lanes_type::has_rows) {
      const auto rows =
          column_fetch<Columns, (Columns > 1 ? alignment::known : alignment::unknown)>::several(
              job_.values, position, lanes_.column, std::make_integer_sequence<int, depth>{});
      CUPRIM_DETAIL_UNROLL
      for (int k = 0; k < depth; ++k) {
        CUPRIM_DETAIL_UNROLL
        for (int c = 0; c < Columns; ++c) found[k].value[c] = rows[k][c];
      }
    } else {
      const auto pack =
          detail::fetch_pack<depth, reading::streaming, margins::absent>(job_.values, position);
      CUPRIM_DETAIL_UNROLL
      for (int k = 0; k < depth; ++k) found[k].value[0] = pack[k];
    }
  }

  /// Marks the last items of the segments from `bin` that end by `stop`, and returns the first that
  /// does not. `end` is kept as the end of the bin that is as far beyond that as the lane's number.
  __device__ unsigned mark_ends(unsigned tile, unsigned stop, unsigned bin, unsigned& end) {
    unsigned ended = count_bits(__ballot_sync(full_warp, end <= stop));
    if (ended == 0) return bin;
    shared_.marks[lanes_.lane] = 0;
    __syncwarp();
    for (unsigned reached = tile; ended != 0;) {
      // Short segments would otherwise wait for memory once for every warp's worth.
      if (ended == warp_lanes) share_.prefetch(bin + warp_lanes + 8 * lanes_.lane);
      if (end <= stop && end > tile)
        ::atomicOr(shared_.marks + (end - tile - 1) / depth, 1U << (end - tile - 1) % depth);
      if (__any_sync(full_warp, end <= stop && end > reached)) prefetch_cells(bin, ended);
      reached = cuprim::shuffle(end, warp_lanes - 1);
      bin += ended;
      end = share_.end_of(bin + lanes_.lane);
      ended = ended < warp_lanes ? 0 : count_bits(__ballot_sync(full_warp, end <= stop));
    }
    __syncwarp();
    return bin;
  }

  __device__ void prefetch_cells(unsigned first_bin, unsigned bins) const {
    CUPRIM_DETAIL_NO_UNROLL
    for (unsigned k = lanes_.group(); k < bins && lanes_.works(); k += lanes_.groups())
      detail::prefetch_to_l2(job_.cell_at(share_.first_bin + first_bin + k, lanes_.column));
  }

  [[nodiscard]] __device__ states& total(unsigned item, unsigned lane) const {
    return reinterpret_cast<states*>(shared_.totals)[item * warp_lanes + lane];
  }

  /// Leaves in `sums` what follows this lane's last mark.
  __device__ void add_items(states& sums, const items& found, unsigned tile, unsigned live,
                            unsigned marks) const {
    const std::size_t position = share_.origin + (tile + depth * lanes_.group());
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < depth; ++k) {
      if ((live >> k & 1U) != 0) {
        CUPRIM_DETAIL_UNROLL
        for (int c = 0; c < Columns; ++c)
          job_.reducer.add(sums[c], found[k].value[c], position + as_unsigned(k));
      }
      if ((marks >> k & 1U) != 0) {
        total(as_unsigned(k), lanes_.lane) = sums;
        sums = lanes_.identity();
      }
    }
  }

  /// Completes each group's first segment with what the groups before it have. What follows the
  /// tile's last mark goes round to the first group.
  __device__ void scan(states& sums, unsigned marks) const {
    const unsigned marked = __ballot_sync(full_warp, marks != 0) & ((2U << lanes_.lane) - 1);
    const unsigned reach =
        lanes_.group() - (as_unsigned(31 - __clz(static_cast<int>(marked | 1U))) >> lanes_.bits);
    const auto add_from = [&](unsigned step) {
      const states others = cuprim::shuffle_up(sums, step << lanes_.bits);
      if (step <= reach) lanes_.merge(sums, others);
    };
    // For one word, asking whether a step is needed costs as much as taking it.
    if constexpr (sizeof(states) == 4 && !lanes_type::has_rows) {
      CUPRIM_DETAIL_UNROLL
      for (unsigned step = 1; step < warp_lanes; step *= 2) add_from(step);
    } else {
      CUPRIM_DETAIL_NO_UNROLL
      for (unsigned step = 1; __any_sync(full_warp, step <= reach); step *= 2) add_from(step);
    }
    if (lanes_.groups() > 1) {
      sums =
          cuprim::shuffle(sums, static_cast<int>((lanes_.lane - (1U << lanes_.bits)) % warp_lanes));
    }
    if (lanes_.group() != 0) {
      if (marks != 0)
        lanes_.merge(total(as_unsigned(__ffs(static_cast<int>(marks)) - 1), lanes_.lane), sums);
      sums = lanes_.identity();
    }
    __syncwarp();
  }

  __device__ void finish_bins(unsigned tile, unsigned first, unsigned last) const {
    CUPRIM_DETAIL_NO_UNROLL
    for (unsigned bin = first + lanes_.group(); bin < last && lanes_.works();
         bin += lanes_.groups()) {
      const unsigned begin = bin == 0 ? share_.first_item : share_.start_of(bin);
      const unsigned end = share_.start_of(bin + 1);
      const unsigned item = end - tile - 1;
      const states sums =
          begin == end ? lanes_.identity()
                       : total(item % depth, (item / depth << lanes_.bits) + lanes_.member());
      if (bin == 0) {
        lanes_.carry(job_.carries.heads, number_) = sums;
      } else if (Job::must_finish({begin, end})) {
        lanes_.finish(sums, share_.first_bin + bin, {share_.origin + begin, share_.origin + end});
      }
    }
    __syncwarp();
  }

  storage& shared_;
  const Job& job_;
  lanes_type lanes_;
  warp_share<typename Job::offsets_type> share_;
  std::size_t number_;     // of the share
  unsigned absent_ = ~0U;  // an item that was
};

#endif

}  // namespace cuprim::detail
