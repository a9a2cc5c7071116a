// What changes while a stream is being captured in a graph.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <cuprim/core/error.hpp>
#include <new>

namespace cuprim::detail {

/// Allows set-up calls while a graph is being captured, which they would otherwise invalidate.
class outside_capture {
 public:
  outside_capture() noexcept { detail::discard(cudaThreadExchangeStreamCaptureMode(&mode_)); }
  outside_capture(const outside_capture&) = delete;
  outside_capture& operator=(const outside_capture&) = delete;
  ~outside_capture() { detail::discard(cudaThreadExchangeStreamCaptureMode(&mode_)); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

/// False if CUDA cannot tell, in which case the next call on the stream reports why.
inline bool is_capturing(cudaStream_t stream) noexcept {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  return !detail::discard(cudaStreamIsCapturing(stream, &capture)) &&
         capture != cudaStreamCaptureStatusNone;
}

/// Memory whose owner was destroyed during a capture. CUDA cannot free it then, and the graph may
/// use it, so the graph keeps it. Once the graph is gone, `collect` frees it.
class orphan {
 public:
  using free_function = void (*)(void* memory, cudaStream_t stream) noexcept;

  CUPRIM_DETAIL_COMPILE_ONCE CUPRIM_DETAIL_LOCAL static void leave_to_graph(
      void* memory, cudaStream_t stream, free_function free) noexcept {
    auto* const left = new (std::nothrow) orphan(memory, stream, free);
    if (left == nullptr) return;
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    cudaGraph_t graph = nullptr;
    cudaUserObject_t owner = nullptr;
    detail::discard(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph));
    if (status != cudaStreamCaptureStatusActive ||
        detail::discard(
            cudaUserObjectCreate(&owner, left, release, 1, cudaUserObjectNoDestructorSync))) {
      return release(left);
    }
    detail::discard(cudaGraphRetainUserObject(graph, owner));
    detail::discard(cudaUserObjectRelease(owner));
  }

  /// Frees what graphs have released of the memory that belongs to `stream` on the current device.
  CUPRIM_DETAIL_COMPILE_ONCE CUPRIM_DETAIL_LOCAL static void collect(cudaStream_t stream) noexcept {
    if (released().load() == nullptr || detail::is_capturing(stream)) return;
    for (orphan* next = released().exchange(nullptr); next != nullptr;) {
      orphan* const each = next;
      next = each->next_;
      if (each->stream_ == stream && each->device_ == device()) {
        each->free_(each->memory_, stream);
        delete each;
      } else {
        release(each);
      }
    }
  }

 private:
  orphan(void* memory, cudaStream_t stream, free_function free)
      : memory_(memory), stream_(stream), free_(free) {}

  static int device() noexcept {
    int ordinal = 0;
    detail::discard(cudaGetDevice(&ordinal));
    return ordinal;
  }

  CUPRIM_DETAIL_LOCAL static std::atomic<orphan*>& released() noexcept {
    static std::atomic<orphan*> first{nullptr};
    return first;
  }

  /// Runs on a thread of the driver's, where CUDA may not be called.
  CUPRIM_DETAIL_LOCAL static void release(void* erased) noexcept {
    auto* const left = static_cast<orphan*>(erased);
    left->next_ = released().load();
    while (!released().compare_exchange_weak(left->next_, left)) {
    }
  }

  void* memory_;
  cudaStream_t stream_;
  free_function free_;
  int device_ = device();
  orphan* next_ = nullptr;
};

}  // namespace cuprim::detail
