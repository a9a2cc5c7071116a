// A source says how the items of an input are read. Every input is a `view` whose `items[i]` gives
// item i, and that alone makes it a source. A kind of items that can do better specialises
// `source`, inheriting from `basic_source` whatever it does not replace:
//
//   bytes_read                       how much memory is read for an item, as far as is known
//   is_searched                      whether an item takes a search, which must not be repeated
//   array(items)                     the pointer that packs should be aligned to, or null
//   fetch<Width, ...>(view, first)   a pack of consecutive items, with every read started at once
//   part(view, first, count)         a view of some of the items
//   fault(view, i, bins)             for indices: what to report if item i is not below `bins`
//
// and for `staged`, which sends its input to the GPU a chunk at a time:
//
//   arrays_sent, bytes_sent          what a chunk takes from its `chunk_slot`, and for each item
//   send(slot, view, first, count)   a device view of some of the items
//
// Sources whose items are rows have a contract of their own, in rows.hpp.
//
// `operator[]` must name its return type. Deducing it would compile the body for the host, where a
// user's `__device__` lambda cannot be called.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/elementwise/pack.hpp>
#include <cuprim/core/range.hpp>
#include <cuprim/runtime/detail/bad_index.hpp>
#include <type_traits>
#include <utility>

namespace cuprim::detail {

CUPRIM_DETAIL_CALLS_USER
template <class View>
CUPRIM_HOST_DEVICE typename View::value_type element(const View& range, std::size_t i) {
  return range.items[detail::subscript<decltype(range.items)>(i)];
}

/// The items of a view from `first` on.
template <class View>
struct shifted_items {
  View all;
  std::size_t first;

  CUPRIM_HOST_DEVICE typename View::value_type operator[](std::size_t i) const {
    return detail::element(all, first + i);
  }
};

/// Reads items one by one. For `staged`, the host reads them and sends their values.
template <class T>
struct basic_source {
  static constexpr std::size_t bytes_read = 0;
  static constexpr bool is_searched = false;
  static constexpr std::size_t arrays_sent = 1;
  static constexpr std::size_t bytes_sent = sizeof(T);

  template <class Items>
  static std::nullptr_t array(const Items& /*items*/) {
    return nullptr;
  }

  template <int Width, reading Reading, margins Margins, class View>
  CUPRIM_HOST_DEVICE static auto fetch(const View& range, std::size_t first) {
    return fetch_each(range, first, std::make_integer_sequence<int, Width>{});
  }

  template <class View>
  static auto part(const View& all, std::size_t first, std::size_t count) {
    return view<T, shifted_items<View>, View::memory_space>{{all, first}, count};
  }

  template <class View>
  CUPRIM_HOST_DEVICE static bad_index fault(const View& range, std::size_t i, std::size_t bins) {
    return bad_index::of(i, detail::element(range, i), bins);
  }

  template <class Slot, class View>
  static view<T, const T*, space::device> send(Slot& slot, const View& in, std::size_t first,
                                               std::size_t count) {
    const auto fill = [&](T* items) {
      for (std::size_t i = 0; i < count; ++i) items[i] = detail::element(in, first + i);
    };
    return {slot.template upload_filled<T>(count, fill), count};
  }

 private:
  template <class View, int... Offset>
  CUPRIM_HOST_DEVICE static detail::array<T, sizeof...(Offset)> fetch_each(
      const View& range, std::size_t first, std::integer_sequence<int, Offset...> /*offsets*/) {
    return {{detail::element(range, first + Offset)...}};
  }
};

template <class T, class Items, class = void>
struct source : basic_source<T> {};

template <class View>
using source_of = source<typename View::value_type, decltype(View::items)>;

template <class View, class = void>
inline constexpr bool is_source = false;
template <class View>
inline constexpr bool
    is_source<View, std::void_t<decltype(std::declval<const View&>().items[std::size_t{}])>> =
        std::is_base_of_v<basic_source<typename View::value_type>, source_of<View>>;

template <int Width, reading Reading = reading::streaming, margins Margins = margins::present,
          class View>
CUPRIM_HOST_DEVICE auto fetch_pack(const View& range, std::size_t first) {
  return source_of<View>::template fetch<Width, Reading, Margins>(range, first);
}

template <class View>
auto part_of(const View& all, std::size_t first, std::size_t count) {
  return source_of<View>::part(all, first, count);
}

/// Packs of `Width` that are aligned in `lead`, for reading it beside `others`.
template <int Width, class Lead, class... Others>
pack_layout layout_of(const Lead& lead, const Others&... others) {
  return detail::layout_for<Width>(lead.size(), source_of<Lead>::array(lead.items),
                                   source_of<Others>::array(others.items)...);
}

/// A source that wraps one view, and sends what that view does.
template <class T, class Inner>
struct wrapping_source : basic_source<T> {
  static constexpr bool is_searched = source_of<Inner>::is_searched;
  static constexpr std::size_t arrays_sent = source_of<Inner>::arrays_sent;
  static constexpr std::size_t bytes_sent = source_of<Inner>::bytes_sent;
};

template <class T, class Whole>
struct source<T, shifted_items<Whole>> : wrapping_source<T, Whole> {
  template <class View>
  static View part(const View& all, std::size_t first, std::size_t count) {
    return {{all.items.all, all.items.first + first}, count};
  }

  template <class View>
  CUPRIM_HOST_DEVICE static bad_index fault(const View& range, std::size_t i, std::size_t bins) {
    bad_index found = source_of<Whole>::fault(range.items.all, range.items.first + i, bins);
    found.position -= range.items.first;
    return found;
  }

  template <class Slot, class View>
  static auto send(Slot& slot, const View& in, std::size_t first, std::size_t count) {
    return source_of<Whole>::send(slot, in.items.all, in.items.first + first, count);
  }
};

/// Arrays are read in packs, and sent as they are.
template <class T, class Element>
struct source<T, Element*> : basic_source<T> {
  static constexpr std::size_t bytes_read = sizeof(T);

  static Element* array(Element* items) { return items; }

  template <int Width, reading Reading, margins Margins, class View>
  CUPRIM_HOST_DEVICE static auto fetch(const View& range, std::size_t first) {
#ifdef __CUDA_ARCH__
    if constexpr (is_packable<T>) {
      return detail::load_pack<Width, Reading, Margins>(range.items, first);
    } else
#endif
    {
      return basic_source<T>::template fetch<Width, Reading, Margins>(range, first);
    }
  }

  template <class View>
  static View part(const View& all, std::size_t first, std::size_t count) {
    return {all.items + first, count};
  }

  template <class Slot, class View>
  static view<T, const T*, space::device> send(Slot& slot, const View& in, std::size_t first,
                                               std::size_t count) {
    return {slot.template upload_once<T>(in.items + first, count), count};
  }
};

}  // namespace cuprim::detail
