// Values that a reduction works out as it reads them, with no array in between. They can be nested,
// and they refer to their ranges without owning them.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cuprim/algorithm/detail/call/checks.hpp>
#include <cuprim/algorithm/detail/call/composed.hpp>
#include <type_traits>

namespace cuprim {

/// Item i is the element or row `indices[i]` of `table`. An index outside the table is reported as
/// one outside the output is, and its item is left out. Not on `staged`.
template <class Indices, class Table>
auto gathered(const Indices& indices, const Table& table) {
  using detail::misuse;
  if constexpr (detail::passes<detail::check_items<const Indices>, detail::check_items<const Table>,
                               detail::unless(
                                   detail::is_integer<detail::element_type<const Indices>> &&
                                       !detail::is_rows<detail::leaf_type<const Indices>>,
                                   misuse::index_type),
                               detail::check_one_side<Indices, Table>>) {
    return detail::gathered_items<detail::items_in<const Indices>, detail::items_in<const Table>>{
        {}, detail::items_of(indices), detail::items_of(table)};
  } else {
    return detail::refused{};
  }
}

/// Item i is the element or row i of `items`, times `weights[i]`. Floats multiply in the widest of
/// their types and the output's, and at least in float. The product is rounded once and never
/// fused, so it is the same on every executor. Integers multiply in 64 bits.
///
/// If the weights are rows of h, the k-th of h equal parts of row i is multiplied by
/// `weights[i][k]`. Throws `argument_error` if the sizes disagree, or if h does not divide the
/// width.
template <class Weights, class Items>
auto weighted(const Weights& weights, const Items& items) {
  using detail::misuse;
  using weight = detail::element_type<const Weights>;
  constexpr bool is_real = detail::is_number<weight> || std::is_same_v<weight, bool>;
  if constexpr (detail::passes<detail::check_items<const Weights>, detail::check_items<const Items>,
                               detail::unless(
                                   is_real && (detail::is_rows<detail::leaf_type<const Items>> ||
                                               !detail::is_rows<detail::leaf_type<const Weights>>),
                                   misuse::weight_type),
                               detail::check_one_side<Weights, Items>>) {
    const detail::weighted_items<detail::items_in<const Weights>, detail::items_in<const Items>>
        both{{}, detail::items_of(weights), detail::items_of(items)};
    if (detail::is_composite<Items> || detail::width_of(both.leaf()) != 0)
      detail::require_same_size("weighted", "weights", both.size(), "items", both.items.size());
    detail::require_equal_parts("weighted", detail::width_of(both.leaf()),
                                detail::width_of(detail::leaf_of(both.weights)));
    return both;
  } else {
    return detail::refused{};
  }
}

}  // namespace cuprim
