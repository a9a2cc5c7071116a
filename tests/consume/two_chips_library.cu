#include <cuprim/algorithm/elementwise.hpp>
#include <cuprim/runtime.hpp>

#ifndef ENTRY
#define ENTRY chip_of_any
#endif

struct compiled_for {
  __device__ int operator()(std::size_t /*i*/) const { return cuprim::detail::target_sm; }
};

int ENTRY() {  // NOLINT(readability-identifier-naming)
  const cuprim::gpu gpu;
  cuprim::device_buffer<int> chip(gpu, 1);
  cuprim::generate(gpu, chip, compiled_for{});
  return chip.to_host()[0];
}
