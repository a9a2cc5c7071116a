// A list of long segments that a kernel leaves for later ones, which share them out in pieces.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/core/detail/index.hpp>

namespace cuprim::detail {

/// A `Segment` has its `items`, and whatever else the later kernels need.
template <class Segment>
struct piece_list {
  struct entry {
    Segment segment;
    std::size_t first_piece;
  };

  struct piece {
    std::size_t owner;  // the entry's number
    slice items;
  };

  /// Entries in the high half and their pieces in the low, so that both are numbered in one order.
  std::uint64_t* counts;
  entry* entries;
  std::size_t length;  // of a piece

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t size() const { return *counts >> 32U; }
  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t pieces() const { return *counts & UINT32_MAX; }

  /// Returns the new entry's number. Safe from any thread.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t add(const Segment& segment) const {
    const std::uint64_t before = cuprim::atomic_add(
        counts, (std::uint64_t{1} << 32U) + detail::ceil_div(segment.items.size(), length));
    entries[before >> 32U] = {segment, before & UINT32_MAX};
    return before >> 32U;
  }

  CUPRIM_HOST_DEVICE piece operator[](std::size_t number) const {
    std::size_t owner = 0;
    for (std::size_t count = size(); count > 1; count -= count / 2) {
      if (entries[owner + count / 2].first_piece <= number) owner += count / 2;
    }
    const slice all = entries[owner].segment.items;
    const std::size_t first = all.begin + (number - entries[owner].first_piece) * length;
    return {owner, {first, detail::lesser(first + length, all.end)}};
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// Owns the memory for an empty list of at most `most` segments.
template <class Segment, class Executor>
class piece_memory {
 public:
  piece_memory(const Executor& executor, std::size_t most, std::size_t length)
      : counts_(executor, most != 0 ? 1 : 0), entries_(executor, most), length_(length) {
    detail::fill_scratch(executor, counts_, 0);
  }

  [[nodiscard]] std::size_t most() const { return entries_.size(); }
  [[nodiscard]] piece_list<Segment> list() { return {counts_.data(), entries_.data(), length_}; }

 private:
  scratch<std::uint64_t, Executor> counts_;
  scratch<typename piece_list<Segment>::entry, Executor> entries_;
  std::size_t length_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
