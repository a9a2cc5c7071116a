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

/// Calls `work(indices)` for the result of `where_of` and `count` items.
template <class Executor, class Where, class Work>
void with_indices([[maybe_unused]] const Executor& executor, const Where& where,
                  [[maybe_unused]] std::size_t count, const Work& work) {
  if constexpr (is_segments<Where>) {
    detail::with_checked_offsets(executor, where, count, [&](auto offsets) {
      work(view<std::size_t, decltype(offsets), Where::memory_space>{offsets, count});
    });
  } else if constexpr (is_a<Where, evenly_binned>) {
    work(detail::mapped<std::int64_t>(where.samples, where.map));
  } else if constexpr (is_a<Where, binned_by_edges>) {
    using compared = typename decltype(detail::find_compared_type<
                                       typename decltype(where.samples)::value_type,
                                       typename decltype(where.edges)::value_type>())::type;
    const owned_edge_search<compared, Executor> edges(executor, where.edges, count);
    work(detail::mapped<std::int64_t>(where.samples, edges.search));
  } else if constexpr (is_a<Where, crossed_bins>) {
    detail::with_indices(executor, where.outer, count, [&](const auto& outer) {
      detail::with_indices(executor, where.inner, count, [&](const auto& inner) {
        work(
            detail::zip<std::int64_t>(outer, inner, cross{where.outer.bins(), where.inner.bins()}));
      });
    });
  } else {
    work(where);
  }
}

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
