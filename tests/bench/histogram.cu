// histogram, on float samples that fall in the bins of the scatter grid.
#include <algorithm>
#include <cmath>

#include "cub_peers.hpp"
#include "problem.cuh"

namespace bench {
namespace {

void histogram(report& results) {
  const cuprim::gpu gpu;
  double least_from_4096 = HUGE_VAL;
  for (const cell& shape : scatter_grid()) {
    if (shape.bins > (1 << 20)) continue;  // beyond CUB
    cuprim::device_buffer<float> samples(gpu, shape.elements);
    cuprim::generate(gpu, samples, [shape] __device__(std::size_t i) {
      return static_cast<double>(shape(i)) + 0.9 * random_unit(i, 6);
    });
    const auto high = static_cast<float>(shape.bins);
    cuprim::device_buffer<unsigned> counts(gpu, shape.bins, 0);
    const auto run = [&] { cuprim::histogram(gpu, samples, 0, high, counts); };
    run();
    unsigned* const left = counts.data();
    plain_kernel(gpu, shape.elements,
                 [=] __device__(std::size_t i) { atomicSub(left + shape(i), 1); });
    require_all(gpu, shape.bins, shape.name(),
                [=] __device__(std::size_t b) { return left[b] == 0; });

    const double time = seconds(gpu, run);
    const double cub = cub_histogram_seconds<float>(gpu, samples, 0, high, shape.bins);
    if (shape.kind == pattern::uniform && shape.bins >= 4096) {
      least_from_4096 = std::min(least_from_4096, cub / time);
    }
    results.add({shape.name(), time, {{"CUB", cub}}});
  }
  results.at_least("least speed-up over CUB", results.least_speedup({"CUB"}), 1 / 1.05);
  results.at_least("least speed-up from 4096 uniform bins", least_from_4096, 3);
}

const registration histogram_suites{{"histogram", true, histogram}};

}  // namespace
}  // namespace bench
