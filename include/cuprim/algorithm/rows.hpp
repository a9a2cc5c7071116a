// Ranges in which each index of a scatter or gather moves a row of several elements.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/computed.hpp>
#include <cuprim/algorithm/detail/input/rows.hpp>
#include <cuprim/core/detail/view_of.hpp>
#include <cuprim/core/error.hpp>
#include <cuprim/core/span.hpp>
#include <type_traits>

namespace cuprim {
namespace detail {

template <class Matrix, class = void>
inline constexpr bool is_matrix = false;
template <class Matrix>
inline constexpr bool
    is_matrix<Matrix, std::void_t<typename Matrix::data_handle_type, decltype(Matrix::rank())>> =
        Matrix::rank() == 2 && std::is_pointer_v<typename Matrix::data_handle_type>;

}  // namespace detail

/// Views `range` as rows of `width` elements that start `stride` apart. The last row needs no
/// padding. Throws `argument_error` if `width` is above `stride`, or if the range ends inside a
/// row. Only an empty range has rows of width 0, and they match any number of indices and bins.
template <class Range>
auto rows(Range&& range, std::size_t width, std::size_t stride) {
  if constexpr (detail::passes<detail::check_range<std::remove_reference_t<Range>>>) {
    const auto elements = detail::view_of(range);
    using result = detail::rows_view<std::decay_t<decltype(elements)>>;
    if (width == 0 && elements.size() == 0) return result{{}, elements, 0, 0, 0};
    const bool possible = width != 0 && width <= stride && stride <= PTRDIFF_MAX;
    const std::size_t rest = possible ? elements.size() % stride : 0;
    if (!possible || (rest != 0 && rest < width)) {
      detail::throw_argument_error({"rows: ", elements.size(), " elements are not rows of width ",
                                    width, " and stride ", stride});
    }
    return result{{}, elements, detail::ceil_div(elements.size(), stride), width, stride};
  } else {
    return detail::refused{};
  }
}

template <class Range>
auto rows(Range&& range, std::size_t width) {
  return cuprim::rows(range, width, width);
}

/// The rows of a two-dimensional `mdspan`, in memory that the executor can reach. Throws
/// `argument_error` if a row is not contiguous, or if rows overlap.
template <class Matrix>
auto rows(const Matrix& matrix) {
  if constexpr (detail::passes<detail::unless(detail::is_matrix<Matrix>,
                                              detail::misuse::not_a_matrix)>) {
    const auto count = static_cast<std::size_t>(matrix.extent(0));
    const auto width = static_cast<std::size_t>(matrix.extent(1));
    const auto stride =
        count > 1 && width != 0 ? static_cast<std::size_t>(matrix.stride(0)) : width;
    if ((count != 0 && width > 1 && matrix.stride(1) != 1) || stride < width) {
      detail::throw_argument_error(
          {"rows: an mdspan's rows must be contiguous and apart, but this one has ", width,
           " columns and strides ", matrix.stride(0), " and ", matrix.stride(1)});
    }
    const std::size_t size = count == 0 ? 0 : (count - 1) * stride + width;
    return cuprim::rows(universal_span{matrix.data_handle(), size}, width, stride);
  } else {
    return detail::refused{};
  }
}

/// An input of `count` rows of `width` elements, in which element j of row i is `function(i, j)` as
/// a `T`. The function must be pure: an algorithm may call it more than once for an element. Throws
/// `argument_error` if the number of elements overflows.
template <class T, class Function>
auto computed_rows(std::size_t count, std::size_t width, Function function) {
  if (count > PTRDIFF_MAX || width > PTRDIFF_MAX / detail::greater(count, 1)) {
    detail::throw_argument_error(
        {"computed_rows: ", count, " rows of width ", width, " is a negative or impossible size"});
  }
  if constexpr (detail::passes<detail::check_function<T, Function, std::size_t, std::size_t>()>) {
    const auto all = detail::positions_below<detail::space::universal>(count);
    return detail::expanded_rows<T, std::decay_t<decltype(all)>, Function>{
        {}, all, function, width, 0};
  } else {
    return detail::refused{};
  }
}

}  // namespace cuprim
