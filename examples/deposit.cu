// Particle-to-grid deposit: each particle shares its momentum and mass among the four nodes around
// it. The kernel is made reproducible in the two steps of docs/porting.md. First its grid may be a
// view of exact sums. Then a `warp_group` merges the updates of neighbouring lanes, which often
// have the same nodes, since particle codes keep their particles roughly sorted by cell.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cuprim/cuprim.hpp>
#include <random>
#include <type_traits>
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

/// `Grid` is `float*` or `exact_sums_view<float>`.
template <class Grid>
__global__ void deposit(cuprim::device_span<const particle> particles, Grid grid) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= particles.size()) return;
  share_out(particles[i], [&](int node, const float* shares) {
    for (int j = 0; j < per_node; ++j) cuprim::atomic_add(grid + node * per_node + j, shares[j]);
  });
}

template <class Grid>
__global__ void deposit_by_group(cuprim::device_span<const particle> particles, Grid grid) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= particles.size()) return;
  const particle p = particles[i];
  const cuprim::warp_group group(cell_of(p));
  share_out(p, [&](int node, const float (&shares)[per_node]) {
    group.update(grid + node * per_node, shares, cuprim::op::add{});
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
    const cuprim::launch_config shape{(in.size() + 255) / 256, 256};
    cuprim::device_buffer<float> grid(gpu, expected.size(), 0);

    // The sums' memory is zeroed once, and `drain` leaves it so.
    using exact = cuprim::exact_sums_view<float>;
    cuprim::device_buffer<char> workspace(gpu, exact::bytes(grid.size()), 0);
    const exact sums(workspace.data(), grid.size());

    const auto try_out = [&](const char* name, auto kernel, auto out) {
      const auto step = [&] {
        cuprim::launch(gpu, shape, kernel, in, out);
        if constexpr (std::is_same_v<decltype(out), exact>) cuprim::drain(gpu, out, grid);
      };
      std::printf("%-24s %.3f ms\n", name, 1e3 * cuprim::measure(gpu, step).seconds);
      cuprim::fill(gpu, grid, 0);
      step();
      std::vector<float> result = grid.to_host();
      for (std::size_t i = 0; i < expected.size(); ++i) {
        example::expect(std::fabs(result[i] - expected[i]) <= 1e-4 * expected[i] + 1e-6,
                        "the CPU's sums at every node");
      }
      return result;
    };
    try_out("plain atomics", deposit<float*>, grid.data());
    try_out("plain, with warp_group", deposit_by_group<float*>, grid.data());
    const std::vector<float> one_by_one = try_out("exact", deposit<exact>, sums);
    example::expect(try_out("exact, with warp_group", deposit_by_group<exact>, sums) == one_by_one,
                    "the same bits from both exact kernels");
  });
}
