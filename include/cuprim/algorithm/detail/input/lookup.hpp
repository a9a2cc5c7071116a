// The maps behind `gathered` and `weighted`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/mapped.hpp>
#include <cuprim/algorithm/detail/input/zipped_rows.hpp>
#include <cuprim/bits/detail/strict.hpp>
#include <cuprim/core/detail/index.hpp>
#include <type_traits>

namespace cuprim::detail {

template <class T>
CUPRIM_HOST_DEVICE T zero_bits() {
  return cuprim::bit_cast<T>(array<unsigned char, sizeof(T)>{});
}

/// An element of a view or of rows, by its index. A bad index reads nothing, and mask.hpp keeps
/// what it gives out of the result.
template <class Table>
struct lookup {
  using value = typename Table::value_type;

  Table table;

  template <class Index>
  CUPRIM_HOST_DEVICE value operator()(Index index, std::size_t column = 0) const {
    if (!detail::is_below(index, table.size())) return detail::zero_bits<value>();
    return detail::element(table, static_cast<std::size_t>(index), column);
  }
};

template <class Indices, class Table>
auto look_up(const Indices& indices, const Table& table) {
  using value = typename Table::value_type;
  if constexpr (is_rows<Table>) {
    return expanded_rows<value, Indices, lookup<Table>, Table::fixed_width>{
        {}, indices, {table}, table.width, 0};
  } else {
    return detail::mapped<value>(indices, lookup<Table>{table});
  }
}

/// Whether the elements of rows come from a table.
template <class Rows>
inline constexpr bool is_looked_up = false;
template <class T, class View, class Table, std::size_t Width>
inline constexpr bool is_looked_up<expanded_rows<T, View, lookup<Table>, Width>> = true;
template <class T, class Rows, class View, class Map>
inline constexpr bool is_looked_up<zipped_rows<T, Rows, View, Map>> = is_looked_up<Rows>;

/// Rows in the order of a list of their positions, all of which are valid. Only kernels read it, so
/// it has no more than they need.
template <class Rows>
struct listed_rows : basic_rows<typename Rows::value_type, Rows::memory_space> {
  view<std::uint32_t, const std::uint32_t*, Rows::memory_space> list;
  Rows rows;
  std::size_t width = rows.width;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t size() const { return list.size(); }

  [[nodiscard]] CUPRIM_HOST_DEVICE typename Rows::value_type at(std::size_t i,
                                                                std::size_t j) const {
    return rows.at(list.items[i], j);
  }
};

template <class Rows>
inline constexpr bool is_listed = false;
template <class Rows>
inline constexpr bool is_listed<listed_rows<Rows>> = true;

/// The type in which a weight multiplies an item that goes to an `Out`. Integers take 64 bits or
/// more.
template <class Weight, class Item, class Out>
auto find_product_type() {
  if constexpr (is_float<Weight> || is_float<Item>) {
    return type_is<std::conditional_t<is_one_of<double, Weight, Item, Out>, double, float>>{};
  } else {
    constexpr bool is_signed = is_signed_integer<Weight> || is_signed_integer<Item>;
    constexpr bool is_wide = detail::greatest(sizeof(Weight), sizeof(Item), sizeof(Out)) > 8;
    return type_is<
        std::conditional_t<is_wide, std::conditional_t<is_signed, int128, uint128>,
                           std::conditional_t<is_signed, std::int64_t, std::uint64_t>>>{};
  }
}

/// `a * b`, rounded once. No compiler flag fuses it with a later sum, or flushes it on the GPU.
template <class T>
CUPRIM_HOST_DEVICE T rounded_product(T a, T b) {
#if defined(__x86_64__) && !defined(__CUDA_ARCH__) && !defined(__FMA__) && \
    !defined(CUPRIM_DETAIL_FAST_MATH)
  return a * b;  // with no fused instruction to fear, loops may as well vectorise
#else
  return detail::mul_nearest(a, b);
#endif
}

template <class T>
struct product {
  template <class Item, class Weight>
  CUPRIM_HOST_DEVICE T operator()(Item item, Weight weight, std::size_t /*column*/ = 0) const {
    if constexpr (is_float<T>) {
      return detail::rounded_product(detail::convert<T>(item), detail::convert<T>(weight));
    } else {
      return static_cast<T>(static_cast<bits_of<T>>(item) * static_cast<bits_of<T>>(weight));
    }
  }
};

/// `map(element, the item of beside, column)` for each element of a view or of rows.
template <class T, class Items, class View, class Map>
auto zip_items(const Items& items, const View& beside, const Map& map) {
  if constexpr (is_rows<Items>) {
    return detail::zip_rows<T>(items, beside, map);
  } else {
    return detail::zip<T>(items, beside, map);
  }
}

}  // namespace cuprim::detail
