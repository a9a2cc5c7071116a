#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/core/detail/view_of.hpp>
#include <cuprim/core/error.hpp>
#include <type_traits>
#include <utility>

namespace cuprim {
namespace detail {

template <class View>
struct rows_view {
  using value_type = typename View::value_type;

  View elements;
  std::size_t count;
  std::size_t width;
  std::size_t stride;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t size() const { return count; }

  /// Rows of the same shape in `other`.
  template <class Other>
  [[nodiscard]] rows_view<Other> over(const Other& other) const {
    return {other, count, width, stride};
  }
};

template <class Range>
inline constexpr bool is_rows = false;
template <class View>
inline constexpr bool is_rows<rows_view<View>> = true;
template <class View>
inline constexpr bool is_rows<const rows_view<View>> = true;

inline void require_same_width(const char* function, const char* in_name, std::size_t in,
                               std::size_t out) {
  if (in == out) return;
  throw_argument_error({function, ": sizes disagree: a row of ", in_name, " has ", in,
                        " elements, a row of the output has ", out});
}

/// As `input_of` and `output_of`, for two ranges of rows that must match.
template <class Executor, class In, class Out>
auto matched_rows(const char* function, const char* in_name, const In& in, Out& out) {
  static_assert(is_rows<In> && is_rows<Out>, "cuprim: give both ranges as rows(...), or neither");
  detail::require_same_width(function, in_name, in.width, out.width);
  const auto source = detail::input_of<Executor>(in.elements);
  const auto target = detail::output_of<Executor>(out.elements);
  detail::require_apart(function, in_name, source, target);
  return std::pair{in.over(source), out.over(target)};
}

}  // namespace detail

/// Views `range` as rows of `width` elements that start `stride` apart, so that each index of a
/// scatter or gather moves a row. The last row needs no padding. Throws `argument_error` if `width`
/// is 0 or above `stride`, or if the range ends inside a row.
template <class Range>
auto rows(Range&& range, std::size_t width, std::size_t stride) {
  const auto elements = detail::view_of(range);
  const bool possible = width != 0 && width <= stride && stride <= PTRDIFF_MAX;
  const std::size_t rest = possible ? elements.size() % stride : 0;
  if (!possible || (rest != 0 && rest < width)) {
    detail::throw_argument_error({"rows: ", elements.size(), " elements are not rows of width ",
                                  width, " and stride ", stride});
  }
  return detail::rows_view<std::decay_t<decltype(elements)>>{
      elements, detail::ceil_div(elements.size(), stride), width, stride};
}

template <class Range>
auto rows(Range&& range, std::size_t width) {
  return cuprim::rows(range, width, width);
}

}  // namespace cuprim
