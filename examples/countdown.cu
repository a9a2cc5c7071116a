// Decrements a 64-bit counter atomically, for which CUDA has no built-in.
#include <cinttypes>
#include <cstdint>
#include <cuprim/cuprim.hpp>

#include "example.hpp"

__global__ void count_down(std::uint64_t* counter) { cuprim::atomic_dec(counter); }

int main() {
  return example::run_on_gpu([] {
    const std::uint64_t start = 0x0101010101010101;
    const cuprim::gpu gpu;
    cuprim::device_buffer<std::uint64_t> counter(gpu, 1, start);
    cuprim::launch(gpu, {2, 256}, count_down, counter.data());

    const std::uint64_t end = counter.to_host()[0];
    std::printf("%" PRIu64 " - 2 x 256 = %" PRIu64 "\n", start, end);
    example::expect(end == 72340172838076161, "72340172838076161");
  });
}
