#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cuprim/core/error.hpp>
#include <new>
#include <type_traits>
#include <utility>

namespace cuprim {
namespace detail {
struct gpu_internals;
}  // namespace detail

/// Refers to a stream-ordered allocator: any object with
///
///     void* allocate(std::size_t bytes, cudaStream_t stream);
///     void deallocate(void* memory, std::size_t bytes, cudaStream_t stream);
///
/// Its memory must be aligned to 16 bytes. It fails by returning null or by throwing. It must
/// outlive every `gpu` and buffer that uses it.
class resource_ref {
 public:
  template <class Resource,
            std::enable_if_t<!std::is_same_v<std::remove_cv_t<Resource>, resource_ref>, int> = 0,
            class = decltype(std::declval<Resource&>().allocate(std::size_t{}, cudaStream_t{}))>
  resource_ref(Resource& resource) noexcept
      : resource_(const_cast<std::remove_cv_t<Resource>*>(&resource)),
        allocate_([](void* self, std::size_t bytes, cudaStream_t stream) -> void* {
          return static_cast<Resource*>(self)->allocate(bytes, stream);
        }),
        deallocate_([](void* self, void* memory, std::size_t bytes, cudaStream_t stream) {
          static_cast<Resource*>(self)->deallocate(memory, bytes, stream);
        }) {}

  /// Throws `out_of_memory` for null and for std::bad_alloc. Other exceptions pass through.
  [[nodiscard]] void* allocate(std::size_t bytes, cudaStream_t stream) const {
    const char* const failed = "the resource cannot allocate ";
    try {
      if (void* const memory = allocate_(resource_, bytes, stream)) return memory;
    } catch (const std::bad_alloc& reason) {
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
