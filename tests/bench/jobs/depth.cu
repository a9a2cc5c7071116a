// A depth buffer: for each pixel, the nearest of the points that fall on it.
#include <cstdint>
#include <cuprim/cuprim.hpp>

#include "bench/problem.cuh"

namespace bench {
namespace {

void nearest_points(report& results, bool clustered) {
  constexpr std::size_t count = std::size_t{1} << 24U;
  constexpr int across = 1920;
  constexpr int down = 1080;
  const cuprim::gpu gpu;
  cuprim::device_buffer<int> pixels(gpu, count);
  cuprim::device_buffer<float> depths(gpu, count);
  cuprim::generate(gpu, pixels, [=] __device__(std::size_t i) {
    const auto coordinate = [&](std::size_t draw, int size) {
      const double x = clustered ? 0.5 + normal_values{}(draw) / 16 : random_unit(draw, 3);
      return min(max(static_cast<int>(x * size), 0), size - 1);
    };
    return coordinate(2 * i, down) * across + coordinate(2 * i + 1, across);
  });
  cuprim::generate(gpu, depths, [] __device__(std::size_t i) { return random_unit(i, 6); });

  cuprim::device_buffer<std::int64_t> nearest(gpu, across * down);
  const auto run = [&] { cuprim::scatter_argmin(gpu, pixels, depths, nearest); };

  cuprim::device_buffer<unsigned long long> packed(gpu, nearest.size());
  cuprim::device_buffer<std::int64_t> theirs(gpu, nearest.size());
  const auto unpack = [words = packed.data(), out = theirs.data()] __device__(std::size_t i) {
    out[i] = words[i] == ~0ULL ? -1 : static_cast<std::int64_t>(words[i] & UINT32_MAX);
  };
  const auto splat = [words = packed.data(), k = pixels.data(), z = depths.data()] __device__(
                         std::size_t i, bool reads_first) {
    const unsigned long long word =
        static_cast<unsigned long long>(__float_as_uint(z[i])) << 32U | i;
    if (!reads_first || word < __ldcg(words + k[i])) atomicMin(words + k[i], word);
  };
  const auto blindly = [=] __device__(std::size_t i) { splat(i, false); };
  const auto carefully = [=] __device__(std::size_t i) { splat(i, true); };
  const auto peer = [&](const auto& body) {
    return seconds(gpu, [&] {
      CUPRIM_CHECK(cudaMemsetAsync(packed.data(), 0xff, 8 * packed.size(), gpu.stream()));
      plain_kernel(gpu, count, body);
      plain_kernel(gpu, packed.size(), unpack);
    });
  };

  const row result{clustered ? "clustered" : "spread",
                   seconds(gpu, run),
                   {{"atomicMin", peer(blindly)}, {"read first", peer(carefully)}}};
  require(nearest.to_host() == theirs.to_host(), result.name);
  results.add(result);
}

void depth_buffer(report& results) {
  nearest_points(results, false);
  nearest_points(results, true);
  results.at_most("greatest time over the better peer's",
                  1 / results.least_speedup({"atomicMin", "read first"}), 1.3);
}

const registration depth_suites{{"jobs.depth", true, depth_buffer}};

}  // namespace
}  // namespace bench
