// Checked kernel launches.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cuda_runtime_api.h>

#include <climits>
#include <cstddef>
#include <cuprim/core/config.hpp>
#include <cuprim/core/detail/number.hpp>
#include <cuprim/core/error.hpp>
#include <cuprim/runtime/detail/call_range.hpp>
#include <cuprim/runtime/gpu.hpp>
#include <type_traits>
#include <utility>

namespace cuprim {
namespace detail {

/// A dim3 that takes any integers, and throws `argument_error` where dim3 would truncate.
struct extent {
  template <class X, class Y = int, class Z = int,
            std::enable_if_t<std::is_convertible_v<X, std::size_t>, int> = 0>
  extent(X nx, Y ny = 1, Z nz = 1) : x(narrow(nx)), y(narrow(ny)), z(narrow(nz)) {}
  extent(dim3 size) : x(size.x), y(size.y), z(size.z) {}

  operator dim3() const { return {x, y, z}; }

  unsigned x, y, z;

 private:
  template <class Count>
  static unsigned narrow(Count count) {
    if (static_cast<std::size_t>(count) <= INT_MAX) return static_cast<unsigned>(count);
    throw_argument_error(
        {"launch: ", static_cast<long long>(count), " is not a possible dimension"});
  }
};

}  // namespace detail

/// `grid` and `block` each take an integer, a dim3 or `{x, y, z}`.
struct launch_config {
  template <class Bytes = std::size_t>
  launch_config(detail::extent grid_size, detail::extent block_size, Bytes shared = 0)
      : grid(grid_size), block(block_size), shared_bytes(static_cast<std::size_t>(shared)) {}

  detail::extent grid;
  detail::extent block;
  std::size_t shared_bytes;  // dynamic shared memory
};

namespace detail {

[[noreturn]] CUPRIM_DETAIL_COLD inline void throw_launch_error(cudaError_t code,
                                                               const gpu& executor,
                                                               const launch_config& config) {
  cudaDeviceProp card{};
  if (code == cudaErrorNoKernelImageForDevice &&
      cudaGetDeviceProperties(&card, executor.device()) == cudaSuccess) {
    detail::throw_cuda_error(
        code,
        {"this program has no code for the ", card.name, "; compile it with -arch=sm_", card.major,
         card.minor, ", or add ", card.major, card.minor, " to CMAKE_CUDA_ARCHITECTURES"});
  }
  const auto& [grid, block, shared_bytes] = config;
  detail::throw_cuda_error(
      code, {"cannot launch ", grid.x, " x ", grid.y, " x ", grid.z, " blocks of ", block.x, " x ",
             block.y, " x ", block.z, " threads with ", shared_bytes, " bytes of shared memory"});
}

inline namespace CUPRIM_DETAIL_COMPILER {

/// Kernels must ask for more than 48 KiB of shared memory. Asking for all there is keeps threads
/// that launch the same kernel from lowering each other's limit.
inline cudaError_t allow_shared_bytes(const gpu& executor, const void* kernel, std::size_t bytes) {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, kernel);
  if (status != cudaSuccess) return status;
  if (bytes <= static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes)) return cudaSuccess;
  const std::size_t most =
      gpu_internals::limits(executor).max_shared_bytes - attributes.sharedSizeBytes;
  if (bytes > most) return cudaErrorInvalidValue;
  return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                              static_cast<int>(most));
}

/// `sure_shared_bytes` is how much dynamic shared memory the kernel is known to get unasked.
template <class... Params>
void launch_converted(const gpu& executor, const launch_config& config,
                      std::size_t sure_shared_bytes, void (*kernel)(Params...),
                      non_deduced<Params>... arguments) {
  if (config.grid.x == 0 || config.grid.y == 0 || config.grid.z == 0) return;
  const device_guard guard(executor.device());
  const void* const entry = reinterpret_cast<const void*>(kernel);
  void* pointers[] = {static_cast<void*>(&arguments)..., nullptr};
  // The status comes from the calls themselves: cudaGetLastError might hold someone else's.
  cudaError_t status = cudaSuccess;
  if (config.shared_bytes > sure_shared_bytes)
    status = allow_shared_bytes(executor, entry, config.shared_bytes);
  if (status == cudaSuccess) {
    status = ::cudaLaunchKernel(entry, config.grid, config.block, pointers, config.shared_bytes,
                                executor.stream());
  }
  if (status != cudaSuccess) detail::throw_launch_error(status, executor, config);
}

/// For cuprim's own kernels, which have no static shared memory.
template <class... Params>
void launch_own(const gpu& executor, const launch_config& config, void (*kernel)(Params...),
                non_deduced<Params>... arguments) {
  detail::launch_converted(executor, config, 48 * 1024, kernel, arguments...);
}

/// An integer is widened here, since a literal that would convert quietly in a direct call is no
/// longer a constant. Anything else converts in the call, with whatever warning that deserves.
template <class Param, class Arg>
decltype(auto) passed_as(Arg&& argument) {
  if constexpr (is_integer<Param> && is_integer<std::decay_t<Arg>> &&
                sizeof(Param) >= sizeof(Arg)) {
    return static_cast<Param>(argument);
  } else {
    return std::forward<Arg>(argument);
  }
}

template <class... Dependent>
inline constexpr misuse check_cuda_compiler =
#ifdef __CUDACC__
    misuse::none;
#else
    unless(always_false<Dependent...>, misuse::no_cuda_compiler);
#endif

template <class... Dependent>
constexpr void require_cuda_compiler() {
  static_cast<void>(passes<check_cuda_compiler<Dependent...>>);
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace detail

inline namespace CUPRIM_DETAIL_COMPILER {

/// Queues `kernel(arguments...)` on the executor's stream; an empty grid does nothing. Arguments
/// convert as in a function call. Throws `cuda_error` if the launch is refused.
template <class... Params, class... Args>
void launch(const gpu& executor, const launch_config& config, void (*kernel)(Params...),
            Args&&... arguments) {
  using detail::misuse;
  if constexpr (detail::passes<detail::check_cuda_compiler<Params...>,
                               detail::unless(sizeof...(Params) == sizeof...(Args),
                                              misuse::kernel_arguments),
                               detail::unless(std::is_invocable_v<void (*)(Params...), Args...>,
                                              misuse::kernel_argument_type)>) {
    CUPRIM_DETAIL_CALL_RANGE("launch");
    detail::launch_converted(executor, config, 0, kernel,
                             detail::passed_as<Params>(std::forward<Args>(arguments))...);
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
