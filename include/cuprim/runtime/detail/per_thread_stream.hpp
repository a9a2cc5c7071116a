// `cudaStreamPerThread` is one handle for many streams: it means the stream of whichever thread
// uses it. Whatever is ordered by the handle alone must take care when threads change.
#pragma once

#include <cuda_runtime_api.h>

#include <cuprim/core/error.hpp>
#include <cuprim/runtime/detail/capture.hpp>

namespace cuprim::detail {

inline bool is_per_thread(cudaStream_t stream) noexcept {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  if (stream == nullptr) return true;
#endif
  return stream == cudaStreamPerThread;
}

/// Remembers which stream a handle meant on the thread that made this.
class stream_origin {
 public:
  stream_origin() = default;
  explicit stream_origin(cudaStream_t stream) noexcept : id_(id_of(stream)) {}

  /// If the handle means another stream here, waits for the first one. That can be named only from
  /// its own thread, so this waits for the whole device.
  void catch_up(cudaStream_t stream) const noexcept {
    const unsigned long long here = id_of(stream);
    if (here != 0 && here != id_) detail::discard(cudaDeviceSynchronize());
  }

 private:
  static unsigned long long id_of(cudaStream_t stream) noexcept {
    unsigned long long id = 0;
    if (detail::is_per_thread(stream) && !detail::is_capturing(stream))
      detail::discard(cudaStreamGetId(stream, &id));
    return id;
  }

  unsigned long long id_ = 0;
};

}  // namespace cuprim::detail
