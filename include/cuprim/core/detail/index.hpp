// Indices of any integer type, checked against a size.
#pragma once

#include <cuprim/core/config.hpp>
#include <cuprim/core/detail/number.hpp>

namespace cuprim::detail {

inline constexpr std::size_t no_bin = SIZE_MAX;

/// A range of positions or bins.
struct slice {
  std::size_t begin;
  std::size_t end;

  [[nodiscard]] CUPRIM_HOST_DEVICE constexpr std::size_t size() const { return end - begin; }
};

template <class Index>
CUPRIM_HOST_DEVICE constexpr bool is_below([[maybe_unused]] Index index,
                                           [[maybe_unused]] std::size_t size) {
  if constexpr (passes<detail::unless(is_integer<Index>, misuse::index_type)>) {
    // A negative index wraps to more than any size.
    return static_cast<unsigned_of_size<(sizeof(Index) > 8 ? 16 : 8)>>(index) < size;
  } else {
    return false;
  }
}

template <class Key>
inline constexpr misuse check_key =
    detail::unless(is_integer<Key> && sizeof(Key) <= 8, misuse::key_type);

/// An unsigned type for arithmetic on indices. A negative index wraps to beyond the reachable bins.
template <class Index>
using index_word = unsigned_of_size<greater(sizeof(Index), 4)>;

/// How many of `size` bins an `Index` can name.
template <class Index>
CUPRIM_HOST_DEVICE constexpr std::size_t reachable(std::size_t size) {
  if constexpr (sizeof(Index) >= sizeof(std::size_t)) {
    return size;
  } else {
    return detail::lesser(
        size, std::size_t{1} << (8 * sizeof(Index) - (is_signed_integer<Index> ? 1 : 0)));
  }
}

}  // namespace cuprim::detail
