#pragma once

namespace cuprim::detail {

/// As a static variable, calls `Close` when the program ends or its shared library is unloaded.
template <void (*Close)() noexcept>
struct at_unload {
  ~at_unload() { Close(); }
};

}  // namespace cuprim::detail
