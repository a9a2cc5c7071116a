// The runtime on the machines that fake_cuda.hpp stands in for.
#include <cuprim/interop/c.hpp>

#include "runtime/fake_cuda.hpp"
#include "support/test.hpp"

namespace {

struct heap_resource {
  static void* allocate(std::size_t bytes, cudaStream_t /*stream*/) { return std::malloc(bytes); }
  static void deallocate(void* memory, std::size_t /*bytes*/, cudaStream_t /*stream*/) {
    std::free(memory);
  }
} heap;

cuprim::gpu gpu_number(int device) {
  cudaSetDevice(device);
  cuprim::gpu made{nullptr, heap};
  fake::state = {};
  return made;
}

}  // namespace

CPU_TEST("a GPU with no memory pools works with the user's resource, and says so without one") {
  CHECK(cuprim::device_buffer<int>(gpu_number(0), 4, 0).data()[3] == 0);
  CHECK_CONTAINS(
      test::message_of<cuprim::cuda_error>([] { cuprim::device_buffer<int>(cuprim::gpu{}, 1); }),
      "a resource of your own");
}

CPU_TEST("using another GPU leaves the thread's context as it was") {
  const cuprim::gpu second = gpu_number(1);
  second.sync();
  CHECK(fake::state.stack.empty());
  CHECK(!fake::state.primary[0].exists);

  fake::context own{0, true};
  fake::state.stack = {&own};
  second.sync();
  CHECK_SAME(fake::state.stack, {&own});
  fake::state = {};
}

CPU_TEST("sums on two GPUs are not merged") {
  cuprim::exact_sums<float> first(gpu_number(0), 1);
  const cuprim::exact_sums<float> second(gpu_number(1), 1);
  CHECK_CONTAINS(test::message_of<cuprim::argument_error>([&] { first.merge(second); }),
                 "one is on GPU 0 and the other on GPU 1");
}

CPU_TEST("only a missing driver or GPU means that an array is on the host") {
  int item = 0;
  const auto status_with = [&](cudaError_t answer) {
    fake::state.pointer_query = answer;
    return cuprim::c::guard([&] {
      cuprim::c::dispatch(
          cuprim::cpu{}, nullptr, [](const auto&, auto) {}, cuprim::c::array(&item, 1));
    });
  };
  CHECK(status_with(cudaErrorInsufficientDriver) == CUPRIM_OK);
  CHECK(status_with(cudaErrorNoDevice) == CUPRIM_OK);
  CHECK(!cuprim::c::is_device_pointer(&item));
  CHECK(status_with(cudaErrorIllegalAddress) == CUPRIM_CUDA_ERROR);
  CHECK(cuprim::c::is_device_pointer(&item));
}

CPU_TEST("without concurrent access, a managed buffer waits for the GPU before the host fills it") {
  const cuprim::managed_buffer<int> items(gpu_number(0), 3, 7);
  CHECK(fake::state.device_waits == 1);
}

CPU_TEST("an executor outlives the pinned page of its errors") {
  using cuprim::detail::gpu_internals;
  const cuprim::gpu gpu = gpu_number(0);
  const auto* const lost = gpu_internals::reporter(gpu).record;
  fake::lose_pinned_memory();
  gpu.sync();
  const auto reporter = gpu_internals::reporter(gpu);
  CHECK(reporter.record != lost);
  CHECK(reporter.record->state == reporter.ticket);
}

CPU_TEST("a copy has finished with ordinary host memory on return, even where CUDA's has not") {
  const cuprim::gpu gpu = gpu_number(0);
  std::vector<int> host{1, 2};
  const cuprim::device_buffer<int> items(gpu, host);
  host = {0, 0};
  cuprim::copy(gpu, items, host);
  CHECK_SAME(host, {1, 2});
  gpu.sync();
}
