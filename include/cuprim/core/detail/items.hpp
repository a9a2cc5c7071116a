// Reading views, and making views of views.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/core/range.hpp>
#include <type_traits>

namespace cuprim::detail {

CUPRIM_DETAIL_CALLS_USER
template <class View>
CUPRIM_HOST_DEVICE typename View::value_type element(const View& range, std::size_t i) {
  return range.items[i];
}

/// The items of `Source`, each passed through `Map`. Unlike computed items, kernels can still load
/// them in packs.
template <class Source, class Map>
struct mapped_items {
  Source source;
  Map map;

  CUPRIM_HOST_DEVICE auto operator[](std::size_t i) const {
    return map(detail::element(source, i));
  }
};

/// Whether every item is a bin of the output or lies close to one, so that for an output of a few
/// bins its low 32 bits say everything. A map promises that with a member `gives_near_bins`.
template <class Items, class = void>
inline constexpr bool gives_near_bins = false;
template <class Source, class Map>
inline constexpr bool
    gives_near_bins<mapped_items<Source, Map>, std::enable_if_t<Map::gives_near_bins>> = true;

/// Element i of two views, passed through `Map`.
template <class Left, class Right, class Map>
struct zipped_items {
  Left left;
  Right right;
  Map map;

  CUPRIM_HOST_DEVICE auto operator[](std::size_t i) const {
    return map(detail::element(left, i), detail::element(right, i));
  }
};

template <class T, class Left, class Right, class Map>
auto zip(const Left& left, const Right& right, const Map& map) {
  return view<T, zipped_items<Left, Right, Map>, Left::memory_space>{{left, right, map},
                                                                     left.size()};
}

/// The items whose element i is i.
struct positions {
  CUPRIM_HOST_DEVICE std::size_t operator[](std::size_t i) const { return i; }
};

struct ones {
  CUPRIM_HOST_DEVICE std::uint32_t operator[](std::size_t /*i*/) const { return 1; }
};

/// Whether `Items` are made from their positions alone, on whichever side reads them.
template <class Items>
inline constexpr bool is_computed = is_one_of<Items, positions, ones>;
template <class T, class Function>
inline constexpr bool is_computed<computed_items<T, Function>> = true;

template <class View>
struct shifted_items {
  View all;
  std::size_t first;

  CUPRIM_HOST_DEVICE auto operator[](std::size_t i) const {
    return detail::element(all, first + i);
  }
};

/// `count` elements of a view, from `first`.
template <class T, class Items, space Space>
auto part_of(const view<T, Items, Space>& all, std::size_t first, std::size_t count) {
  if constexpr (std::is_pointer_v<Items>) {
    return view<T, Items, Space>{all.items + first, count};
  } else if constexpr (std::is_same_v<Items, ones>) {
    return view<T, ones, Space>{{}, count};
  } else {
    return view<T, shifted_items<view<T, Items, Space>>, Space>{{all, first}, count};
  }
}

template <class T, class Whole, space Space>
auto part_of(const view<T, shifted_items<Whole>, Space>& all, std::size_t first,
             std::size_t count) {
  return view<T, shifted_items<Whole>, Space>{{all.items.all, all.items.first + first}, count};
}

template <class T, class Source, class Map, space Space>
auto part_of(const view<T, mapped_items<Source, Map>, Space>& all, std::size_t first,
             std::size_t count) {
  auto source = detail::part_of(all.items.source, first, count);
  return view<T, mapped_items<decltype(source), Map>, Space>{{source, all.items.map}, count};
}

}  // namespace cuprim::detail
