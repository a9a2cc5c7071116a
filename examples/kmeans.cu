// k-means that finds the same clusters on every run. With plain float sums, the last bits of a
// centre depend on the order of its points, so a point near a boundary can change sides, and two
// runs drift apart. cuprim's means have no order.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cuprim/cuprim.hpp>
#include <random>
#include <vector>

#include "either_executor.hpp"

constexpr std::size_t point_count = 100'000;
constexpr int clusters = 12;
constexpr int steps = 20;

struct nearest_centre {
  const float3* centres;

  CUPRIM_HOST_DEVICE int operator()(float3 point) const {
    int nearest = 0;
    float least = INFINITY;
    for (int c = 0; c < clusters; ++c) {
      const float3 gap{point.x - centres[c].x, point.y - centres[c].y, point.z - centres[c].z};
      // Left to themselves, the host's and the GPU's compilers would fuse different steps.
      const float square = fmaf(gap.x, gap.x, fmaf(gap.y, gap.y, gap.z * gap.z));
      if (square < least) {
        nearest = c;
        least = square;
      }
    }
    return nearest;
  }
};

/// A cluster that has lost all its points stays where it was.
template <class Executor>
std::vector<float3> find_centres(const Executor& ex, const std::vector<float3>& host_points,
                                 const std::vector<float3>& start) {
  const auto points = example::array_on(ex, host_points);
  auto centres = example::array_on(ex, start);
  auto labels = example::array_on(ex, std::vector<int>(points.size()));
  for (int step = 0; step < steps; ++step) {
    cuprim::transform(ex, points, labels, nearest_centre{centres.data()});
    cuprim::scatter_mean(ex, labels, points, centres);
  }
  return example::to_host(centres);
}

int main() {
  return example::run([] {
    // Clouds that overlap, on a grid of 3 by 2 by 2.
    std::mt19937 random(1);
    std::normal_distribution<float> noise(0, 0.3F);
    const auto near_to = [&](std::size_t at) { return static_cast<float>(at) + noise(random); };
    std::vector<float3> points(point_count);
    for (std::size_t i = 0; i < point_count; ++i)
      points[i] = {near_to(i % 3), near_to(i / 3 % 2), near_to(i / 6 % 2)};
    const std::vector<float3> start(points.begin(), points.begin() + clusters);

    const std::vector<float3> first = find_centres(cuprim::cpu{}, points, start);
    for (const float3 centre : first)
      std::printf("a cluster around (%.6f, %.6f, %.6f)\n", centre.x, centre.y, centre.z);

    example::expect_same_on_both([&](const auto& executor) {
      std::shuffle(points.begin(), points.end(), random);
      auto centres = find_centres(executor, points, start);
      example::expect(example::hash_of(centres) == example::hash_of(first),
                      "the same clusters from the points in another order");
      return centres;
    });
  });
}
