#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstdint>
#include <cuprim/algorithm/detail/call/placements.hpp>

namespace cuprim {

/// In place of indices: bin b has the items from `offsets[b]` up to `offsets[b + 1]`. Items before
/// the first offset or after the last belong to no bin. No atomic orders a reduction of segments,
/// so even plain float sums repeat their bits on one card. Not on `staged`.
///
/// An offset that is negative, falls or passes the end is an `index_error`. The bins before it get
/// their items, and the others have none. Throws `argument_error` if there is no offset at all.
template <class Offsets>
auto segments(const Offsets& offsets) {
  if constexpr (detail::passes<detail::check_integers<Offsets>>) {
    auto all = detail::view_of(offsets);
    if (all.size() == 0)
      detail::throw_argument_error({"segments: there are no offsets; give one more than the bins"});
    return detail::segments_of<decltype(all)>{{}, all, SIZE_MAX};
  } else {
    return detail::refused{};
  }
}

}  // namespace cuprim
