// A tuple that kernels can take as an argument.
#pragma once

#include <cstddef>
#include <cuprim/core/config.hpp>
#include <utility>

namespace cuprim::detail {

template <std::size_t Position, class T>
struct tuple_item {
  T value;
};

template <class Positions, class... T>
struct numbered_tuple;

template <std::size_t... Position, class... T>
struct numbered_tuple<std::index_sequence<Position...>, T...> : tuple_item<Position, T>... {
  /// Calls `visit(item, position)` for each item, in order.
  CUPRIM_DETAIL_CALLS_USER
  template <class Visit>
  CUPRIM_HOST_DEVICE void for_each(const Visit& visit) const {
    (visit(tuple_item<Position, T>::value, static_cast<int>(Position)), ...);
  }

  /// `function(items...)`.
  CUPRIM_DETAIL_CALLS_USER
  template <class Function>
  CUPRIM_HOST_DEVICE auto apply(const Function& function) const {
    return function(tuple_item<Position, T>::value...);
  }
};

template <class... T>
using tuple = numbered_tuple<std::index_sequence_for<T...>, T...>;

template <class... T>
tuple<T...> tuple_of(const T&... items) {
  return {{items}...};
}

}  // namespace cuprim::detail
