// Items that are made from their positions alone, on whichever side reads them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/elementwise/fill.hpp>
#include <cuprim/algorithm/detail/input/source.hpp>
#include <type_traits>

namespace cuprim::detail {

template <space Space>
view<std::size_t, positions, Space> positions_below(std::size_t count) {
  return {{}, count};
}

struct ones {
  CUPRIM_HOST_DEVICE std::uint32_t operator[](std::size_t /*i*/) const { return 1; }
};

template <class Items>
inline constexpr bool is_computed = is_one_of<Items, positions, ones>;
template <class T, class Function>
inline constexpr bool is_computed<computed_items<T, Function>> = true;

template <class View>
inline constexpr bool is_ones = std::is_same_v<decltype(View::items), ones>;

template <class View>
auto ones_beside(const View& indices) {
  return view<std::uint32_t, ones, View::memory_space>{{}, indices.size()};
}

template <class T, class Items>
struct source<T, Items, std::enable_if_t<is_computed<Items>>> : basic_source<T> {
  static constexpr std::size_t arrays_sent = 0;
  static constexpr std::size_t bytes_sent = 0;

  template <class View>
  static auto part(const View& all, [[maybe_unused]] std::size_t first, std::size_t count) {
    if constexpr (is_ones<View>) {
      return View{{}, count};
    } else if constexpr (std::is_same_v<Items, positions>) {
      return View{{all.items.first + first}, count};
    } else {
      return basic_source<T>::part(all, first, count);
    }
  }

  template <class Slot, class View>
  static auto send(Slot& /*slot*/, const View& in, std::size_t first, std::size_t count) {
    return part(view<T, Items, space::device>{in.items, in.count}, first, count);
  }
};

}  // namespace cuprim::detail
