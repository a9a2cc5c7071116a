// CCCL's own memory pool is a resource, with no adapter.
#include <cuda/memory_pool>
#include <cuda/memory_resource>

#include "support/test.hpp"

GPU_TEST("buffers and scratch memory come from a pool of CCCL's") {
  const cuprim::stream stream;
  cuda::device_memory_pool pool(cuda::device_ref{0});
  const cuprim::gpu gpu{stream, pool};
  const auto in_use = [&] {
    gpu.sync();
    return pool.attribute(cuda::memory_pool_attributes::used_mem_current);
  };
  {
    const cuprim::device_buffer<float> ones(gpu, std::vector<float>(1U << 20U, 1));
#ifdef __CUDACC__  // lint reads this file as plain C++
    CHECK(cuprim::sum_exact(gpu, ones) == 1U << 20U);
#endif
    CHECK(in_use() == ones.size() * sizeof(float));
  }
  CHECK(in_use() == 0);
  CHECK_THROWS_AS(cuprim::device_buffer<char>(gpu, std::size_t{1} << 50U), cuprim::out_of_memory);
}

GPU_TEST("a named resource_ref of CCCL's need not outlive the executor") {
  cuda::device_memory_pool pool(cuda::device_ref{0});
  cuda::device_memory_pool other(cuda::device_ref{0});
  cuda::device_memory_pool_ref first(pool.get());
  cuda::device_memory_pool_ref second(other.get());
  cuda::mr::resource_ref<cuda::mr::device_accessible> handle(first);
  const cuprim::gpu gpu{nullptr, handle};
  handle = second;
  const cuprim::device_buffer<float> items(gpu, 1024);
  gpu.sync();
  CHECK(pool.attribute(cuda::memory_pool_attributes::used_mem_current) == 4096);
}
