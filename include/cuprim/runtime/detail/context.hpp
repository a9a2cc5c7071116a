// The few things about CUDA contexts that only the driver can tell or do. Its functions are fetched
// through the runtime, so that programs need neither the driver's library nor its header.
#pragma once

#include <cuda_runtime_api.h>

#include <cuprim/core/error.hpp>

namespace cuprim::detail {

/// The driver's `CUcontext`.
using context_handle = struct opaque_context*;

/// Calls a driver function by name. With no driver, the call fails.
template <class... Parameters>
class driver_function {
 public:
  CUPRIM_DETAIL_COMPILE_ONCE CUPRIM_DETAIL_LOCAL explicit driver_function(
      const char* name) noexcept {
#if CUDART_VERSION >= 12050
    detail::discard(cudaGetDriverEntryPointByVersion(name, &address_, 12000, cudaEnableDefault));
#else
    discard(cudaGetDriverEntryPoint(name, &address_, cudaEnableDefault));
#endif
  }

  /// Whether the call succeeded.
  bool operator()(Parameters... arguments) const noexcept {
    return address_ != nullptr &&
           reinterpret_cast<int (*)(Parameters...)>(address_)(arguments...) == 0;
  }

 private:
  void* address_ = nullptr;
};

struct driver_api {
  CUPRIM_DETAIL_COMPILE_ONCE CUPRIM_DETAIL_LOCAL static const driver_api& get() noexcept {
    static const driver_api functions;
    return functions;
  }

  driver_function<context_handle*> current_context{"cuCtxGetCurrent"};
  driver_function<context_handle> push_context{"cuCtxPushCurrent"};
  driver_function<context_handle*> pop_context{"cuCtxPopCurrent"};
  driver_function<int*, int> device{"cuDeviceGet"};
  driver_function<context_handle*, int> retain{"cuDevicePrimaryCtxRetain"};
  driver_function<int> release{"cuDevicePrimaryCtxRelease"};
  driver_function<void*, int, const void*> pointer_attribute{"cuPointerGetAttribute"};
  driver_function<cudaMemPool_t> destroy_pool{"cuMemPoolDestroy"};
};

/// Null if the thread has none yet.
inline context_handle current_context() noexcept {
  context_handle context = nullptr;
  driver_api::get().current_context(&context);
  return context;
}

/// The context that the runtime uses for `device`, or null if there is none to be had.
inline context_handle primary_context(int device) noexcept {
  const driver_api& driver = driver_api::get();
  int handle = 0;
  context_handle context = nullptr;
  // The runtime keeps a reference of its own from here on, so the context outlives this one.
  if (detail::discard(cudaInitDevice(device, 0, 0)) || !driver.device(&handle, device))
    return nullptr;
  if (driver.retain(&context, handle)) driver.release(handle);
  return context;
}

/// Makes a context current for a scope, unless it is null. Afterwards the thread has exactly what
/// it had before, be that a user's own context or none; `cudaSetDevice` could restore neither.
class context_scope {
 public:
  explicit context_scope(context_handle context) noexcept
      : pushed_(context != nullptr && driver_api::get().push_context(context)) {}
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;
  ~context_scope() {
    context_handle popped = nullptr;
    if (pushed_) driver_api::get().pop_context(&popped);
  }

 private:
  bool pushed_;
};

/// Tells whether an allocation still exists. `cudaDeviceReset`, or the end of a user's own context,
/// frees pinned memory under its owner, and a later allocation may get the same address.
class allocation_witness {
 public:
  allocation_witness() = default;
  explicit allocation_witness(const void* memory) noexcept : memory_(memory), id_(id_at(memory)) {}

  [[nodiscard]] bool is_alive() const noexcept {
    return memory_ != nullptr && id_at(memory_) == id_;
  }

 private:
  /// The driver never gives two allocations the same one.
  static unsigned long long id_at(const void* memory) noexcept {
    constexpr int buffer_id = 7;  // CU_POINTER_ATTRIBUTE_BUFFER_ID
    unsigned long long id = 0;
    driver_api::get().pointer_attribute(&id, buffer_id, memory);
    return id;
  }

  const void* memory_ = nullptr;
  unsigned long long id_ = 0;
};

}  // namespace cuprim::detail
