// An item that was gathered by a bad index is absent: it counts in no result. A mask says which
// items are there, and offers:
//
//   holds(i)             whether item i is
//   mask<Width>(first)   the same as a bit for each of some consecutive items
//   fault(i)             what to report if it is not
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/source.hpp>
#include <cuprim/core/detail/index.hpp>
#include <type_traits>

namespace cuprim::detail {

struct no_mask {
  [[nodiscard]] CUPRIM_HOST_DEVICE static bool holds(std::size_t /*i*/) { return true; }
  template <int Width>
  [[nodiscard]] CUPRIM_HOST_DEVICE static unsigned bits(std::size_t /*first*/) {
    return ~0U;
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE static bad_index fault(std::size_t /*i*/) { return {}; }
};

template <class Mask>
inline constexpr bool is_masked = !std::is_same_v<Mask, no_mask>;

/// For items that `indices` take from a table of `size`, whose own mask is `in_table`.
template <class Indices, class Inner>
struct gather_mask {
  using index = typename Indices::value_type;

  Indices indices;
  std::size_t size;
  Inner in_table;

  [[nodiscard]] CUPRIM_HOST_DEVICE bool holds(std::size_t i) const {
    return finds(detail::element(indices, i));
  }

  template <int Width>
  [[nodiscard]] CUPRIM_HOST_DEVICE unsigned bits(std::size_t first) const {
    const auto pack = detail::fetch_pack<Width, reading::cached, margins::absent>(indices, first);
    unsigned found = 0;
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < Width; ++k) found |= finds(pack[k]) ? 1U << k : 0;
    return found;
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE bad_index fault(std::size_t i) const {
    const index given = detail::element(indices, i);
    return detail::is_below(given, size)
               ? in_table.fault(static_cast<std::size_t>(given))
               : bad_index::of(i, given, size, bad_index::cause::outside_table);
  }

 private:
  [[nodiscard]] CUPRIM_HOST_DEVICE bool finds(index given) const {
    return detail::is_below(given, size) && in_table.holds(static_cast<std::size_t>(given));
  }
};

template <class First, class Second>
struct both_masks {
  First first;
  Second second;

  [[nodiscard]] CUPRIM_HOST_DEVICE bool holds(std::size_t i) const {
    return first.holds(i) && second.holds(i);
  }
  template <int Width>
  [[nodiscard]] CUPRIM_HOST_DEVICE unsigned bits(std::size_t i) const {
    return first.template bits<Width>(i) & second.template bits<Width>(i);
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE bad_index fault(std::size_t i) const {
    return first.holds(i) ? second.fault(i) : first.fault(i);
  }
};

template <class First, class Second>
auto in_both([[maybe_unused]] const First& first, [[maybe_unused]] const Second& second) {
  if constexpr (!is_masked<First>) {
    return second;
  } else if constexpr (!is_masked<Second>) {
    return first;
  } else {
    return both_masks<First, Second>{first, second};
  }
}

/// Indices, with -1 in place of those whose items are absent.
template <class Indices, class Mask>
struct masked_items {
  using given = typename Indices::value_type;
  /// In a narrow unsigned type, -1 might be a bin.
  using index =
      std::conditional_t<is_signed_integer<given> || sizeof(given) >= 8, given, std::int64_t>;

  Indices indices;
  Mask mask;

  [[nodiscard]] CUPRIM_HOST_DEVICE index masked(given bin, std::size_t i) const {
    return mask.holds(i) ? static_cast<index>(bin) : static_cast<index>(-1);
  }
  CUPRIM_HOST_DEVICE index operator[](std::size_t i) const {
    return masked(detail::element(indices, i), i);
  }
};

template <class Indices, class Mask>
auto masked(const Indices& indices, const Mask& mask) {
  using items = masked_items<Indices, Mask>;
  return view<typename items::index, items, Indices::memory_space>{{indices, mask}, indices.size()};
}

/// The mask is read only when an index is used. By then the values have brought it into the cache.
template <class Pack, class Items>
struct masked_pack {
  Pack indices;
  const Items* items;
  std::size_t first;

  CUPRIM_HOST_DEVICE auto operator[](int k) const { return items->masked(indices[k], first + k); }
};

template <class T, class Indices, class Mask>
struct source<T, masked_items<Indices, Mask>> : basic_source<T> {
  using items = masked_items<Indices, Mask>;
  static constexpr std::size_t bytes_read = source_of<Indices>::bytes_read;

  template <int Width, reading Reading, margins Margins, class View>
  CUPRIM_HOST_DEVICE static auto fetch(const View& range, std::size_t first) {
    auto pack = detail::fetch_pack<Width, Reading, margins::absent>(range.items.indices, first);
    return masked_pack<decltype(pack), items>{pack, &range.items, first};
  }

  template <class View>
  CUPRIM_HOST_DEVICE static bad_index fault(const View& range, std::size_t i, std::size_t bins) {
    const items& both = range.items;
    return both.mask.holds(i) ? source_of<Indices>::fault(both.indices, i, bins)
                              : both.mask.fault(i);
  }
};

}  // namespace cuprim::detail
