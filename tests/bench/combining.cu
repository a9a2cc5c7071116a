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
                                    {"block_combiner.decrement", true, decrement}};

}  // namespace
}  // namespace bench
