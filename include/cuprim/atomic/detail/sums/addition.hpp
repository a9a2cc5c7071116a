#pragma once

#include <cuprim/core/config.hpp>

namespace cuprim::detail {

/// What to add to a sum. An addend of all zero bits adds nothing, and its bin need not exist.
template <class Addend>
struct addition {
  std::size_t bin;
  Addend addend;
};

}  // namespace cuprim::detail
