// The checks on arguments that may be ranges or rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/call/composite.hpp>
#include <cuprim/algorithm/detail/input/rows.hpp>
#include <cuprim/core/detail/view_of.hpp>
#include <cuprim/core/error.hpp>
#include <numeric>
#include <type_traits>

namespace cuprim::detail {

/// Rows and composites as they are, and any range as a view.
template <class Range>
auto items_of(Range& range) {
  if constexpr (is_rows<std::remove_const_t<Range>> || is_composite<Range>) {
    return range;
  } else {
    return detail::view_of(range);
  }
}

template <class Range>
using items_in = decltype(detail::items_of(std::declval<Range&>()));

/// `input_of`, for rows too.
template <class Executor, class Range>
auto input_items(const Range& range) {
  return detail::input_of<Executor>(range);
}
template <class Executor, class View, std::size_t Width>
auto input_items(const rows_view<View, Width>& rows) {
  return rows.over(detail::input_of<Executor>(rows.elements));
}
template <class Executor, class T, class View, class Map, std::size_t Width>
auto input_items(const expanded_rows<T, View, Map, Width>& rows) {
  return rows.over(detail::input_of<Executor>(rows.items));
}

/// `output_of`, for rows too.
template <class Executor, class Items>
auto output_items(const Items& items) {
  if constexpr (is_rows<Items>) {
    return items.over(detail::output_of<Executor>(items.elements));
  } else {
    return detail::output_of<Executor>(items);
  }
}

/// A composite has the shape of its `leaf()`, the range whose elements it gives.
template <class Items>
auto leaf_of(const Items& items) {
  if constexpr (is_composite<Items>) {
    return items.leaf();
  } else {
    return items;
  }
}

template <class Items>
using leaf_in = decltype(detail::leaf_of(std::declval<const Items&>()));

template <class In, class Out>
void require_same_width(const char* function, const char* in_name, const In& in, const Out& out) {
  if (detail::width_of(in) == detail::width_of(out)) return;
  detail::throw_argument_error({function, ": sizes disagree: a row of ", in_name, " has ",
                                detail::width_of(in), " elements, a row of the output has ",
                                detail::width_of(out)});
}

/// Throws `argument_error` unless rows of `width` divide into so many equal `parts`.
inline void require_equal_parts(const char* function, std::size_t width, std::size_t parts) {
  if (parts != 0 ? width % parts == 0 : width == 0) return;
  throw_argument_error(
      {function, ": rows of width ", width, " do not divide into ", parts, " equal parts"});
}

/// The bytes that items take: `width` from each `stride`th address from `begin`, up to `end`.
struct footprint {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  std::size_t width = 1;
  std::size_t stride = 1;

  /// Exact for equal strides. Otherwise it looks only at the pattern that both strides repeat.
  [[nodiscard]] bool overlaps(const footprint& other) const {
    if (greater(begin, other.begin) >= lesser(end, other.end)) return false;
    const std::size_t period = std::gcd(stride, other.stride);
    const std::size_t offset = (other.begin % period + period - begin % period) % period;
    return offset < width || offset + other.width > period;
  }
};

/// Empty for items that are not seen to be in an array.
template <class Items>
footprint footprint_of([[maybe_unused]] const Items& items) {
  constexpr std::size_t bytes = sizeof(typename Items::value_type);
  if constexpr (is_stored_rows<Items>) {
    const auto begin = reinterpret_cast<std::uintptr_t>(items.elements.items);
    if (items.size() == 0) return {};
    return {begin, begin + ((items.size() - 1) * items.stride + items.width) * bytes,
            items.width * bytes, items.stride * bytes};
  } else if constexpr (is_stored_view<Items>) {
    const auto begin = reinterpret_cast<std::uintptr_t>(items.items);
    return {begin, begin + items.size() * bytes};
  } else {
    return {};
  }
}

/// Whether each element of `out` is that of `in`.
template <class In, class Out>
bool is_in_place([[maybe_unused]] const In& in, [[maybe_unused]] const Out& out) {
  if constexpr (is_composite<In>) {
    return false;
  } else {
    const footprint a = detail::footprint_of(in);
    const footprint b = detail::footprint_of(out);
    return a.begin == b.begin && a.end == b.end && a.width == b.width && a.stride == b.stride;
  }
}

/// Throws `argument_error` if any array of a view, of rows or of a composite overlaps `out`.
template <class In>
void require_no_overlap(const char* function, const char* in_name, const In& in,
                        const footprint& out) {
  if constexpr (is_composite<In>) {
    in.for_each_part(
        [&](const auto& part) { detail::require_no_overlap(function, in_name, part, out); });
  } else if (detail::footprint_of(in).overlaps(out)) {
    detail::throw_argument_error({function, ": the output overlaps ", in_name});
  }
}

}  // namespace cuprim::detail
