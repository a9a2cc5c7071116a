// Splits a double into its two words and rejoins them, on the host and in a kernel.
#include <cinttypes>
#include <cstdint>
#include <cuprim/cuprim.hpp>

#include "example.hpp"

__global__ void compare_with_intrinsics(double x, bool* equal) {
  const std::uint32_t high = cuprim::high_word(x);
  const std::uint32_t low = cuprim::low_word(x);
  *equal = static_cast<int>(high) == __double2hiint(x) &&
           static_cast<int>(low) == __double2loint(x) &&
           cuprim::from_words<double>(high, low) ==
               __hiloint2double(static_cast<int>(high), static_cast<int>(low));
}

int main() {
  return example::run([] {
    const double pi = 3.141592653589793;
    const std::uint32_t high = cuprim::high_word(pi);
    const std::uint32_t low = cuprim::low_word(pi);
    std::printf("%.16g has the words %08" PRIx32 " %08" PRIx32 "\n", pi, high, low);
    example::expect(high == 0x400921fb && low == 0x54442d18, "400921fb 54442d18");
    example::expect(cuprim::from_words<double>(high, low) == pi, "the words to rejoin");

    if (cuprim::gpu_count() == 0) {
      std::puts("No GPU found: not compared with CUDA's intrinsics.");
      return;
    }
    const cuprim::gpu gpu;
    cuprim::device_buffer<bool> equal(gpu, 1, false);
    cuprim::launch(gpu, {1, 1}, compare_with_intrinsics, pi, equal.data());
    example::expect(equal.to_host()[0], "what CUDA's intrinsics give");
    std::puts("On the GPU they equal __double2hiint, __double2loint and __hiloint2double.");
  });
}
