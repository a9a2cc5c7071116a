// An argument that is made of other ranges, such as `gathered` or `segments`, is a composite. It is
// no range itself, so an algorithm that would not report its faults cannot take it. It offers:
//
//   memory_space           where all of its parts can be read
//   can_stage              whether it runs on `staged`
//   for_each_part(visit)   visits its views, rows and composites
#pragma once

#include <cuprim/core/detail/misuse.hpp>
#include <cuprim/core/span.hpp>
#include <type_traits>

namespace cuprim::detail {

/// For parts that are not on both sides.
template <class... Parts>
inline constexpr space space_of_all =
    ((Parts::memory_space == space::device) || ...) ? space::device
    : ((Parts::memory_space == space::host) || ...) ? space::host
                                                    : space::universal;

struct composite {
  static constexpr misuse as_range = misuse::composite_as_range;
};

/// A composite that says where items go; see placements.hpp.
struct placement : composite {
  static constexpr misuse as_range = misuse::placement_as_range;
};

template <class T>
inline constexpr bool is_composite = std::is_base_of_v<composite, T>;

template <class T>
inline constexpr bool is_placement = std::is_base_of_v<placement, T>;

template <class T, class = void>
inline constexpr bool can_stage = true;
template <class T>
inline constexpr bool can_stage<T, std::enable_if_t<is_composite<T>>> = T::can_stage;

}  // namespace cuprim::detail
