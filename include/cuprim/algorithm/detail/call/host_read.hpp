// An `exact_sums` learns its executor at run time, so host data is compiled for `staged` even where
// only `cpu` is used. Whatever might not compile in a kernel is therefore read by the host.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/call/arguments.hpp>
#include <cuprim/algorithm/detail/input/mapped.hpp>
#include <cuprim/algorithm/detail/input/zipped_rows.hpp>
#include <cuprim/runtime/staged.hpp>
#include <type_traits>

namespace cuprim::detail {

/// Whether `Items` come from a function that only kernels can call.
template <class Items>
inline constexpr bool is_device_lambda = false;
template <class T, class Function, space Space>
inline constexpr bool is_device_lambda<view<T, computed_items<T, Function>, Space>> =
    is_kernel_lambda<Function>;
template <class View, std::size_t Width>
inline constexpr bool is_device_lambda<rows_view<View, Width>> = is_device_lambda<View>;
template <class T, class View, class Map, std::size_t Width>
inline constexpr bool is_device_lambda<expanded_rows<T, View, Map, Width>> =
    is_kernel_lambda<Map> || is_device_lambda<View>;
template <class T, class Inner, class Map, space Space>
inline constexpr bool is_device_lambda<view<T, mapped_items<Inner, Map>, Space>> =
    is_device_lambda<Inner>;
template <class T, class Left, class Right, class Map, space Space>
inline constexpr bool is_device_lambda<view<T, zipped_items<Left, Right, Map>, Space>> =
    is_device_lambda<Left> || is_device_lambda<Right>;
template <class Rows>
inline constexpr bool is_device_lambda<head_rows<Rows>> = is_device_lambda<Rows>;
template <class T, class Rows, class View, class Map>
inline constexpr bool is_device_lambda<zipped_rows<T, Rows, View, Map>> =
    is_device_lambda<Rows> || is_device_lambda<View>;

/// The elements of a view or of rows, one after another, as `T`s.
template <class T, class Items>
struct converted_items {
  Items source;

  CUPRIM_HOST_DEVICE T operator[](std::size_t i) const {
    const std::size_t width = detail::width_of(source);
    return detail::convert<T>(detail::element(source, i / width, i % width));
  }
};

/// `items`, which are readable, as `Executor` takes them. Whatever the host reads for `staged`
/// becomes `T`s.
template <class T, class Executor, class Items>
auto sums_input(const Items& items) {
  if constexpr (!std::is_same_v<Executor, fed_gpu> || is_device_lambda<Items> ||
                ((is_stored_view<Items> || is_stored_rows<Items>) &&
                 is_number<typename Items::value_type>)) {
    return items;
  } else {
    const std::size_t width = detail::width_of(items);
    using elements = view<T, converted_items<T, Items>, space::host>;
    const elements all{{items}, items.size() * width};
    if constexpr (is_rows<Items>) {
      return rows_view<elements>{{}, all, items.size(), width, width};
    } else {
      return all;
    }
  }
}

}  // namespace cuprim::detail
