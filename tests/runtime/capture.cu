// Copies and buffers while a stream is being captured.
#include <chrono>
#include <optional>
#include <thread>

#include "support/gpu_tools.hpp"

namespace {

bool is_allocated(const void* memory) {
  cudaPointerAttributes attributes{};
  CUPRIM_CHECK(cudaPointerGetAttributes(&attributes, memory));
  return attributes.type != cudaMemoryTypeUnregistered;
}

template <template <class> class Buffer>
void check_graph_keeps_buffer() {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  gpu.trim();
  std::optional<Buffer<int>> source(std::in_place, gpu, 1 << 24, 42);
  const void* const memory = source->data() + (1 << 23);
  cuprim::device_buffer<int> out(gpu, 1, 0);
  {
    const test::graph work(gpu, [&] {
      cuprim::copy(gpu, source->subspan(0, 1), out);
      source.reset();
    });
    gpu.trim();
    work.replay();
    CHECK_SAME(out.to_host(), {42});
  }
  out = cuprim::device_buffer<int>(gpu, 0);
  // The driver tells of a graph's end from a thread of its own.
  for (int tries = 0; tries < 200 && is_allocated(memory); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    gpu.trim();
  }
  CHECK(!is_allocated(memory));
}

}  // namespace

GPU_TEST("a graph does not copy from ordinary host memory, or wait") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  const cuprim::pinned_buffer<int> pinned(gpu, {1, 2});
  cuprim::device_buffer<int> items(gpu, 2, 0);
  std::vector<int> host(2);
  const test::graph work(gpu, [&] {
    CHECK_THROWS_AS(cuprim::copy(gpu, std::vector<int>{3, 4}, items), cuprim::argument_error);
    CHECK_THROWS_AS(cuprim::device_buffer<int>(gpu, {3, 4}), cuprim::argument_error);
    CHECK_THROWS_AS(static_cast<void>(items.to_host()), cuprim::argument_error);
    cuprim::copy(gpu, pinned, items);
    cuprim::copy(gpu, items, host);
  });
  work.replay();
  gpu.sync();
  CHECK_SAME(host, {1, 2});
}

GPU_TEST("a buffer that is destroyed during a capture lasts as long as the graph") {
  check_graph_keeps_buffer<cuprim::device_buffer>();
  check_graph_keeps_buffer<cuprim::pinned_buffer>();
  check_graph_keeps_buffer<cuprim::managed_buffer>();
}
