#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cuda_runtime_api.h>

#include <cuprim/core/error.hpp>
#include <cuprim/runtime/detail/unique_handle.hpp>

namespace cuprim {

/// Owns a CUDA event on the current device. Move-only. Members throw `cuda_error`.
class event {
 public:
  /// `flags` are those of cudaEventCreateWithFlags. Use `timer` to measure time.
  explicit event(unsigned flags) {
    cudaEvent_t handle = nullptr;
    CUPRIM_CHECK(cudaEventCreateWithFlags(&handle, flags));
    handle_.reset(handle);
  }
  event() : event(cudaEventDisableTiming) {}

  [[nodiscard]] cudaEvent_t get() const noexcept { return handle_.get(); }

  /// Marks the work that is in `stream` now.
  void record(cudaStream_t stream) { CUPRIM_CHECK(cudaEventRecord(get(), stream)); }

  /// Waits for the marked work.
  void sync() const { CUPRIM_CHECK(cudaEventSynchronize(get())); }

  /// Whether the marked work is done. Never waits.
  [[nodiscard]] bool done() const {
    const cudaError_t status = cudaEventQuery(get());
    if (status != cudaSuccess && status != cudaErrorNotReady) {
      detail::throw_cuda_error(status, {"cudaEventQuery failed"});
    }
    return status == cudaSuccess;
  }

 private:
  detail::unique_handle<cudaEvent_t, cudaEventDestroy> handle_;
};

}  // namespace cuprim
