// Temporary arrays in an executor's memory.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/elementwise/fill.hpp>
#include <cuprim/runtime/buffer.hpp>
#include <cuprim/runtime/cpu.hpp>
#include <memory>
#include <new>
#include <type_traits>

namespace cuprim::detail {

/// Tells a failure of cuprim's own allocation from an `out_of_memory` that a user's function threw.
struct no_host_scratch : out_of_memory {
  using out_of_memory::out_of_memory;
};

/// The host's counterpart of `device_buffer`: uninitialised, and aligned to a cache line.
template <class T>
class host_buffer {
 public:
  static constexpr space memory_space = space::host;

  host_buffer(const cpu& /*executor*/, std::size_t size)
      : data_(
            static_cast<T*>(::operator new(checked_product(size, sizeof(T)), line, std::nothrow))),
        size_(size) {
    if (!data_) {
      throw no_host_scratch(message({"cannot allocate ", size * sizeof(T), " bytes on the host"}));
    }
  }

  [[nodiscard]] T* data() const noexcept { return data_.get(); }
  [[nodiscard]] std::size_t size() const noexcept { return data_ ? size_ : 0; }

 private:
  static constexpr std::align_val_t line{64};

  struct release {
    void operator()(T* data) const noexcept { ::operator delete(data, line); }
  };

  std::unique_ptr<T, release> data_;
  std::size_t size_;
};

template <class T, class Executor>
using scratch = std::conditional_t<std::decay_t<Executor>::memory_space == space::host,
                                   host_buffer<T>, device_buffer<T>>;

/// For scratch that holds several arrays, each of which starts at one of these.
struct alignas(16) scratch_unit {
  unsigned char bytes[16];
};

template <class T, class Executor>
using span_in =
    std::conditional_t<Executor::memory_space == space::host, host_span<T>, device_span<T>>;

/// For a member that only some instantiations have, so that the others do not compile its type.
template <bool Has, class T>
using only_if = std::conditional_t<Has, T, std::false_type>;

inline bool is_capturing(const cpu& /*executor*/) { return false; }
inline bool is_capturing(const gpu& executor) {
  const device_guard guard(executor.device());
  return detail::is_capturing(executor.stream());
}

}  // namespace cuprim::detail
