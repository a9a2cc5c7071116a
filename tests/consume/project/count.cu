#include <cuprim/cuprim.hpp>

void count(const cuprim::gpu& gpu, cuprim::device_span<const int> indices,
           cuprim::device_span<int> out) {
  cuprim::bincount(gpu, indices, out);
}
