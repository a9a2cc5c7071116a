#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cuda_runtime_api.h>

#include <cuprim/core/span.hpp>
#include <cuprim/runtime/gpu.hpp>
#include <cuprim/runtime/resource.hpp>
#include <type_traits>

namespace cuprim {
namespace detail {
class fed_gpu;
}  // namespace detail

/// Runs algorithms on host data, on the GPU that was current when it was made, and returns when
/// they are done. Inputs cross in chunks, so they may exceed the GPU's memory. Functions run on the
/// GPU. It is cheap to make and to copy, and threads may share one. Constructors throw `cuda_error`
/// if there is no GPU.
class staged {
 public:
  static constexpr detail::space memory_space = detail::space::host;

  staged() = default;
  /// GPU memory comes from `resource` in place of the default pool.
  explicit staged(const resource_ref& resource) : gpu_(cudaStream_t{}, resource) {}

  [[nodiscard]] int device() const noexcept { return gpu_.device(); }

  /// There is never anything to wait for. It lets one template serve every executor.
  void sync() const noexcept {}

 private:
  friend class detail::fed_gpu;

  gpu gpu_;  // for its device and resource
};

namespace detail {

/// What runs one call on `staged`: a `gpu` with its outputs and scratch in device memory, but its
/// inputs still on the host. It has its own error slot, and the calling thread's own stream.
class fed_gpu : public gpu {
 public:
  explicit fed_gpu(const staged& executor) : fed_gpu(executor.gpu_) {}
  explicit fed_gpu(const gpu& like) : fed_gpu(like, device_guard(like.device())) {}

 private:
  fed_gpu(const gpu& like, const device_guard& /*guard*/)
      : gpu(cudaStreamPerThread, like.resource()) {}
};

/// What a call runs on, made from the executor that it was given.
template <class Executor>
using runner_for = std::conditional_t<std::is_same_v<Executor, staged>, fed_gpu, const Executor&>;

}  // namespace detail
}  // namespace cuprim
