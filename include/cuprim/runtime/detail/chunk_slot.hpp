// What one chunk of a `staged` call travels through: a stream, and pinned memory for the parts of
// it that the GPU cannot reach where they are.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstring>
#include <cuprim/runtime/buffer.hpp>
#include <cuprim/runtime/stream.hpp>
#include <memory>
#include <mutex>
#include <utility>

namespace cuprim::detail {

class chunk_slot {
  struct free_list {
    std::mutex mutex;
    chunk_slot* first = nullptr;
  };

  struct give_back {
    void operator()(chunk_slot* slot) const noexcept {
      detail::discard(
          cudaStreamSynchronize(slot->stream_));  // an exception may have left work in it
      slot->due_ = {};
      const std::lock_guard<std::mutex> lock(slot->home_.mutex);
      slot->next_free_ = std::exchange(slot->home_.first, slot);
    }
  };

 public:
  static constexpr std::size_t bytes = std::size_t{2} << 20U;
  /// Each array of a chunk starts at a multiple of this.
  static constexpr std::size_t alignment = 256;

  using lease = std::unique_ptr<chunk_slot, give_back>;

  /// A slot of the current context. Pinning is slow, so slots are kept for later calls.
  CUPRIM_DETAIL_LOCAL static lease acquire() {
    static const at_unload<free_all> closer;
    context_handle context = current_context();
    {
      const std::lock_guard<std::mutex> lock(unused().mutex);
      for (chunk_slot** link = &unused().first; *link != nullptr; link = &(*link)->next_free_) {
        if ((*link)->context_ == context && (*link)->witness_.is_alive()) {
          return lease(std::exchange(*link, (*link)->next_free_));
        }
      }
    }
    return lease(new chunk_slot(unused()));
  }

  [[nodiscard]] const gpu& executor() const noexcept { return gpu_; }

  /// Starts a chunk, whose arrays on the GPU will be cut from `device_memory`.
  void begin(char* device_memory) {
    next_pinned_ = pinned_.data();
    next_device_ = device_memory;
    upload_count_ = 0;
  }

  template <class T>
  T* device_array(std::size_t count) {
    return cut<T>(next_device_, count);
  }

  template <class T>
  void upload(T* to, const T* from, std::size_t count) {
    if (try_directly(to, from, from, count * sizeof(T))) return;
    void* const pinned =
        std::memcpy(static_cast<void*>(pinned_array<T>(count)), from, count * sizeof(T));
    CUPRIM_CHECK(::cudaMemcpyAsync(to, pinned, count * sizeof(T), cudaMemcpyHostToDevice, stream_));
  }

  /// A device array that holds what `fill(items)` writes on the host.
  template <class T, class Fill>
  const T* upload_filled(std::size_t count, const Fill& fill) {
    T* const sent = device_array<T>(count);
    T* const pinned = pinned_array<T>(count);
    fill(pinned);
    upload(sent, pinned, count);
    return sent;
  }

  /// A device copy of an array, which crosses the bus once however often a chunk asks for it.
  template <class T>
  const T* upload_once(const T* from, std::size_t count) {
    for (std::size_t i = 0; i < upload_count_; ++i) {
      if (uploads_[i].from == from && uploads_[i].bytes == count * sizeof(T))
        return static_cast<const T*>(uploads_[i].to);
    }
    T* const sent = device_array<T>(count);
    upload(sent, from, count);
    if (upload_count_ < max_uploads) uploads_[upload_count_++] = {sent, from, count * sizeof(T)};
    return sent;
  }

  /// At most once a chunk. It is complete after `finish`.
  template <class T>
  void download(T* to, const T* from, std::size_t count) {
    if (try_directly(to, from, to, count * sizeof(T))) return;
    T* const pinned = pinned_array<T>(count);
    CUPRIM_CHECK(
        ::cudaMemcpyAsync(pinned, from, count * sizeof(T), cudaMemcpyDeviceToHost, stream_));
    due_ = {to, pinned, count * sizeof(T)};
  }

  /// Waits for the chunk, if there is one, and delivers its output.
  void finish() {
    if (std::exchange(next_pinned_, nullptr) == nullptr) return;
    stream_.sync();
    const delivery due = std::exchange(due_, {});
    if (due.bytes != 0) std::memcpy(due.to, due.from, due.bytes);
  }

 private:
  static constexpr std::size_t max_uploads = 32;

  struct delivery {
    void* to;
    const void* from;
    std::size_t bytes;
  };

  /// A slot whose context has ended has lost its stream and memory already.
  CUPRIM_DETAIL_LOCAL static void free_all() noexcept {
    const std::lock_guard<std::mutex> lock(unused().mutex);
    while (chunk_slot* const slot = unused().first) {
      unused().first = slot->next_free_;
      if (!slot->witness_.is_alive()) continue;
      const context_scope scope(slot->context_);
      delete slot;
    }
  }

  /// Never destroyed, so that slots can be used after main() returns.
  CUPRIM_DETAIL_LOCAL static free_list& unused() {
    static free_list& list = *new free_list;
    return list;
  }

  explicit chunk_slot(free_list& home) : home_(home) {}

  template <class T>
  T* pinned_array(std::size_t count) {
    return cut<T>(next_pinned_, count);
  }

  template <class T>
  static T* cut(char*& next, std::size_t count) {
    static_assert(is_plain_data<T> && alignof(T) <= alignment,
                  "cuprim: staged needs trivially copyable elements");
    return reinterpret_cast<T*>(std::exchange(next, next + round_up(count * sizeof(T), alignment)));
  }

  /// CUDA refuses a range that is pinned only in part, which then goes the usual way.
  bool try_directly(void* to, const void* from, const void* host, std::size_t size) {
    if (is_ordinary_host_memory(host)) return false;
    return !detail::discard(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream_));
  }

  free_list& home_;
  stream stream_;
  gpu gpu_{stream_};
  pinned_buffer<char> pinned_{gpu_, bytes};
  allocation_witness witness_{pinned_.data()};
  context_handle context_ = current_context();
  char* next_pinned_ = nullptr;  // null between chunks
  char* next_device_ = nullptr;
  delivery due_{};
  delivery uploads_[max_uploads]{};
  std::size_t upload_count_ = 0;
  chunk_slot* next_free_ = nullptr;
};

}  // namespace cuprim::detail
