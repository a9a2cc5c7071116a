// Which device is current, and what is kept for each.
#pragma once

#include <cuda_runtime_api.h>

#include <cuprim/core/error.hpp>
#include <cuprim/runtime/detail/at_unload.hpp>
#include <cuprim/runtime/detail/context.hpp>
#include <cuprim/runtime/detail/device_limits.hpp>
#include <cuprim/runtime/detail/memory_pool.hpp>
#include <mutex>

namespace cuprim::detail {

/// Makes a device current for a scope. It does not throw: if it fails, so does the next call.
class device_guard {
 public:
  CUPRIM_DETAIL_COMPILE_ONCE CUPRIM_DETAIL_LOCAL explicit device_guard(int device) noexcept
      : scope_(is_current(device) ? nullptr : primary_context(device)) {}

 private:
  static bool is_current(int device) noexcept {
    int current = device;
    detail::discard(cudaGetDevice(&current));
    return current == device;
  }

  context_scope scope_;
};

/// What CUDA knows of the memory at `address`. With no GPU or driver, all memory is unregistered.
/// Any other failure throws, since the memory might then be a GPU's.
inline cudaPointerAttributes attributes_of(const void* address) {
  cudaPointerAttributes attributes{};
  const cudaError_t status = cudaPointerGetAttributes(&attributes, address);
  if (!detail::discard(status)) return attributes;
  if (status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary ||
      status == cudaErrorNoDevice) {
    return {};
  }
  detail::throw_cuda_error(status, {"cannot tell whether an array is on the host or on a GPU"});
}

inline bool is_ordinary_host_memory(const void* address) {
  return attributes_of(address).type == cudaMemoryTypeUnregistered;
}

inline int current_device() {
  int device = 0;
  const cudaError_t status = cudaGetDevice(&device);
  if (status != cudaSuccess) detail::throw_cuda_error(status, {"no usable GPU"});
  return device;
}

inline unsigned device_attribute(int device, cudaDeviceAttr which) {
  int value = 0;
  CUPRIM_CHECK(cudaDeviceGetAttribute(&value, which, device));
  return static_cast<unsigned>(value);
}

/// Never destroyed, so that buffers can be used and freed after main() returns.
class device_state {
 public:
  CUPRIM_DETAIL_COMPILE_ONCE CUPRIM_DETAIL_LOCAL static device_state& of(int device) {
    const std::lock_guard<std::mutex> lock(all().mutex);
    for (device_state* state = all().first; state != nullptr; state = state->next_) {
      if (state->ordinal == device) return *state;
    }
    static const at_unload<close_pools> closer;
    return *(all().first = new device_state(device, all().first));
  }

  const int ordinal;
  const device_limits limits;
  memory_pool pool;

 private:
  struct list {
    std::mutex mutex;
    device_state* first = nullptr;
  };

  CUPRIM_DETAIL_COLD device_state(int device, device_state* next)
      : ordinal(device),
        limits{detail::device_attribute(device, cudaDevAttrMultiProcessorCount),
               detail::device_attribute(device, cudaDevAttrMaxSharedMemoryPerBlockOptin),
               detail::device_attribute(device, cudaDevAttrL2CacheSize),
               detail::device_attribute(device, cudaDevAttrComputeCapabilityMajor) >= 9},
        pool(device),
        next_(next) {}

  CUPRIM_DETAIL_LOCAL static list& all() {
    static list& states = *new list;
    return states;
  }

  CUPRIM_DETAIL_LOCAL static void close_pools() noexcept {
    const std::lock_guard<std::mutex> lock(all().mutex);
    for (device_state* state = all().first; state != nullptr; state = state->next_)
      state->pool.close();
  }

  device_state* const next_;
};

}  // namespace cuprim::detail
