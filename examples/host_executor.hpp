// Where the example libraries run work on host arrays.
#pragma once

#include <cuprim/runtime.hpp>

namespace example {

/// Calls `work(executor)` with `staged` or, if there is no GPU, with `cpu`.
template <class Work>
void with_host_executor(const Work& work) {
  if (cuprim::gpu_count() > 0) return work(cuprim::staged{});
  work(cuprim::cpu{});
}

/// For telling the user which that is.
inline const char* host_executor_name() {
  return cuprim::gpu_count() > 0 ? "the GPU" : "cpu, as there is no GPU";
}

struct times_two {
  template <class T>
  CUPRIM_HOST_DEVICE T operator()(T x) const {
    return 2 * x;
  }
};

}  // namespace example
