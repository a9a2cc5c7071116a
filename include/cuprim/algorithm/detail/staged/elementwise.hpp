#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/elementwise/gpu.hpp>
#include <cuprim/algorithm/detail/input/computed.hpp>
#include <cuprim/algorithm/detail/staged/feed.hpp>
#include <type_traits>

namespace cuprim::detail {

template <class Items>
auto host_view_over(const Items& items, std::size_t count) {
  if constexpr (is_computed<Items>) {
    return view<decltype(items[0]), Items, space::host>{items, count};
  } else {
    return view<typename std::iterator_traits<Items>::value_type, Items, space::host>{items, count};
  }
}

inline namespace CUPRIM_DETAIL_COMPILER {

template <class T, class Function, class... Items>
void run_transform(const staged& executor, T* out, std::size_t total, Function function,
                   Items... in) {
  const auto map = [&](const gpu& runner, std::size_t /*first*/, std::size_t count, T* results,
                       auto... sent) {
    detail::run_transform(runner, results, count, function, sent.items...);
  };
  detail::produce(fed_gpu(executor), out, total, map, detail::host_view_over(in, total)...);
}

template <class Function>
void run_for_each(const staged& executor, std::size_t count, Function function) {
  const fed_gpu device(executor);
  detail::run_for_each(device, count, function);
  device.sync();
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
