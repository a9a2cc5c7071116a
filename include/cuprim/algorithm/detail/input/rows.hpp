// Sources whose items are rows, of a width that is known only at run time. Each kind offers:
//
//   value_type, memory_space     as a view does
//   size(), width                the number of rows, and of elements in each
//   at(i, j)                     element j of row i
//   part(first, count)           some of the rows
//   columns(first, count)        some of the columns
//   resize(count)                for rows of width 0, which match any number
//
// and for `staged`, as in source.hpp:
//
//   arrays_sent, bytes_sent()    what a chunk takes from its `chunk_slot`, and for each row
//   send(slot, first, count)     some of the rows, on the device
//
// The functions at the end take these and views alike. To them, a view is rows of width 1.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/source.hpp>
#include <cuprim/core/detail/view_of.hpp>
#include <type_traits>

namespace cuprim::detail {

/// `Width` is the width if the type decides it, and otherwise 0.
template <class T, space Space, std::size_t Width = 0>
struct basic_rows {
  using value_type = T;
  static constexpr space memory_space = Space;
  static constexpr std::size_t fixed_width = Width;
  static constexpr misuse as_range = misuse::rows_as_range;
};

template <class Items, class = void>
inline constexpr bool is_rows = false;
template <class Items>
inline constexpr bool is_rows<Items, std::void_t<decltype(Items::fixed_width)>> = std::is_base_of_v<
    basic_rows<typename Items::value_type, Items::memory_space, Items::fixed_width>, Items>;

/// Rows that start `stride` apart in a view. Outputs are of this kind.
template <class View, std::size_t Width = 0>
struct rows_view : basic_rows<typename View::value_type, View::memory_space, Width> {
  using value = typename View::value_type;
  static constexpr std::size_t arrays_sent = source_of<View>::arrays_sent;

  View elements;
  std::size_t count;
  std::size_t width;
  std::size_t stride;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t size() const { return count; }
  void resize(std::size_t rows) { count = rows; }

  [[nodiscard]] CUPRIM_HOST_DEVICE value at(std::size_t i, std::size_t j) const {
    return detail::element(elements, i * stride + j);
  }

  /// Rows of the same shape in `other`.
  template <class Other>
  [[nodiscard]] rows_view<Other, Width> over(const Other& other) const {
    return {{}, other, count, width, stride};
  }

  [[nodiscard]] auto part(std::size_t first, std::size_t rows) const {
    return cut(first * stride, rows, width);
  }
  [[nodiscard]] auto columns(std::size_t first, std::size_t number) const {
    return cut(first, count, number);
  }

  [[nodiscard]] std::size_t bytes_sent() const { return width * source_of<View>::bytes_sent; }

  /// Padding does not cross the bus.
  template <class Slot>
  auto send(Slot& slot, std::size_t first, std::size_t rows) const {
    const auto whole = [&] {
      return source_of<View>::send(slot, elements, first * stride, extent(rows, width));
    };
    using sent = rows_view<decltype(whole()), Width>;
    if constexpr (source_of<View>::bytes_sent != 0) {
      if (width != stride) {
        const auto fill = [&](value* packed) {
          for (std::size_t i = first; i < first + rows; ++i) {
            for (std::size_t j = 0; j < width; ++j) *packed++ = at(i, j);
          }
        };
        return sent{{},
                    {slot.template upload_filled<value>(rows * width, fill), rows * width},
                    rows,
                    width,
                    width};
      }
    }
    return sent{{}, whole(), rows, width, stride};
  }

 private:
  /// The last row has no padding.
  [[nodiscard]] std::size_t extent(std::size_t rows, std::size_t length) const {
    return rows == 0 ? 0 : (rows - 1) * stride + length;
  }

