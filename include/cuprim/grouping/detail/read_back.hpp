#pragma once

#include <cuprim/runtime/copy.hpp>
#include <cuprim/runtime/cpu.hpp>

namespace cuprim::detail {

/// The value at `from`, once the executor's work is done. An `index_error` stays for the user's own
/// next check.
template <class T>
T read_back(const gpu& executor, const T* from) {
  T value{};
  cuprim::copy(executor, device_span<const T>{from, 1}, host_span<T>{&value, 1});
  gpu_internals::wait(executor);
  return value;
}

template <class T>
T read_back(const cpu& /*executor*/, const T* from) {
  return *from;
}

}  // namespace cuprim::detail
