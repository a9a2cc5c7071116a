// For functions that C, or anything that can call C, will call.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cuda_runtime_api.h>
#include <cuprim/interop/status.h>

#include <cstdint>
#include <cstdio>
#include <cuprim/core/error.hpp>
#include <cuprim/core/span.hpp>
#include <cuprim/runtime/detail/device.hpp>
#include <cuprim/runtime/gpu.hpp>
#include <exception>
#include <new>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace cuprim::detail {

/// A fixed array, since reporting that memory ran out must not need any.
CUPRIM_DETAIL_LOCAL inline thread_local char last_message[1024];

CUPRIM_DETAIL_LOCAL inline cuprim_status failed(cuprim_status status, const char* text) noexcept {
  std::snprintf(last_message, sizeof(last_message), "%s", text);
  return status;
}

/// A pointer and a size that have been checked, in memory of a kind not yet known.
template <class T>
struct foreign_array {
  T* data;
  std::size_t size;
};

inline constexpr int no_device = -1;

inline int device_of(const void* address) {
  const cudaPointerAttributes found = attributes_of(address);
  return found.type == cudaMemoryTypeDevice || found.type == cudaMemoryTypeManaged ? found.device
                                                                                   : no_device;
}

template <class Host, class MakeGpu, class Work, class... T>
void dispatch_to(const Host& host, const MakeGpu& make_gpu, Work& work,
                 foreign_array<T>... arrays) {
  int place = no_device;
  bool known = false;
  const auto locate = [&](const void* data, std::size_t size) {
    if (size == 0) return;
    const int here = detail::device_of(data);
    if (std::exchange(known, true) && here != place) {
      throw argument_error("the arrays must be all on the host, or all on one GPU");
    }
    place = here;
  };
  (locate(arrays.data, arrays.size), ...);
  if (place == no_device) {
    work(host, host_span<T>{arrays.data, arrays.size}...);
  } else {
    const device_guard current(place);
    work(make_gpu(), device_span<T>{arrays.data, arrays.size}...);
  }
}

}  // namespace cuprim::detail

namespace cuprim::c {

/// Runs `function()`, and returns `CUPRIM_OK` or the status for what it threw.
template <class Function>
CUPRIM_DETAIL_LOCAL cuprim_status guard(Function&& function) noexcept try {
  std::forward<Function>(function)();
  detail::last_message[0] = '\0';
  return CUPRIM_OK;
} catch (const argument_error& error) {
  return detail::failed(CUPRIM_ARGUMENT_ERROR, error.what());
} catch (const std::invalid_argument& error) {
  return detail::failed(CUPRIM_ARGUMENT_ERROR, error.what());
} catch (const index_error& error) {
  return detail::failed(CUPRIM_INDEX_ERROR, error.what());
} catch (const out_of_memory& error) {
  return detail::failed(CUPRIM_OUT_OF_MEMORY, error.what());
} catch (const std::bad_alloc& error) {
  return detail::failed(CUPRIM_OUT_OF_MEMORY, error.what());
} catch (const cuda_error& error) {
  return detail::failed(CUPRIM_CUDA_ERROR, error.what());
} catch (const std::exception& error) {
  return detail::failed(CUPRIM_OTHER_ERROR, error.what());
} catch (...) {
  return detail::failed(CUPRIM_OTHER_ERROR, "an exception that is not a std::exception");
}

/// The message from this thread's latest `guard` in this library, empty if that succeeded. It lasts
/// until the next.
CUPRIM_DETAIL_LOCAL inline const char* last_error() noexcept { return detail::last_message; }

/// Whether `address` is in device or managed memory. False, and no error, with no GPU. If CUDA
/// fails in any other way it is true, since the host may not be able to read the memory.
inline bool is_device_pointer(const void* address) noexcept try {
  return detail::device_of(address) != detail::no_device;
} catch (const std::exception&) {
  return true;
}

/// An argument for `dispatch`. Throws `argument_error` if `size` is negative or too large, or if
/// there are elements and `data` is null or misaligned.
template <class T, class Size>
detail::foreign_array<T> array(T* data, Size size) {
  static_assert(std::is_integral_v<Size>, "cuprim: a size must be an integer");
  const auto count = static_cast<std::size_t>(size);
  const auto insist = [&](bool holds, const char* fault) {
    if (!holds) detail::throw_argument_error({"an array of ", size, " elements ", fault});
  };
  insist(count <= PTRDIFF_MAX / sizeof(T), "cannot exist");
  insist(count == 0 || data != nullptr, "is null");
  insist(count == 0 || reinterpret_cast<std::uintptr_t>(data) % alignof(T) == 0, "is misaligned");
  return {data, count};
}

/// Lets one entry point take either kind of pointer. If the arrays are on a GPU, calls
/// `work(gpu{stream}, device_span...)` with that GPU current; otherwise `work(host, host_span...)`.
/// `stream` is a `cudaStream_t`. Throws `argument_error` if the arrays are not all in one place,
/// and `cuda_error` if CUDA cannot tell where they are.
template <class Host, class Work, class... T>
void dispatch(const Host& host, void* stream, Work&& work, detail::foreign_array<T>... arrays) {
  detail::dispatch_to(
      host, [&] { return gpu{static_cast<cudaStream_t>(stream)}; }, work, arrays...);
}

/// The same with `gpu{stream, resource}`. `host` has its own resource, if it needs one.
template <class Host, class Work, class... T>
void dispatch(const Host& host, void* stream, const resource_ref& resource, Work&& work,
              detail::foreign_array<T>... arrays) {
  detail::dispatch_to(
      host, [&] { return gpu{static_cast<cudaStream_t>(stream), resource}; }, work, arrays...);
}

}  // namespace cuprim::c
