// Particle-to-grid deposit: each particle shares its momentum and mass among the four nodes around
// it. Particle codes keep their particles roughly sorted by cell, so neighbouring lanes often
// update the same nodes. A `warp_group` matches them once, and each cell's lanes then send one
// atomic.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cuprim/cuprim.hpp>
#include <random>
#include <vector>

#include "example.hpp"

constexpr int side = 256;
constexpr int per_node = 4;  // three components of momentum, and mass

struct particle {
  float x, y;
  float carried[per_node];
};

CUPRIM_HOST_DEVICE int cell_of(const particle& p) {
  return static_cast<int>(p.y) * side + static_cast<int>(p.x);
}

/// Calls `give(node, shares)` four times.
template <class Give>
CUPRIM_HOST_DEVICE void share_out(const particle& p, Give give) {
  const float right = p.x - floorf(p.x);
  const float up = p.y - floorf(p.y);
  for (int corner = 0; corner < 4; ++corner) {
    const float weight = (corner % 2 == 0 ? 1 - right : right) * (corner < 2 ? 1 - up : up);
    float shares[per_node];
    for (int j = 0; j < per_node; ++j) shares[j] = weight * p.carried[j];
    give(cell_of(p) + corner / 2 * side + corner % 2, shares);
  }
}

__global__ void deposit(cuprim::device_span<const particle> particles, float* grid) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= particles.size()) return;
  const particle p = particles[i];
  const cuprim::warp_group group(cell_of(p));
  share_out(p, [&](int node, const float (&shares)[per_node]) {
    group.update(grid + node * per_node, shares, cuprim::op::add{});
  });
}

__global__ void deposit_plainly(cuprim::device_span<const particle> particles, float* grid) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= particles.size()) return;
  share_out(particles[i], [&](int node, const float* shares) {
    for (int j = 0; j < per_node; ++j) atomicAdd(grid + node * per_node + j, shares[j]);
  });
}

struct add_on_host {
  double* grid;

  CUPRIM_HOST_DEVICE void operator()(int node, const float* shares) const {
    for (int j = 0; j < per_node; ++j) grid[node * per_node + j] += shares[j];
  }
};

/// A cloud that was sorted by cell, and has moved a little since.
std::vector<particle> make_cloud() {
  std::mt19937 random(1);
  std::normal_distribution<float> cloud(side / 2.0F, 20);
  std::uniform_real_distribution<float> unit(0, 1);
  const auto place = [&] { return std::clamp(cloud(random), 0.0F, side - 2.0F); };
  std::vector<particle> all(4'000'000);
  for (particle& p : all) p = {place(), place(), {unit(random), unit(random), unit(random), 1}};
  std::sort(all.begin(), all.end(),
            [](const particle& a, const particle& b) { return cell_of(a) < cell_of(b); });
  for (particle& p : all) {
    p.x += 0.1F * p.carried[0];
    p.y += 0.1F * p.carried[1];
  }
  return all;
}

int main() {
  return example::run_on_gpu([] {
    const std::vector<particle> particles = make_cloud();
    std::vector<double> expected(std::size_t{side} * side * per_node);
    for (const particle& p : particles) share_out(p, add_on_host{expected.data()});

    const cuprim::gpu gpu;
    const cuprim::device_buffer<particle> in(gpu, particles);
    cuprim::device_buffer<float> grid(gpu, expected.size(), 0);
    const cuprim::launch_config shape{(in.size() + 255) / 256, 256};
    const auto run = [&] { cuprim::launch(gpu, shape, deposit, in, grid.data()); };
    run();
    const std::vector<float> result = grid.to_host();
    for (std::size_t i = 0; i < expected.size(); ++i) {
      example::expect(std::fabs(result[i] - expected[i]) <= 1e-4 * expected[i] + 1e-6,
                      "the CPU's sums at every node");
    }

    const auto run_plainly = [&] { cuprim::launch(gpu, shape, deposit_plainly, in, grid.data()); };
    std::printf("atomicAdd  %.3f ms\n", 1e3 * cuprim::measure(gpu, run_plainly).seconds);
    std::printf("warp_group %.3f ms\n", 1e3 * cuprim::measure(gpu, run).seconds);
  });
}
