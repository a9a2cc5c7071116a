#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstring>
#include <cuprim/core/error.hpp>
#include <new>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace cuprim {
namespace detail {

struct gpu_internals;

/// What `cudaMalloc` gives. RMM and CCCL expect to be asked for it.
inline constexpr std::size_t resource_alignment = 256;

// The signatures that a resource may have.
struct stream_last {
  template <class Resource>
  static auto allocate(Resource& resource, std::size_t bytes, cudaStream_t stream)
      -> decltype(resource.allocate(bytes, stream)) {
    return resource.allocate(bytes, stream);
  }
  template <class Resource>
  static void deallocate(Resource& resource, void* memory, std::size_t bytes, cudaStream_t stream) {
    resource.deallocate(memory, bytes, stream);
  }
};

struct stream_first {
  template <class Resource>
  static auto allocate(Resource& resource, std::size_t bytes, cudaStream_t stream)
      -> decltype(resource.allocate(stream, bytes, resource_alignment)) {
    return resource.allocate(stream, bytes, resource_alignment);
  }
  template <class Resource>
  static void deallocate(Resource& resource, void* memory, std::size_t bytes, cudaStream_t stream) {
    resource.deallocate(stream, memory, bytes, resource_alignment);
  }
};

struct named_async {
  template <class Resource>
  static auto allocate(Resource& resource, std::size_t bytes, cudaStream_t stream)
      -> decltype(resource.allocate_async(bytes, resource_alignment, stream)) {
    return resource.allocate_async(bytes, resource_alignment, stream);
  }
  template <class Resource>
  static void deallocate(Resource& resource, void* memory, std::size_t bytes, cudaStream_t stream) {
    resource.deallocate_async(memory, bytes, resource_alignment, stream);
  }
};

template <class Resource, class Signatures, class = void>
inline constexpr bool allocates_by = false;
template <class Resource, class Signatures>
inline constexpr bool allocates_by<
    Resource, Signatures,
    std::void_t<decltype(Signatures::allocate(std::declval<Resource&>(), 0, nullptr))>> = true;

template <class Resource>
using signatures_of = std::conditional_t<
    allocates_by<Resource, stream_last>, stream_last,
    std::conditional_t<allocates_by<Resource, stream_first>, stream_first, named_async>>;

}  // namespace detail

/// Refers to a stream-ordered allocator: any object with
///
///     void* allocate(std::size_t bytes, cudaStream_t stream);
///     void deallocate(void* memory, std::size_t bytes, cudaStream_t stream);
///
/// or a resource of RMM's or of CCCL's `cuda::mr`, as it is. Its memory must be aligned to 16
/// bytes. It fails by returning null or by throwing. It must outlive every `gpu` and buffer that
/// uses it.
class resource_ref {
 public:
  template <class Resource,
            std::enable_if_t<!std::is_same_v<std::remove_cv_t<Resource>, resource_ref>, int> = 0,
            class Calls = detail::signatures_of<Resource>,
            std::enable_if_t<detail::allocates_by<Resource, Calls>, int> = 0>
  resource_ref(Resource& resource) noexcept
      : resource_(const_cast<std::remove_cv_t<Resource>*>(&resource)),
        allocate_([](void* self, std::size_t bytes, cudaStream_t stream) -> void* {
          return Calls::allocate(*static_cast<Resource*>(self), bytes, stream);
        }),
        deallocate_([](void* self, void* memory, std::size_t bytes, cudaStream_t stream) {
          Calls::deallocate(*static_cast<Resource*>(self), memory, bytes, stream);
        }) {}

  /// Throws `out_of_memory` for null, for std::bad_alloc, and for an error that says so in CUDA's
  /// words, as CCCL's do. Other exceptions pass through.
  [[nodiscard]] void* allocate(std::size_t bytes, cudaStream_t stream) const {
    const char* const failed = "the resource cannot allocate ";
    try {
      if (void* const memory = allocate_(resource_, bytes, stream)) return memory;
    } catch (const std::bad_alloc& reason) {
      throw out_of_memory(detail::message({failed, bytes, " bytes: ", reason.what()}));
    } catch (const error&) {
      throw;
    } catch (const std::runtime_error& reason) {
      if (std::strstr(reason.what(), "out of memory") == nullptr) throw;
      throw out_of_memory(detail::message({failed, bytes, " bytes: ", reason.what()}));
    }
    throw out_of_memory(detail::message({failed, bytes, " bytes"}));
  }

  void deallocate(void* memory, std::size_t bytes, cudaStream_t stream) const noexcept try {
    deallocate_(resource_, memory, bytes, stream);
  } catch (...) {  // NOLINT(bugprone-empty-catch): destructors call this, and never throw
  }

 private:
  friend struct detail::gpu_internals;

  void* resource_;
  void* (*allocate_)(void*, std::size_t, cudaStream_t);
  void (*deallocate_)(void*, void*, std::size_t, cudaStream_t);
};

}  // namespace cuprim
