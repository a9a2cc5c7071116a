// Lets one test body serve every executor. Files that use only this also compile as plain C++, for
// the host sanitizers. A test whose name begins "heavy:" is left out under compute-sanitizer.
#pragma once

#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <cuprim/cuprim.hpp>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

#ifdef __CUDA_ARCH_LIST__
#define TEST_DETAIL_FIRST(first, ...) first
#define TEST_DETAIL_FIRST_OF(...) TEST_DETAIL_FIRST(__VA_ARGS__, 0)
#define CUPRIM_TEST_OLDEST_CHIP TEST_DETAIL_FIRST_OF(__CUDA_ARCH_LIST__)
#else
#define CUPRIM_TEST_OLDEST_CHIP 0
#endif

#define CPU_TEST(name) TEST_CASE((name) * doctest::test_suite("cpu"))
#define GPU_TEST(name) TEST_CASE((name) * doctest::test_suite("gpu"))

#ifdef __CUDACC__
#define TEST_DETAIL_ON_GPU(name, body)        \
  GPU_TEST(name " on gpu") {                  \
    const cuprim::stream stream;              \
    const cuprim::gpu gpu{stream};            \
    body(gpu);                                \
    gpu.sync();                               \
    CHECK(cudaGetLastError() == cudaSuccess); \
  }
#define TEST_DETAIL_ON_STAGED(name, body)     \
  GPU_TEST(name " on staged") {               \
    body(cuprim::staged{});                   \
    CHECK(cudaGetLastError() == cudaSuccess); \
  }
#else
#define TEST_DETAIL_ON_STAGED(name, body)
#define TEST_DETAIL_ON_GPU(name, body)
#endif

#define TEST_DETAIL_ON_BOTH(name, body)              \
  template <class Executor>                          \
  static void body(const Executor& ex);              \
  CPU_TEST(name " on cpu") { body(cuprim::cpu{4}); } \
  TEST_DETAIL_ON_GPU(name, body)                     \
  template <class Executor>                          \
  static void body(const Executor& ex)

/// The body that follows runs once with a `cpu` and once with a `gpu`, as `ex`.
#define EXECUTOR_TEST(name) TEST_DETAIL_ON_BOTH(name, DOCTEST_ANONYMOUS(test_body_))

#define TEST_DETAIL_ON_ALL(name, body)  \
  template <class Executor>             \
  static void body(const Executor& ex); \
  TEST_DETAIL_ON_STAGED(name, body) TEST_DETAIL_ON_BOTH(name, body)

/// As `EXECUTOR_TEST`, and once more with a `staged`.
#define ALGORITHM_TEST(name) TEST_DETAIL_ON_ALL(name, DOCTEST_ANONYMOUS(test_body_))

namespace test {

template <class Executor>
inline constexpr bool is_gpu = std::is_same_v<Executor, cuprim::gpu>;

/// Whether `Executor` has 16-byte compare and swap, on every chip being compiled for.
template <class Executor>
inline constexpr bool has_wide_cas = !is_gpu<Executor> || CUPRIM_TEST_OLDEST_CHIP >= 900;

/// A copy of `data` in the executor's memory.
template <class T>
std::vector<T> put(const cuprim::cpu& /*ex*/, const std::vector<T>& data) {
  return data;
}
template <class T>
std::vector<T> put(const cuprim::staged& /*ex*/, const std::vector<T>& data) {
  return data;
}
template <class T>
cuprim::device_buffer<T> put(const cuprim::gpu& ex, const std::vector<T>& data) {
  return {ex, data};
}

template <class T>
std::vector<T> get(const std::vector<T>& data) {
  return data;
}
template <class Buffer, class = decltype(&Buffer::to_host)>
auto get(const Buffer& data) {
  return data.to_host();
}

template <class T>
cuprim::host_span<T> part(std::vector<T>& data, std::size_t offset, std::size_t count) {
  return {data.data() + offset, count};
}
template <class T>
cuprim::device_span<T> part(cuprim::device_buffer<T>& data, std::size_t offset, std::size_t count) {
  return data.subspan(offset, count);
}

template <class T, class Function>
std::vector<T> tabulate(std::size_t count, Function function) {
  std::vector<T> items;
  items.reserve(count);
  for (std::size_t i = 0; i < count; ++i) items.push_back(static_cast<T>(function(i)));
  return items;
}

template <class T>
bool same_bits(const T& a, const T& b) {
  return std::memcmp(static_cast<const void*>(&a), static_cast<const void*>(&b), sizeof(T)) == 0;
}

/// The first position at which the bits differ, or -1.
template <class T>
std::ptrdiff_t mismatch(const std::vector<T>& got, const std::vector<T>& expected) {
  REQUIRE(got.size() == expected.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (!same_bits(got[i], expected[i])) return static_cast<std::ptrdiff_t>(i);
  }
  return -1;
}

/// The message of the `Error` that `call` throws.
template <class Error, class Call>
std::string message_of(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

inline bool contains(const std::string& text, const std::string& wanted) {
  return text.find(wanted) != std::string::npos;
}

inline bool has_free_memory(std::size_t bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  CUPRIM_CHECK(cudaMemGetInfo(&free, &total));
  return free > bytes;
}

}  // namespace test

#define CHECK_SAME(got, ...) CHECK(test::mismatch(got, __VA_ARGS__) == -1)
#define CHECK_CONTAINS(text, wanted)                       \
  do {                                                     \
    const std::string actual = (text);                     \
    CHECK_MESSAGE(test::contains(actual, wanted), actual); \
  } while (false)
