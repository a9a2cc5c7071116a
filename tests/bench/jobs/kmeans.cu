// The update step of k-means: each cluster's mean and count.
#include <cuprim/cuprim.hpp>
#include <string>

#include "bench/problem.cuh"

namespace bench {
namespace {

constexpr unsigned points = 1U << 23U;

/// Sums in shared memory. A block takes at most 32 columns, so that 1024 clusters fit.
template <unsigned Width, unsigned Columns = (Width < 32 ? Width : 32)>
__global__ void __launch_bounds__(1024)
    shared_sums(const int* labels, const float* in, unsigned clusters, float* sums, int* counts) {
  extern __shared__ float cluster_sums[];
  int* const sizes = reinterpret_cast<int*>(cluster_sums + clusters * Columns);
  for (unsigned i = threadIdx.x; i < clusters * (Columns + 1); i += 1024) cluster_sums[i] = 0;
  __syncthreads();
  const unsigned first = blockIdx.y * Columns;
  const unsigned step = gridDim.x * 1024;
  for (unsigned start = blockIdx.x * 1024 + threadIdx.x; start < points * Columns;
       start += 4 * step) {
    int label[4];
    float x[4];
    for (unsigned k = 0; k < 4; ++k) {
      const unsigned i = min(start + k * step, points * Columns - 1);
      label[k] = labels[i / Columns];
      x[k] = in[i / Columns * Width + first + i % Columns];
    }
    for (unsigned k = 0; k < 4; ++k) {
      const unsigned i = start + k * step;
      if (i >= points * Columns) break;
      atomicAdd(cluster_sums + label[k] * Columns + i % Columns, x[k]);
      if (first + i % Columns == 0) atomicAdd(sizes + label[k], 1);
    }
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < clusters * Columns; i += 1024)
    atomicAdd(sums + i / Columns * Width + first + i % Columns, cluster_sums[i]);
  for (unsigned i = threadIdx.x; i < clusters && first == 0; i += 1024)
    atomicAdd(counts + i, sizes[i]);
}

template <unsigned Width>
void update_centres(report& results, unsigned clusters) {
  const cuprim::gpu gpu;
  cuprim::device_buffer<int> labels(gpu, points);
  cuprim::device_buffer<float> in(gpu, std::size_t{points} * Width);
  cuprim::generate(gpu, labels, cell{pattern::uniform, clusters, points});
  cuprim::generate(gpu, in, normal_values{});
  cuprim::device_buffer<float> means(gpu, clusters * Width);
  cuprim::device_buffer<int> counts(gpu, clusters);
  const auto run = [&] {
    cuprim::fill(gpu, counts, 0);
    cuprim::aggregate(gpu, labels,
                      cuprim::agg::mean(cuprim::rows(in, Width), cuprim::rows(means, Width)),
                      cuprim::agg::count(counts));
  };

  cuprim::device_buffer<float> their_means(gpu, clusters * Width);
  cuprim::device_buffer<int> their_counts(gpu, clusters);
  float* const sums = their_means.data();
  int* const sizes = their_counts.data();
  constexpr unsigned columns = Width < 32 ? Width : 32;
  const unsigned bytes = clusters * (columns + 1) * 4;
  const unsigned blocks = gpu.multiprocessors() * (bytes < 100'000 ? 2 : 1) / (Width / columns);
  const auto divide = [=] __device__(std::size_t i) {
    sums[i] /= static_cast<float>(sizes[i / Width]);  // NOLINT(bugprone-integer-division)
  };
  const auto peer = [&] {
    cuprim::fill(gpu, their_means, 0);
    cuprim::fill(gpu, their_counts, 0);
    cuprim::launch(gpu, {{blocks, Width / columns}, 1024, bytes}, shared_sums<Width>, labels.data(),
                   in.data(), clusters, sums, sizes);
    plain_kernel(gpu, their_means.size(), divide);
  };

  const std::string name =
      "x " + std::to_string(Width) + ", " + std::to_string(clusters) + " clusters";
  const auto is_right = [=, got = means.data()] __device__(std::size_t i) {
    return fabsf(got[i] - sums[i]) <= 1e-6F;
  };
  const auto require_centres = [&] {
    require(counts.to_host() == their_counts.to_host(), name);
    require_all(gpu, means.size(), name, is_right);
  };
  run();
  peer();
  require_centres();
  const double by_mean = seconds(gpu, run);

  const auto divide_ours = [ours = means.data(), n = counts.data()] __device__(std::size_t i) {
    ours[i] /= static_cast<float>(n[i / Width]);  // NOLINT(bugprone-integer-division)
  };
  const auto run_inexact = [&] {
    cuprim::fill(gpu, means, 0);
    cuprim::fill(gpu, counts, 0);
    cuprim::aggregate(gpu, labels,
                      cuprim::agg::sum(cuprim::rows(in, Width), cuprim::rows(means, Width)),
                      cuprim::agg::count(counts));
    plain_kernel(gpu, means.size(), divide_ours);
  };
  run_inexact();
  require_centres();
  results.add({name,
               by_mean,
               {{"shared memory", seconds(gpu, peer)}, {"by sum", seconds(gpu, run_inexact)}}});
}

void kmeans(report& results) {
  for (const unsigned clusters : {16, 1024}) {
    update_centres<3>(results, clusters);
    update_centres<16>(results, clusters);
    update_centres<64>(results, clusters);
  }
  results.at_least("least speed-up", results.least_speedup({"shared memory"}), 0.6);
  results.at_least("the same by sum and count", 1 / results.greatest([](const row& each) {
    return each.best({"by sum"}) / each.best({"shared memory"});
  }),
                   0.9);
}

const registration kmeans_suites{{"jobs.kmeans", true, kmeans}};

}  // namespace
}  // namespace bench