  [[nodiscard]] auto cut(std::size_t offset, std::size_t rows, std::size_t length) const {
    const auto some = detail::part_of(elements, offset, extent(rows, length));
    return rows_view<std::decay_t<decltype(some)>, Width>{{}, some, rows, length, stride};
  }
};

/// Whether `Items` are elements in an array, or rows in one.
template <class Items>
inline constexpr bool is_stored_view = false;
template <class T, class Element, space Space>
inline constexpr bool is_stored_view<view<T, Element*, Space>> = true;
template <class Items>
inline constexpr bool is_stored_rows = false;
template <class View, std::size_t Width>
inline constexpr bool is_stored_rows<rows_view<View, Width>> = is_stored_view<View>;

/// A row for each item of a view: element j is `map(item, j)`.
template <class T, class View, class Map, std::size_t Width = 0>
struct expanded_rows : basic_rows<T, View::memory_space, Width> {
  static constexpr std::size_t arrays_sent = source_of<View>::arrays_sent;

  View items;
  Map map;
  std::size_t width;
  std::size_t first_column;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t size() const { return items.size(); }
  void resize(std::size_t rows) { items.count = rows; }

  CUPRIM_DETAIL_CALLS_USER
  [[nodiscard]] CUPRIM_HOST_DEVICE T at(std::size_t i, std::size_t j) const {
    return detail::convert<T>(map(detail::element(items, i), first_column + j));
  }

  template <class Other>
  [[nodiscard]] expanded_rows<T, Other, Map, Width> over(const Other& other) const {
    return {{}, other, map, width, first_column};
  }

  [[nodiscard]] auto part(std::size_t first, std::size_t rows) const {
    return over(detail::part_of(items, first, rows));
  }
  [[nodiscard]] expanded_rows columns(std::size_t first, std::size_t number) const {
    return {{}, items, map, number, first_column + first};
  }

  [[nodiscard]] std::size_t bytes_sent() const { return source_of<View>::bytes_sent; }

  template <class Slot>
  auto send(Slot& slot, std::size_t first, std::size_t rows) const {
    return over(source_of<View>::send(slot, items, first, rows));
  }
};

template <class Items>
CUPRIM_HOST_DEVICE constexpr std::size_t width_of([[maybe_unused]] const Items& items) {
  if constexpr (is_rows<Items>) {
    return items.width;
  } else {
    return 1;
  }
}

template <class Items>
CUPRIM_HOST_DEVICE typename Items::value_type element(const Items& items, std::size_t i,
                                                      [[maybe_unused]] std::size_t j) {
  if constexpr (is_rows<Items>) {
    return items.at(i, j);
  } else {
    return detail::element(items, i);
  }
}

/// Element j of row i of an output.
template <class Out>
CUPRIM_HOST_DEVICE auto& cell_at(const Out& out, std::size_t i, [[maybe_unused]] std::size_t j) {
  if constexpr (is_rows<Out>) {
    return out.elements.items[i * out.stride + j];
  } else {
    return out.items[i];
  }
}

template <class Items>
auto some_rows(const Items& items, std::size_t first, std::size_t count) {
  if constexpr (is_rows<Items>) {
    return items.part(first, count);
  } else {
    return detail::part_of(items, first, count);
  }
}

/// How a view, or rows, cross the bus.
template <class Items, bool = is_rows<Items>>
struct shipping {
  static constexpr std::size_t arrays = source_of<Items>::arrays_sent;
  static std::size_t bytes(const Items& /*items*/) { return source_of<Items>::bytes_sent; }
  template <class Slot>
  static auto send(Slot& slot, const Items& items, std::size_t first, std::size_t count) {
    return source_of<Items>::send(slot, items, first, count);
  }
};

template <class Rows>
struct shipping<Rows, true> {
  static constexpr std::size_t arrays = Rows::arrays_sent;
  static std::size_t bytes(const Rows& rows) { return rows.bytes_sent(); }
  template <class Slot>
  static auto send(Slot& slot, const Rows& rows, std::size_t first, std::size_t count) {
    return rows.send(slot, first, count);
  }
};

}  // namespace cuprim::detail
