#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cuda_runtime_api.h>

#include <cuprim/runtime/event.hpp>
#include <cuprim/runtime/gpu.hpp>

namespace cuprim {

/// Times the work queued on one stream, by the GPU's own clock. It starts when it is made.
class timer {
 public:
  explicit timer(const gpu& executor) : timer(executor, detail::device_guard(executor.device())) {}

  /// Starts again from this point in the stream.
  void start() {
    const detail::device_guard guard(executor_.device());
    start_.record(executor_.stream());
    stopped_ = false;
  }

  /// Ends the interval at this point in the stream. Does not wait.
  void stop() {
    mark_end();
    stopped_ = true;
  }

  /// The time from the start to the stop or, if there was none, to here. Waits for that work.
  [[nodiscard]] double seconds() {
    if (!stopped_) mark_end();
    end_.sync();
    float milliseconds = 0;
    CUPRIM_CHECK(cudaEventElapsedTime(&milliseconds, start_.get(), end_.get()));
    return 1e-3 * milliseconds;
  }

 private:
  // The guard lasts while the events are made, so that they belong to the executor's device.
  timer(const gpu& executor, const detail::device_guard& /*guard*/) : executor_(executor) {
    start();
  }

  void mark_end() {
    const detail::device_guard guard(executor_.device());
    end_.record(executor_.stream());
  }

  gpu executor_;
  event start_{cudaEventDefault};
  event end_{cudaEventDefault};
  bool stopped_ = false;
};

}  // namespace cuprim
