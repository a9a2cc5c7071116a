// One warp's walk along its share of the path, a tile at a time. Each group of lanes reads a few
// consecutive items, with no regard to where segments end, so every load is in flight at once. A
// segmented scan then leaves each segment's state at its last item, in shared memory, and the
// groups take the segments from there in turn.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/segments/gpu/lanes.hpp>
#include <cuprim/algorithm/detail/source/columns.hpp>
#include <cuprim/algorithm/detail/source/presence.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// The whole warp calls every member.
template <int Columns, class Job>
class segment_warp {
  using lanes_type = segment_lanes<Columns, Job>;
  using states = typename lanes_type::states;
  using value = typename Job::values_type::value_type;
  static constexpr int depth =
      detail::lane_depth(detail::greater(sizeof(states), Columns * sizeof(value)));
  static constexpr unsigned all_items = (1U << depth) - 1;
  using items = array<array<uninitialized<value>, Columns>, depth>;

 public:
  struct storage {
    /// Item k of a lane has element `k * 32 + lane`.
    alignas(states) unsigned char totals[depth * warp_lanes * sizeof(states)];
    /// For each group, a bit for each of its items that is the last of a segment.
    unsigned marks[warp_lanes];
  };

  __device__ segment_warp(storage& shared, const Job& job, const segment_plan& plan,
                          std::size_t share, std::size_t strip)
      : shared_(shared),
        job_(job),
        lanes_(job, plan, strip),
        path_(job.offsets, plan.shares),
        share_(share) {}

  __device__ void run() {
    find_share();
    if (lanes_.lane == 0 && lanes_.column == 0) job_.carries.bins[share_] = {first_.bin, last_.bin};

    states open = lanes_.identity();  // the segment that has not ended, spread over the groups
    bool is_spread = false;
    std::size_t bin = first_.bin;
    std::size_t end = end_of(bin + lanes_.lane);
    // Tiles start where packs are aligned.
    for (std::size_t tile = first_.item / depth * depth;; tile += depth * lanes_.groups()) {
      const std::size_t stop = lesser(tile + depth * lanes_.groups(), last_.item);
      const std::size_t position = tile + depth * lanes_.group();
      items found;
      const unsigned live = read(position, found);

      const std::size_t next_bin = mark_ends(tile, stop, bin, end);
      const bool has_ends = next_bin != bin;
      if (has_ends && is_spread) lanes_.collect(open);
      is_spread = !has_ends;
      const unsigned marks = has_ends ? shared_.marks[lanes_.group()] : 0;
      add_items(open, found, position, live, marks);
      if (has_ends) {
        scan(open, marks);
        finish_bins(tile, {bin, next_bin});
        bin = next_bin;
      }
      if (stop == last_.item) break;
    }

    if (is_spread) lanes_.collect(open);
    if (lanes_.group() == 0 && lanes_.works()) lanes_.carry(job_.carries.tails, share_) = open;
    if constexpr (may_be_absent<typename Job::presence_type>) {
      // Reports cross the bus, so only one lane sends one.
      const unsigned offenders = __ballot_sync(full_warp, absent_ != no_bin);
      if (static_cast<int>(lanes_.lane) == __ffs(static_cast<int>(offenders)) - 1)
        detail::report(job_.reporter, job_.presence.fault(absent_));
    }
  }

 private:
  /// Each half of the warp searches for one end, sixteen ways at a time.
  __device__ void find_share() {
    constexpr unsigned ways = warp_lanes / 2;
    const unsigned half = lanes_.lane / ways;
    const std::size_t step = path_.start_of(share_ + half);
    slice bins = path_.candidates(step);
    while (__any_sync(full_warp, bins.size() != 0)) {
      const std::size_t gap = greater(ceil_div(bins.size(), ways), 1);
      const std::size_t probe = bins.begin + (lanes_.lane % ways + 1) * gap - 1;
      const bool has_ended = probe < bins.end && path_.ends_before(probe, step);
      const unsigned passed = __popc(__ballot_sync(full_warp, has_ended) >> half * ways & 0xffffU);
      bins.begin += passed * gap;
      bins.end = lesser(bins.begin + gap - 1, bins.end);
    }
    const path_point found = path_.point(step, bins.begin);
    first_ = cuprim::shuffle(found, 0);
    last_ = cuprim::shuffle(found, ways);
  }

  /// Where a bin ends, if it does in this share.
  [[nodiscard]] __device__ std::size_t end_of(std::size_t bin) const {
    return bin < last_.bin ? path_.offsets[bin + 1] : SIZE_MAX;
  }

