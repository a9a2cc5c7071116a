// For the examples that run on both `cpu` and `gpu`, to show that the bits are the same.
#pragma once

#include <cstdio>
#include <cuprim/runtime.hpp>
#include <functional>
#include <string_view>
#include <vector>

#include "example.hpp"

namespace example {

/// A copy of `items` in the executor's memory.
template <class T>
std::vector<T> array_on(const cuprim::cpu& /*executor*/, const std::vector<T>& items) {
  return items;
}
template <class T>
cuprim::device_buffer<T> array_on(const cuprim::gpu& executor, const std::vector<T>& items) {
  return {executor, items};
}

template <class T>
std::vector<T> to_host(const std::vector<T>& items) {
  return items;
}
template <class T>
std::vector<T> to_host(const cuprim::device_buffer<T>& items) {
  return items.to_host();
}

template <class T>
std::size_t hash_of(const std::vector<T>& items) {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)});
}

/// Prints a hash of the array that `work(executor)` gives on `cpu`, and expects the same on `gpu`.
template <class Work>
void expect_same_on_both(const Work& work) {
  const std::size_t on_cpu = hash_of(work(cuprim::cpu{}));
  std::printf("hash on cpu: %016zx\n", on_cpu);
  if (cuprim::gpu_count() == 0) {
    std::puts("That is all, as there is no GPU.");
    return;
  }
  const std::size_t on_gpu = hash_of(work(cuprim::gpu{}));
  std::printf("hash on gpu: %016zx\n", on_gpu);
  expect(on_gpu == on_cpu, "the same bits on cpu and gpu");
}

}  // namespace example
