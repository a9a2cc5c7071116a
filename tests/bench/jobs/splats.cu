// The backward pass of Gaussian splatting. Each tile of 16 by 16 pixels walks its splats, and the
// pixels inside a splat add to its 9 gradients.
#include <cuprim/cuprim.hpp>

#include "bench/ports.cuh"

namespace bench {
namespace {

constexpr unsigned screen_tiles = 8160;
constexpr unsigned splats_each = 128;
constexpr unsigned splat_count = 1U << 20U;
constexpr int gradients = 9;

/// Calls `give(splat, is_inside, gradients)` from the whole block.
template <class Give>
__device__ void walk_splats(unsigned tile, Give give) {
  __shared__ unsigned numbers[splats_each];
  __shared__ float3 circles[splats_each];
  if (threadIdx.x < splats_each) {
    const std::size_t draw = tile * splats_each + threadIdx.x;
    const auto unit = [&](int seed) { return static_cast<float>(random_unit(draw, seed)); };
    numbers[threadIdx.x] = random_bits(draw, 1) % splat_count;
    circles[threadIdx.x] = {16 * unit(2), 16 * unit(3), 4 + 10 * unit(4)};
  }
  __syncthreads();
  const unsigned pixel_row = threadIdx.x / 16;
  for (unsigned i = 0; i < splats_each; ++i) {
    const float dx = static_cast<float>(threadIdx.x % 16) - circles[i].x;
    const float dy = static_cast<float>(pixel_row) - circles[i].y;
    const float weight = circles[i].z * circles[i].z - dx * dx - dy * dy;
    float row[gradients];
    for (int j = 0; j < gradients; ++j) row[j] = weight * static_cast<float>(j + 1);
    give(numbers[i], weight > 0, row);
  }
}

__global__ void splats_by_atomics(cuprim::device_span<float> out) {
  walk_splats(blockIdx.x, [&](unsigned splat, bool is_inside, const float* row) {
    for (int j = 0; is_inside && j < gradients; ++j) atomicAdd(&out[splat * gradients + j], row[j]);
  });
}

__global__ void splats_by_shuffles(cuprim::device_span<float> out) {
  walk_splats(blockIdx.x, [&](unsigned splat, bool is_inside, float* row) {
    if (!__any_sync(~0U, is_inside)) return;
    for (int j = 0; j < gradients; ++j) {
      if (!is_inside) row[j] = 0;
      for (int step = 16; step != 0; step /= 2) row[j] += __shfl_down_sync(~0U, row[j], step);
    }
    if (threadIdx.x % 32 != 0) return;
    for (int j = 0; j < gradients; ++j) atomicAdd(&out[splat * gradients + j], row[j]);
  });
}

__global__ void splats_by_group(cuprim::device_span<float> out) {
  walk_splats(blockIdx.x, [&](unsigned splat, bool is_inside, const float (&row)[gradients]) {
    if (is_inside)
      cuprim::warp_group(splat).update(&out[splat * gradients], row, cuprim::op::add{});
  });
}

__global__ void splats_by_combiner(cuprim::device_span<float> out) {
  __shared__ cuprim::block_combiner<float[gradients]>::storage storage;
  cuprim::block_combiner<float[gradients]> sums(storage, out);
  walk_splats(blockIdx.x, [&](unsigned splat, bool is_inside, const float (&row)[gradients]) {
    if (is_inside) sums.update(splat, row);
  });
  sums.flush();
}

void splats(report& results) {
  const cuprim::gpu gpu;
  cuprim::device_buffer<float> expected(gpu, splat_count * gradients, 0);
  cuprim::device_buffer<float> out(gpu, expected.size());
  cuprim::launch(gpu, {screen_tiles, 256}, splats_by_atomics, expected);
  const auto is_close = [got = out.data(), want = expected.data()] __device__(std::size_t i) {
    return fabsf(got[i] - want[i]) <= 1e-4F * want[i];
  };
  const auto checked = [&](auto kernel) {
    const auto run = [&] { cuprim::launch(gpu, {screen_tiles, 256}, kernel, out); };
    cuprim::fill(gpu, out, 0);
    run();
    require_all(gpu, out.size(), "splats", is_close);
    return seconds(gpu, run);
  };

  const double atomics = checked(splats_by_atomics);
  const double combiner = checked(splats_by_combiner);
  results.add({"8160 tiles",
               checked(splats_by_group),
               {{"shuffles", checked(splats_by_shuffles)},
                {"atomicAdd", atomics},
                {"block_combiner", combiner}}});
  results.at_least("warp_group's speed-up over shuffles", results.least_speedup({"shuffles"}), 1);
  results.at_most("block_combiner's time over atomicAdd", combiner / atomics, 1.15);
}

/// Each gradient is also multiplied by a value from a table.
struct splat_job {
  static constexpr unsigned tiles = screen_tiles;
  static constexpr std::size_t sums = std::size_t{splat_count} * gradients;
  static constexpr double gain = 1;
  static constexpr unsigned starts = 4096;

  const float* values;

  template <class Lanes>
  __device__ void operator()(unsigned tile, Lanes lanes) const {
    walk_splats(tile, [&](unsigned splat, bool is_inside, float (&row)[gradients]) {
      if (!is_inside) return;
      const float* const own = values + splat % starts + threadIdx.x;
      for (int j = 0; j < gradients; ++j) row[j] *= own[256 * j] / 2048;
      lanes(splat, [&](auto give) { give(splat, row); });
    });
    __syncthreads();  // before the next tile's splats replace these
  }
};

void splat_ports(report& results) {
  cuprim::device_buffer<float> values(cuprim::gpu{}, splat_job::starts + 256 * gradients);
  add_ports(results, "8160 tiles", splat_job{values.data()}, values);
  judge_ports(results, "shuffled");
}

const registration splat_suites{{"jobs.splats", true, splats}, {"ports.splats", true, splat_ports}};

}  // namespace
}  // namespace bench
