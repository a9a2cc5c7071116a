// Particle-to-grid deposit: each particle shares its mass among the four nodes around it. The
// particles cluster, so a few nodes get most of the updates.
#include <cmath>
#include <cuprim/cuprim.hpp>
#include <random>
#include <vector>

#include "example.hpp"

constexpr int side = 64;

/// Calls `give(node, mass)` four times.
template <class Give>
CUPRIM_HOST_DEVICE void share_mass(float2 particle, Give give) {
  const int x = static_cast<int>(particle.x);
  const int y = static_cast<int>(particle.y);
  const float right = particle.x - static_cast<float>(x);
  const float up = particle.y - static_cast<float>(y);
  give(y * side + x, (1 - right) * (1 - up));
  give(y * side + x + 1, right * (1 - up));
  give((y + 1) * side + x, (1 - right) * up);
  give((y + 1) * side + x + 1, right * up);
}

__global__ void deposit(cuprim::device_span<const float2> particles,
                        cuprim::device_span<float> grid) {
  __shared__ cuprim::block_combiner<float>::storage storage;
  cuprim::block_combiner<float> mass(storage, grid);
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < particles.size();
       i += gridDim.x * blockDim.x) {
    share_mass(particles[i], [&](int node, float share) { mass.update(node, share); });
  }
  mass.flush();
}

__global__ void deposit_plainly(cuprim::device_span<const float2> particles, float* grid) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= particles.size()) return;
  share_mass(particles[i], [&](int node, float share) { atomicAdd(grid + node, share); });
}

struct add_on_host {
  double* grid;

  CUPRIM_HOST_DEVICE void operator()(int node, float share) const { grid[node] += share; }
};

int main() {
  return example::run_on_gpu([] {
    std::mt19937 random(1);
    std::normal_distribution<float> cloud(side / 2.0F, 4);
    const auto place = [&] { return std::fmin(std::fmax(cloud(random), 0.0F), side - 1.5F); };
    std::vector<float2> particles(4'000'000);
    std::vector<double> expected(side * side);
    for (float2& particle : particles) {
      particle = {place(), place()};
      share_mass(particle, add_on_host{expected.data()});
    }

    const cuprim::gpu gpu;
    const cuprim::device_buffer<float2> in(gpu, particles);
    cuprim::device_buffer<float> grid(gpu, side * side, 0);
    const auto run = [&] {
      cuprim::launch(gpu, {4 * gpu.multiprocessors(), 512}, deposit, in, grid);
    };
    run();
    const std::vector<float> result = grid.to_host();
    for (int node = 0; node < side * side; ++node) {
      example::expect(std::fabs(result[node] - expected[node]) <= 1e-4 * expected[node] + 1e-6,
                      "the CPU's mass at every node");
    }

    const auto run_plainly = [&] {
      cuprim::launch(gpu, {(in.size() + 255) / 256, 256}, deposit_plainly, in, grid.data());
    };
    std::printf("atomicAdd      %.3f ms\n", 1e3 * cuprim::measure(gpu, run_plainly).seconds);
    std::printf("block_combiner %.3f ms\n", 1e3 * cuprim::measure(gpu, run).seconds);
  });
}
