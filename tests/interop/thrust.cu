#include <thrust/host_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>

#include <cub/device/device_reduce.cuh>
#include <cuprim/interop/thrust.hpp>

#include "support/gpu_tools.hpp"
#include "support/test.hpp"

GPU_TEST("Thrust's vectors and iterators are ranges") {
  const cuprim::gpu gpu;
  const thrust::device_vector<int> keys(std::vector<int>{2, 0, 2});
  thrust::device_vector<int> counts(3);
  thrust::universal_vector<int> sums(3);
  cuprim::bincount(gpu, keys, counts);
  cuprim::transform(gpu, cuprim::device_range{counts.begin(), counts.end()},
                    cuprim::device_range{thrust::make_counting_iterator(10), 3}, sums,
                    [] __device__(int a, int b) { return a + b; });
  CHECK_SAME(cuprim::device_buffer<int>(gpu, counts).to_host(), {1, 0, 2});

  thrust::host_vector<int> copied(3);
  cuprim::transform(cuprim::cpu{}, sums, sums, copied, cuprim::op::add{});
  CHECK_SAME(std::vector<int>(copied.begin(), copied.end()), {22, 22, 28});
}

GPU_TEST("Thrust and CUB work on buffers, with the executor's stream and resource") {
  test::counting_resource resource;
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  cuprim::device_buffer<int> items(gpu, 4);
  test::keep_busy(gpu);
  cuprim::iota(gpu, items, 1);
  thrust::inclusive_scan(cuprim::thrust_policy({stream, resource}), items.begin(), items.end(),
                         items.begin());
  CHECK_SAME(items.to_host(), {1, 3, 6, 10});
  CHECK((resource.peak > 0 && resource.live.empty()));

  thrust::reverse(cuprim::thrust_begin(items), cuprim::thrust_end(items));
  CHECK_SAME(items.to_host(), {10, 6, 3, 1});

  cuprim::device_buffer<int> total(gpu, 1);
  std::size_t bytes = 0;
  CUPRIM_CHECK(cub::DeviceReduce::Sum(nullptr, bytes, items.data(), total.data(), 4, stream));
  cuprim::device_buffer<char> storage(gpu, bytes);
  CUPRIM_CHECK(
      cub::DeviceReduce::Sum(storage.data(), bytes, items.data(), total.data(), 4, stream));
  CHECK(total.to_host()[0] == 20);
}
