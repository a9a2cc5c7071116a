#pragma once

#include <cuda_runtime_api.h>

#include <cuprim/core/detail/view_of.hpp>
#include <cuprim/core/error.hpp>
#include <cuprim/runtime/gpu.hpp>
#include <type_traits>

namespace cuprim {

/// Copies between contiguous ranges of one element type, in any direction, in stream order.
/// Ordinary host memory is finished with on return; pinned and managed memory is not until a sync.
/// Throws `argument_error` if the sizes differ or the ranges partly overlap, or if a graph would
/// have to read ordinary host memory, which may be gone by the time it replays.
template <class From, class To>
void copy(const gpu& executor, const From& from, To&& to) {
  const auto source = detail::view_of(from);
  const auto target = detail::view_of(to);
  using value = typename decltype(target)::value_type;
  static_assert(
      std::is_pointer_v<decltype(source.items)> && std::is_same_v<decltype(target.items), value*>,
      "cuprim: copy needs contiguous ranges, and a destination that is not const");
  static_assert(std::is_same_v<typename decltype(source)::value_type, value>,
                "cuprim: copy needs ranges of the same element type; transform converts");
  static_assert(detail::is_plain_data<value>, "cuprim: copy needs a trivially copyable type");
  detail::require_same_size("copy", "from", source.size(), "to", target.size());
  if (source.size() == 0 || source.items == target.items) return;
  detail::require_apart("copy", "from", source, target);
  const detail::device_guard guard(executor.device());
  if (detail::is_capturing(executor.stream()) && detail::is_ordinary_host_memory(source.items)) {
    detail::throw_argument_error(
        {"copy: a graph cannot copy from ordinary host memory; use a "
         "pinned_buffer, or copy before the capture"});
  }
  CUPRIM_CHECK(::cudaMemcpyAsync(target.items, source.items, source.size() * sizeof(value),
                                 cudaMemcpyDefault, executor.stream()));
}

}  // namespace cuprim
