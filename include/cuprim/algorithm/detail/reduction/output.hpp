// Outputs, which are a view or rows in an array.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/rows.hpp>
#include <cuprim/atomic/detail/exact/quotient.hpp>

namespace cuprim::detail {

template <class Out>
auto first_cell(const Out& out) {
  if constexpr (is_rows<Out>) {
    return out.elements.items;
  } else {
    return out.items;
  }
}

template <class Out>
std::size_t stride_of([[maybe_unused]] const Out& out) {
  if constexpr (is_rows<Out>) {
    return out.stride;
  } else {
    return 1;
  }
}

/// The elements of rows, counted without their padding.
template <class T>
struct unpadded_cells {
  T* first;
  std::size_t width;
  std::size_t padding;

  CUPRIM_HOST_DEVICE T& operator[](std::size_t i) const {
    return first[padding == 0 ? i : i + i / width * padding];
  }
};

/// Rows of means, which take their sums over the count of their bin.
template <class T, space Space>
struct mean_rows : basic_rows<mean_ref<T>, Space> {
  T* means;
  const std::uint64_t* counts;
  std::size_t bins;
  std::size_t width;

  [[nodiscard]] std::size_t size() const { return bins; }

  CUPRIM_HOST_DEVICE mean_ref<T> operator[](std::size_t i) const {
    return {means + i, counts[width == 1 ? i : i / width]};
  }
};

template <class T, space Space>
mean_rows<T, Space> cells_of(const mean_rows<T, Space>& out) {
  return out;
}

/// Gives `cells[i]` for each i below `cell_count(out)`.
template <class Out>
auto cells_of(const Out& out) {
  if constexpr (is_rows<Out>) {
    return unpadded_cells<typename Out::value_type>{out.elements.items, out.width,
                                                    out.stride - out.width};
  } else {
    return out.items;
  }
}

template <class Out>
using cells_in = decltype(detail::cells_of(std::declval<const Out&>()));

template <class Out>
std::size_t cell_count(const Out& out) {
  return out.size() * detail::width_of(out);
}

}  // namespace cuprim::detail
