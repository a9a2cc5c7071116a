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

/// Rows, in dynamic shared memory that starts at an odd address, from only some of the lanes.
template <class Op>
__global__ void combine_rows(cuprim::device_span<const int> indices, const float* values,
                             cuprim::device_span<float> out, std::size_t bytes) {
  extern __shared__ unsigned char row_memory[];
  cuprim::block_combiner<float[4], Op> rows(row_memory + 1, bytes - 1, out);
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < indices.size();
       i += gridDim.x * blockDim.x) {
    const float row[] = {values[4 * i], values[4 * i + 1], values[4 * i + 2], values[4 * i + 3]};
    if (i % 3 != 0) rows.update(indices[i], row);
  }
  rows.flush();
}

/// An addition that counts how often it meets a total which another lane has added to.
struct noting_add {
  unsigned* meetings;

  CUPRIM_HOST_DEVICE int identity() const { return 0; }
  __device__ int operator()(int a, int b) const {
    if (a == 2 && b == 2) atomicAdd(meetings, 1);
    return a + b;
  }
};

/// Four lanes add 1. Only if they merge among themselves does one sum of two meet another: the
/// table gives each lane a slot of its own, and adds those up one by one.
__global__ void update_from_four_lanes(cuprim::device_span<int> out, noting_add add) {
  __shared__ cuprim::block_combiner<int, noting_add>::storage storage;
  cuprim::block_combiner<int, noting_add> sums(storage, out, add);
  if (threadIdx.x % 8 == 3) {
    sums.update(0, 1);
    sums.update(-1, 0);  // a new index sends the last one's sum on its way
  }
  sums.flush();
}

}  // namespace

GPU_TEST("block_combiner takes rows, and dynamic shared memory of any size") {
  const cuprim::gpu gpu;
  constexpr std::size_t count = 20'001;
  const auto values = test::small_values<float>(4 * count);
  const auto in = test::put(gpu, values);
  const auto check = [&](auto op, test::pattern kind, std::size_t bins, std::size_t bytes) {
    INFO(bins, " bins, ", bytes, " bytes");
    auto indices = test::make_indices<int>(kind, count, bins);
    indices[7] = static_cast<int>(bins);
    // The output's last three elements are no whole row.
    const std::vector<float> start(4 * bins + 3, -100);
    auto out = test::put(gpu, start);
    cuprim::launch(gpu, {3, 96, bytes}, combine_rows<decltype(op)>, test::put(gpu, indices),
                   in.data(), out, bytes);
    const auto flat = test::tabulate<int>(4 * count, [&](std::size_t i) {
      return i / 4 % 3 == 0 || i / 4 == 7 ? -1 : 4 * indices[i / 4] + static_cast<int>(i % 4);
    });
    CHECK_SAME(out.to_host(), test::serial_scatter(start, flat, values, op));
  };
  for (const test::pattern kind : test::patterns) {
    for (const std::size_t bins : {2, 5000}) {
      for (const std::size_t bytes : {8, 3000, 60'000}) {
        check(cuprim::op::add{}, kind, bins, bytes);
        check(cuprim::op::max{}, kind, bins, bytes);
      }
    }
  }
}

GPU_TEST("block_combiner merges when only some lanes call it") {
  const cuprim::gpu gpu;
  cuprim::device_buffer<int> out(gpu, 1, 0);
  cuprim::device_buffer<unsigned> meetings(gpu, 1, 0);
  cuprim::launch(gpu, {1, 32}, update_from_four_lanes, out, noting_add{meetings.data()});
  CHECK(out.to_host()[0] == 4);
  CHECK(meetings.to_host()[0] != 0);
}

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
