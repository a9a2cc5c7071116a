// Turns whatever a user passes as a range into a `view`.
#pragma once

#include <cstdint>
#include <cuprim/core/range.hpp>
#include <cuprim/core/span.hpp>
#include <type_traits>
#include <utility>
#include <vector>  // for std::data and std::size

namespace cuprim::detail {

/// Specialised for another library's container, with its `memory_space` and `data(container)`.
template <class Range>
struct adapter {
  /// A contiguous container that does not say where it lives is host data.
  static constexpr space memory_space = space::host;

  template <class Container>
  static auto data(Container& range) -> decltype(std::data(range)) {
    return std::data(range);
  }
};

template <class Range>
using adapter_of = adapter<std::remove_cv_t<Range>>;

template <class Range, class = void>
inline constexpr space space_of = adapter_of<Range>::memory_space;
template <class Range>
inline constexpr space space_of<Range, std::void_t<decltype(Range::memory_space)>> =
    Range::memory_space;

template <class Range>
using data_of = decltype(adapter_of<Range>::data(std::declval<Range&>()));

template <class Range, class = void>
inline constexpr bool is_contiguous = false;
template <class Range>
inline constexpr bool
    is_contiguous<Range, std::void_t<data_of<Range>, decltype(std::size(std::declval<Range&>()))>> =
        std::is_pointer_v<data_of<Range>>;

template <class T, class Items, space Space>
view<T, Items, Space> as_view(const view<T, Items, Space>& range) {
  return range;
}

template <class Range, class = void>
inline constexpr bool is_view = false;
template <class Range>
inline constexpr bool
    is_view<Range, std::void_t<decltype(detail::as_view(std::declval<Range&>()))>> = true;

template <class Range>
auto view_of(Range& range) {
  if constexpr (is_view<Range>) {
    return detail::as_view(range);
  } else {
    static_assert(is_contiguous<Range>,
                  "cuprim: not a range. Pass a buffer, a span, a contiguous container, "
                  "computed<T>(n, f), device_range or host_range");
    using pointer = data_of<Range>;
    using value = std::remove_cv_t<std::remove_pointer_t<pointer>>;
    return view<value, pointer, space_of<std::remove_cv_t<Range>>>{adapter_of<Range>::data(range),
                                                                   std::size(range)};
  }
}

template <class Range>
using value_of = typename decltype(detail::view_of(std::declval<Range&>()))::value_type;

template <space Reader, class Range>
auto readable_view(Range& range) {
  auto all = detail::view_of(range);
  if (all.count > PTRDIFF_MAX) throw_argument_error({"a range has a negative or impossible size"});
  constexpr bool readable = detail::readable_from(decltype(all)::memory_space, Reader);
  static_assert(readable || Reader != space::device,
                "cuprim: host data was given to the gpu executor. Copy it into a device_buffer, "
                "or use the cpu or staged executor");
  static_assert(readable || Reader != space::host,
                "cuprim: device data was given to the cpu executor, or to staged. Fetch it with "
                "to_host(), or use the gpu executor");
  return all;
}

/// The view that `Executor` reads. Pointers gain const, so that one kernel serves both kinds.
template <class Executor, class Range>
auto input_of(const Range& range) {
  auto all = detail::readable_view<Executor::memory_space>(range);
  using value = typename decltype(all)::value_type;
  using items = decltype(all.items);
  using readonly = std::conditional_t<std::is_pointer_v<items>, const value*, items>;
  return view<value, readonly, Executor::memory_space>{all.items, all.count};
}

/// The view that `Executor` writes.
template <class Executor, class Range>
auto output_of(Range& range) {
  auto all = detail::readable_view<Executor::memory_space>(range);
  using value = typename decltype(all)::value_type;
  static_assert(std::is_same_v<decltype(all.items), value*>,
                "cuprim: an output must be contiguous and not const");
  return view<value, value*, Executor::memory_space>{all.items, all.count};
}

/// Throws `argument_error` if writing `out` would change `in`, as far as can be seen.
template <class In, class Out>
void require_apart(const char* function, const char* in_name, const In& in, const Out& out) {
  if constexpr (std::is_pointer_v<decltype(in.items)>) {
    const auto address = [](const void* p) { return reinterpret_cast<std::uintptr_t>(p); };
    if (detail::greater(address(in.items), address(out.items)) <
        detail::lesser(address(in.items + in.count), address(out.items + out.count))) {
      throw_argument_error({function, ": the output overlaps ", in_name});
    }
  }
}

}  // namespace cuprim::detail
