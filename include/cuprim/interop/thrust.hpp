// Shares memory and streams with Thrust and CUB, with no copies. Include it before the first call
// that passes a Thrust vector to cuprim.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <thrust/device_ptr.h>
#include <thrust/device_vector.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/universal_vector.h>

#include <cstddef>
#include <cuprim/core/detail/view_of.hpp>
#include <cuprim/runtime/gpu.hpp>
#include <type_traits>

namespace cuprim {
namespace detail {

template <space Space>
struct thrust_vector {
  static constexpr space memory_space = Space;

  template <class Vector>
  static auto data(Vector& vector) {
    return ::thrust::raw_pointer_cast(vector.data());
  }
};

template <class T, class Allocator>
struct adapter<::thrust::device_vector<T, Allocator>> : thrust_vector<space::device> {};
template <class T>
struct adapter<::thrust::universal_vector<T>> : thrust_vector<space::universal> {};

/// Gives Thrust its temporary storage from a `gpu`'s resource.
struct thrust_allocator {
  using value_type = char;

  gpu executor;

  [[nodiscard]] char* allocate(std::ptrdiff_t bytes) const {
    return bytes == 0 ? nullptr
                      : static_cast<char*>(executor.resource().allocate(
                            static_cast<std::size_t>(bytes), executor.stream()));
  }
  void deallocate(char* memory, std::size_t bytes) const noexcept {
    if (memory != nullptr) gpu_internals::deallocate(executor, memory, bytes);
  }
};

}  // namespace detail

/// The execution policy that runs a Thrust algorithm on the executor's stream, with temporary
/// storage from its resource. Thrust waits only if it must return a result. Thrust launches on
/// the current device, so this throws `argument_error` unless that is the executor's.
inline auto thrust_policy(const gpu& executor) {
  if (const int current = detail::current_device(); current != executor.device()) {
    detail::throw_argument_error({"thrust_policy: the executor is on GPU ", executor.device(),
                                  ", but Thrust would launch on the current one, GPU ", current});
  }
  return ::thrust::cuda::par_nosync(detail::thrust_allocator{executor}).on(executor.stream());
}

/// Iterators over a buffer or span that Thrust knows to be on the device, with or without a policy.
template <class Range>
auto thrust_begin(Range&& range) {
  if constexpr (detail::passes<detail::check_input<gpu, std::remove_reference_t<Range>>>) {
    return ::thrust::device_pointer_cast(detail::readable_view<detail::space::device>(range).items);
  } else {
    return ::thrust::device_ptr<char>();
  }
}

template <class Range>
auto thrust_end(Range&& range) {
  return cuprim::thrust_begin(range) + static_cast<std::ptrdiff_t>(std::size(range));
}

}  // namespace cuprim
