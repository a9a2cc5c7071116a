// Owners of device, pinned and managed memory.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cuprim/core/detail/view_of.hpp>
#include <cuprim/runtime/copy.hpp>
#include <cuprim/runtime/detail/memory_kinds.hpp>
#include <cuprim/runtime/gpu.hpp>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace cuprim {
namespace detail {

/// Move-only. It keeps a copy of its `gpu`, whose stream must outlive it. Constructors throw
/// `out_of_memory`, or `argument_error` if the size in bytes overflows.
template <class T, class Memory>
class basic_buffer {
  static_assert(is_plain_data<T> && !std::is_const_v<T>,
                "cuprim: a buffer needs a trivially copyable type that is not const");
  template <class U>
  using span_of = typename Memory::template span<U>;

 public:
  using value_type = T;
  static constexpr space memory_space = span_of<T>::memory_space;

  /// Uninitialised.
  basic_buffer(const gpu& executor, std::size_t size) : basic_buffer(executor) {
    if (size == 0) return;
    size_ = size;
    const device_guard guard(executor.device());
    orphan::collect(executor.stream());
    data_ = static_cast<T*>(Memory::allocate(executor, padded_bytes()));
    origin_ = stream_origin(executor.stream());
    if constexpr (!on_host) clear_padding();
  }

  basic_buffer(const gpu& executor, std::size_t size, const T& value)
      : basic_buffer(executor, size) {
    if constexpr (on_host) {
      std::uninitialized_fill_n(data_, size, value);
    } else {
      detail::fill_by_copies(executor, data_, size, &value, sizeof(T));
    }
  }

  /// A copy of a contiguous range, which may be a temporary.
  template <class Range, std::enable_if_t<is_contiguous<const Range>, int> = 0>
  basic_buffer(const gpu& executor, const Range& from) : basic_buffer(executor, std::size(from)) {
    cuprim::copy(executor, from, span());
    if constexpr (on_host) gpu_internals::wait(executor);
  }

  basic_buffer(const gpu& executor, std::initializer_list<T> values)
      : basic_buffer(executor, host_span<const T>{values.begin(), values.size()}) {}

  basic_buffer(basic_buffer&& other) noexcept
      : executor_(other.executor_),
        data_(std::exchange(other.data_, nullptr)),
        size_(std::exchange(other.size_, 0)),
        origin_(other.origin_) {}

  basic_buffer& operator=(basic_buffer&& other) noexcept {
    basic_buffer taken(std::move(other));
    std::swap(executor_, taken.executor_);
    std::swap(data_, taken.data_);
    std::swap(size_, taken.size_);
    std::swap(origin_, taken.origin_);
    return *this;
  }

  ~basic_buffer() {
    if (data_ == nullptr) return;
    const device_guard guard(executor_.device());
    origin_.catch_up(executor_.stream());
    Memory::deallocate(executor_, data_, padded(size_ * sizeof(T)));
  }

  [[nodiscard]] const gpu& executor() const noexcept { return executor_; }
  [[nodiscard]] T* data() noexcept { return data_; }
  [[nodiscard]] const T* data() const noexcept { return data_; }
  [[nodiscard]] T* begin() noexcept { return data_; }
  [[nodiscard]] const T* begin() const noexcept { return data_; }
  [[nodiscard]] T* end() noexcept { return data_ + size_; }
  [[nodiscard]] const T* end() const noexcept { return data_ + size_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

  [[nodiscard]] span_of<T> span() noexcept { return {data_, size_}; }
  [[nodiscard]] span_of<const T> span() const noexcept { return {data_, size_}; }

  /// A buffer can stand in for a span, as a kernel's argument for one.
  template <class Span, std::enable_if_t<std::is_convertible_v<span_of<T>, Span>, int> = 0,
            class = typename Span::element_type>
  operator Span() & noexcept {
    return span();
  }
  template <class Span, std::enable_if_t<std::is_convertible_v<span_of<const T>, Span>, int> = 0,
            class = typename Span::element_type>
  operator Span() const& noexcept {
    return span();
  }

  /// `subspan(offset)` or `subspan(offset, count)`. Throws `argument_error` if it is not inside.
  template <class... Bounds>
  [[nodiscard]] span_of<T> subspan(Bounds... bounds) {
    return span().subspan(static_cast<std::size_t>(bounds)...);
  }
  template <class... Bounds>
  [[nodiscard]] span_of<const T> subspan(Bounds... bounds) const {
    return span().subspan(static_cast<std::size_t>(bounds)...);
  }

  /// For pinned and managed buffers. Sync first if the GPU may be using the element.
  T& operator[](std::size_t i) { return host_data()[i]; }
  const T& operator[](std::size_t i) const { return host_data()[i]; }

  /// Waits for the stream, and throws as `gpu::sync` does.
  [[nodiscard]] std::vector<T> to_host() const {
    const device_guard guard(executor_.device());
    if (detail::is_capturing(executor_.stream())) {
      throw_argument_error({"to_host: it waits, so it cannot be captured in a graph"});
    }
    origin_.catch_up(executor_.stream());
    // std::vector<bool> is packed, so its bytes come by way of another vector.
    using stored = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;
    std::vector<stored> host(size_, cuprim::bit_cast<stored>(array<char, sizeof(stored)>{}));
    cuprim::copy(executor_, span_of<const stored>{reinterpret_cast<const stored*>(data_), size_},
                 host);
    executor_.sync();
    if constexpr (std::is_same_v<T, bool>) {
      return {host.begin(), host.end()};
    } else {
      return host;
    }
  }

  [[nodiscard]] basic_buffer clone() const {
    const device_guard guard(executor_.device());
    origin_.catch_up(executor_.stream());
    return basic_buffer(executor_, span());
  }

 private:
  static constexpr bool on_host = readable_from(memory_space, space::host);

  /// Empty. A constructor that has delegated to this one runs the destructor if it throws.
  explicit basic_buffer(const gpu& executor) : executor_(executor) {}

  /// Atomics on narrow types touch the whole word around them.
  static std::size_t padded(std::size_t bytes) noexcept { return round_up(bytes, 4); }
  [[nodiscard]] std::size_t padded_bytes() const {
    return padded(checked_product(size_, sizeof(T)));
  }

  /// So that those atomics read nothing uninitialised.
  void clear_padding() {
    const char zero = 0;
    detail::fill_by_copies(executor_, data_ + size_, padded_bytes() - size_ * sizeof(T), &zero, 1);
  }

  [[nodiscard]] T* host_data() const {
    static_assert(on_host, "cuprim: the host cannot index a device_buffer; use to_host()");
    return data_;
  }

  gpu executor_;
  T* data_ = nullptr;
  std::size_t size_ = 0;
  stream_origin origin_;
};

}  // namespace detail

/// Device memory from the executor's resource, allocated, filled and freed in stream order.
template <class T>
using device_buffer = detail::basic_buffer<T, detail::pooled_memory>;

/// Page-locked host memory that kernels can also reach. It is ready on the host once constructed,
/// and its destructor waits for the stream.
template <class T>
using pinned_buffer = detail::basic_buffer<T, detail::pinned_memory>;

/// As `pinned_buffer`, but its pages move to the side that uses them.
template <class T>
using managed_buffer = detail::basic_buffer<T, detail::managed_memory>;

}  // namespace cuprim
