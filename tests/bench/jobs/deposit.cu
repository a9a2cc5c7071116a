// The deposit of the material point method: each particle adds its momentum and mass to 27 nodes.
#include <algorithm>
#include <cuprim/cuprim.hpp>
#include <random>
#include <string>
#include <vector>

#include "bench/problem.cuh"

namespace bench {
namespace {

constexpr unsigned particle_count = 1U << 22U;
constexpr int grid_side = 128;
constexpr std::size_t grid_nodes = std::size_t{grid_side} * grid_side * grid_side;

/// The first of a particle's nodes.
__host__ __device__ int corner_of(float4 particle) {
  const auto below = [](float x) { return static_cast<int>(x - 0.5F); };
  return (below(particle.z) * grid_side + below(particle.y)) * grid_side + below(particle.x);
}

/// Calls `give(node, four floats)` with quadratic weights.
template <class Give>
__device__ void spread_particle(float4 particle, Give give) {
  const auto weights = [](float x) {
    const float f = x - truncf(x - 0.5F);
    return float3{0.5F * (1.5F - f) * (1.5F - f), 0.75F - (f - 1) * (f - 1),
                  0.5F * (f - 0.5F) * (f - 0.5F)};
  };
  const auto pick = [](float3 w, int i) { return i == 0 ? w.x : i == 1 ? w.y : w.z; };
  const int corner = corner_of(particle);
#pragma unroll 1
  for (int z = 0; z < 3; ++z) {
#pragma unroll 1
    for (int y = 0; y < 3; ++y) {
#pragma unroll
      for (int x = 0; x < 3; ++x) {
        const float mass = particle.w * pick(weights(particle.x), x) *
                           pick(weights(particle.y), y) * pick(weights(particle.z), z);
        const float share[] = {mass * particle.x, mass * particle.y, mass * particle.z, mass};
        give(corner + (z * grid_side + y) * grid_side + x, share);
      }
    }
  }
}

__global__ void deposit_by_atomics(const float4* particles, cuprim::device_span<float> grid) {
  spread_particle(particles[blockIdx.x * blockDim.x + threadIdx.x], [&](int node, const float* x) {
    auto* const cell = reinterpret_cast<float4*>(grid.data()) + node;
#if __CUDA_ARCH__ >= 900
    atomicAdd(cell, float4{x[0], x[1], x[2], x[3]});
#else
    cuprim::atomic_add(cell, float4{x[0], x[1], x[2], x[3]});
#endif
  });
}

__global__ void deposit_by_group(const float4* particles, cuprim::device_span<float> grid) {
  const float4 particle = particles[blockIdx.x * blockDim.x + threadIdx.x];
  const cuprim::warp_group group(corner_of(particle));
  spread_particle(particle, [&](int node, const float (&share)[4]) {
    group.update(grid.data() + 4 * node, share, cuprim::op::add{});
  });
}

__global__ void deposit_by_warp_atomic(const float4* particles, cuprim::device_span<float> grid) {
  spread_particle(particles[blockIdx.x * blockDim.x + threadIdx.x], [&](int node, const float* x) {
    cuprim::warp_atomic(reinterpret_cast<float4*>(grid.data()) + node,
                        float4{x[0], x[1], x[2], x[3]}, cuprim::op::add{});
  });
}

__global__ void deposit_by_combiner(const float4* particles, cuprim::device_span<float> grid) {
  __shared__ cuprim::block_combiner<float[4]>::storage storage;
  cuprim::block_combiner<float[4]> sums(storage, grid);
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < particle_count;
       i += gridDim.x * blockDim.x) {
    spread_particle(particles[i],
                    [&](int node, const float (&share)[4]) { sums.update(node, share); });
  }
  sums.flush();
}

enum class cloud { even, blob, shuffled };

/// The particles were sorted by cell, and have since moved by up to `drift` cells along each axis.
std::vector<float4> make_particles(cloud kind, float drift) {
  std::vector<float4> all(particle_count);
  for (unsigned i = 0; i < particle_count; ++i) {
    const auto along = [&](unsigned axis, unsigned cell) {
      const double x = kind == cloud::blob ? 64 + 6 * normal_values{}(3 * i + axis)
                                           : 8.5 + cell + random_unit(3 * i + axis, 3);
      return static_cast<float>(x);
    };
    all[i] = {along(0, i / 8 % 80), along(1, i / 640 % 80), along(2, i / 51'200), 1};
  }
  if (kind == cloud::blob)
    std::sort(all.begin(), all.end(),
              [](float4 a, float4 b) { return corner_of(a) < corner_of(b); });
  std::mt19937 random(1);
  std::uniform_real_distribution<float> move(-drift, drift);
  for (float4& p : all) p = {p.x + move(random), p.y + move(random), p.z + move(random), p.w};
  if (kind == cloud::shuffled) std::shuffle(all.begin(), all.end(), random);
  return all;
}

void deposit_cloud(report& results, cloud kind, float drift, const std::string& name,
                   double least_speedup) {
  const cuprim::gpu gpu;
  const cuprim::device_buffer<float4> particles(gpu, make_particles(kind, drift));
  cuprim::device_buffer<float> expected(gpu, 4 * grid_nodes, 0);
  cuprim::device_buffer<float> grid(gpu, expected.size());
  constexpr unsigned all_blocks = particle_count / 256;
  cuprim::launch(gpu, {all_blocks, 256}, deposit_by_atomics, particles.data(), expected);
  const auto is_close = [got = grid.data(), want = expected.data()] __device__(std::size_t i) {
    return fabsf(got[i] - want[i]) <= 1e-4F * want[i] + 1e-30F;
  };
  const auto checked = [&](auto kernel, cuprim::launch_config shape) {
    const auto run = [&] { cuprim::launch(gpu, shape, kernel, particles.data(), grid); };
    cuprim::fill(gpu, grid, 0);
    run();
    require_all(gpu, grid.size(), name, is_close);
    return seconds(gpu, run);
  };

  const double atomics = checked(deposit_by_atomics, {all_blocks, 256});
  const double group = checked(deposit_by_group, {all_blocks, 256});
  const double combiner = checked(deposit_by_combiner, {4 * gpu.multiprocessors(), 512});
  results.add({name,
               group,
               {{"float4 atomics", atomics},
                {"block_combiner", combiner},
                {"warp_atomic", checked(deposit_by_warp_atomic, {all_blocks, 256})}}});
  results.at_least(name + ": warp_group's speed-up", atomics / group, least_speedup);
  results.at_most(name + ": block_combiner's time over atomics", combiner / atomics, 1.15);
}

void deposit(report& results) {
  deposit_cloud(results, cloud::even, 0.1F, "nearly sorted", 3);
  deposit_cloud(results, cloud::blob, 0.1F, "blob", 8);
  deposit_cloud(results, cloud::blob, 0.02F, "slower blob", 8);
  deposit_cloud(results, cloud::shuffled, 0.1F, "shuffled", 1 / 1.05);
}

const registration deposit_suites{{"jobs.deposit", true, deposit}};

}  // namespace
}  // namespace bench
