// For tests of ordering, graphs and allocation.
#pragma once

#include <cstddef>
#include <cuprim/cuprim.hpp>
#include <map>

#include "support/graph.hpp"
#include "support/test.hpp"

namespace test {

template <class Ticks>
__global__ void spin_kernel(Ticks ticks) {
  const long long start = clock64();
  while (clock64() - start < ticks) {
  }
}

/// Keeps the stream busy for some tens of milliseconds.
inline void keep_busy(const cuprim::gpu& gpu) {
  cuprim::launch(gpu, {1, 1}, spin_kernel<long long>, 100'000'000);
}

/// An allocator that keeps accounts, and fails once `allowed` allocations have been made.
struct counting_resource {
  void* allocate(std::size_t bytes, cudaStream_t stream) {
    if (allowed == 0) {
      ++refused;
      return nullptr;
    }
    --allowed;
    void* memory = nullptr;
    CUPRIM_CHECK(cudaMallocAsync(&memory, bytes, stream));
    live[memory] = bytes;
    held += bytes;
    peak = held > peak ? held : peak;
    return memory;
  }

  void deallocate(void* memory, std::size_t bytes, cudaStream_t stream) {
    CHECK(live.at(memory) == bytes);
    CUPRIM_CHECK(cudaGetDevice(&freed_on));
    live.erase(memory);
    held -= bytes;
    CUPRIM_CHECK(cudaFreeAsync(memory, stream));
  }

  std::map<void*, std::size_t> live;
  std::size_t held = 0;
  std::size_t peak = 0;
  std::size_t allowed = SIZE_MAX;
  std::size_t refused = 0;
  int freed_on = -1;  // the device that was current
};

}  // namespace test
