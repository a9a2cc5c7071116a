#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cuda_runtime_api.h>

#include <cuprim/core/error.hpp>
#include <cuprim/core/span.hpp>
#include <cuprim/runtime/detail/device.hpp>
#include <cuprim/runtime/detail/error_slot.hpp>
#include <cuprim/runtime/detail/per_thread_stream.hpp>
#include <cuprim/runtime/resource.hpp>
#include <memory>

namespace cuprim {

/// The number of usable GPUs: 0 with no driver or no device.
inline int gpu_count() noexcept {
  int count = 0;
  return detail::discard(cudaGetDeviceCount(&count)) ? 0 : count;
}

/// Runs algorithms on device data, asynchronously on one stream of the device that was current
/// when it was made. It is a handle: copies are cheap, and share one slot for an `index_error`.
/// Constructors throw `cuda_error` if there is no GPU.
class gpu {
 public:
  static constexpr detail::space memory_space = detail::space::device;

  /// On the default stream.
  CUPRIM_DETAIL_LOCAL gpu() : gpu(cudaStream_t{}) {}
  CUPRIM_DETAIL_LOCAL explicit gpu(cudaStream_t stream)
      : gpu(stream, detail::device_state::of(detail::current_device()).pool) {}
  /// Buffers and scratch memory come from `resource` in place of the default pool.
  CUPRIM_DETAIL_LOCAL gpu(cudaStream_t stream, const resource_ref& resource)
      : device_(&detail::device_state::of(detail::current_device())),
        stream_(stream),
        resource_(resource),
        errors_(std::make_shared<detail::error_slot>()) {}

  // A move is a copy, so that no handle is ever left unusable.
  gpu(const gpu&) = default;
  gpu& operator=(const gpu&) = default;

  [[nodiscard]] int device() const noexcept { return device_->ordinal; }
  [[nodiscard]] int multiprocessors() const noexcept {
    return static_cast<int>(device_->limits.multiprocessors);
  }
  [[nodiscard]] cudaStream_t stream() const noexcept { return stream_; }
  [[nodiscard]] resource_ref resource() const noexcept { return resource_; }

  /// Waits for the stream. Throws `cuda_error` if its work failed, else as `check`.
  void sync() const {
    wait();
    errors_->throw_if_reported();
  }

  /// Throws `index_error` if a kernel has met an invalid index since the last throw. Never waits.
  /// The parentheses hide its name from a macro `check`, which Unreal and Apple define.
  void(check)() const { errors_->throw_if_reported(); }

  /// Waits for the stream, then returns the default pool's unused memory to the driver.
  void trim() const {
    wait();
    wait();  // for the frees of what graphs had kept
    device_->pool.trim();
  }

 private:
  friend struct detail::gpu_internals;

  void wait() const {
    const detail::device_guard guard(device());
    CUPRIM_CHECK(cudaStreamSynchronize(stream_));
    detail::orphan::collect(stream_);
  }

  detail::device_state* device_;
  cudaStream_t stream_;
  resource_ref resource_;
  std::shared_ptr<detail::error_slot> errors_;
  const detail::plan_overrides* overrides_ = nullptr;
};

namespace detail {

struct gpu_internals {
  static const device_limits& limits(const gpu& executor) { return executor.device_->limits; }

  /// What scatters plan by: the device's own limits, unless the executor is from `overridden`.
  static plan_overrides planning(const gpu& executor) {
    return executor.overrides_ != nullptr ? *executor.overrides_ : plan_overrides{limits(executor)};
  }
  static gpu overridden(gpu executor, const plan_overrides& overrides) {
    executor.overrides_ = &overrides;
    return executor;
  }

  static bool uses_default_pool(const gpu& executor) {
    return executor.resource_.resource_.get() == &executor.device_->pool;
  }

  /// Frees memory from the executor's resource. A caching allocator would take every thread's own
  /// stream for the same one, and hand the memory to another thread while this one's kernels run.
  static void deallocate(const gpu& executor, void* memory, std::size_t bytes) noexcept {
    cudaStream_t stream = executor.stream_;
    if (detail::is_per_thread(stream) && !uses_default_pool(executor) &&
        !detail::is_capturing(stream)) {
      detail::discard(cudaStreamSynchronize(stream));
    }
    executor.resource_.deallocate(memory, bytes, stream);
  }

  /// `sync`, but leaving an `index_error` for the user's own next check.
  static void wait(const gpu& executor) { executor.wait(); }
  static index_reporter reporter(const gpu& executor) {
    const device_guard guard(executor.device());
    return executor.errors_->reporter(executor.stream_);
  }
};

}  // namespace detail
}  // namespace cuprim
