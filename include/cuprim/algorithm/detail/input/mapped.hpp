// The items of one or two views, passed through a function.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/source.hpp>
#include <type_traits>

namespace cuprim::detail {

/// Unlike computed items, these can still be loaded in packs.
template <class Inner, class Map>
struct mapped_items {
  using result = std::invoke_result_t<const Map&, typename Inner::value_type>;

  Inner inner;
  Map map;

  CUPRIM_HOST_DEVICE result operator[](std::size_t i) const {
    return map(detail::element(inner, i));
  }
};

template <class T, class Inner, class Map>
using mapped_view = view<T, mapped_items<Inner, Map>, Inner::memory_space>;

template <class T, class Inner, class Map>
mapped_view<T, Inner, Map> mapped(const Inner& inner, const Map& map) {
  return {{inner, map}, inner.size()};
}

/// Whether every item is a bin of the output or lies close to one, so that for an output of a few
/// bins its low 32 bits say everything. A map promises that with a member `gives_near_bins`.
template <class Items, class = void>
inline constexpr bool gives_near_bins = false;
template <class Inner, class Map>
inline constexpr bool
    gives_near_bins<mapped_items<Inner, Map>, std::enable_if_t<Map::gives_near_bins>> = true;

/// Whether a map gives valid indices other numbers. It then has `bins`, the limit that they had.
template <class Map, class = void>
inline constexpr bool renumbers = false;
template <class Map>
inline constexpr bool renumbers<Map, std::enable_if_t<Map::renumbers>> = true;

/// A map says so with a member `searches`.
template <class Map, class = void>
inline constexpr bool searches = false;
template <class Map>
inline constexpr bool searches<Map, std::enable_if_t<Map::searches>> = true;

/// The map is put off until an item is used, so that it does not wait for the read.
template <class Pack, class Map>
struct mapped_pack {
  Pack inner;
  const Map* map;

  CUPRIM_HOST_DEVICE auto operator[](int i) const { return (*map)(inner[i]); }
};

template <class T, class Inner, class Map>
struct source<T, mapped_items<Inner, Map>> : wrapping_source<T, Inner> {
  static constexpr std::size_t bytes_read = source_of<Inner>::bytes_read;
  static constexpr bool is_searched = searches<Map> || source_of<Inner>::is_searched;

  static auto array(const mapped_items<Inner, Map>& items) {
    return source_of<Inner>::array(items.inner.items);
  }

  template <int Width, reading Reading, margins Margins, class View>
  CUPRIM_HOST_DEVICE static auto fetch(const View& range, std::size_t first) {
    auto pack = detail::fetch_pack<Width, Reading, Margins>(range.items.inner, first);
    return mapped_pack<decltype(pack), Map>{pack, &range.items.map};
  }

  template <class View>
  static auto part(const View& all, std::size_t first, std::size_t count) {
    return detail::mapped<T>(detail::part_of(all.items.inner, first, count), all.items.map);
  }

  template <class View>
  CUPRIM_HOST_DEVICE static bad_index fault(const View& range, std::size_t i,
                                            [[maybe_unused]] std::size_t bins) {
    if constexpr (renumbers<Map>) {
      return source_of<Inner>::fault(range.items.inner, i, range.items.map.bins);
    } else {
      return basic_source<T>::fault(range, i, bins);
    }
  }

  template <class Slot, class View>
  static auto send(Slot& slot, const View& in, std::size_t first, std::size_t count) {
    return detail::mapped<T>(source_of<Inner>::send(slot, in.items.inner, first, count),
                             in.items.map);
  }
};

template <class Left, class Right, class Map>
struct zipped_items {
  using result =
      std::invoke_result_t<const Map&, typename Left::value_type, typename Right::value_type>;

  Left left;
  Right right;
  Map map;

  CUPRIM_HOST_DEVICE result operator[](std::size_t i) const {
    return map(detail::element(left, i), detail::element(right, i));
  }
};

template <class T, class Left, class Right, class Map>
auto zip(const Left& left, const Right& right, const Map& map) {
  return view<T, zipped_items<Left, Right, Map>, Left::memory_space>{{left, right, map},
                                                                     left.size()};
}

template <class LeftPack, class RightPack, class Map>
struct zipped_pack {
  LeftPack left;
  RightPack right;
  const Map* map;

  CUPRIM_HOST_DEVICE auto operator[](int i) const { return (*map)(left[i], right[i]); }
};

template <class T, class Left, class Right, class Map>
struct source<T, zipped_items<Left, Right, Map>> : basic_source<T> {
  static constexpr std::size_t bytes_read =
      source_of<Left>::bytes_read + source_of<Right>::bytes_read;
  static constexpr bool is_searched = source_of<Left>::is_searched || source_of<Right>::is_searched;
  static constexpr std::size_t arrays_sent =
      source_of<Left>::arrays_sent + source_of<Right>::arrays_sent;
  static constexpr std::size_t bytes_sent =
      source_of<Left>::bytes_sent + source_of<Right>::bytes_sent;

  /// The layout of packs does not know these arrays, so it leaves them no margins.
  template <int Width, reading Reading, margins Margins, class View>
  CUPRIM_HOST_DEVICE static auto fetch(const View& range, std::size_t first) {
    auto left = detail::fetch_pack<Width, Reading, margins::absent>(range.items.left, first);
    auto right = detail::fetch_pack<Width, Reading, margins::absent>(range.items.right, first);
    return zipped_pack<decltype(left), decltype(right), Map>{left, right, &range.items.map};
  }

  template <class View>
  static auto part(const View& all, std::size_t first, std::size_t count) {
    return detail::zip<T>(detail::part_of(all.items.left, first, count),
                          detail::part_of(all.items.right, first, count), all.items.map);
  }

  template <class Slot, class View>
  static auto send(Slot& slot, const View& in, std::size_t first, std::size_t count) {
    return detail::zip<T>(source_of<Left>::send(slot, in.items.left, first, count),
                          source_of<Right>::send(slot, in.items.right, first, count), in.items.map);
  }
};

}  // namespace cuprim::detail
