// Scratch memory at its worst: never zero, with a canary behind it, and sometimes refused.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

namespace test {

class hostile_memory {
 public:
  hostile_memory() = default;
  hostile_memory(const hostile_memory&) = delete;
  hostile_memory& operator=(const hostile_memory&) = delete;
  ~hostile_memory();

  // As a resource for `gpu` and `staged`. Memory is really freed only by the destructor, so a graph
  // that was captured with it can replay until then.
  void* allocate(std::size_t bytes, cudaStream_t stream);
  void deallocate(void* memory, std::size_t bytes, cudaStream_t stream);

  /// Serves `cpu` on this thread from now on, in place of the aligned `operator new`.
  void serve_host();
  void* allocate_on_host(std::size_t bytes);
  /// Returns false if the memory is not from here.
  bool deallocate_on_host(void* memory);

  /// Once the work is done: what was overrun, leaked or freed wrongly; empty if nothing was.
  [[nodiscard]] std::string find_fault() const;

  std::size_t refused_request = SIZE_MAX;  // counted from 0
  std::size_t capacity = SIZE_MAX;         // in bytes held at once
  std::size_t refusals = 0;

 private:
  struct block {
    std::size_t bytes;
    bool on_host;
    bool freed;
  };

  bool grants(std::size_t bytes);

  std::map<void*, block> blocks_;
  std::size_t requests_ = 0;
  std::size_t held_ = 0;
  std::string fault_;
};

}  // namespace test
