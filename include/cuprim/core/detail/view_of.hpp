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

/// A type that might be mistaken for a range has its own message, as `as_range`.
template <class Range, class = void>
inline constexpr misuse check_range =
    detail::unless(is_view<Range> || is_contiguous<Range>, misuse::not_a_range);
template <class Range>
inline constexpr misuse check_range<Range, std::void_t<decltype(Range::as_range)>> =
    Range::as_range;

/// It reports nothing: what fails `check_range` gives a view of `refused`.
template <class Range>
auto view_of([[maybe_unused]] Range& range) {
  if constexpr (check_range<Range> != misuse::none) {
    return view<refused, refused*, space::universal>{};
  } else if constexpr (is_view<Range>) {
    return detail::as_view(range);
  } else {
    using pointer = data_of<Range>;
    using value = std::remove_cv_t<std::remove_pointer_t<pointer>>;
    return view<value, pointer, space_of<std::remove_cv_t<Range>>>{adapter_of<Range>::data(range),
                                                                   std::size(range)};
  }
}

template <class Range>
using view_in = decltype(detail::view_of(std::declval<Range&>()));
template <class Range>
using value_of = typename view_in<Range>::value_type;

template <class Executor>
constexpr misuse check_space(space memory) {
  constexpr space reader = space_of<Executor>;
  return unless(readable_from(memory, reader),
                reader == space::device ? misuse::host_data_on_gpu : misuse::device_data_on_host);
}

template <class Range>
inline constexpr misuse check_writable_range = detail::first_of(
    check_range<std::remove_reference_t<Range>>,
    detail::unless(std::is_same_v<decltype(view_in<Range>::items), value_of<Range>*>,
                   misuse::output_not_writable));

template <class Executor, class Range>
inline constexpr misuse check_input = detail::first_of(
    check_range<const Range>, detail::check_space<Executor>(view_in<const Range>::memory_space));

template <class Executor, class Range>
inline constexpr misuse check_output = detail::first_of(
    check_writable_range<Range>, detail::check_space<Executor>(view_in<Range>::memory_space));

template <space Reader, class Range>
auto readable_view(Range& range) {
  auto all = detail::view_of(range);
  static_assert(check_range<Range> == misuse::none &&
                detail::readable_from(decltype(all)::memory_space, Reader));
  if (all.count > PTRDIFF_MAX) throw_argument_error({"a range has a negative or impossible size"});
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
