// What the process keeps for each device: its limits and the default memory pool.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <cuprim/core/error.hpp>
#include <mutex>

namespace cuprim::detail {

/// Makes a device current for a scope. It does not throw: if it fails, so does the next call.
class device_guard {
 public:
  explicit device_guard(int device) noexcept : previous_(device), device_(device) {
    discard(cudaGetDevice(&previous_));
    if (previous_ != device_) discard(cudaSetDevice(device_));
  }
  device_guard(const device_guard&) = delete;
  device_guard& operator=(const device_guard&) = delete;
  ~device_guard() {
    if (previous_ != device_) discard(cudaSetDevice(previous_));
  }

 private:
  int previous_;
  int device_;
};

/// Allows set-up calls while a graph is being captured, which they would otherwise invalidate.
class outside_capture {
 public:
  outside_capture() noexcept { discard(cudaThreadExchangeStreamCaptureMode(&mode_)); }
  outside_capture(const outside_capture&) = delete;
  outside_capture& operator=(const outside_capture&) = delete;
  ~outside_capture() { discard(cudaThreadExchangeStreamCaptureMode(&mode_)); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

inline bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  CUPRIM_CHECK(cudaStreamIsCapturing(stream, &capture));
  return capture != cudaStreamCaptureStatusNone;
}

/// What CUDA knows of the memory at `address`. With no GPU, all memory is unregistered.
inline cudaPointerAttributes attributes_of(const void* address) noexcept {
  cudaPointerAttributes attributes{};
  const cudaError_t status = cudaPointerGetAttributes(&attributes, address);
  discard(status);
  return status == cudaSuccess ? attributes : cudaPointerAttributes{};
}

inline int current_device() {
  int device = 0;
  const cudaError_t status = cudaGetDevice(&device);
  if (status != cudaSuccess) throw_cuda_error(status, {"no usable GPU"});
  return device;
}

class device_state {
 public:
  /// States are never destroyed, so that buffers can be freed after main() returns.
  static device_state& of(int device) {
    static std::mutex& mutex = *new std::mutex;
    static device_state* first = nullptr;
    const std::lock_guard<std::mutex> lock(mutex);
    for (device_state* state = first; state != nullptr; state = state->next_) {
      if (state->ordinal == device) return *state;
    }
    return *(first = new device_state(device, first));
  }

  [[gnu::cold]] device_state(int device, device_state* next)
      : ordinal(device),
        multiprocessors(attribute(cudaDevAttrMultiProcessorCount)),
        max_shared_bytes(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)),
        l2_bytes(attribute(cudaDevAttrL2CacheSize)),
        next_(next) {
    const outside_capture relaxed;
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device;
    CUPRIM_CHECK(cudaMemPoolCreate(&pool_, &properties));
    std::uint64_t keep_everything = UINT64_MAX;
    CUPRIM_CHECK(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep_everything));
  }

  void* allocate(std::size_t bytes, cudaStream_t stream) const {
    void* memory = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool_, stream);
    if (status != cudaSuccess) {
      throw_cuda_error(status, {"cannot allocate ", bytes, " bytes on the GPU"});
    }
    return memory;
  }

  static void deallocate(void* memory, std::size_t /*bytes*/, cudaStream_t stream) noexcept {
    discard(cudaFreeAsync(memory, stream));
  }

  void trim() const { CUPRIM_CHECK(cudaMemPoolTrimTo(pool_, 0)); }

  const int ordinal;
  const unsigned multiprocessors;
  const unsigned max_shared_bytes;  // for one block
  const unsigned l2_bytes;

 private:
  [[nodiscard]] unsigned attribute(cudaDeviceAttr which) const {
    int value = 0;
    CUPRIM_CHECK(cudaDeviceGetAttribute(&value, which, ordinal));
    return static_cast<unsigned>(value);
  }

  device_state* const next_;
  cudaMemPool_t pool_ = nullptr;
};

}  // namespace cuprim::detail
