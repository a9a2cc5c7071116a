// The executors, their memory and their errors.
#include <map>
#include <mutex>
#include <utility>

#include "call.cuh"

namespace {

/// PyTorch's allocator, by way of Python. It leaves `memory` alone if it fails.
using allocator = void (*)(std::size_t bytes, int device, cudaStream_t stream, void** memory);
using deallocator = void (*)(void* memory);

allocator torch_allocate = nullptr;
deallocator torch_deallocate = nullptr;

struct torch_memory {
  int device;

  [[nodiscard]] void* allocate(std::size_t bytes, cudaStream_t stream) const {
    void* memory = nullptr;
    torch_allocate(bytes, device, stream, &memory);
    return memory;
  }

  static void deallocate(void* memory, std::size_t /*bytes*/, cudaStream_t /*stream*/) {
    torch_deallocate(memory);
  }
};

// An executor is kept for good, since a CUDA graph may report a bad index to it at any time.
std::map<std::pair<int, cudaStream_t>, cuprim::gpu> executors;
std::mutex executors_mutex;

void throw_any_bad_index() {
  for (const auto& each : executors) each.second.check();
}

cuprim::gpu make_gpu(int device, cudaStream_t stream) {
  int current = 0;
  CUPRIM_CHECK(cudaGetDevice(&current));
  CUPRIM_CHECK(cudaSetDevice(device));
  const cuprim::gpu made{stream, torch_memory{device}};
  CUPRIM_CHECK(cudaSetDevice(current));
  return made;
}

}  // namespace

cuprim::gpu gpu_at(const place& where) {
  const std::lock_guard lock(executors_mutex);
  throw_any_bad_index();
  const std::pair key{static_cast<int>(where.device), where.stream};
  if (executors.count(key) == 0) executors.emplace(key, make_gpu(key.first, key.second));
  return executors.at(key);
}

extern "C" {

void cuprim_torch_set_allocator(allocator allocate, deallocator deallocate) {
  torch_allocate = allocate;
  torch_deallocate = deallocate;
}

/// It does not wait.
cuprim_status cuprim_torch_check() {
  const std::lock_guard lock(executors_mutex);
  return cuprim::c::guard(throw_any_bad_index);
}

const char* cuprim_torch_last_error() { return cuprim::c::last_error(); }
}
