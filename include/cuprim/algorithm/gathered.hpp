// Values that a reduction works out as it reads them, with no array in between. They can be nested,
// and they refer to their ranges without owning them.
#pragma once

#include <cuprim/algorithm/detail/source/composed.hpp>
#include <type_traits>

namespace cuprim {

/// Item i is the element or row `indices[i]` of `table`. An index outside the table is reported as
/// one outside the output is, and its item is left out. Not on `staged`.
template <class Indices, class Table>
auto gathered(const Indices& indices, const Table& table) {
  using keys = detail::items_in<const Indices>;
  static_assert(detail::is_integer<typename detail::leaf_in<keys>::value_type> &&
                    !detail::is_rows<detail::leaf_in<keys>>,
                "cuprim: indices must be integers");
  return detail::gathered_items<keys, detail::items_in<const Table>>{
      {}, detail::items_of(indices), detail::items_of(table)};
}

/// Item i is the element or row i of `items`, times `weights[i]`. Floats multiply in the widest of
/// their types and the output's, and at least in float. The product is rounded once and never
/// fused, so it is the same on every executor. Integers multiply in 64 bits. Throws
/// `argument_error` if the sizes disagree.
template <class Weights, class Items>
auto weighted(const Weights& weights, const Items& items) {
  using factors = detail::items_in<const Weights>;
  using weight = typename detail::leaf_in<factors>::value_type;
  static_assert((detail::is_number<weight> || std::is_same_v<weight, bool>) &&
                    !detail::is_rows<detail::leaf_in<factors>>,
                "cuprim: weights must be one real number for each item");
  const detail::weighted_items<factors, detail::items_in<const Items>> both{
      {}, detail::items_of(weights), detail::items_of(items)};
  if (detail::is_composite<Items> || detail::width_of(both.leaf()) != 0)
    detail::require_same_size("weighted", "weights", both.size(), "items", both.items.size());
  return both;
}

}  // namespace cuprim
