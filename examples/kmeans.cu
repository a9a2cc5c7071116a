// k-means that finds the same clusters on every run. With plain float sums, the last bits of a
// centre depend on the order of its points, so a point near a boundary can change sides, and two
// runs drift apart. Exact sums have no order.
#include <algorithm>
#include <cstdio>
#include <cuprim/cuprim.hpp>
#include <random>
#include <vector>

#include "example.hpp"

constexpr std::size_t point_count = 1'000'000;
constexpr int clusters = 12;
constexpr int steps = 30;

struct nearest_centre {
  const float3* centres;

  __device__ int operator()(float3 point) const {
    int nearest = 0;
    float least = INFINITY;
    for (int c = 0; c < clusters; ++c) {
      const float distance =
          norm3df(point.x - centres[c].x, point.y - centres[c].y, point.z - centres[c].z);
      if (distance < least) {
        nearest = c;
        least = distance;
      }
    }
    return nearest;
  }
};

/// A cluster that has lost all its points stays where it was.
struct moved_centre {
  __device__ float3 operator()(float3 centre, float3 sum, int size) const {
    const auto n = static_cast<float>(size);
    return size == 0 ? centre : float3{sum.x / n, sum.y / n, sum.z / n};
  }
};

struct clustering {
  std::vector<float3> centres;
  std::vector<int> sizes;
};

clustering find_clusters(const std::vector<float3>& host_points, const std::vector<float3>& start) {
  const cuprim::gpu gpu;
  const cuprim::device_buffer<float3> points(gpu, host_points);
  cuprim::device_buffer<float3> centres(gpu, start);
  cuprim::device_buffer<int> labels(gpu, points.size());
  cuprim::device_buffer<float3> sums(gpu, clusters);
  cuprim::device_buffer<int> sizes(gpu, clusters);
  for (int step = 0; step < steps; ++step) {
    cuprim::transform(gpu, points, labels, nearest_centre{centres.data()});
    cuprim::fill(gpu, sums, float3{});
    cuprim::fill(gpu, sizes, 0);
    cuprim::aggregate(gpu, labels, cuprim::agg::exact_sum(points, sums), cuprim::agg::count(sizes));
    cuprim::transform(gpu, centres, sums, sizes, centres, moved_centre{});
  }
  return {centres.to_host(), sizes.to_host()};
}

int main() {
  return example::run_on_gpu([] {
    // Clouds that overlap, on a grid of 3 by 2 by 2.
    std::mt19937 random(1);
    std::normal_distribution<float> noise(0, 0.3F);
    const auto near_to = [&](std::size_t at) { return static_cast<float>(at) + noise(random); };
    std::vector<float3> points(point_count);
    for (std::size_t i = 0; i < point_count; ++i)
      points[i] = {near_to(i % 3), near_to(i / 3 % 2), near_to(i / 6 % 2)};
    const std::vector<float3> start(points.begin(), points.begin() + clusters);

    const clustering first = find_clusters(points, start);
    std::shuffle(points.begin(), points.end(), random);
    const clustering second = find_clusters(points, start);
    for (int c = 0; c < clusters; ++c) {
      const float3 a = first.centres[c];
      const float3 b = second.centres[c];
      std::printf("%7d points around (%.6f, %.6f, %.6f)\n", first.sizes[c], a.x, a.y, a.z);
      example::expect(a.x == b.x && a.y == b.y && a.z == b.z && first.sizes[c] == second.sizes[c],
                      "the same clusters from the points in another order");
    }
    std::puts("A second run, on the points in another order, gave exactly the same.");
  });
}
