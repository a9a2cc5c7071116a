// The checks that the compiler makes on an algorithm's arguments. See core/detail/misuse.hpp.
#pragma once

#include <cuprim/algorithm/detail/call/arguments.hpp>
#include <cuprim/algorithm/detail/call/executor_check.hpp>
#include <cuprim/algorithm/detail/input/faults.hpp>
#include <type_traits>

namespace cuprim::detail {

/// Whether `Items` can be the values of a reduction: a range, rows, `gathered` or `weighted`.
template <class Items>
inline constexpr misuse check_items =
    is_rows<std::remove_const_t<Items>> || (is_composite<Items> && !is_placement<Items>)
        ? misuse::none
        : check_range<Items>;

template <class Items>
auto find_leaf() {
  if constexpr (check_items<Items> == misuse::none) {
    return type_is<leaf_in<items_in<Items>>>{};
  } else {
    return type_is<view_in<refused>>{};
  }
}

/// The view or rows whose elements `Items` give.
template <class Items>
using leaf_type = typename decltype(detail::find_leaf<Items>())::type;
template <class Items>
using element_type = typename leaf_type<Items>::value_type;

template <class... Items>
inline constexpr misuse check_one_side = detail::unless(
    !(((space_of<Items> == space::host) || ...) && ((space_of<Items> == space::device) || ...)),
    misuse::mixed_memory);

template <class Executor>
constexpr misuse check_staging(bool can) {
  return detail::unless(can || !std::is_same_v<Executor, staged>, misuse::not_on_staged);
}

template <class Executor, class Items>
inline constexpr misuse check_reach =
    detail::first_of(detail::check_staging<Executor>(can_stage<Items>),
                     detail::check_space<Executor>(space_of<Items>));

template <class Executor, class Items>
inline constexpr misuse check_values =
    detail::first_of(check_items<const Items>, check_reach<Executor, Items>);

/// For a range or rows.
template <class Executor, class Items>
constexpr misuse check_output_items() {
  using plain = std::remove_cv_t<std::remove_reference_t<Items>>;
  if constexpr (is_rows<plain>) {
    if constexpr (is_stored_rows<plain>) {
      return check_output<Executor, decltype(plain::elements)>;
    } else {
      return misuse::output_not_writable;
    }
  } else {
    return check_output<Executor, Items>;
  }
}

template <class Range>
inline constexpr misuse check_integers =
    detail::first_of(check_range<const Range>,
                     detail::unless(is_integer<value_of<const Range>>, misuse::index_type));

/// For indices, or what takes their place.
template <class Executor, class Where>
inline constexpr misuse check_indices = detail::first_of(
    is_placement<Where> ? misuse::none : check_integers<Where>, check_reach<Executor, Where>);

template <class... T>
inline constexpr misuse check_sample_types =
    detail::unless(((is_number<T> && sizeof(T) <= 8) && ...), misuse::sample_type);

template <class Samples, class Low, class High>
inline constexpr misuse check_even_bins = detail::first_of(
    check_range<const Samples>, check_sample_types<value_of<const Samples>>,
    detail::unless(can_convert<double, Low>&& can_convert<double, High>, misuse::sample_type));

template <class Policy>
inline constexpr misuse check_policy =
    detail::unless(is_one_of<Policy, report_invalid_t, skip_invalid_t>, misuse::not_a_policy);

}  // namespace cuprim::detail
