#include "support/hostile_memory.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <cuprim/runtime/detail/capture.hpp>
#include <new>

namespace test {
namespace {

constexpr std::size_t canary_bytes = 256;
constexpr unsigned char dirt = 0x5b;

thread_local hostile_memory* host_server = nullptr;

void* aligned_or_null(std::size_t alignment, std::size_t bytes) {
  void* memory = nullptr;
  return posix_memalign(&memory, alignment, bytes) == 0 ? memory : nullptr;
}

}  // namespace

hostile_memory::~hostile_memory() {
  if (host_server == this) host_server = nullptr;
  for (const auto& [memory, each] : blocks_) {
    each.on_host ? std::free(memory) : static_cast<void>(cudaFree(memory));
  }
}

bool hostile_memory::grants(std::size_t bytes) {
  const bool granted = requests_++ != refused_request && bytes <= capacity - held_;
  granted ? held_ += bytes : ++refusals;
  return granted;
}

void* hostile_memory::allocate(std::size_t bytes, cudaStream_t stream) {
  if (!grants(bytes)) return nullptr;
  const cuprim::detail::outside_capture relaxed;
  char* memory = nullptr;
  CUPRIM_CHECK(cudaMalloc(reinterpret_cast<void**>(&memory), bytes + canary_bytes));
  blocks_[memory] = {bytes, false, false};
  // The canary is set at once, since a capture may never be replayed.
  CUPRIM_CHECK(cudaMemset(memory + bytes, dirt, canary_bytes));
  CUPRIM_CHECK(cudaStreamSynchronize(nullptr));
  CUPRIM_CHECK(cudaMemsetAsync(memory, dirt, bytes, stream));
  return memory;
}

void hostile_memory::deallocate(void* memory, std::size_t bytes, cudaStream_t /*stream*/) {
  block& freed = blocks_.at(memory);
  if (freed.freed || freed.bytes != bytes)
    fault_ = "scratch was freed twice, or with the wrong size";
  freed.freed = true;
  held_ -= bytes;
}

void hostile_memory::serve_host() { host_server = this; }

void* hostile_memory::allocate_on_host(std::size_t bytes) {
  if (!grants(bytes)) return nullptr;
  void* const memory =
      std::memset(aligned_or_null(256, bytes + canary_bytes), dirt, bytes + canary_bytes);
  blocks_[memory] = {bytes, true, false};
  return memory;
}

bool hostile_memory::deallocate_on_host(void* memory) {
  const auto found = blocks_.find(memory);
  if (found != blocks_.end()) deallocate(memory, found->second.bytes, nullptr);
  return found != blocks_.end();
}

std::string hostile_memory::find_fault() const {
  for (const auto& [memory, each] : blocks_) {
    if (!each.freed) return std::to_string(each.bytes) + " bytes of scratch were never freed";
    unsigned char canary[canary_bytes];
    const char* const end = static_cast<char*>(memory) + each.bytes;
    if (each.on_host) {
      std::memcpy(canary, end, canary_bytes);
    } else {
      CUPRIM_CHECK(cudaMemcpy(canary, end, canary_bytes, cudaMemcpyDeviceToHost));
    }
    if (std::count(canary, canary + canary_bytes, dirt) != canary_bytes) {
      return "something was written past " + std::to_string(each.bytes) + " bytes of scratch";
    }
  }
  return fault_;
}

}  // namespace test

void* operator new(std::size_t bytes, std::align_val_t alignment,
                   const std::nothrow_t& /*tag*/) noexcept {
  if (test::host_server != nullptr) return test::host_server->allocate_on_host(bytes);
  return test::aligned_or_null(static_cast<std::size_t>(alignment), bytes);
}

void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  if (test::host_server == nullptr || !test::host_server->deallocate_on_host(memory))
    std::free(memory);
}
