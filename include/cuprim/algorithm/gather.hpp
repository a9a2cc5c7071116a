#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cuprim/algorithm/detail/call/checks.hpp>
#include <cuprim/algorithm/detail/call/item_bins.hpp>
#include <cuprim/algorithm/detail/input/columns.hpp>
#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/algorithm/elementwise.hpp>
#include <cuprim/algorithm/rows.hpp>
#include <cuprim/algorithm/segments.hpp>
#include <type_traits>

namespace cuprim {
namespace detail {

/// Copies `Width` columns of one row.
template <int Width, class Indices, class Table, class Out, class Reporter>
struct gather_columns {
  Indices indices;
  Table table;
  Out out;
  Reporter reporter;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t lanes = out.width / Width;
    const std::size_t row = lanes == 1 ? i : i / lanes;
    const std::size_t column = (i - row * lanes) * Width;
    const std::size_t bin = detail::checked_bin(indices, row, table.size(), reporter);
    if (bin == no_bin) return;
    const auto fetched = detail::fetch_columns<Width, reading::cached>(table, bin, column);
    CUPRIM_DETAIL_UNROLL
    for (int c = 0; c < Width; ++c) {
      out.elements.items[row * out.stride + column + as_unsigned(c)] =
          detail::convert<typename Out::value_type>(fetched[c]);
    }
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <int Width, class Executor, class Where, class Table, class Out, class Policy>
void gather_rows(const Executor& executor, const Where& where, const Table& table, const Out& out,
                 Policy /*policy*/) {
  detail::require_same_size("gather", "indices", detail::items_placed(where, out.size()),
                            "the output", out.size());
  const footprint written = detail::footprint_of(out);
  detail::require_no_overlap("gather", "the table", table, written);
  detail::check_where("gather", where, table.size(), written);
  fault_check<Executor> faults(executor);
  const item_bins placed(executor, where, out.size(), faults);
  auto reporter =
      faults.reporter(std::conditional_t<is_placement<Where>, skip_invalid_t, Policy>{});
  using columns = gather_columns<Width, decltype(placed.indices), Table, Out, decltype(reporter)>;
  detail::run_for_each(executor, out.size() * (out.width / Width),
                       columns{placed.indices, table, out, reporter});
  faults.finish();
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace detail

inline namespace CUPRIM_DETAIL_COMPILER {

/// `out[i] = table[indices[i]]` for every i; `table` and `out` may both be `rows`. An index outside
/// the table leaves its output as it was, and is reported as by the scatter family. With
/// `segments`, each item of a segment gets that segment's element, and other items are left alone.
template <class Executor, class Indices, class Table, class Out,
          class Policy = detail::report_invalid_t>
void gather(const Executor& executor, const Indices& indices, const Table& table, Out&& out,
            Policy policy = {}) {
  using detail::misuse;
  using cells = std::remove_reference_t<Out>;
  if constexpr (detail::passes_on < Executor,
                detail::unless(!std::is_same_v<Executor, staged>, misuse::gather_on_staged),
                detail::check_indices<Executor, Indices>,
                detail::is_rows<Table> ? detail::check_reach<Executor, Table>
                                       : detail::check_input<Executor, Table>,
                detail::check_output_items<Executor, Out>(),
                detail::unless(
                    detail::is_rows<Table> == detail::is_rows<std::remove_const_t<cells>>,
                    misuse::rows_on_one_side),
                detail::unless(detail::can_convert<detail::element_type<cells>,
                                                   detail::element_type<const Table>>,
                               misuse::not_convertible),
                detail::check_policy < Policy >>) {
    CUPRIM_DETAIL_CALL_RANGE("gather");
    const auto keys = detail::where_of<Executor>(indices);
    const auto from = detail::input_items<Executor>(table);
    const auto to = detail::output_items<Executor>(detail::items_of(out));
    detail::require_same_width("gather", "the table", from, to);
    if constexpr (detail::is_rows<Table>) {
      if (to.width == 0) return;
      if (to.width % 4 == 0) return detail::gather_rows<4>(executor, keys, from, to, policy);
      detail::gather_rows<1>(executor, keys, from, to, policy);
    } else {
      detail::gather_rows<1>(executor, keys, cuprim::rows(from, 1), cuprim::rows(to, 1), policy);
    }
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
