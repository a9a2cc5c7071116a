// Vectors and complex numbers, as rows of their components.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/computed.hpp>
#include <cuprim/algorithm/detail/input/rows.hpp>
#include <cuprim/core/detail/number.hpp>
#include <type_traits>

namespace cuprim::detail {

/// Component `j` of an item, once that is a `Vector`.
template <class Vector>
struct component {
  template <class Item>
  CUPRIM_HOST_DEVICE scalar_of<Vector> operator()(const Item& item, std::size_t j) const {
    const auto all = cuprim::bit_cast<array<scalar_of<Vector>, scalars_in<Vector>>>(
        detail::convert<Vector>(item));
    // Indexing by `j` would move the components from registers to local memory.
    scalar_of<Vector> chosen = all[0];
    CUPRIM_DETAIL_UNROLL
    for (int k = 1; k < static_cast<int>(scalars_in<Vector>); ++k) {
      if (j == static_cast<std::size_t>(k)) chosen = all[k];
    }
    return chosen;
  }
};

/// The components of the elements of rows, row after row.
template <class Vector, class Rows>
struct row_components {
  Rows rows;

  CUPRIM_HOST_DEVICE scalar_of<Vector> operator[](std::size_t i) const {
    const std::size_t element = i / scalars_in<Vector>;
    return component<Vector>{}(rows.at(element / rows.width, element % rows.width),
                               i % scalars_in<Vector>);
  }
};

template <class Vector, class View>
inline constexpr bool is_computed<row_components<Vector, rows_view<View>>> =
    is_computed<decltype(View::items)>;
template <class Vector, class T, class View, class Map>
inline constexpr bool is_computed<row_components<Vector, expanded_rows<T, View, Map>>> =
    is_computed<decltype(View::items)>;

template <class T, class Element, space Space>
auto scalars_of(const view<T, Element*, Space>& vectors) {
  using scalar = scalar_of<T>;
  using pointer = std::conditional_t<std::is_const_v<Element>, const scalar*, scalar*>;
  return view<scalar, pointer, Space>{reinterpret_cast<pointer>(vectors.items),
                                      vectors.size() * scalars_in<T>};
}

/// A view or rows of `Vector`s, as rows of their components. Items of another type are converted
/// first, unless they have as many components.
template <class Vector, class Items>
auto components(const Items& items) {
  using given = typename Items::value_type;
  constexpr std::size_t n = scalars_in<Vector>;
  using vector = std::conditional_t<scalars_in<given> == n, given, Vector>;
  constexpr bool as_given = std::is_same_v<vector, given>;
  if constexpr (is_stored_rows<Items> && as_given) {
    const auto scalars = detail::scalars_of(items.elements);
    return rows_view<std::decay_t<decltype(scalars)>>{
        {}, scalars, items.size(), items.width * n, items.stride * n};
  } else if constexpr (is_rows<Items>) {
    using scalars = view<scalar_of<vector>, row_components<vector, Items>, Items::memory_space>;
    const std::size_t width = items.width * n;
    return rows_view<scalars>{{}, {{items}, items.size() * width}, items.size(), width, width};
  } else if constexpr (is_stored_view<Items> && as_given) {
    const auto scalars = detail::scalars_of(items);
    return rows_view<std::decay_t<decltype(scalars)>, n>{{}, scalars, items.size(), n, n};
  } else {
    return expanded_rows<scalar_of<vector>, Items, component<vector>, n>{{}, items, {}, n, 0};
  }
}

}  // namespace cuprim::detail
