// The exceptions that cuprim throws, and CUPRIM_CHECK.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <cuprim/core/config.hpp>
#include <cuprim/core/detail/message.hpp>
#include <stdexcept>
#include <string>

/// Evaluates a CUDA runtime call once. If it fails, throws `out_of_memory` or `cuda_error` with the
/// call's text, file and line, and clears CUDA's pending error.
#define CUPRIM_CHECK(...) \
  ::cuprim::detail::throw_if_failed((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace cuprim {

class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class cuda_error : public error {
 public:
  cuda_error(cudaError_t code, const std::string& message) : error(message), code_(code) {}

  [[nodiscard]] cudaError_t code() const noexcept { return code_; }

 private:
  cudaError_t code_;
};

/// An allocation failed. The outputs of the call are as they were.
class out_of_memory : public cuda_error {
 public:
  explicit out_of_memory(const std::string& message)
      : cuda_error(cudaErrorMemoryAllocation, message) {}
};

/// Sizes disagree or overflow. The outputs of the call are as they were.
class argument_error : public error {
 public:
  using error::error;
};

/// An index lay outside the output. Every valid index was applied.
class index_error : public error {
 public:
  index_error(std::size_t position, std::int64_t index, const std::string& message)
      : error(message), position_(position), index_(index) {}

  /// Where in the indices one offender stands; not necessarily the first.
  [[nodiscard]] std::size_t position() const noexcept { return position_; }
  /// Its value. An unsigned index above INT64_MAX wraps here, but not in the message.
  [[nodiscard]] std::int64_t index() const noexcept { return index_; }

 private:
  std::size_t position_;
  std::int64_t index_;
};

namespace detail {

[[noreturn]] CUPRIM_DETAIL_COLD inline void throw_argument_error(
    std::initializer_list<message_part> cause) {
  throw argument_error(message(cause));
}

[[noreturn]] CUPRIM_DETAIL_COLD CUPRIM_DETAIL_LOCAL inline void throw_cuda_error(
    cudaError_t code, std::initializer_list<message_part> context) {
  static_cast<void>(cudaGetLastError());  // or the user's next launch check would see it again
  const std::string text = message(
      {message(context), ": ", cudaGetErrorName(code), " (", cudaGetErrorString(code), ")"});
  if (code == cudaErrorMemoryAllocation) throw out_of_memory(text);
  throw cuda_error(code, text);
}

CUPRIM_DETAIL_LOCAL inline void throw_if_failed(cudaError_t code, const char* call,
                                                const char* file, int line) {
  if (code != cudaSuccess) detail::throw_cuda_error(code, {call, " failed at ", file, ":", line});
}

/// For a failure that is handled, or that has no one to report to. Returns whether there was one.
CUPRIM_DETAIL_LOCAL inline bool discard(cudaError_t code) noexcept {
  if (code != cudaSuccess) static_cast<void>(cudaGetLastError());
  return code != cudaSuccess;
}

inline void require_same_size(const char* function, const char* a_name, std::size_t a,
                              const char* b_name, std::size_t b) {
  if (a == b) return;
  throw_argument_error(
      {function, ": sizes disagree: ", a_name, " has ", a, " elements, ", b_name, " has ", b});
}

/// `count * each`, if that many bytes could exist. A negative count arrives here as a huge one.
inline std::size_t checked_product(std::size_t count, std::size_t each) {
  if (each == 0 || count <= static_cast<std::size_t>(PTRDIFF_MAX) / each) return count * each;
  throw_argument_error({"size overflows: ", count, " times ", each});
}

}  // namespace detail
}  // namespace cuprim
