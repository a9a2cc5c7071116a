// A warp's share of the path. Its items count from `origin`, where a pack is aligned, and its bins
// from the first, so that both fit 32 bits.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/segments/fold/job.hpp>
#include <cuprim/bits/shuffle.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

__device__ inline void prefetch_to_l2(const void* global) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(global)));
}

template <class Offsets>
class warp_share {
 public:
  std::size_t origin;
  std::size_t first_bin;
  unsigned first_item;
  unsigned end_item;
  unsigned bins;  // that end here

  /// The whole warp calls it. Unless `head` is null, that is where the share's is described.
  __device__ warp_share(const segment_path<Offsets>& path, std::size_t number, unsigned pack,
                        share_head* head)
      : offsets_(path.offsets.offsets) {
    const path_point found = search(path, number);
    const path_point first = cuprim::shuffle(found, 0);
    const path_point last = cuprim::shuffle(found, ways);
    if (head != nullptr) *head = path.head_of(first, last);
    origin = first.item / pack * pack;
    first_bin = first.bin;
    first_item = static_cast<unsigned>(first.item - origin);
    end_item = static_cast<unsigned>(last.item - origin);
    bins = static_cast<unsigned>(last.bin - first.bin);
    base_ = detail::lesser(first.bin, path.offsets.last);
    last_good_ = static_cast<unsigned>(detail::lesser(path.offsets.last - base_, bins));
    bias_ = static_cast<unsigned>(origin);
    if (path.offsets.usable == 0) bias_ = static_cast<unsigned>(detail::element(offsets_, 0));
  }

  /// For any bin but the first, which may have begun long before.
  [[nodiscard]] __device__ unsigned start_of(unsigned bin) const {
    return static_cast<unsigned>(detail::element(offsets_, base_ + lesser(bin, last_good_))) -
           bias_;
  }

  /// Beyond every item, if the bin does not end here.
  [[nodiscard]] __device__ unsigned end_of(unsigned bin) const {
    return bin < bins ? start_of(bin + 1) : ~0U;
  }

  __device__ void prefetch([[maybe_unused]] unsigned bin) const {
    if constexpr (is_stored_view<Offsets>)
      detail::prefetch_to_l2(offsets_.items + (base_ + lesser(bin, last_good_)));
  }

 private:
  static constexpr unsigned ways = warp_lanes / 2;

  /// Each half of the warp searches for one end of the share, sixteen ways at a time.
  __device__ static path_point search(const segment_path<Offsets>& path, std::size_t number) {
    const unsigned half = lane_id() / ways;
    const std::size_t step = path.start_of(number + half);
    slice among = path.candidates(step);
    while (__any_sync(full_warp, among.size() != 0)) {
      const std::size_t gap = greater(ceil_div(among.size(), ways), 1);
      const std::size_t probe = among.begin + (lane_id() % ways + 1) * gap - 1;
      const bool has_ended = probe < among.end && path.ends_before(probe, step);
      among.begin += gap * count_bits(__ballot_sync(full_warp, has_ended) >> half * ways & 0xffffU);
      among.end = lesser(among.begin + gap - 1, among.end);
    }
    return path.point(step, among.begin);
  }

  const Offsets& offsets_;
  std::size_t base_;
  unsigned last_good_;
  unsigned bias_;
};

}  // namespace cuprim::detail
#endif