  /// Reads this lane's items from `position`, and returns a bit for each that counts.
  __device__ unsigned read(std::size_t position, items& found) {
    if (position >= last_.item || !lanes_.works()) return 0;
    const auto before = static_cast<unsigned>(first_.item - lesser(first_.item, position));
    const auto inside = static_cast<unsigned>(lesser(last_.item - position, depth));
    const unsigned wanted = all_items >> (depth - inside) >> before << before;
    unsigned present = 0;
    if (position + depth <= job_.values.size()) {
      present = job_.presence.template mask<depth>(position);
      read_whole(position, found);
    } else {
      // The array's last few items move up past one copy of the code that reads them.
      CUPRIM_DETAIL_NO_UNROLL
      for (int k = depth - 1; k >= 0; --k) {
        const std::size_t i = lesser(position + k, last_.item - 1);
        present = present << 1U | (job_.presence.holds(i) ? 1 : 0);
        CUPRIM_DETAIL_UNROLL
        for (int c = 0; c < Columns; ++c) {
          CUPRIM_DETAIL_UNROLL
          for (int j = depth - 1; j > 0; --j) found[j][c].value = found[j - 1][c].value;
          found[0][c].value = detail::element(job_.values, i, lanes_.column + c);
        }
      }
    }
    if ((wanted & ~present) != 0)
      absent_ = position + __ffs(static_cast<int>(wanted & ~present)) - 1;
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
        for (int c = 0; c < Columns; ++c) found[k][c].value = rows[k][c];
      }
    } else {
      const auto pack =
          detail::fetch_pack<depth, reading::cached, margins::absent>(job_.values, position);
      CUPRIM_DETAIL_UNROLL
      for (int k = 0; k < depth; ++k) found[k][0].value = pack[k];
    }
  }

  /// Marks the last items of the segments from `bin` that end by `stop`, and returns the first that
  /// does not. `end` is kept as the end of the bin that is as far beyond that as the lane's number.
  __device__ std::size_t mark_ends(std::size_t tile, std::size_t stop, std::size_t bin,
                                   std::size_t& end) {
    unsigned ended = __popc(__ballot_sync(full_warp, end <= stop));
    if (ended == 0) return bin;
    shared_.marks[lanes_.lane] = 0;
    __syncwarp();
    while (ended != 0) {
      if (end <= stop && end > tile) {
        const auto item = static_cast<unsigned>(end - tile - 1);
        atomicOr(shared_.marks + item / depth, 1U << item % depth);
      }
      bin += ended;
      end = end_of(bin + lanes_.lane);
      ended = ended < warp_lanes ? 0 : __popc(__ballot_sync(full_warp, end <= stop));
    }
    __syncwarp();
    return bin;
  }

  [[nodiscard]] __device__ states& total(unsigned item, unsigned lane) const {
    return reinterpret_cast<states*>(shared_.totals)[item * warp_lanes + lane];
  }

  /// Leaves in `sums` what follows this lane's last mark.
  __device__ void add_items(states& sums, const items& found, std::size_t position, unsigned live,
                            unsigned marks) const {
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < depth; ++k) {
      if ((live >> k & 1U) != 0) {
        CUPRIM_DETAIL_UNROLL
        for (int c = 0; c < Columns; ++c)
          job_.reducer.add(sums[c], found[k][c].value, position + k);
      }
      if ((marks >> k & 1U) != 0) {
        total(k, lanes_.lane) = sums;
        sums = lanes_.identity();
      }
    }
  }

  /// Completes each group's first segment with what the groups before it have. What follows the
  /// tile's last mark goes round to the first group.
  __device__ void scan(states& sums, unsigned marks) const {
    const unsigned marked = __ballot_sync(full_warp, marks != 0) & ((2U << lanes_.lane) - 1);
    const unsigned reach =
        lanes_.group() - ((31 - __clz(static_cast<int>(marked | 1U))) >> lanes_.bits);
    CUPRIM_DETAIL_NO_UNROLL
    for (unsigned step = 1; __any_sync(full_warp, step <= reach); step *= 2) {
      const states others = cuprim::shuffle_up(sums, step << lanes_.bits);
      if (step <= reach) lanes_.merge(sums, others);
    }
    if (lanes_.groups() > 1) {
      sums =
          cuprim::shuffle(sums, static_cast<int>((lanes_.lane - (1U << lanes_.bits)) % warp_lanes));
    }
    if (lanes_.group() != 0) {
      if (marks != 0) lanes_.merge(total(__ffs(static_cast<int>(marks)) - 1, lanes_.lane), sums);
      sums = lanes_.identity();
    }
    __syncwarp();
  }

  __device__ void finish_bins(std::size_t tile, slice bins) const {
    CUPRIM_DETAIL_NO_UNROLL
    for (std::size_t bin = bins.begin + lanes_.group(); bin < bins.end && lanes_.works();
         bin += lanes_.groups()) {
      const slice all = path_.offsets.items_of(bin);
      states sums = lanes_.identity();
      if (all.end > greater(all.begin, first_.item)) {
        const auto item = static_cast<unsigned>(all.end - tile - 1);
        sums = total(item % depth, (item / depth << lanes_.bits) + lanes_.member());
      }
      if (bin == first_.bin) {
        lanes_.carry(job_.carries.heads, share_) = sums;
      } else {
        lanes_.finish(sums, bin, all);
      }
    }
    __syncwarp();
  }

  storage& shared_;
  const Job& job_;
  lanes_type lanes_;
  segment_path<typename Job::offsets_type> path_;
  std::size_t share_;
  path_point first_{};
  path_point last_{};
  std::size_t absent_ = no_bin;  // the position of an item that was
};

}  // namespace cuprim::detail
#endif
