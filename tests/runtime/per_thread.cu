// `cudaStreamPerThread` is another stream on each thread.
#include <thread>

#include "support/gpu_tools.hpp"

namespace {

/// Notes whether an event had happened when memory came back.
struct watching_resource {
  void* allocate(std::size_t bytes, cudaStream_t stream) { return inner.allocate(bytes, stream); }
  void deallocate(void* memory, std::size_t bytes, cudaStream_t stream) {
    freed_after_work = work.done();
    inner.deallocate(memory, bytes, stream);
  }

  test::counting_resource inner;
  cuprim::event work;
  bool freed_after_work = false;
};

}  // namespace

GPU_TEST("a buffer on a per-thread stream is read and freed in order, from any thread") {
  const cuprim::gpu gpu{cudaStreamPerThread};
  cuprim::device_buffer<int> item(gpu, 1, 0);
  cuprim::fill(gpu, item, 1);  // loading a kernel would wait for the one before
  test::keep_busy(gpu);
  cuprim::fill(gpu, item, 5);
  std::thread([&] { CHECK_SAME(item.to_host(), {5}); }).join();

  cuprim::event work;
  test::keep_busy(gpu);
  work.record(cudaStreamPerThread);
  std::thread([&] { item = cuprim::device_buffer<int>(gpu, 0); }).join();
  CHECK(work.done());
}

GPU_TEST("a user's resource gets memory back from a per-thread stream only when that is idle") {
  watching_resource resource;
  const cuprim::gpu gpu{cudaStreamPerThread, resource};
  {
    const cuprim::device_buffer<int> item(gpu, 1);
    test::keep_busy(gpu);
    resource.work.record(cudaStreamPerThread);
  }
  CHECK(resource.freed_after_work);
}
