// Scatter of rows on `staged`. Grouping needs all the rows at once, and the bus is slower than any
// kernel, so rows are scattered as their elements.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/totals.hpp>
#include <cuprim/algorithm/detail/source/mapped.hpp>
#include <cuprim/algorithm/detail/source/row_elements.hpp>

namespace cuprim::detail {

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

template <class Accumulator, class Indices, class Values, class Out>
void scatter_rows(const fed_gpu& executor, const Accumulator& accumulator, const Indices& indices,
                  const rows_view<Values>& values, const Out& out, const index_reporter& reporter) {
  const std::size_t count = values.size() * values.width;
  const auto bins = detail::zip<std::size_t>(
      view<typename Indices::value_type, repeated_items<Indices>, space::host>{
          {indices, values.width, 0}, count},
      view<std::size_t, positions, space::host>{{}, count},
      bin_of_element{out.size(), out.width, out.stride, reporter});
  detail::scatter_elements(
      executor, accumulator, bins,
      view<typename Values::value_type, unpadded_items<Values>, space::host>{{values}, count},
      out.elements, index_reporter{});
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
