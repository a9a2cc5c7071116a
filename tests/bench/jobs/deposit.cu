// The deposit of the material point method: each particle adds its momentum and mass to 27 nodes.
#include <algorithm>
#include <cuprim/cuprim.hpp>
#include <random>
#include <string>
#include <vector>

#include "bench/ports.cuh"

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

__device__ float3 weights(float x) {
  const float f = x - truncf(x - 0.5F);
  return {0.5F * (1.5F - f) * (1.5F - f), 0.75F - (f - 1) * (f - 1),
          0.5F * (f - 0.5F) * (f - 0.5F)};
}

__device__ float pick(float3 w, int i) { return i == 0 ? w.x : i == 1 ? w.y : w.z; }

/// Calls `give(node, four floats)` with quadratic weights.
template <class Give>
__device__ void spread_particle(float4 particle, Give give) {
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

constexpr double fixed_limit = 0x1p20;
constexpr float fixed_scale = 0x1p26F;  // gives the step that this limit does

__global__ void deposit_in_fixed_sums(const float4* particles,
                                      cuprim::fixed_sums_view<float> grid) {
  const float4 particle = particles[blockIdx.x * blockDim.x + threadIdx.x];
  const cuprim::warp_group group(corner_of(particle));
  spread_particle(particle,
                  [&](int node, const float (&share)[4]) { group.add(grid, node, share); });
}

/// Twelve lanes take a particle, so that each atomic covers three neighbouring nodes.
__global__ void deposit_by_twelve_lanes(const float4* particles, unsigned long long* grid) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 particle = particles[i / 12];
  const int column = static_cast<int>(i % 4);
  const float part = particle.w * pick(weights(particle.x), static_cast<int>(i % 12 / 4)) *
                     (column == 3 ? 1 : pick({particle.x, particle.y, particle.z}, column));
  unsigned long long* const first = grid + 4 * corner_of(particle) + i % 12;
#pragma unroll
  for (int k = 0; k < 9; ++k) {
    const float share = part * pick(weights(particle.y), k % 3) * pick(weights(particle.z), k / 3);
    atomicAdd(first + 4 * (k / 3 * grid_side + k % 3) * grid_side,
              static_cast<unsigned long long>(__float2ll_rn(share * fixed_scale)));
  }
}

/// Lanes are matched once, and each group's shares are summed along a chain of shuffles.
__global__ void deposit_by_matched_lanes(const float4* particles, unsigned long long* grid) {
  const float4 particle = particles[blockIdx.x * blockDim.x + threadIdx.x];
  const unsigned lane = threadIdx.x % 32;
  const unsigned peers = __match_any_sync(~0U, corner_of(particle));
  int links[5] = {__ffs(static_cast<int>(peers & ~1U << lane)) - 1};
  int steps = 0;
#pragma unroll
  for (int s = 0; s < 5; ++s) {
    const int further = __shfl_sync(~0U, links[s], links[s]);
    if (s < 4) links[s + 1] = links[s] < 0 ? -1 : further;
    if (__any_sync(~0U, links[s] >= 0)) steps = s + 1;
  }
  spread_particle(particle, [&](int node, const float* share) {
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      long long sum = __float2ll_rn(share[j] * fixed_scale);
#pragma unroll
      for (int s = 0; s < 5; ++s) {
        if (s >= steps) break;
        const long long theirs = __shfl_sync(~0U, sum, links[s]);
        if (links[s] >= 0) sum += theirs;
      }
      if ((peers & ((1U << lane) - 1)) == 0)
        atomicAdd(grid + 4 * node + j, static_cast<unsigned long long>(sum));
    }
  });
}

void deposit_in_fixed_point(report& results, const std::string& name, const float4* particles,
                            const float* expected) {
  const cuprim::gpu gpu;
  cuprim::fixed_sums<float> sums(gpu, 4 * grid_nodes, fixed_limit);
  cuprim::device_buffer<float> rounded(gpu, sums.size());
  cuprim::device_buffer<unsigned long long> theirs(gpu, sums.size(), 0);
  constexpr unsigned blocks = particle_count / 256;
  const auto ours = [&] {
    cuprim::launch(gpu, {blocks, 256}, deposit_in_fixed_sums, particles, sums.view());
  };
  const auto twelve = [&] {
    cuprim::launch(gpu, {12 * blocks, 256}, deposit_by_twelve_lanes, particles, theirs.data());
  };
  const auto matched = [&] {
    cuprim::launch(gpu, {blocks, 256}, deposit_by_matched_lanes, particles, theirs.data());
  };
  ours();
  twelve();
  matched();
  sums.round_to(rounded);
  require_all(gpu, sums.size(), name,
              [=, got = rounded.data(), both = theirs.data()] __device__(std::size_t i) {
                const float allowed = 1e-4F * expected[i] + 1e-5F;
                return fabsf(got[i] - expected[i]) <= allowed &&
                       fabsf(static_cast<float>(both[i]) / (2 * fixed_scale) - expected[i]) <=
                           allowed;
              });
  const row result{name + ", fixed_sums",
                   seconds(gpu, ours),
                   {{"12 lanes", seconds(gpu, twelve)}, {"matched", seconds(gpu, matched)}}};
  results.add(result);
  results.at_most(result.name + ": time over the better peer's",
                  result.seconds / result.best({"12 lanes", "matched"}), 1.1);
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
  deposit_in_fixed_point(results, name, particles.data(), expected.data());
}

void deposit(report& results) {
  deposit_cloud(results, cloud::even, 0.1F, "nearly sorted", 3);
  deposit_cloud(results, cloud::blob, 0.1F, "blob", 8);
  deposit_cloud(results, cloud::blob, 0.02F, "slower blob", 8);
  deposit_cloud(results, cloud::shuffled, 0.1F, "shuffled", 1 / 1.05);
}

struct deposit_job {
  static constexpr unsigned tiles = particle_count / 256;
  static constexpr std::size_t sums = 4 * grid_nodes;
  static constexpr double gain = grid_side;

  const float4* particles;
  const float* masses;

  template <class Lanes>
  __device__ void operator()(unsigned tile, Lanes lanes) const {
    float4 particle = particles[tile * 256 + threadIdx.x];
    particle.w = masses[tile * 256 + threadIdx.x];
    lanes(corner_of(particle), [&](auto give) { spread_particle(particle, give); });
  }
};

void deposit_ports(report& results) {
  const cuprim::gpu gpu;
  cuprim::device_buffer<float> masses(gpu, particle_count);
  for (const auto& [kind, name] : {std::pair{cloud::even, "nearly sorted"},
                                   {cloud::blob, "blob"},
                                   {cloud::shuffled, "shuffled"}}) {
    const cuprim::device_buffer<float4> particles(gpu, make_particles(kind, 0.1F));
    add_ports(results, name, deposit_job{particles.data(), masses.data()}, masses);
  }
  judge_ports(results, "shuffled");
}

const registration deposit_suites{{"jobs.deposit", true, deposit},
                                  {"ports.deposit", true, deposit_ports}};

}  // namespace
}  // namespace bench
