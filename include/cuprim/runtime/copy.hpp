#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cuda_runtime_api.h>

#include <cuprim/core/detail/view_of.hpp>
#include <cuprim/core/error.hpp>
#include <cuprim/runtime/detail/call_range.hpp>
#include <cuprim/runtime/gpu.hpp>
#include <type_traits>

namespace cuprim {
namespace detail {

template <class Source, class Target>
void copy_view(const gpu& executor, const Source& source, const Target& target) {
  detail::require_same_size("copy", "from", source.size(), "to", target.size());
  if (source.size() == 0 || source.items == target.items) return;
  detail::require_apart("copy", "from", source, target);
  const detail::device_guard guard(executor.device());
  const bool is_captured = detail::is_capturing(executor.stream());
  const bool from_ordinary = detail::is_ordinary_host_memory(source.items);
  if (is_captured && from_ordinary) {
    detail::throw_argument_error(
        {"copy: a graph cannot copy from ordinary host memory; use a "
         "pinned_buffer, or copy before the capture"});
  }
  CUPRIM_CHECK(::cudaMemcpyAsync(target.items, source.items, source.size() * sizeof(*target.items),
                                 cudaMemcpyDefault, executor.stream()));
  // CUDA says only that such a copy might be over on return.
  if (!is_captured && (from_ordinary || detail::is_ordinary_host_memory(target.items))) {
    const outside_capture relaxed;  // of another stream
    CUPRIM_CHECK(cudaStreamSynchronize(executor.stream()));
  }
}

}  // namespace detail

/// Copies between contiguous ranges of one element type, in any direction, in stream order.
/// A copy from or to ordinary host memory waits for the stream. One of pinned or managed memory
/// does not.
/// Throws `argument_error` if the sizes differ or the ranges partly overlap, or if a graph would
/// have to read ordinary host memory, which may be gone by the time it replays.
template <class From, class To>
void copy(const gpu& executor, const From& from, To&& to) {
  using detail::misuse;
  using value = detail::value_of<To>;
  if constexpr (detail::passes<
                    detail::check_range<const From>, detail::check_writable_range<To>,
                    detail::unless(std::is_pointer_v<decltype(detail::view_in<const From>::items)>,
                                   misuse::copy_not_contiguous),
                    detail::unless(std::is_same_v<detail::value_of<const From>, value>,
                                   misuse::copy_of_other_type),
                    detail::unless(detail::is_plain_data<value>, misuse::not_plain_data)>) {
    CUPRIM_DETAIL_CALL_RANGE("copy");
    detail::copy_view(executor, detail::view_of(from), detail::view_of(to));
  }
}

}  // namespace cuprim
