// Launches and times a kernel of your own: a tiled matrix product.
#include <cuprim/cuprim.hpp>
#include <vector>

#include "example.hpp"

constexpr int tile = 16;

/// c = a b, for n x n matrices stored by rows.
__global__ void multiply(cuprim::device_span<const float> a, cuprim::device_span<const float> b,
                         cuprim::device_span<float> c, int n) {
  __shared__ float a_tile[tile][tile];
  __shared__ float b_tile[tile][tile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * tile + y;
  const int column = blockIdx.x * tile + x;
  float sum = 0;
  for (int start = 0; start < n; start += tile) {
    a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    b_tile[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

int main() {
  return example::run_on_gpu([] {
    // Small integers, so that every sum is exact.
    const int n = 1000;
    std::vector<float> a(n * n);
    std::vector<float> b(n * n);
    for (int i = 0; i < n * n; ++i) {
      a[i] = static_cast<float>(i % 7 - 3);
      b[i] = static_cast<float>(i % 11 - 5);
    }

    const cuprim::gpu gpu;
    const cuprim::device_buffer<float> device_a(gpu, a);
    const cuprim::device_buffer<float> device_b(gpu, b);
    cuprim::device_buffer<float> product(gpu, n * n);
    const int tiles = (n + tile - 1) / tile;
    const cuprim::measurement time = cuprim::measure(gpu, [&] {
      cuprim::launch(gpu, {{tiles, tiles}, {tile, tile}}, multiply, device_a, device_b, product, n);
    });
    std::printf("%d x %d: %.3f ms (spread %.1f%%, %zu samples), %.0f GFLOP/s\n", n, n,
                1e3 * time.seconds, 100 * time.spread, time.count, 2e-9 * n * n * n / time.seconds);

    std::vector<float> expected(n * n);
    for (int row = 0; row < n; ++row) {
      for (int k = 0; k < n; ++k) {
        for (int i = 0; i < n; ++i) expected[row * n + i] += a[row * n + k] * b[k * n + i];
      }
    }
    example::expect(product.to_host() == expected, "the product that the CPU finds");
  });
}
