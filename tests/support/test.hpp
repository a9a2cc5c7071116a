// Lets one test body serve every executor. Files that use only this also compile as plain C++, for
// the host sanitizers. A test whose name begins "heavy:" is left out under compute-sanitizer.
#pragma once

#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <cuprim/cuprim.hpp>
#include <iomanip>
#include <limits>
#include <random>
#include <sstream>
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

/// The elements of a span in the executor's memory.
template <class T>
std::vector<T> fetch(const cuprim::cpu& /*ex*/, cuprim::host_span<const T> data) {
  return {data.begin(), data.end()};
}
template <class T>
std::vector<T> fetch(const cuprim::gpu& ex, cuprim::device_span<const T> data) {
  return cuprim::device_buffer<T>(ex, data).to_host();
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

/// A number in decimal, and any value's bytes, highest first.
template <class T>
std::string describe(const T& value) {
  std::ostringstream text;
  if constexpr (cuprim::detail::is_half<T>) {
    text << static_cast<float>(value) << " ";
  } else if constexpr (std::is_arithmetic_v<T> && sizeof(T) <= 8) {
    text << std::setprecision(std::numeric_limits<T>::max_digits10) << +value << " ";
  }
  text << "(0x" << std::hex << std::setfill('0');
  const auto* const bytes = reinterpret_cast<const unsigned char*>(&value);
  for (std::size_t i = sizeof(T); i-- > 0;) text << std::setw(2) << +bytes[i];
  return text.str() + ")";
}

/// The first position at which the bits differ, and both values; empty if they are the same.
template <class T>
std::string difference(const std::vector<T>& got, const std::vector<T>& expected) {
  if (got.size() != expected.size()) {
    return "got " + std::to_string(got.size()) + " elements, expected " +
           std::to_string(expected.size());
  }
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (same_bits<T>(got[i], expected[i])) continue;
    return "at position " + std::to_string(i) + ": got " + describe<T>(got[i]) + ", expected " +
           describe<T>(expected[i]);
  }
  return {};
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

/// `fault` is a string that says what is wrong, or is empty.
#define CHECK_NO_FAULT(...) CHECK((__VA_ARGS__) == std::string())
#define CHECK_SAME(...) CHECK_NO_FAULT(test::difference(__VA_ARGS__))
#define CHECK_CONTAINS(text, wanted)                       \
  do {                                                     \
    const std::string& actual = (text);                    \
    CHECK_MESSAGE(test::contains(actual, wanted), actual); \
  } while (false)
