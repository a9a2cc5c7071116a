#include <cuprim/cuprim.hpp>

void twice(const cuprim::gpu& gpu, cuprim::device_span<int> items) {
  cuprim::transform(gpu, items, items, [] __device__(int x) { return 2 * x; });
}
