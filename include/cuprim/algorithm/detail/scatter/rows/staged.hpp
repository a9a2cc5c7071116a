// Scatter of rows on `staged`. Grouping needs all the rows at once, and the bus is slower than any
// kernel, so rows are scattered as their elements.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/totals.hpp>
#include <cuprim/algorithm/rows.hpp>

namespace cuprim::detail {

/// Each item of `Source`, `times` times over, less the first `skipped`.
template <class Source>
struct repeated_items {
  Source source;
  std::size_t times;
  std::size_t skipped;

  CUPRIM_HOST_DEVICE auto operator[](std::size_t i) const {
    return detail::element(source, (skipped + i) / times);
  }
};

template <class T, class Source>
struct route<T, repeated_items<Source>> : route_of<Source> {
  template <class View>
  static auto send(chunk_slot& slot, const View& in, std::size_t first, std::size_t count) {
    const auto& [source, times, skipped] = in.items;
    const std::size_t offset = (skipped + first) % times;
    auto sent = route_of<Source>::send(slot, source, (skipped + first) / times,
                                       detail::ceil_div(offset + count, times));
    return view<T, repeated_items<decltype(sent)>, space::device>{{sent, times, offset}, count};
  }
};

/// The elements of rows, without their padding.
template <class Source>
struct unpadded_items {
  rows_view<Source> rows;

  CUPRIM_HOST_DEVICE auto operator[](std::size_t i) const {
    return detail::element(rows.elements, i / rows.width * rows.stride + i % rows.width);
  }
};

template <class Source>
inline constexpr bool is_computed<unpadded_items<Source>> = is_computed<decltype(Source::items)>;

template <class T>
struct route<T, unpadded_items<view<T, const T*, space::host>>> : route<T, const T*> {
  template <class View>
  static auto send(chunk_slot& slot, const View& in, std::size_t first, std::size_t count) {
    const auto& rows = in.items.rows;
    return rows.width == rows.stride ? route<T, const T*>::send(slot, rows.elements, first, count)
                                     : route<T, const T*>::send(slot, in, first, count);
  }
};

/// Where in the output's elements an element of a row goes.
struct bin_of_element {
  std::size_t rows;
  std::size_t width;
  std::size_t stride;
  index_reporter reporter;

  CUPRIM_DETAIL_CALLS_USER
  template <class Index>
  CUPRIM_HOST_DEVICE std::size_t operator()(Index row, std::size_t position) const {
    const std::size_t column = position % width;
    if (detail::is_below(row, rows)) return static_cast<std::size_t>(row) * stride + column;
#ifdef __CUDA_ARCH__
    if (column == 0) detail::report(reporter, bad_index::of(position / width, row, rows));
#endif
    return no_bin;
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Stage, class Indices, class Values, class Out>
void scatter_rows(const fed_gpu& executor, const Stage& stage, const Indices& indices,
                  const rows_view<Values>& values, const Out& out, const index_reporter& reporter) {
  const std::size_t count = values.size() * values.width;
  const auto bins = detail::zip<std::size_t>(
      view<typename Indices::value_type, repeated_items<Indices>, space::host>{
          {indices, values.width, 0}, count},
      view<std::size_t, positions, space::host>{{}, count},
      bin_of_element{out.size(), out.width, out.stride, reporter});
  detail::scatter_elements(
      executor, stage, bins,
      view<typename Values::value_type, unpadded_items<Values>, space::host>{{values}, count},
      out.elements, index_reporter{});
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
