// A thread's floating-point mode is set at run time. Merely linking with -ffast-math makes it flush
// subnormals, so no macro can tell.
#pragma once

#include <cfenv>

namespace cuprim::detail {

/// While it lives, this thread keeps subnormals and rounds to nearest, and so do its workers.
class default_float_mode {
 public:
  default_float_mode() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  default_float_mode(const default_float_mode&) = delete;
  default_float_mode& operator=(const default_float_mode&) = delete;
  ~default_float_mode() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

}  // namespace cuprim::detail
