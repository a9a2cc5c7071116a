// Reads several columns of a row, or of several rows, with every read started at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/lookup.hpp>
#include <cuprim/algorithm/detail/input/rows.hpp>
#include <utility>

namespace cuprim::detail {

/// `known` is for rows that have passed `has_aligned_columns`, which then need no test at each
/// read.
enum class alignment { unknown, known };

template <class Rows>
inline constexpr bool is_zipped_rows = false;
template <class T, class Rows, class View, class Map>
inline constexpr bool is_zipped_rows<zipped_rows<T, Rows, View, Map>> = true;

template <class Rows>
inline constexpr bool has_heads = false;
template <class T, class Rows, class Heads, class Map>
inline constexpr bool has_heads<zipped_rows<T, Rows, head_rows<Heads>, Map>> = true;

/// Whether rows divide into packs of `Count` columns, each of them within a head, and aligned in
/// any array it is from.
template <int Count, class Rows>
bool has_aligned_columns(const Rows& rows) {
  if (rows.width % Count != 0) return false;
  if constexpr (has_heads<Rows>) {
    if (rows.items.head_width % Count != 0 || rows.first_column % Count != 0) return false;
  }
  if constexpr (is_stored_rows<Rows>) {
    const std::size_t bytes = detail::lesser(Count * sizeof(typename Rows::value_type), 16);
    return rows.stride % Count == 0 &&
           reinterpret_cast<std::uintptr_t>(rows.elements.items) % bytes == 0;
  } else if constexpr (is_zipped_rows<Rows> || is_listed<Rows>) {
    return detail::has_aligned_columns<Count>(rows.rows);
  } else if constexpr (is_looked_up<Rows>) {
    return rows.first_column % Count == 0 && detail::has_aligned_columns<Count>(rows.map.table);
  } else {
    return true;
  }
}

/// As with `mapped_pack`, the map is put off until an element is used.
template <class Pack, class Item, class Map>
struct zipped_columns {
  Pack inner;
  Item item;
  const Map* map;
  std::size_t first;

  CUPRIM_HOST_DEVICE auto operator[](int c) const {
    return (*map)(inner[c], item, first + as_unsigned(c));
  }
};

template <class Rows, class Pack, class Item>
CUPRIM_HOST_DEVICE auto zip_columns(const Rows& rows, const Pack& inner, const Item& item,
                                    std::size_t j) {
  return zipped_columns<Pack, Item, decltype(rows.map)>{inner, item, &rows.map,
                                                        rows.first_column + j};
}

/// Its members call each other.
template <int Count, alignment Alignment>
struct column_fetch {
  template <class Rows>
  static constexpr bool may_cross_heads =
      has_heads<Rows> && Count > 1 && Alignment == alignment::unknown;

  /// `Count` elements of row i, from column j.
  template <reading Reading, class Items>
  CUPRIM_HOST_DEVICE static auto one(const Items& items, std::size_t i, std::size_t j) {
    if constexpr (is_stored_rows<Items>) {
      return stored<Reading>(items.elements, i * items.stride + j);
    } else if constexpr (may_cross_heads<Items>) {
      return each(items, i, j, std::make_integer_sequence<int, Count>{});
    } else if constexpr (is_zipped_rows<Items>) {
      return detail::zip_columns(items, one<Reading>(items.rows, i, j),
                                 detail::element(items.items, i, items.first_column + j), j);
    } else if constexpr (is_looked_up<Items>) {
      return looked_up(items, detail::element(items.items, i), j);
    } else {
      return each(items, i, j, std::make_integer_sequence<int, Count>{});
    }
  }

  /// The same of consecutive rows from i, whose indices and weights are read in packs.
  template <class Rows, int... Row>
  CUPRIM_HOST_DEVICE static auto several(const Rows& rows, std::size_t i, std::size_t j,
                                         [[maybe_unused]] std::integer_sequence<int, Row...> all) {
    constexpr int n = sizeof...(Row);
    if constexpr (may_cross_heads<Rows>) {
      return listed(one<reading::cached>(rows, i + Row, j)...);
    } else if constexpr (has_heads<Rows>) {
      const auto inner = several(rows.rows, i, j, all);
      return listed(detail::zip_columns(rows, inner[Row],
                                        rows.items.at(i + Row, rows.first_column + j), j)...);
    } else if constexpr (is_zipped_rows<Rows>) {
      const auto beside = detail::fetch_pack<n, reading::cached, margins::absent>(rows.items, i);
      const auto inner = several(rows.rows, i, j, all);
      return listed(detail::zip_columns(rows, inner[Row], beside[Row], j)...);
    } else if constexpr (is_looked_up<Rows>) {
      const auto indices = detail::fetch_pack<n, reading::cached, margins::absent>(rows.items, i);
      return listed(looked_up(rows, indices[Row], j)...);
    } else if constexpr (is_listed<Rows>) {
      const auto list = detail::fetch_pack<n, reading::cached, margins::absent>(rows.list, i);
      return listed(one<reading::streaming>(rows.rows, list[Row], j)...);
    } else {
      return listed(one<reading::cached>(rows, i + Row, j)...);
    }
  }

 private:
  template <class First, class... Others>
  CUPRIM_HOST_DEVICE static array<First, 1 + sizeof...(Others)> listed(const First& first,
                                                                       const Others&... others) {
    return {{first, others...}};
  }

  template <reading Reading, class View>
  CUPRIM_HOST_DEVICE static auto stored(const View& elements, std::size_t first) {
#ifdef __CUDA_ARCH__
    if constexpr (Alignment == alignment::known && is_packable<typename View::value_type>) {
      return detail::load_aligned_pack<Count, Reading>(elements.items + first);
    } else
#endif
    {
      return detail::fetch_pack<Count, Reading, margins::absent>(elements, first);
    }
  }

  template <class Rows, class Index>
  CUPRIM_HOST_DEVICE static auto looked_up(const Rows& rows, Index index, std::size_t j) {
    const auto& table = rows.map.table;
    if constexpr (is_stored_rows<std::decay_t<decltype(table)>>) {
      using pack = decltype(one<reading::cached>(table, 0, 0));
      if (!detail::is_below(index, table.size())) return detail::zero_bits<pack>();
      return one<reading::cached>(table, static_cast<std::size_t>(index), rows.first_column + j);
    } else {
      return each_of(rows, index, j, std::make_integer_sequence<int, Count>{});
    }
  }

  template <class Rows, class Index, int... Column>
  CUPRIM_HOST_DEVICE static auto each_of(const Rows& rows, Index index, std::size_t j,
                                         std::integer_sequence<int, Column...> /*all*/) {
    return listed(rows.map(index, rows.first_column + j + Column)...);
  }

  template <class Items, int... Column>
  CUPRIM_HOST_DEVICE static auto each(const Items& items, std::size_t i, std::size_t j,
                                      std::integer_sequence<int, Column...> /*all*/) {
    return listed(detail::element(items, i, j + Column)...);
  }
};

/// `Count` elements of row i from column j. A view has one column.
template <int Count, reading Reading, alignment Alignment = alignment::unknown, class Items>
CUPRIM_HOST_DEVICE auto fetch_columns(const Items& items, std::size_t i, std::size_t j) {
  return column_fetch<Count, Alignment>::template one<Reading>(items, i, j);
}

}  // namespace cuprim::detail
