// A scatter workload on the GPU, with a check of its result that uses only CUDA's own atomics.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cuprim/cuprim.hpp>
#include <functional>
#include <string>
#include <vector>

#include "report.hpp"
#include "workload.hpp"

namespace bench {

template <class Body>
__global__ void each_kernel(std::size_t count, Body body) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) body(i);
}

/// The kernel that everyone writes first: one thread for each element.
template <class Body>
void plain_kernel(const cuprim::gpu& gpu, std::size_t count, Body body) {
  each_kernel<<<static_cast<unsigned>((count + 255) / 256), 256, 0, gpu.stream()>>>(count, body);
}

/// Throws unless `holds(i)` for every i.
template <class Predicate>
void require_all(const cuprim::gpu& gpu, std::size_t count, const std::string& what,
                 Predicate holds) {
  cuprim::device_buffer<int> wrong(gpu, 1, 0);
  int* const flag = wrong.data();
  plain_kernel(gpu, count, [=] __device__(std::size_t i) {
    if (!holds(i)) *flag = 1;
  });
  CUPRIM_CHECK(cudaGetLastError());
  require(wrong.to_host()[0] == 0, what);
}

template <class T>
__device__ double widen(T value) {
  return static_cast<double>(value);
}

template <class Index, class T>
struct problem {
  /// Allows for one rounding to `T`, and for the error of the check's own doubles.
  static constexpr double rounding = sizeof(T) == 8 ? 1e-11 : sizeof(T) == 4 ? 1e-7 : 0x1p-8;

  problem(const cuprim::gpu& executor, const cell& workload)
      : gpu(executor),
        shape(workload),
        indices(gpu, shape.elements),
        values(gpu, shape.elements),
        out(gpu, shape.bins, T{}) {
    cuprim::generate(gpu, indices, shape);
    cuprim::generate(gpu, values, normal_values{});
  }

  /// Checks that `run` adds the values to their bins, to within `epsilon` of their magnitudes, and
  /// then times it.
  double checked_seconds(double epsilon, const std::function<void()>& run) {
    // Several copies of a small output keep the reference's own atomics from crawling.
    const std::size_t bins = shape.bins;
    const std::size_t copies = std::clamp<std::size_t>((1U << 22U) / bins, 1, 1024);
    cuprim::device_buffer<double2> expected(gpu, copies * bins, double2{});
    const Index* const k = indices.data();
    const T* const v = values.data();
    const T* const got = out.data();
    double2* const want = expected.data();
    plain_kernel(gpu, shape.elements, [=] __device__(std::size_t i) {
      atomicAdd(&want[i % copies * bins + k[i]].x, widen(v[i]));
      atomicAdd(&want[i % copies * bins + k[i]].y, fabs(widen(v[i])));
    });
    cuprim::fill(gpu, out, T{});
    run();
    require_all(gpu, bins, shape.name(), [=] __device__(std::size_t b) {
      double2 sum{};
      for (std::size_t i = b; i < copies * bins; i += bins)
        sum = {sum.x + want[i].x, sum.y + want[i].y};
      const bool overflows = std::is_same_v<T, __half> && fabs(sum.x) >= 65520;
      return overflows ? isinf(widen(got[b])) : fabs(widen(got[b]) - sum.x) <= epsilon * sum.y;
    });
    return seconds(gpu, run);
  }

  double add_seconds(double epsilon) {
    return checked_seconds(epsilon, [&] { cuprim::scatter_add(gpu, indices, values, out); });
  }

  double exact_seconds() {
    return checked_seconds(rounding, [&] { cuprim::scatter_add_exact(gpu, indices, values, out); });
  }

  /// `timed()` on each kind of values, under the kind's name. It leaves the values as they were.
  std::vector<timing> on_each_kind(const std::function<double()>& timed) {
    std::vector<timing> all;
    for (const test::value_kind kind : test::value_kinds) {
      cuprim::generate(gpu, values,
                       values_of_kind{kind, std::is_same_v<T, __half> ? 65504 : HUGE_VAL});
      all.push_back({test::value_kind_names[static_cast<int>(kind)], timed()});
    }
    cuprim::generate(gpu, values, normal_values{});
    return all;
  }

  double atomic_add_seconds() {
    const Index* const k = indices.data();
    const T* const v = values.data();
    T* const o = out.data();
    const auto body = [=] __device__(std::size_t i) { atomicAdd(o + k[i], v[i]); };
    return seconds(gpu, [&] { plain_kernel(gpu, shape.elements, body); });
  }

  cuprim::gpu gpu;
  cell shape;
  cuprim::device_buffer<Index> indices;
  cuprim::device_buffer<T> values;
  cuprim::device_buffer<T> out;
};

}  // namespace bench
