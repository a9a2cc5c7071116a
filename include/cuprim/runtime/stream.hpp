#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cuda_runtime_api.h>

#include <cuprim/core/error.hpp>
#include <cuprim/runtime/detail/unique_handle.hpp>
#include <cuprim/runtime/event.hpp>

namespace cuprim {

/// Owns a non-blocking CUDA stream on the current device. Move-only. Members throw `cuda_error`.
class stream {
 public:
  stream() {
    cudaStream_t handle = nullptr;
    CUPRIM_CHECK(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking));
    handle_.reset(handle);
  }

  [[nodiscard]] cudaStream_t get() const noexcept { return handle_.get(); }
  operator cudaStream_t() const& noexcept { return get(); }
  /// A temporary stream would be gone before its work began.
  operator cudaStream_t() const&& = delete;

  /// Waits for the work in the stream.
  void sync() const { CUPRIM_CHECK(cudaStreamSynchronize(get())); }

  /// Makes later work in the stream wait for `marked`. The host does not wait.
  void wait(const event& marked) const { CUPRIM_CHECK(cudaStreamWaitEvent(get(), marked.get())); }

 private:
  detail::unique_handle<cudaStream_t, cudaStreamDestroy> handle_;
};

}  // namespace cuprim
