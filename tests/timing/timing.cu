// These check only what must hold on any machine under any load.
#include <chrono>
#include <thread>

#include "support/gpu_tools.hpp"
#include "support/test.hpp"

GPU_TEST("a timer read at once waits") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  cuprim::timer clock(gpu);
  test::keep_busy(gpu);
  CHECK(clock.seconds() > 0.01);
  CHECK(cudaStreamQuery(stream) == cudaSuccess);

  clock.stop();
  const double stopped = clock.seconds();
  test::keep_busy(gpu);
  CHECK(clock.seconds() == stopped);
}

CPU_TEST("measure reports the time of one call") {
  cuprim::measure_options options;
  options.time_limit = 0.05;
  std::size_t calls = 0;
  const auto nap = [&] {
    ++calls;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  };
  const cuprim::measurement result = cuprim::measure(cuprim::cpu{}, nap, options);
  CHECK(result.minimum >= 200e-6);
  CHECK(result.seconds >= result.minimum);
  CHECK(result.spread >= 0);
  CHECK(calls > result.count);

  options.tolerance = -1;
  CHECK_THROWS_AS(cuprim::measure(cuprim::cpu{}, nap, options), cuprim::argument_error);
}

CPU_TEST("sampling doubles its batches, then stops when they agree") {
  std::vector<std::size_t> batches;
  const auto result =
      cuprim::detail::sample({1e-3, 0.01, 1e9, false}, true, [&](std::size_t calls) {
        batches.push_back(calls);
        return 0x1p-12 * static_cast<double>(calls);
      });
  CHECK_SAME(batches, {1, 1, 2, 4, 8, 8, 8, 8, 8});
  CHECK(result.seconds == 0x1p-12);
  CHECK(result.count == 5);
}

GPU_TEST("measure times work on the GPU, with and without a flush") {
  const cuprim::gpu gpu;
  for (const bool flush : {false, true}) {
    const auto result =
        cuprim::measure(gpu, [&] { test::keep_busy(gpu); }, {1e-3, 0.01, 0.1, flush});
    CHECK(result.minimum > 0.01);
    CHECK(result.count >= 1);
  }
}
