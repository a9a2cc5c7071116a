#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstring>
#include <cuprim/core/error.hpp>
#include <memory>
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

template <class T, class = void>
inline constexpr bool has_equality = false;
template <class T>
inline constexpr bool
    has_equality<T, std::void_t<decltype(std::declval<const T&>() == std::declval<const T&>())>> =
        true;

/// A copy of a handle, or null for a resource that has state of its own. A handle is plain data
/// that can allocate while const, or has copies that equal it, which to RMM and CCCL means that
/// they share their memory.
template <class Resource, class Plain = std::remove_const_t<Resource>>
std::shared_ptr<Plain> copy_of_handle([[maybe_unused]] Resource& resource) {
  if constexpr (std::is_copy_constructible_v<Plain> && !std::is_polymorphic_v<Plain>) {
    if constexpr (std::is_trivially_copyable_v<Plain> &&
                  allocates_by<const Plain, signatures_of<Plain>>) {
      return std::make_shared<Plain>(std::as_const(resource));
    } else if constexpr (has_equality<Plain>) {
      auto copy = std::make_shared<Plain>(std::as_const(resource));
      if (std::as_const(*copy) == std::as_const(resource)) return copy;
    }
  }
  return nullptr;
}

/// Owns a temporary or a handle, and only points to any other resource.
template <class Given, class Plain = std::decay_t<Given>>
std::shared_ptr<void> keep_resource(Given&& resource) {
  if constexpr (std::is_lvalue_reference_v<Given>) {
    if (auto copy = detail::copy_of_handle(resource)) return copy;
    return {std::shared_ptr<void>(), const_cast<Plain*>(std::addressof(resource))};
  } else {
    return std::make_shared<Plain>(std::forward<Given>(resource));
  }
}

}  // namespace detail

/// Refers to a stream-ordered allocator: any object with
///
///     void* allocate(std::size_t bytes, cudaStream_t stream);
///     void deallocate(void* memory, std::size_t bytes, cudaStream_t stream);
///
/// or a resource of RMM's or of CCCL's `cuda::mr`, as it is. Its memory must be aligned to 16
/// bytes. It fails by returning null or by throwing. A temporary, or a handle such as RMM's
/// `device_async_resource_ref`, is kept by value. Any other resource, and what a handle refers to,
/// must outlive every `gpu` and buffer that uses it.
class resource_ref {
 public:
  template <class Given, class Resource = std::decay_t<Given>,
            std::enable_if_t<!std::is_same_v<Resource, resource_ref>, int> = 0,
            class Calls = detail::signatures_of<Resource>,
            std::enable_if_t<detail::allocates_by<Resource, Calls>, int> = 0>
  resource_ref(Given&& resource)
      : resource_(detail::keep_resource(std::forward<Given>(resource))),
        allocate_([](void* self, std::size_t bytes, cudaStream_t stream) -> void* {
          return Calls::allocate(*static_cast<Resource*>(self), bytes, stream);
        }),
        deallocate_([](void* self, void* memory, std::size_t bytes, cudaStream_t stream) {
          Calls::deallocate(*static_cast<Resource*>(self), memory, bytes, stream);
        }) {}

  // A move is a copy, so that none is ever left unusable.
  resource_ref(const resource_ref&) = default;
  resource_ref& operator=(const resource_ref&) = default;

  /// Throws `out_of_memory` for null, for std::bad_alloc, and for an error that says so in CUDA's
  /// words, as CCCL's do. Other exceptions pass through.
  [[nodiscard]] void* allocate(std::size_t bytes, cudaStream_t stream) const {
    const char* const failed = "the resource cannot allocate ";
    try {
      if (void* const memory = allocate_(resource_.get(), bytes, stream)) return memory;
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
    deallocate_(resource_.get(), memory, bytes, stream);
  } catch (...) {  // NOLINT(bugprone-empty-catch): destructors call this, and never throw
  }

 private:
  friend struct detail::gpu_internals;

  std::shared_ptr<void> resource_;
  void* (*allocate_)(void*, std::size_t, cudaStream_t);
  void (*deallocate_)(void*, void*, std::size_t, cudaStream_t);
};

}  // namespace cuprim
