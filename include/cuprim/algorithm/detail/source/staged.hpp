// How each kind of input reaches the GPU from the host. A route has:
//
//   arrays, bytes                   what a chunk takes from its slot; see `for_each_chunk`
//   send(slot, in, first, count)    a device view of `count` elements from `first`
#pragma once

#include <cstddef>
#include <cuprim/core/detail/items.hpp>
#include <cuprim/runtime/detail/pipeline.hpp>
#include <type_traits>

namespace cuprim::detail {

/// Arrays are copied, and anything else that the host holds is read by the host.
template <class T, class Items, class = void>
struct route {
  static constexpr std::size_t arrays = 1;
  static constexpr std::size_t bytes = sizeof(T);

  template <class View>
  static view<T, const T*, space::device> send(chunk_slot& slot, const View& in, std::size_t first,
                                               std::size_t count) {
    T* const sent = slot.device_array<T>(count);
    if constexpr (std::is_pointer_v<decltype(in.items)>) {
      slot.upload<T>(sent, in.items + first, count);
    } else {
      T* const pinned = slot.pinned_array<T>(count);
      for (std::size_t i = 0; i < count; ++i) pinned[i] = detail::element(in, first + i);
      slot.upload<T>(sent, pinned, count);
    }
    return {sent, count};
  }
};

template <class View>
using route_of = route<typename View::value_type, decltype(View::items)>;

template <class T, class Items>
struct route<T, Items, std::enable_if_t<is_computed<Items>>> {
  static constexpr std::size_t arrays = 0;
  static constexpr std::size_t bytes = 0;

  template <class View>
  static auto send(chunk_slot& /*slot*/, const View& in, std::size_t first, std::size_t count) {
    return detail::part_of(view<T, Items, space::device>{in.items, in.count}, first, count);
  }
};

template <class T, class Source, class Map>
struct route<T, mapped_items<Source, Map>> : route_of<Source> {
  template <class View>
  static auto send(chunk_slot& slot, const View& in, std::size_t first, std::size_t count) {
    auto source = route_of<Source>::send(slot, in.items.source, first, count);
    return view<T, mapped_items<decltype(source), Map>, space::device>{{source, in.items.map},
                                                                       count};
  }
};

template <class T, class Whole>
struct route<T, shifted_items<Whole>> : route_of<Whole> {
  template <class View>
  static auto send(chunk_slot& slot, const View& in, std::size_t first, std::size_t count) {
    return route_of<Whole>::send(slot, in.items.all, in.items.first + first, count);
  }
};

template <class T, class Left, class Right, class Map>
struct route<T, zipped_items<Left, Right, Map>> {
  static constexpr std::size_t arrays = route_of<Left>::arrays + route_of<Right>::arrays;
  static constexpr std::size_t bytes = route_of<Left>::bytes + route_of<Right>::bytes;

  template <class View>
  static auto send(chunk_slot& slot, const View& in, std::size_t first, std::size_t count) {
    return detail::zip<T>(route_of<Left>::send(slot, in.items.left, first, count),
                          route_of<Right>::send(slot, in.items.right, first, count), in.items.map);
  }
};

/// Calls `queue(slot, first, count, chunk of each input...)` for chunks that cover `total`
/// elements. It may take one more array from the slot, with `output_bytes` for each element.
template <class Queue, class... Views>
void feed(const fed_gpu& executor, std::size_t total, std::size_t output_bytes, const Queue& queue,
          const Views&... in) {
  detail::for_each_chunk(executor, total, (1 + ... + route_of<Views>::arrays),
                         (output_bytes + ... + route_of<Views>::bytes),
                         [&](chunk_slot& slot, std::size_t first, std::size_t count) {
                           queue(slot, first, count,
                                 route_of<Views>::send(slot, in, first, count)...);
                         });
}

/// As `feed`, but calls `make(gpu, first, count, results, chunk of each input...)`, and brings the
/// results back to `out`.
template <class T, class Make, class... Views>
void produce(const fed_gpu& executor, T* out, std::size_t total, const Make& make,
             const Views&... in) {
  const auto queue = [&](chunk_slot& slot, std::size_t first, std::size_t count, auto... sent) {
    T* const results = slot.device_array<T>(count);
    make(slot.executor(), first, count, results, sent...);
    slot.download<T>(out + first, results, count);
  };
  detail::feed(executor, total, sizeof(T), queue, in...);
}

}  // namespace cuprim::detail
