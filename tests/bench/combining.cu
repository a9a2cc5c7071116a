// block_combiner in a user's grid-stride kernel.
#include <cstdint>

#include "problem.cuh"

namespace bench {
namespace {

constexpr int threads = 512;
constexpr int blocks_each = 4;  // a multiprocessor

__global__ void add_kernel(cuprim::device_span<const int> indices, const float* values,
                           cuprim::device_span<float> out) {
  __shared__ cuprim::block_combiner<float>::storage storage;
  cuprim::block_combiner<float> sums(storage, out);
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < indices.size();
       i += gridDim.x * blockDim.x) {
    sums.update(indices[i], values[i]);
  }
  sums.flush();
}

__global__ void decrement_kernel(std::size_t count, cuprim::device_span<unsigned long long> cell) {
  __shared__ cuprim::block_combiner<unsigned long long>::storage storage;
  cuprim::block_combiner<unsigned long long> counter(storage, cell);
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
       i += gridDim.x * blockDim.x) {
    counter.update(0, -1);
  }
  counter.flush();
}

/// The gradients of a layer norm's weights and biases. A warp takes a row at a time.
struct layer_norm_job {
  static constexpr unsigned columns = 768;
  static constexpr unsigned bins = 2 * columns;
  static constexpr unsigned terms = 16384 * columns;

  const float* inputs;
  const float* gradients;

  template <class Give>
  __device__ void operator()(Give give) const {
    for (unsigned row = (blockIdx.x * threads + threadIdx.x) / 32; row < terms / columns;
         row += gridDim.x * threads / 32) {
      for (unsigned j = threadIdx.x % 32; j < columns; j += 32) {
        const float gradient = gradients[row * columns + j];
        const float input = inputs[row * columns + j];
        give(j, gradient * input);
        give(columns + j, gradient);
      }
    }
  }
};

struct random_bins_job {
  static constexpr unsigned bins = 4096;

  const int* indices;
  const float* values;

  template <class Give>
  __device__ void operator()(Give give) const {
    for (unsigned i = blockIdx.x * threads + threadIdx.x; i < grid_elements;
         i += gridDim.x * threads)
      give(indices[i], values[i]);
  }
};

template <class Job>
__global__ void by_shared_array(Job job, cuprim::device_span<float> out) {
  __shared__ float sums[Job::bins];
  for (unsigned i = threadIdx.x; i < Job::bins; i += threads) sums[i] = 0;
  __syncthreads();
  job([&](auto bin, float term) { atomicAdd(sums + bin, term); });
  __syncthreads();
  for (unsigned i = threadIdx.x; i < Job::bins; i += threads) atomicAdd(&out[i], sums[i]);
}

template <class Job>
__global__ void by_combiner(Job job, cuprim::device_span<float> out) {
  __shared__ cuprim::block_combiner<float>::storage storage;
  cuprim::block_combiner<float> sums(storage, out);
  job([&](auto bin, float term) { sums.update(bin, term); });
  sums.flush();
}

template <class Job>
row beside_shared_array(const std::string& name, const Job& job) {
  const cuprim::gpu gpu;
  const cuprim::launch_config shape{blocks_each * gpu.multiprocessors(), threads};
  cuprim::device_buffer<float> theirs(gpu, Job::bins, 0);
  cuprim::device_buffer<float> ours(gpu, Job::bins, 0);
  const auto peer = [&] { cuprim::launch(gpu, shape, by_shared_array<Job>, job, theirs); };
  const auto run = [&] { cuprim::launch(gpu, shape, by_combiner<Job>, job, ours); };
  peer();
  run();
  require_all(gpu, Job::bins, name, [a = ours.data(), b = theirs.data()] __device__(std::size_t i) {
    return fabsf(a[i] - b[i]) <= 1e-4F * fabsf(b[i]) + 2e-3F;
  });
  return {name, seconds(gpu, run), {{"shared array", seconds(gpu, peer)}}};
}

void shared_arrays(report& results) {
  const problem<int, float> p(cuprim::gpu{}, {pattern::uniform, random_bins_job::bins});
  const float* const values = p.values.data();
  results.add(
      beside_shared_array("layer norm", layer_norm_job{values, values + layer_norm_job::terms}));
  results.add(beside_shared_array("uniform 4096", random_bins_job{p.indices.data(), values}));
  results.at_most("most time over a shared array's", 1 / results.least_speedup({"shared array"}),
                  1.2);
}

void add(report& results) {
  const cuprim::gpu gpu;
  for (const cell& shape : scatter_grid()) {
    problem<int, float> p(gpu, shape);
    const auto run = [&] {
      cuprim::launch(gpu, {blocks_each * gpu.multiprocessors(), threads}, add_kernel, p.indices,
                     p.values.data(), p.out);
    };
    results.add(
        {shape.name(), p.checked_seconds(2e-6, run), {{"atomicAdd", p.atomic_add_seconds()}}});
  }
  results.at_least("mean speed-up over atomicAdd", results.mean_speedup({"atomicAdd"}), 12);
}

void decrement(report& results) {
  const cuprim::gpu gpu;
  cuprim::device_buffer<unsigned long long> cell(gpu, 1, grid_elements + 7);
  const auto run = [&] {
    cuprim::launch(gpu, {blocks_each * gpu.multiprocessors(), threads}, decrement_kernel,
                   grid_elements, cell);
  };
  run();
  require(cell.to_host()[0] == 7, "decrements");
  const auto plain = [p = cell.data()] __device__(std::size_t) { atomicAdd(p, ~0ULL); };
  results.add({"2^26 u64 decrements",
               seconds(gpu, run),
               {{"atomicAdd", seconds(gpu, [&] { plain_kernel(gpu, grid_elements, plain); })}}});
  results.at_least("speed-up over atomicAdd", results.least_speedup({"atomicAdd"}), 5);
}

const registration combining_suites{{"block_combiner.add", true, add},
                                    {"block_combiner.shared", true, shared_arrays},
                                    {"block_combiner.decrement", true, decrement}};

}  // namespace
}  // namespace bench
