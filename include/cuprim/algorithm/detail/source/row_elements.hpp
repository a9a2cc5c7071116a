// Rows and their indices, seen element by element.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/source/computed.hpp>
#include <cuprim/algorithm/rows.hpp>

namespace cuprim::detail {

/// Each item of `Inner`, `times` times over, less the first `skipped`.
template <class Inner>
struct repeated_items {
  Inner inner;
  std::size_t times;
  std::size_t skipped;

  CUPRIM_HOST_DEVICE typename Inner::value_type operator[](std::size_t i) const {
    return detail::element(inner, (skipped + i) / times);
  }
};

template <class T, class Inner>
struct source<T, repeated_items<Inner>> : wrapping_source<T, Inner> {
  template <class Slot, class View>
  static auto send(Slot& slot, const View& in, std::size_t first, std::size_t count) {
    const auto& [inner, times, skipped] = in.items;
    const std::size_t offset = (skipped + first) % times;
    auto sent = source_of<Inner>::send(slot, inner, (skipped + first) / times,
                                       detail::ceil_div(offset + count, times));
    return view<T, repeated_items<decltype(sent)>, space::device>{{sent, times, offset}, count};
  }
};

/// The elements of rows, without their padding.
template <class Inner>
struct unpadded_items {
  rows_view<Inner> rows;

  CUPRIM_HOST_DEVICE typename Inner::value_type operator[](std::size_t i) const {
    return detail::element(rows.elements, i / rows.width * rows.stride + i % rows.width);
  }
};

template <class Inner>
inline constexpr bool is_computed<unpadded_items<Inner>> = is_computed<decltype(Inner::items)>;

template <class T>
struct source<T, unpadded_items<view<T, const T*, space::host>>> : basic_source<T> {
  template <class Slot, class View>
  static auto send(Slot& slot, const View& in, std::size_t first, std::size_t count) {
    const auto& rows = in.items.rows;
    return rows.width == rows.stride ? source<T, const T*>::send(slot, rows.elements, first, count)
                                     : basic_source<T>::send(slot, in, first, count);
  }
};

}  // namespace cuprim::detail
