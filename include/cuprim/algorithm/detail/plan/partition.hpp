// Which block reads which items. A job's partition is made once, on the host, and every one of its
// kernels is given that one, so they cannot disagree.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/elementwise/pack.hpp>
#include <cuprim/core/detail/index.hpp>

namespace cuprim::detail {

/// Elements that a thread loads at once.
inline constexpr int pack_width = 4;

/// A block counts its updates, and a table its bins, in 32 bits.
inline constexpr std::size_t max_per_block = std::size_t{1} << 31U;

/// Shares are contiguous, which keeps blocks on different bins when the indices are sorted. For
/// kernels that read packs, they hold whole ones. The few items before and after them all are the
/// edge, which the first block takes one by one.
struct partition {
  slice shared;
  std::size_t share;  // in items
  unsigned edge;

  /// Of `count` items among at most `blocks`, in shares that are multiples of `step`.
  static partition evenly(std::size_t count, std::size_t blocks, std::size_t step) {
    return {{0, count}, round_up(ceil_div(count, blocks), step), 0};
  }

  /// A share is whole warps' worth of packs, so that loads stay aligned to cache lines.
  static partition of_packs(const pack_layout& layout, std::size_t blocks) {
    const std::size_t items = pack_width * layout.packs;
    return {{layout.head, layout.head + items},
            evenly(items, blocks, 32 * pack_width).share,
            layout.edge};
  }

  /// That have a share which is not empty.
  [[nodiscard]] unsigned blocks() const {
    return static_cast<unsigned>(ceil_div(shared.size(), share));
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE slice share_of(unsigned block) const {
    const std::size_t begin = lesser(shared.begin + block * share, shared.end);
    return {begin, lesser(begin + share, shared.end)};
  }

  /// Item i of the edge.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t edge_position(unsigned i) const {
    return i < shared.begin ? i : shared.size() + i;
  }

  /// The rows of `share_of(block)` that make whole packs of elements, whatever their width.
  [[nodiscard]] CUPRIM_HOST_DEVICE slice packed_rows(unsigned block) const {
    const slice all = share_of(block);
    return {all.begin, all.end - all.size() % pack_width};
  }

  /// The elements of those rows. The shares are multiples of `pack_width` rows.
  [[nodiscard]] partition packed_elements(std::size_t width) const {
    return {{0, shared.end / pack_width * pack_width * width}, share * width, 0};
  }
};

}  // namespace cuprim::detail
