// Rows whose elements are combined with something that each row has, such as a weight.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/rows.hpp>

namespace cuprim::detail {

inline constexpr std::size_t max_head_columns = INT32_MAX;

/// An item for each head of some wider rows, where a head is `head_width` neighbouring columns. It
/// has only what `zipped_rows` needs.
template <class Rows>
struct head_rows : basic_rows<typename Rows::value_type, Rows::memory_space> {
  static constexpr std::size_t arrays_sent = Rows::arrays_sent;

  std::size_t head_width;
  Rows heads;
  /// 2^63 over that, rounded up. A division would be made again for every row that is read.
  std::uint64_t per_column = (std::uint64_t{1} << 63U) / greater(head_width, 1) + 1;

  [[nodiscard]] CUPRIM_HOST_DEVICE typename Rows::value_type at(std::size_t i,
                                                                std::size_t j) const {
    return heads.at(i, static_cast<std::size_t>(uint128{2 * j} * per_column >> 64U));
  }

  [[nodiscard]] auto part(std::size_t first, std::size_t count) const {
    return over(heads.part(first, count));
  }

  [[nodiscard]] std::size_t bytes_sent() const { return heads.bytes_sent(); }

  template <class Slot>
  auto send(Slot& slot, std::size_t first, std::size_t count) const {
    return over(heads.send(slot, first, count));
  }

 private:
  template <class Other>
  [[nodiscard]] head_rows<Other> over(const Other& other) const {
    return {{}, head_width, other};
  }
};

/// Rows beside a view that has an item for each, or beside `head_rows`: element j is
/// `map(the row's element, item, j)`.
template <class T, class Rows, class View, class Map>
struct zipped_rows : basic_rows<T, Rows::memory_space, Rows::fixed_width> {
  static constexpr std::size_t arrays_sent = Rows::arrays_sent + shipping<View>::arrays;

  // `rows` may have the same empty base as this. Were it first, MSVC and the device would put it
  // at different offsets.
  std::size_t width;
  std::size_t first_column;
  Rows rows;
  View items;
  Map map;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t size() const { return rows.size(); }
  void resize(std::size_t count) { rows.resize(count); }

  [[nodiscard]] CUPRIM_HOST_DEVICE T at(std::size_t i, std::size_t j) const {
    return map(rows.at(i, j), detail::element(items, i, first_column + j), first_column + j);
  }

  [[nodiscard]] auto part(std::size_t first, std::size_t count) const {
    return over(rows.part(first, count), detail::some_rows(items, first, count), 0);
  }
  [[nodiscard]] auto columns(std::size_t first, std::size_t number) const {
    return over(rows.columns(first, number), items, first);
  }

  [[nodiscard]] std::size_t bytes_sent() const {
    return rows.bytes_sent() + shipping<View>::bytes(items);
  }

  template <class Slot>
  auto send(Slot& slot, std::size_t first, std::size_t count) const {
    return over(rows.send(slot, first, count), shipping<View>::send(slot, items, first, count), 0);
  }

 private:
  template <class OtherRows, class OtherView>
  [[nodiscard]] zipped_rows<T, OtherRows, OtherView, Map> over(const OtherRows& some,
                                                               const OtherView& beside,
                                                               std::size_t skipped) const {
    return {{}, some.width, first_column + skipped, some, beside, map};
  }
};

template <class T, class Rows, class View, class Map>
zipped_rows<T, Rows, View, Map> zip_rows(const Rows& rows, const View& items, const Map& map) {
  return {{}, rows.width, 0, rows, items, map};
}

}  // namespace cuprim::detail
