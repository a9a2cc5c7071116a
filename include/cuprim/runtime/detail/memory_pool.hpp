// The default resource: a private stream-ordered pool that keeps what is freed.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cuprim/core/error.hpp>
#include <cuprim/runtime/detail/capture.hpp>
#include <cuprim/runtime/detail/context.hpp>

namespace cuprim::detail {

/// The pool is made at the first allocation, so a GPU that has none works with another resource.
class memory_pool {
 public:
  explicit memory_pool(int device) : device_(device) {}

  void* allocate(std::size_t bytes, cudaStream_t stream) {
    void* memory = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, handle(), stream);
    if (status != cudaSuccess) {
      detail::throw_cuda_error(status, {"cannot allocate ", bytes, " bytes on the GPU"});
    }
    return memory;
  }

  /// A capture can free only what it has itself allocated.
  static void deallocate(void* memory, std::size_t /*bytes*/, cudaStream_t stream) noexcept {
    const outside_capture relaxed;
    if (detail::discard(cudaFreeAsync(memory, stream)) && detail::is_capturing(stream)) {
      orphan::leave_to_graph(memory, stream,
                             [](void* left, cudaStream_t on) noexcept { deallocate(left, 0, on); });
    }
  }

  void trim() const {
    if (cudaMemPool_t pool = handle_) CUPRIM_CHECK(cudaMemPoolTrimTo(pool, 0));
  }

  /// Gives the memory back as soon as none is in use. A later allocation makes a new pool.
  void close() noexcept {
    // Through the driver, since the runtime would first make a context if the thread had none.
    if (cudaMemPool_t pool = handle_.exchange(nullptr)) driver_api::get().destroy_pool(pool);
  }

 private:
  cudaMemPool_t handle() {
    cudaMemPool_t pool = handle_;
    if (pool != nullptr) return pool;
    cudaMemPool_t fresh = create();
    if (handle_.compare_exchange_strong(pool, fresh)) return fresh;
    driver_api::get().destroy_pool(fresh);
    return pool;
  }

  CUPRIM_DETAIL_COLD cudaMemPool_t create() const {
    const outside_capture relaxed;
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device_;
    cudaMemPool_t pool = nullptr;
    const cudaError_t status = cudaMemPoolCreate(&pool, &properties);
    if (status != cudaSuccess) {
      detail::throw_cuda_error(status, {"cannot make a memory pool on GPU ", device_,
                                        "; give the executor a resource of your own"});
    }
    std::uint64_t keep_everything = UINT64_MAX;
    CUPRIM_CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything));
    return pool;
  }

  int device_;
  std::atomic<cudaMemPool_t> handle_{nullptr};
};

}  // namespace cuprim::detail
