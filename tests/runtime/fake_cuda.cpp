#include "runtime/fake_cuda.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

namespace fake {
namespace {

struct mapping {
  std::size_t bytes;
  unsigned long long id;
};

std::map<void*, mapping> pinned;

template <class Function>
void* address_of(Function function) {
  return reinterpret_cast<void*>(+function);
}

void* driver_function(const std::string& name) {
  static const std::map<std::string, void*> all{
      {"cuCtxGetCurrent", address_of([](context** out) {
         return *out = state.stack.empty() ? nullptr : state.stack.back(), CUDA_SUCCESS;
       })},
      {"cuCtxPushCurrent",
       address_of([](context* next) { return state.stack.push_back(next), CUDA_SUCCESS; })},
      {"cuCtxPopCurrent",
       address_of([](context**) { return state.stack.pop_back(), CUDA_SUCCESS; })},
      {"cuDeviceGet",
       address_of([](CUdevice* out, int device) { return *out = device, CUDA_SUCCESS; })},
      {"cuDevicePrimaryCtxRetain", address_of([](context** out, CUdevice device) {
         return *out = &state.primary[device], CUDA_SUCCESS;
       })},
      {"cuDevicePrimaryCtxRelease", address_of([](CUdevice) { return CUDA_SUCCESS; })},
      {"cuPointerGetAttribute",
       address_of([](unsigned long long* id, CUpointer_attribute, CUdeviceptr address) {
         const auto found = pinned.find(reinterpret_cast<void*>(address));
         return found == pinned.end() ? CUDA_ERROR_INVALID_VALUE
                                      : (*id = found->second.id, CUDA_SUCCESS);
       })}};
  return all.count(name) != 0 ? all.at(name) : nullptr;
}

}  // namespace

void lose_pinned_memory() {
  for (const auto& [memory, each] : pinned) mprotect(memory, each.bytes, PROT_NONE);
  pinned.clear();
}

}  // namespace fake

using fake::state;

// NOLINTBEGIN(readability-identifier-naming): CUDA dictates the names
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** out, unsigned,
                                             unsigned long long, cudaDriverEntryPointQueryResult*) {
  return *out = fake::driver_function(name), cudaSuccess;
}
cudaError_t cudaGetDevice(int* out) {
  return *out = state.stack.empty() ? 0 : state.stack.back()->device, cudaSuccess;
}
cudaError_t cudaInitDevice(int device, unsigned, unsigned) {
  return state.primary[device].exists = true, cudaSuccess;
}
cudaError_t cudaSetDevice(int device) {
  return state.stack = {&state.primary[device]}, cudaInitDevice(device, 0, 0);
}
cudaError_t cudaDeviceGetAttribute(int* out, cudaDeviceAttr which, int) {
  return *out = which == cudaDevAttrConcurrentManagedAccess ? 0 : 1, cudaSuccess;
}
cudaError_t cudaDeviceSynchronize() { return ++state.device_waits, cudaSuccess; }
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* out, const void*) {
  return *out = {}, state.pointer_query;
}
cudaError_t cudaMemPoolCreate(cudaMemPool_t*, const cudaMemPoolProps*) {
  return cudaErrorNotSupported;
}
cudaError_t cudaHostAlloc(void** out, std::size_t bytes, unsigned) {
  static unsigned long long last_id = 0;
  *out = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return fake::pinned[*out] = {bytes, ++last_id}, cudaSuccess;
}
cudaError_t cudaMallocManaged(void** out, std::size_t bytes, unsigned) {
  return *out = std::malloc(bytes), cudaSuccess;
}
cudaError_t cudaFree(void* memory) { return std::free(memory), cudaSuccess; }
cudaError_t cudaMemsetAsync(void* out, int byte, std::size_t bytes, cudaStream_t) {
  return std::memset(out, byte, bytes), cudaSuccess;
}
cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus* out) {
  return *out = cudaStreamCaptureStatusNone, cudaSuccess;
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind,
                            cudaStream_t) {
  return state.copies.emplace_back([=] { std::memcpy(to, from, bytes); }), cudaSuccess;
}
cudaError_t cudaStreamSynchronize(cudaStream_t) {
  for (const auto& copy : state.copies) copy();
  return state.copies.clear(), cudaSuccess;
}
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode*) { return cudaSuccess; }
cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorName(cudaError_t) { return "an error"; }
const char* cudaGetErrorString(cudaError_t) { return "from the stand-in"; }
// NOLINTEND(readability-identifier-naming)
