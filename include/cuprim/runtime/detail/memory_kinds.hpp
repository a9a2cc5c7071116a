// Where each kind of buffer gets its memory.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cuprim/core/span.hpp>
#include <cuprim/runtime/gpu.hpp>

namespace cuprim::detail {

struct pooled_memory {
  template <class T>
  using span = device_span<T>;

  static void* allocate(const gpu& executor, std::size_t bytes) {
    return executor.resource().allocate(bytes, executor.stream());
  }
  static void deallocate(const gpu& executor, void* memory, std::size_t bytes) noexcept {
    gpu_internals::deallocate(executor, memory, bytes);
  }
};

/// Pinned and managed memory is not stream-ordered, so it waits for the stream before it is freed.
template <cudaError_t (*Free)(void*)>
void wait_and_free(void* memory, cudaStream_t stream) noexcept {
  if (detail::is_capturing(stream))
    return orphan::leave_to_graph(memory, stream, wait_and_free<Free>);
  const outside_capture relaxed;  // of another stream
  detail::discard(cudaStreamSynchronize(stream));
  detail::discard(Free(memory));
}

struct pinned_memory {
  template <class T>
  using span = universal_span<T>;

  static void* allocate(const gpu& /*executor*/, std::size_t bytes) {
    void* memory = nullptr;
    CUPRIM_CHECK(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped));
    return memory;
  }
  static void deallocate(const gpu& executor, void* memory, std::size_t /*bytes*/) noexcept {
    detail::wait_and_free<cudaFreeHost>(memory, executor.stream());
  }
};

struct managed_memory {
  template <class T>
  using span = universal_span<T>;

  static void* allocate(const gpu& executor, std::size_t bytes) {
    // Without concurrent access, the host faults on managed memory while any kernel runs.
    if (detail::device_attribute(executor.device(), cudaDevAttrConcurrentManagedAccess) == 0) {
      CUPRIM_CHECK(cudaDeviceSynchronize());
    }
    void* memory = nullptr;
    CUPRIM_CHECK(cudaMallocManaged(&memory, bytes));
    return memory;
  }
  static void deallocate(const gpu& executor, void* memory, std::size_t /*bytes*/) noexcept {
    detail::wait_and_free<cudaFree>(memory, executor.stream());
  }
};

/// Repeats the `size` bytes of `value` through device memory with no kernel, so that host compilers
/// can do it, and with no host memory left to be read later, so that graphs can capture it.
inline void fill_by_copies(const gpu& executor, void* memory, std::size_t count, const void* value,
                           std::size_t size) {
  if (count == 0) return;
  const device_guard guard(executor.device());
  auto* const out = static_cast<unsigned char*>(memory);
  const auto* const bytes = static_cast<const unsigned char*>(value);
  std::size_t alike = 1;
  while (alike < size && bytes[alike] == bytes[0]) ++alike;

  constexpr std::size_t seed_elements = 16384;
  const std::size_t seeded = alike == size ? count : lesser(count, seed_elements);
  CUPRIM_CHECK(cudaMemsetAsync(out, bytes[0], seeded * size, executor.stream()));
  for (std::size_t i = alike; i < size; ++i) {
    if (bytes[i] == bytes[0]) continue;
    CUPRIM_CHECK(cudaMemset2DAsync(out + i, size, bytes[i], 1, seeded, executor.stream()));
  }
  for (std::size_t done = seeded; done < count; done *= 2) {
    CUPRIM_CHECK(cudaMemcpyAsync(out + done * size, out, lesser(done, count - done) * size,
                                 cudaMemcpyDeviceToDevice, executor.stream()));
  }
}

}  // namespace cuprim::detail
