// Turns whatever says where items go into indices for the scatter engine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/call/placements.hpp>
#include <cuprim/algorithm/detail/input/edges.hpp>
#include <cuprim/algorithm/detail/input/mapped.hpp>
#include <cuprim/algorithm/detail/input/mask.hpp>
#include <cuprim/algorithm/detail/input/offsets.hpp>

namespace cuprim::detail {

struct cross {
  std::size_t outer_bins;
  std::size_t inner_bins;

  CUPRIM_HOST_DEVICE std::int64_t operator()(std::int64_t outer, std::int64_t inner) const {
    const bool inside = is_below(outer, outer_bins) && is_below(inner, inner_bins);
    return inside ? outer * static_cast<std::int64_t>(inner_bins) + inner : -1;
  }
};

template <class Mask, class Reporter>
struct report_absent {
  Mask mask;
  Reporter reporter;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    if (!mask.holds(i)) detail::report_fault(reporter, mask.fault(i));
  }
};

/// An index for each item. `reporter` is for those that are not below `bins`.
template <class Indices, class Reporter>
struct placed_items {
  Indices indices;
  std::size_t bins;
  Reporter reporter;
};

template <class Indices, class Reporter>
placed_items(Indices, std::size_t, Reporter) -> placed_items<Indices, Reporter>;

inline namespace CUPRIM_DETAIL_COMPILER {

/// The bin of each of `count` items, for a result of `where_of`. It owns whatever memory that
/// takes.
template <class Executor, class Where>
struct item_bins {
  item_bins(const Executor& /*executor*/, const Where& where, std::size_t /*count*/,
            fault_check<Executor>& /*faults*/)
      : indices(where) {}

  Where indices;
};

template <class Executor, class Offsets>
struct item_bins<Executor, segments_of<Offsets>> {
  item_bins(const Executor& executor, const segments_of<Offsets>& where, std::size_t count,
            fault_check<Executor>& faults)
      : offsets(executor, where.offsets, where.known_end, count, faults),
        indices{offsets.checked(), count} {}

  owned_offsets<Executor, Offsets> offsets;
  view<std::size_t, checked_offsets<Offsets>, Offsets::memory_space> indices;
};

template <class Executor, class Samples>
struct item_bins<Executor, evenly_binned<Samples>> {
  item_bins(const Executor& /*executor*/, const evenly_binned<Samples>& where,
            std::size_t /*count*/, fault_check<Executor>& /*faults*/)
      : indices(detail::mapped<std::int64_t>(where.samples, where.map)) {}

  mapped_view<std::int64_t, Samples, even_bins<typename Samples::value_type>> indices;
};

template <class Executor, class Samples, class Edges>
struct item_bins<Executor, binned_by_edges<Samples, Edges>> {
  using compared =
      typename decltype(detail::find_compared_type<typename Samples::value_type,
                                                   typename Edges::value_type>())::type;

  item_bins(const Executor& executor, const binned_by_edges<Samples, Edges>& where,
            std::size_t count, fault_check<Executor>& /*faults*/)
      : edges(executor, where.edges, count),
        indices(detail::mapped<std::int64_t>(where.samples, edges.search)) {}

  owned_edge_search<compared, Executor> edges;
  mapped_view<std::int64_t, Samples, edge_search<compared>> indices;
};

template <class Executor, class Outer, class Inner>
struct item_bins<Executor, crossed_bins<Outer, Inner>> {
  item_bins(const Executor& executor, const crossed_bins<Outer, Inner>& where, std::size_t count,
            fault_check<Executor>& faults)
      : outer(executor, where.outer, count, faults),
        inner(executor, where.inner, count, faults),
        indices(detail::zip<std::int64_t>(outer.indices, inner.indices,
                                          cross{where.outer.bins(), where.inner.bins()})) {}

  item_bins<Executor, Outer> outer;
  item_bins<Executor, Inner> inner;
  decltype(detail::zip<std::int64_t>(outer.indices, inner.indices, cross{})) indices;
};

template <class Executor, class Where, class Faults>
item_bins(const Executor&, const Where&, std::size_t, Faults&) -> item_bins<Executor, Where>;

/// The `indices` of a `Where`, for the items that are present. An absent item looks like a bad
/// index. Where those are skipped quietly, it takes a pass of its own to report it.
template <class Where, class Executor, class Indices, class Mask, class Reporter>
auto place_items([[maybe_unused]] const Executor& executor, const Indices& indices,
                 std::size_t bins, [[maybe_unused]] const Mask& mask, const Reporter& reporter) {
  const Reporter of_indices = is_placement<Where> ? Reporter{} : reporter;
  if constexpr (is_masked<Mask>) {
    if constexpr (is_placement<Where>) {
      detail::run_for_each(executor, reporter.record != nullptr ? indices.size() : 0,
                           report_absent<Mask, Reporter>{mask, reporter});
    }
    return placed_items{detail::masked(indices, mask), bins, of_indices};
  } else {
    return placed_items{indices, bins, of_indices};
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
