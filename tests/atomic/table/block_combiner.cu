#include <algorithm>
#include <functional>

#include "support/indices.hpp"
#include "support/test.hpp"

namespace {

/// Two combiners in a block of any shape, updated from divergent code and flushed twice.
__global__ void sum_and_max(cuprim::device_span<const std::int64_t> indices, const float* values,
                            cuprim::device_span<float> sums, cuprim::device_span<int> maxima,
                            unsigned* rejected) {
  using sum_combiner = cuprim::block_combiner<float>;
  using max_combiner = cuprim::block_combiner<int, cuprim::op::max, 2048>;
  __shared__ sum_combiner::storage sum_storage;
  __shared__ max_combiner::storage max_storage;
  sum_combiner sum(sum_storage, sums);
  max_combiner max(max_storage, maxima);

  const std::size_t threads = blockDim.x * blockDim.y;
  const std::size_t first = blockIdx.x * threads + threadIdx.y * blockDim.x + threadIdx.x;
  for (std::size_t i = first; i < indices.size(); i += gridDim.x * threads) {
    if (!sum.update(indices[i], values[i])) atomicAdd(rejected, 1);
    if (values[i] > 0) max.update(indices[i], values[i]);
  }
  sum.flush();
  if (first == 0) sum.update(0, 1000);
  sum.flush();
  max.flush();
}

__global__ void count_down(cuprim::device_span<std::uint64_t> cell, int times) {
  __shared__ cuprim::block_combiner<std::uint64_t>::storage storage;
  cuprim::block_combiner<std::uint64_t> counter(storage, cell);
  for (int i = 0; i < times; ++i) counter.update(0, -1);
  counter.flush();
}

}  // namespace

GPU_TEST("block_combiner gives what a serial loop does") {
  const cuprim::gpu gpu;
  constexpr std::size_t count = 50'001;
  const auto values = test::small_values<float>(count);
  for (const test::pattern kind : test::patterns) {
    for (const std::size_t bins : {1, 300, 7000, 100'000}) {
      for (const dim3 block : {dim3(256), dim3(7, 11)}) {
        CAPTURE(kind);
        CAPTURE(bins);
        auto indices = test::make_indices<std::int64_t>(kind, count, bins);
        indices[5] = -1;
        indices[777] = static_cast<std::int64_t>(bins);
        indices[count - 1] = std::int64_t{1} << 32;
        cuprim::device_buffer<float> sums(gpu, bins, 0);
        cuprim::device_buffer<int> maxima(gpu, bins, 0);
        cuprim::device_buffer<unsigned> rejected(gpu, 1, 0);
        const auto keys = test::put(gpu, indices);
        cuprim::launch(gpu, {5, block}, sum_and_max, keys, test::put(gpu, values).data(), sums,
                       maxima, rejected.data());

        auto expected =
            test::serial_scatter(std::vector<float>(bins), indices, values, std::plus<>{});
        expected[0] += 1000;
        CHECK_SAME(sums.to_host(), expected);
        CHECK_SAME(maxima.to_host(),
                   test::serial_scatter(std::vector<int>(bins), indices, values,
                                        [](int a, int b) { return std::max(a, b); }));
        CHECK(rejected.to_host()[0] == 3);
      }
    }
  }
}

GPU_TEST("block_combiner decrements across a 32-bit boundary") {
  const cuprim::gpu gpu;
  cuprim::device_buffer<std::uint64_t> cell(gpu, 1, (std::uint64_t{1} << 32U) + 5);
  cuprim::launch(gpu, {3, 100}, count_down, cell, 10);
  CHECK(cell.to_host()[0] == 4294964301);
}
