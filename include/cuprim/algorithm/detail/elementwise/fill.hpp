// Fills an array with one value.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/elementwise/cpu.hpp>
#include <cuprim/algorithm/detail/elementwise/gpu.hpp>
#include <type_traits>

namespace cuprim::detail {

/// Item i is `first + i`.
struct positions {
  std::size_t first;

  CUPRIM_HOST_DEVICE std::size_t operator[](std::size_t i) const { return first + i; }
};

template <class T>
struct constant {
  T value;

  CUPRIM_HOST_DEVICE T operator()(std::size_t /*i*/) const { return value; }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// `fill`, for an array that needs no checks.
template <class Executor, class Array,
          class T = std::remove_pointer_t<decltype(std::declval<Array&>().data())>>
void fill_scratch(const Executor& executor, Array&& array, const non_deduced<T>& value) {
  detail::run_transform(executor, array.data(), array.size(), constant<T>{value}, positions{});
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
