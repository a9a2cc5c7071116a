// The direct strategy: one atomic for each update, for indices that seldom collide. Neighbouring
// lanes take neighbouring updates, as in a plain kernel, so that their atomics share sectors
// wherever that kernel's would. Unlike it, each thread has several updates in flight.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/gpu/reading.hpp>
#include <cuprim/atomic/detail/destination.hpp>
#include <cuprim/atomic/detail/warp/merge.hpp>
#include <utility>

#ifdef __CUDACC__
namespace cuprim::detail {

/// Whether the lane four before this one has the same key, as in a long run, or in two or four that
/// are interleaved or make a stencil. The whole warp calls it.
__device__ inline bool repeats_nearby(unsigned key) {
  const unsigned earlier = __shfl_up_sync(full_warp, key, 4);
  return earlier == key && key != no_key && lane_id() >= 4;
}

inline namespace CUPRIM_DETAIL_COMPILER {

/// A block's direct updates. Making it starts the first reads. The window has at most 2^31 bins.
///
/// In each step a warp takes up to `batch` consecutive stretches of 32. A thread's updates then lie
/// at fixed distances, which its loads take as constants: with any more arithmetic for each update,
/// the instructions would take longer than the memory does.
template <class Destination, class Indices, class Values>
class direct_updates {
  using accumulator = typename Destination::accumulator_type;
  using item = keyed<typename Destination::partial>;
  using index = typename Indices::value_type;
  /// As many as there are registers for. Looking bins up in scratch memory takes some.
  static constexpr int batch = sizeof(index) + sizeof(typename Destination::partial) <= 12 &&
                                       !decltype(Destination::bins)::may_drop
                                   ? 8
                                   : 4;

 public:
  /// A tile has `stretches` updates for each thread, and no more than `batch`.
  __device__ direct_updates(const Indices& indices, const block_plan& plan, slice share,
                            unsigned stretches = batch)
      : indices_(indices),
        plan_(plan),
        stretches_(lesser(stretches, batch)),
        at_(share.begin + place_in_tile()),
        end_(share.end) {
    read_indices();
  }

  /// The key of this thread's first update.
  [[nodiscard]] __device__ unsigned first_key() const { return key_at(0); }

  /// The whole block calls it. Returns whether this thread met an invalid index.
  __device__ bool run(const Destination& to, const Values& values) {
    index_word<index> highest = 0;
    for (bool more = has_tile(); more;) {
      for (const index bin : bins_.items)
        highest = detail::greater(highest, static_cast<index_word<index>>(bin));
      auto updates = read_values(to, values, std::make_integer_sequence<int, batch>{});
      at_ += stretches_ * blockDim.x;
      more = has_tile();
      if (more) read_indices();

      if (__popc(__ballot_sync(full_warp, detail::repeats_nearby(updates[0].key))) >= min_repeats) {
        // The updates rotate, so that one copy of the code serves them all and they stay in
        // registers.
        CUPRIM_DETAIL_NO_UNROLL
        for (unsigned turn = 0; turn < batch; ++turn) {
          const item merged =
              turn < stretches_ ? detail::merge_equal_keys(to.accumulator, updates[0]) : updates[0];
          CUPRIM_DETAIL_UNROLL
          for (int i = 1; i < batch; ++i) updates[i - 1] = updates[i];
          updates[batch - 1] = merged;
        }
      }
      // Warps that drifted apart would no longer find each other's lines in the L2 cache.
      if (more) __syncthreads();
      if constexpr (Destination::screens) screen(to, updates);
      to.template commit_unscreened<false>(plan_.window.begin, updates);
    }
    return !detail::is_below(highest, detail::reachable<index>(plan_.bins));
  }

 private:
  /// The L2 cache takes the lanes that share an address one at a time. From this many lanes that
  /// repeat a key, merging them first is faster.
  static constexpr int min_repeats = 20;

  /// A read from the L2 cache costs nearly as much as an atomic, unless that must queue for a busy
  /// bin. So the more updates get through, the more steps the warp goes unscreened. Floats are
  /// always screened, since their atomics would read the total anyway.
  __device__ void screen(const Destination& to, array<item, batch>& updates) {
    if (unscreened_steps_ != 0) {
      --unscreened_steps_;
      return;
    }
    to.screen(plan_.window.begin, updates);
    if constexpr (is_integer<typename accumulator::word>) {
      const int through = __popc(__ballot_sync(full_warp, updates[0].key != no_key)) +
                          __popc(__ballot_sync(full_warp, updates[1].key != no_key));
      if (through >= 6)
        unscreened_steps_ = lesser(static_cast<unsigned>(through) / 2, most_unscreened_);
      most_unscreened_ = 15;
    }
  }

  [[nodiscard]] __device__ unsigned place_in_tile() const {
    return (threadIdx.x - lane_id()) * stretches_ + lane_id();
  }
  [[nodiscard]] __device__ bool has_tile() const { return at_ - place_in_tile() < end_; }

  /// Beyond the end, an index reads as 0.
  __device__ void read_indices() {
    reach_ = at_ < end_ ? static_cast<unsigned>(lesser(end_ - at_, stretches_ * warp_lanes)) : 0;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < batch; ++i) {
      bins_[i] = as_unsigned(i) * warp_lanes < reach_
                     ? detail::element(indices_, at_ + as_unsigned(i) * warp_lanes)
                     : index{0};
    }
  }

  [[nodiscard]] __device__ unsigned key_at(int i) const {
    const unsigned key =
        detail::key_in(bins_[i], plan_.window.begin, static_cast<unsigned>(plan_.window.size()));
    return as_unsigned(i) * warp_lanes < reach_ ? key : no_key;
  }

  /// A value is read only if it is needed, since most indices may be ones to skip.
  template <int... Each>
  [[nodiscard]] __device__ array<item, batch> read_values(
      const Destination& to, const Values& values,
      std::integer_sequence<int, Each...> /*batch*/) const {
    const auto read = [&](int i) {
      const unsigned key = key_at(i);
      return item{key, key != no_key ? to.accumulator.lift(detail::element(
                                           values, at_ + as_unsigned(i) * warp_lanes))
                                     : to.accumulator.identity()};
    };
    return {{read(Each)...}};
  }

  const Indices& indices_;
  const block_plan& plan_;
  unsigned stretches_;  // that a warp takes in each step
  std::size_t at_;      // this thread's first position of the step
  std::size_t end_;
  unsigned reach_ = 0;  // how far from `at_` its updates go
  unsigned unscreened_steps_ = 0;
  unsigned most_unscreened_ = 3;  // the first step says little, since the totals may still be blank
  array<index, batch> bins_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
