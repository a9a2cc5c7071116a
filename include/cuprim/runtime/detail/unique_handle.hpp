#pragma once

#include <cuprim/core/error.hpp>
#include <memory>
#include <type_traits>

namespace cuprim::detail {

template <class Handle, cudaError_t (*Destroy)(Handle)>
struct destroy_handle {
  void operator()(Handle handle) const noexcept { detail::discard(Destroy(handle)); }
};

/// Owns a CUDA handle, all of which are pointers.
template <class Handle, cudaError_t (*Destroy)(Handle)>
using unique_handle =
    std::unique_ptr<std::remove_pointer_t<Handle>, destroy_handle<Handle, Destroy>>;

}  // namespace cuprim::detail
