// Inputs that are not arrays: computed sequences and iterators.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cstdint>
#include <cuprim/core/config.hpp>
#include <cuprim/core/detail/callable.hpp>
#include <cuprim/core/error.hpp>
#include <cuprim/core/span.hpp>
#include <type_traits>
#include <vector>  // for std::iterator_traits; <iterator> would bring in the streams

namespace cuprim {
namespace detail {

/// What every algorithm sees of a range: `items[i]` for i below `count`.
template <class T, class Items, space Space>
struct view {
  using value_type = T;
  static constexpr space memory_space = Space;

  Items items;
  std::size_t count;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t size() const { return count; }
};

/// What a function returns once it has reported a misuse. Whatever takes it says nothing more.
struct refused {
  static constexpr misuse as_range = misuse::reported;

  refused() = default;
  template <class T>
  refused(const T& /*anything*/) {}

  [[nodiscard]] std::size_t size() const { return 0; }
  [[nodiscard]] refused keys() const { return {}; }
  [[nodiscard]] refused indices() const { return {}; }
  [[nodiscard]] refused order() const { return {}; }
  [[nodiscard]] refused offsets() const { return {}; }
  [[nodiscard]] refused segments() const { return {}; }
};

template <class Items, class = void>
struct find_subscript : type_is<std::size_t> {};
template <class Iterator>
struct find_subscript<Iterator, std::void_t<typename Iterator::difference_type>>
    : type_is<typename Iterator::difference_type> {};

/// `i` as `Items` take it: an iterator's positions are signed.
template <class Items>
CUPRIM_HOST_DEVICE auto subscript(std::size_t i) {
  return static_cast<typename find_subscript<Items>::type>(i);
}

template <class T, class Function>
struct computed_items {
  Function function;

  CUPRIM_DETAIL_CALLS_USER
  CUPRIM_HOST_DEVICE T operator[](std::size_t i) const { return detail::convert<T>(function(i)); }
};

template <class Iterator, space Space>
struct iterator_view : view<typename std::iterator_traits<Iterator>::value_type, Iterator, Space> {
  /// `end` is an iterator or a size. Throws `argument_error` if it lies before `first`.
  template <class End>
  iterator_view(Iterator first, End end) : iterator_view::view{first, 0} {
    if constexpr (std::is_integral_v<End>) {
      this->count = static_cast<std::size_t>(end);
    } else {
      this->count = static_cast<std::size_t>(end - first);
    }
    if (this->count > PTRDIFF_MAX) throw_argument_error({"range: the end lies before the start"});
  }
};

}  // namespace detail

/// An input of `size` elements, of which element i is `function(i)` as a `T`. The function must be
/// pure: an algorithm may call it more than once for an element.
template <class T, class Function>
auto computed(std::size_t size, Function function) {
  if constexpr (detail::passes<detail::check_function<T, Function, std::size_t>()>) {
    using items = detail::computed_items<T, Function>;
    return detail::view<T, items, detail::space::universal>{items{function}, size};
  } else {
    return detail::refused{};
  }
}

/// A random-access iterator that kernels can read, with a size or an end.
template <class Iterator>
struct device_range : detail::iterator_view<Iterator, detail::space::device> {
  using detail::iterator_view<Iterator, detail::space::device>::iterator_view;
};

/// A random-access iterator that the host can read, with a size or an end.
template <class Iterator>
struct host_range : detail::iterator_view<Iterator, detail::space::host> {
  using detail::iterator_view<Iterator, detail::space::host>::iterator_view;
};

template <class Iterator, class End>
device_range(Iterator, End) -> device_range<Iterator>;
template <class Iterator, class End>
host_range(Iterator, End) -> host_range<Iterator>;

}  // namespace cuprim
