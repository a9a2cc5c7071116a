// One header in two .cu files and a .cpp. The .cpp owns the buffers.
#include <cstdio>
#include <cuprim/cuprim.hpp>
#include <vector>

void count(const cuprim::gpu& gpu, cuprim::device_span<const int> indices,
           cuprim::device_span<int> out);
void twice(const cuprim::gpu& gpu, cuprim::device_span<int> items);

int main() try {
  const std::vector<int> indices{2, 0, 2};
  std::vector<int> counts(3);
  cuprim::bincount(cuprim::cpu{}, indices, counts);
  cuprim::atomic_dec(counts.data());
  if (counts != std::vector<int>{0, 0, 2}) return 1;
#ifndef HOST_ONLY
  if (cuprim::gpu_count() == 0) return 0;
  const cuprim::gpu gpu;
  cuprim::device_buffer<int> out(gpu, 3, 10);
  count(gpu, cuprim::device_buffer<int>(gpu, indices), out);
  twice(gpu, out);
  if (out.to_host() != std::vector<int>{22, 20, 24}) return 1;
#endif
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
