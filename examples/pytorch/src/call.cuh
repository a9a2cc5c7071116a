// What the library's C functions share. Each takes a `place` and an array of `matrix`, which
// _library.py fills in, and returns a status.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/cuprim.hpp>
#include <cuprim/interop/c.hpp>
#include <stdexcept>
#include <type_traits>

/// Where a call runs.
struct place {
  std::int64_t device;  // negative for the CPU
  cudaStream_t stream;
  std::int64_t threads;
};

/// A contiguous tensor, whose first dimension counts its rows.
struct matrix {
  enum class element : std::int64_t { half, bf16, float32, float64, int64, other };

  void* data;
  std::size_t count;
  std::size_t width;
  element type;

  template <class T>
  [[nodiscard]] cuprim::universal_span<T> all() const {
    return {static_cast<T*>(data), count * width};
  }

  template <class T>
  [[nodiscard]] auto rows() const {
    return cuprim::rows(all<T>(), width);
  }

  [[nodiscard]] auto indices() const { return all<const std::int64_t>(); }
};

template <class T>
constexpr matrix::element element_of = std::is_same_v<T, __half>          ? matrix::element::half
                                       : std::is_same_v<T, __nv_bfloat16> ? matrix::element::bf16
                                       : std::is_same_v<T, float>         ? matrix::element::float32
                                       : std::is_same_v<T, double>        ? matrix::element::float64
                                                                          : matrix::element::int64;

/// The executor for a stream, whose scratch memory is PyTorch's. First it throws for any bad index
/// that an earlier call has met.
cuprim::gpu gpu_at(const place& where);

/// Calls `work(executor)`.
template <class Work>
cuprim_status run_at(const place& where, const Work& work) {
  return cuprim::c::guard(
      [&] { where.device < 0 ? work(cuprim::cpu{where.threads}) : work(gpu_at(where)); });
}

/// Calls `work(executor, T{})`, for that one of the types `T` which `typed` has.
template <class... T, class Work>
cuprim_status run_at(const place& where, const matrix& typed, const Work& work) {
  return run_at(where, [&](const auto& executor) {
    const bool has_run = ((typed.type == element_of<T> && (work(executor, T{}), true)) || ...);
    if (!has_run) throw std::invalid_argument("this operator is not built for that type");
  });
}
