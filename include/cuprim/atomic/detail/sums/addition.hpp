#pragma once

#include <cuprim/core/detail/number.hpp>

namespace cuprim::detail {

/// What to add to a sum. An addend of all zero bits adds nothing, and its bin need not exist.
template <class Addend>
struct addition {
  std::size_t bin;
  Addend addend;
};

template <class Addend, int Count>
CUPRIM_HOST_DEVICE array<addition<Addend>, Count> additions_to(
    std::size_t bin, const array<Addend, Count>& addends) {
  array<addition<Addend>, Count> all;
  CUPRIM_DETAIL_UNROLL
  for (int i = 0; i < Count; ++i) all[i] = {bin, addends[i]};
  return all;
}

}  // namespace cuprim::detail
