// A stand-in for the CUDA runtime and driver, for machines that the tests cannot have: two GPUs, no
// memory pools, no concurrent managed access, and queries that fail.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <functional>
#include <vector>

namespace fake {

struct context {
  int device;
  bool exists;
};

struct machine {
  context primary[2] = {{0, false}, {1, false}};
  std::vector<context*> stack;  // of this thread; the last is current
  cudaError_t pointer_query = cudaSuccess;
  int device_waits = 0;
  std::vector<std::function<void()>> copies;  // which wait for a sync, as CUDA allows
};

inline machine state;

/// Frees all pinned memory, as `cudaDeviceReset` does. Touching it afterwards is a fault.
void lose_pinned_memory();

}  // namespace fake
