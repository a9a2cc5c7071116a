// The backward pass of a multiresolution hash grid. On each level, a point adds its two gradients
// to the eight corners of its cell.
#include "bench/ports.cuh"

namespace bench {
namespace {

constexpr unsigned grid_points = 1U << 18U;
constexpr unsigned grid_levels = 16;
constexpr unsigned level_entries = 1U << 19U;

struct hash_grid_job {
  static constexpr unsigned tiles = grid_levels * grid_points / 256;
  static constexpr std::size_t sums = std::size_t{2} * grid_levels * level_entries;
  static constexpr double gain = 1;

  const float3* points;
  const float* gradients;

  template <class Lanes>
  __device__ void operator()(unsigned tile, Lanes lanes) const {
    const unsigned i = tile * 256 + threadIdx.x;
    const unsigned level = i / grid_points;
    // From 16 cells a side to 2048.
    const float scale = 16 * exp2f(static_cast<float>(level) * 7 / (grid_levels - 1));
    const auto side = static_cast<unsigned>(scale) + 2;
    const bool is_hashed = std::uint64_t{side} * side * side > level_entries;
    const float3 p = points[i % grid_points];
    const float at[] = {p.x * scale, p.y * scale, p.z * scale};
    const auto below = [&](int axis) { return static_cast<unsigned>(at[axis]); };
    const float2 gradient = reinterpret_cast<const float2*>(gradients)[i];
    lanes((std::uint64_t{below(2)} * side + below(1)) * side + below(0), [&](auto give) {
#pragma unroll
      for (unsigned corner = 0; corner < 8; ++corner) {
        float weight = 1;
        unsigned c[3];
        for (int axis = 0; axis < 3; ++axis) {
          const float part = at[axis] - floorf(at[axis]);
          c[axis] = below(axis) + (corner >> axis & 1U);
          weight *= (corner >> axis & 1U) != 0 ? part : 1 - part;
        }
        const unsigned entry = is_hashed ? c[0] ^ c[1] * 2654435761U ^ c[2] * 805459861U
                                         : (c[2] * side + c[1]) * side + c[0];
        const float terms[] = {weight * gradient.x, weight * gradient.y};
        give(level * level_entries + entry % level_entries, terms);
      }
    });
  }
};

/// Each ray has `samples` points, a 1024th of the cube's diagonal apart.
struct ray_points {
  unsigned samples;

  CUPRIM_HOST_DEVICE float3 operator()(std::size_t i) const {
    const std::size_t ray = i / samples;
    const auto heading = [&](std::size_t axis) { return normal_values{}(3 * ray + axis); };
    const double length =
        sqrt(heading(0) * heading(0) + heading(1) * heading(1) + heading(2) * heading(2));
    const double distance = static_cast<double>(i % samples) * sqrt(3.0) / 1024;
    const auto along = [&](std::size_t axis) {
      return static_cast<float>(0.125 + 0.75 * random_unit(ray, 20 + axis) +
                                distance * heading(axis) / length);
    };
    return {along(0), along(1), along(2)};
  }
};

void hash_grid(report& results) {
  const cuprim::gpu gpu;
  cuprim::device_buffer<float3> points(gpu, grid_points);
  cuprim::device_buffer<float> gradients(gpu, std::size_t{2} * grid_levels * grid_points);
  for (const unsigned samples : {64U, 1U}) {
    cuprim::generate(gpu, points, ray_points{samples});
    add_ports(results, samples == 1 ? "random" : "rays",
              hash_grid_job{points.data(), gradients.data()}, gradients);
  }
  judge_ports(results, "random");
}

const registration hash_grid_suites{{"ports.hash_grid", true, hash_grid}};

}  // namespace
}  // namespace bench
