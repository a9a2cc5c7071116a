// Non-owning views of contiguous memory, typed by where the memory can be read.
#pragma once

#include <cuprim/core/config.hpp>

#ifdef CUPRIM_DETAIL_EXCEPTIONS
#include <cuprim/core/error.hpp>
#endif
#ifndef __CUDACC_RTC__
#include <cstdio>
#include <cstdlib>
#endif

namespace cuprim {
namespace detail {

enum class space { host, device, universal };

CUPRIM_HOST_DEVICE constexpr bool readable_from(space memory, space reader) {
  return memory == reader || memory == space::universal;
}

/// Throws `argument_error`. A kernel, or a host without exceptions, prints the fault and stops.
CUPRIM_HOST_DEVICE inline void refuse(const char* fault) {
#if defined(__CUDA_ARCH__)
  ::printf("cuprim: %s\n", fault);
  __trap();
#elif defined(CUPRIM_DETAIL_EXCEPTIONS)
  throw_argument_error({fault});
#else
  std::fprintf(stderr, "cuprim: %s\n", fault);
  std::abort();
#endif
}

/// Kernels cannot throw, so they do not check. A host without exceptions aborts.
CUPRIM_HOST_DEVICE inline void check_subspan([[maybe_unused]] std::size_t offset,
                                             [[maybe_unused]] std::size_t count,
                                             [[maybe_unused]] std::size_t size) {
#ifndef __CUDA_ARCH__
  if (offset <= size && count <= size - offset) return;
#ifdef CUPRIM_DETAIL_EXCEPTIONS
  throw_argument_error(
      {"subspan: ", count, " elements at offset ", offset, " do not fit in ", size});
#else
  std::fprintf(stderr, "subspan: %zu elements at offset %zu do not fit in %zu\n", count, offset,
               size);
  std::abort();
#endif
#endif
}

template <template <class> class Span, class T, space Space>
class basic_span {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  static constexpr space memory_space = Space;

  constexpr basic_span() = default;
  template <class Size, std::enable_if_t<std::is_integral_v<Size>, int> = 0>
  CUPRIM_HOST_DEVICE constexpr basic_span(T* data, Size size)
      : data_(data), size_(static_cast<std::size_t>(size)) {}

  /// Adds const, or narrows a universal span to one side.
  template <template <class> class Other, class U, space From,
            std::enable_if_t<readable_from(From, Space) && std::is_convertible_v<U (*)[], T (*)[]>,
                             int> = 0>
  CUPRIM_HOST_DEVICE constexpr basic_span(const basic_span<Other, U, From>& other)
      : data_(other.data()), size_(other.size()) {}

  [[nodiscard]] CUPRIM_HOST_DEVICE constexpr T* data() const { return data_; }
  [[nodiscard]] CUPRIM_HOST_DEVICE constexpr std::size_t size() const { return size_; }
  [[nodiscard]] CUPRIM_HOST_DEVICE constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] CUPRIM_HOST_DEVICE constexpr T* begin() const { return data_; }
  [[nodiscard]] CUPRIM_HOST_DEVICE constexpr T* end() const { return data_ + size_; }
  CUPRIM_HOST_DEVICE constexpr T& operator[](std::size_t i) const { return data_[i]; }

  /// On the host, throws `argument_error` if the part does not lie inside. Kernels do not check.
  [[nodiscard]] CUPRIM_HOST_DEVICE Span<T> subspan(std::size_t offset, std::size_t count) const {
    detail::check_subspan(offset, count, size_);
    return {data_ + offset, count};
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE Span<T> subspan(std::size_t offset) const {
    return subspan(offset, size_ - lesser(offset, size_));
  }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace detail

/// Memory for kernels and the `gpu` executor.
template <class T>
struct device_span : detail::basic_span<device_span, T, detail::space::device> {
  using detail::basic_span<cuprim::device_span, T, detail::space::device>::basic_span;
};

/// Memory for the host and the `cpu` executor.
template <class T>
struct host_span : detail::basic_span<host_span, T, detail::space::host> {
  using detail::basic_span<cuprim::host_span, T, detail::space::host>::basic_span;
};

/// Pinned or managed memory, which both sides can use. Converts to either of the other spans.
template <class T>
struct universal_span : detail::basic_span<universal_span, T, detail::space::universal> {
  using detail::basic_span<cuprim::universal_span, T, detail::space::universal>::basic_span;
};

template <class T, class Size>
device_span(T*, Size) -> device_span<T>;
template <class T, class Size>
host_span(T*, Size) -> host_span<T>;
template <class T, class Size>
universal_span(T*, Size) -> universal_span<T>;

}  // namespace cuprim
