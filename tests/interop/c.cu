#include <cuprim/interop/c.hpp>
#include <thread>

#include "support/test.hpp"

CPU_TEST("guard turns each exception into its status and message") {
  const auto status_for = [](const auto& thrown) {
    return cuprim::c::guard([&] { throw thrown; });
  };
  CHECK(status_for(cuprim::argument_error("")) == CUPRIM_ARGUMENT_ERROR);
  CHECK(status_for(cuprim::index_error(0, 0, "")) == CUPRIM_INDEX_ERROR);
  CHECK(status_for(cuprim::out_of_memory("")) == CUPRIM_OUT_OF_MEMORY);
  CHECK(status_for(std::bad_alloc()) == CUPRIM_OUT_OF_MEMORY);
  CHECK(status_for(7) == CUPRIM_OTHER_ERROR);
  CHECK(status_for(std::runtime_error(std::string(5000, 'x'))) == CUPRIM_OTHER_ERROR);
  CHECK(cuprim::c::last_error() == std::string(1023, 'x'));

  CHECK(cuprim::c::guard([] {
          CUPRIM_CHECK(cudaMemcpy(nullptr, nullptr, 4, cudaMemcpyHostToDevice));
        }) == CUPRIM_CUDA_ERROR);
  std::thread([] { CHECK(cuprim::c::guard([] {}) == CUPRIM_OK); }).join();
  CHECK_CONTAINS(cuprim::c::last_error(), "cudaMemcpy(");
  CHECK(cuprim::c::guard([] {}) == 0);
  CHECK(cuprim::c::last_error() == std::string());
}

CPU_TEST("a foreign array is checked") {
  int items[2] = {};
  const auto fault = [](auto* data, auto size) {
    return test::message_of<cuprim::argument_error>([&] { cuprim::c::array(data, size); });
  };
  CHECK_CONTAINS(fault(items, -1), "an array of -1 elements cannot exist");
  CHECK_CONTAINS(fault(items, INT64_MAX), "cannot exist");
  CHECK_CONTAINS(fault(static_cast<int*>(nullptr), 1), "is null");
  CHECK_CONTAINS(fault(reinterpret_cast<int*>(reinterpret_cast<char*>(items) + 1), 1),
                 "misaligned");
  CHECK_NOTHROW(cuprim::c::array(static_cast<int*>(nullptr), 0));
  CHECK(!cuprim::c::is_device_pointer(items));
}

GPU_TEST("dispatch tells host arrays from device arrays") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  int host = 0;
  cuprim::device_buffer<int> device(gpu, 2);
  cuprim::pinned_buffer<int> pinned(gpu, 1);
  cuprim::managed_buffer<int> managed(gpu, 1);
  const auto runs_on_stream = [&](int* first, int* second, int second_size) {
    bool on_stream = false;
    const auto note = [&]([[maybe_unused]] const auto& ex, auto /*first*/, auto /*second*/) {
      if constexpr (test::is_gpu<std::decay_t<decltype(ex)>>)
        on_stream = ex.stream() == stream.get();
    };
    cuprim::c::dispatch(cuprim::cpu{}, stream.get(), note, cuprim::c::array(first, 1),
                        cuprim::c::array(second, second_size));
    return on_stream;
  };
  CHECK(!runs_on_stream(&host, pinned.data(), 1));
  CHECK(runs_on_stream(device.data() + 1, managed.data(), 1));
  CHECK(runs_on_stream(device.data(), nullptr, 0));
  CHECK_THROWS_AS(runs_on_stream(&host, device.data(), 1), cuprim::argument_error);
}

GPU_TEST("dispatch gives its resource to the gpu") {
  struct exhausted {
    static void* allocate(std::size_t /*bytes*/, cudaStream_t /*stream*/) { return nullptr; }
    static void deallocate(void* /*memory*/, std::size_t /*bytes*/, cudaStream_t /*stream*/) {}
  } resource;
  cuprim::device_buffer<int> device(cuprim::gpu{}, 1);
  const auto allocate = []([[maybe_unused]] const auto& ex, auto /*items*/) {
    if constexpr (test::is_gpu<std::decay_t<decltype(ex)>>) cuprim::device_buffer<int>(ex, 1);
  };
  const auto items = cuprim::c::array(device.data(), 1);
  CHECK_NOTHROW(cuprim::c::dispatch(cuprim::cpu{}, nullptr, allocate, items));
  CHECK_THROWS_AS(cuprim::c::dispatch(cuprim::cpu{}, nullptr, resource, allocate, items),
                  cuprim::out_of_memory);
}
