#include "support/gpu_tools.hpp"
#include "support/test.hpp"

namespace {

__global__ void count_threads(cuprim::device_span<std::size_t> total, std::size_t each) {
  cuprim::atomic_add(total.data(), each);
}

__global__ void use_shared(int* out, int words) {
  extern __shared__ int dynamic[];
  __shared__ volatile int fixed[1024];
  fixed[0] = 1;
  dynamic[words - 1] = words;
  *out = dynamic[words - 1] + fixed[0];
}

}  // namespace

GPU_TEST("launch takes any shape, and converts arguments") {
  const cuprim::gpu gpu;
  cuprim::device_buffer<std::size_t> total(gpu, 1, 0);
  cuprim::launch(gpu, {{2, 3, 4}, dim3(5, 6)}, count_threads, total, 1);
  cuprim::launch(gpu, {std::size_t{7}, 32}, count_threads, total.span(), short{1000});
  cuprim::launch(gpu, {0, 32}, count_threads, total, 1);
  CHECK(total.to_host()[0] == 720 + 224'000);
}

GPU_TEST("launch asks for large shared memory") {
  const cuprim::gpu gpu;
  cuprim::device_buffer<int> out(gpu, 1);
  for (const int words : {100, 12'000, 15'000}) {
    cuprim::launch(gpu, {1, 1, words * sizeof(int)}, use_shared, out.data(), words);
    CHECK(out.to_host()[0] == words + 1);
  }
}

GPU_TEST("a refused launch says why, and spoils no later one") {
  const cuprim::gpu gpu;
  cuprim::device_buffer<std::size_t> total(gpu, 1, 0);
  const auto launch = [&](const cuprim::launch_config& config) {
    cuprim::launch(gpu, config, count_threads, total, 1);
  };
  CHECK_CONTAINS(test::message_of<cuprim::cuda_error>([&] { launch({1, 2048}); }), "2048");
  CHECK_THROWS_AS(launch({1, 1, 1 << 30}), cuprim::cuda_error);
  CHECK_THROWS_AS(launch({(1ULL << 32U) + 1, 1}), cuprim::argument_error);
  CHECK_THROWS_AS(launch({-1, 1}), cuprim::argument_error);
  CHECK(cudaGetLastError() == cudaSuccess);

  REQUIRE(cudaSetDevice(-1) != cudaSuccess);  // the user's own failure, left pending
  launch({1, 1});
  CHECK(total.to_host()[0] == 1);
  static_cast<void>(cudaGetLastError());
}

GPU_TEST("an event orders one stream after another") {
  const cuprim::stream producer;
  const cuprim::stream consumer;
  cuprim::device_buffer<int> value(cuprim::gpu{producer}, 1, 0);
  cuprim::event produced;
  test::keep_busy(value.executor());
  cuprim::fill(value.executor(), value, 5);
  produced.record(producer);
  consumer.wait(produced);
  CHECK(cuprim::device_buffer<int>(cuprim::gpu{consumer}, value).to_host()[0] == 5);
  CHECK(produced.done());
}
