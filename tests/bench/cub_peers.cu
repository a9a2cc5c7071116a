#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>

#include <cstdint>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <cuda/std/functional>
#include <cuprim/runtime.hpp>
#include <limits>

#include "cub_peers.hpp"
#include "report.hpp"

namespace bench {
namespace {

/// `call(storage, bytes)` follows CUB's convention: null storage asks for its size.
template <class Call>
double with_storage(const cuprim::gpu& gpu, Call call) {
  std::size_t bytes = 0;
  CUPRIM_CHECK(call(nullptr, bytes));
  cuprim::device_buffer<char> storage(gpu, bytes + 1);
  return seconds(gpu, [&] { CUPRIM_CHECK(call(storage.data(), bytes)); });
}

struct add_values {
  __host__ __device__ float operator()(float a, float b) const { return a + b; }
  __host__ __device__ float4 operator()(float4 a, float4 b) const {
    return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
  }
};

template <class Key, class Value>
double by_key_seconds(const cuprim::gpu& gpu, const Key* keys, const Value* values,
                      std::size_t count) {
  cuprim::device_buffer<Key> unique(gpu, count);
  cuprim::device_buffer<Value> sums(gpu, count);
  cuprim::device_buffer<int> runs(gpu, 1);
  return with_storage(gpu, [&](void* storage, std::size_t& size) {
    return cub::DeviceReduce::ReduceByKey(storage, size, keys, unique.data(), values, sums.data(),
                                          runs.data(), add_values{}, static_cast<int>(count),
                                          gpu.stream());
  });
}

template <class Key, class Value>
double group_by_seconds(const cuprim::gpu& gpu, cuprim::device_span<const Key> keys,
                        cuprim::device_span<const Value> values, int bits) {
  cuprim::device_buffer<Key> sorted_keys(gpu, keys.size());
  cuprim::device_buffer<Value> sorted(gpu, keys.size());
  const double sort = with_storage(gpu, [&](void* storage, std::size_t& size) {
    return cub::DeviceRadixSort::SortPairs(storage, size, keys.data(), sorted_keys.data(),
                                           values.data(), sorted.data(),
                                           static_cast<int>(keys.size()), 0, bits, gpu.stream());
  });
  return sort + by_key_seconds(gpu, sorted_keys.data(), sorted.data(), keys.size());
}

/// The products of 16 bytes of each array, so that the loads are as wide as they can be.
template <class T>
struct packed_products {
  struct alignas(16) pack {
    T items[16 / sizeof(T)];
  };
  const T* a;
  const T* b;

  __host__ __device__ T operator()(int i) const {
    const pack x = reinterpret_cast<const pack*>(a)[i];
    const pack y = reinterpret_cast<const pack*>(b)[i];
    T sum = 0;
    for (std::size_t k = 0; k < 16 / sizeof(T); ++k) sum += x.items[k] * y.items[k];
    return sum;
  }
};

}  // namespace

template <class T>
double cub_sum_seconds(const cuprim::gpu& gpu, const T* values, std::size_t count) {
  cuprim::device_buffer<T> sum(gpu, 1);
  return with_storage(gpu, [&](void* storage, std::size_t& size) {
    return cub::DeviceReduce::Sum(storage, size, values, sum.data(), static_cast<int>(count),
                                  gpu.stream());
  });
}

template <class T>
double cub_dot_seconds(const cuprim::gpu& gpu, const T* a, const T* b, std::size_t count) {
  cuprim::device_buffer<T> sum(gpu, 1);
  return with_storage(gpu, [&](void* storage, std::size_t& size) {
    return cub::DeviceReduce::TransformReduce(storage, size, thrust::counting_iterator<int>(0),
                                              sum.data(), static_cast<int>(count * sizeof(T) / 16),
                                              cuda::std::plus<T>{}, packed_products<T>{a, b}, T{0},
                                              gpu.stream());
  });
}

template <class T>
double cub_reproducible_seconds([[maybe_unused]] const cuprim::gpu& gpu,
                                [[maybe_unused]] const T* values,
                                [[maybe_unused]] std::size_t count) {
#if CCCL_VERSION >= 3002000
  // This form takes its own storage from the device's pool, which must keep it between calls.
  cudaMemPool_t pool = nullptr;
  std::uint64_t kept = UINT64_MAX;
  CUPRIM_CHECK(cudaDeviceGetDefaultMemPool(&pool, gpu.device()));
  CUPRIM_CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
  cuprim::device_buffer<T> sum(gpu, 1);
  const auto promise = cuda::execution::require(cuda::execution::determinism::gpu_to_gpu);
  return seconds(gpu, [&] {
    CUPRIM_CHECK(cub::DeviceReduce::Sum(values, sum.data(), static_cast<int>(count), promise));
  });
#else
  return std::numeric_limits<double>::infinity();
#endif
}

template double cub_sum_seconds(const cuprim::gpu&, const float*, std::size_t);
template double cub_sum_seconds(const cuprim::gpu&, const double*, std::size_t);
template double cub_dot_seconds(const cuprim::gpu&, const float*, const float*, std::size_t);
template double cub_dot_seconds(const cuprim::gpu&, const double*, const double*, std::size_t);
template double cub_reproducible_seconds(const cuprim::gpu&, const float*, std::size_t);
template double cub_reproducible_seconds(const cuprim::gpu&, const double*, std::size_t);

double read_floor_seconds(const cuprim::gpu& gpu, std::size_t bytes) {
  const cuprim::device_buffer<float> input(gpu, bytes / sizeof(float), 1.1F);
  return cub_sum_seconds(gpu, input.data(), input.size());
}

double sort_reduce_seconds(const cuprim::gpu& gpu, cuprim::device_span<const int> indices,
                           cuprim::device_span<const float> values, std::size_t bins) {
  int bits = 1;
  while ((std::size_t{1} << bits) < bins) ++bits;
  return group_by_seconds(gpu, indices, values, bits);
}

double cub_group_by_seconds(const cuprim::gpu& gpu, cuprim::device_span<const std::uint64_t> keys,
                            cuprim::device_span<const float> values) {
  return group_by_seconds(gpu, keys, values, 64);
}

double cub_group_by_seconds(const cuprim::gpu& gpu, cuprim::device_span<const std::uint64_t> keys,
                            cuprim::device_span<const float4> points) {
  return group_by_seconds(gpu, keys, points, 64);
}

double cub_by_key_seconds(const cuprim::gpu& gpu, cuprim::device_span<const int> keys,
                          cuprim::device_span<const float> values) {
  return by_key_seconds(gpu, keys.data(), values.data(), keys.size());
}

double cub_segmented_seconds(const cuprim::gpu& gpu, cuprim::device_span<const float> values,
                             cuprim::device_span<const int> offsets) {
  cuprim::device_buffer<float> sums(gpu, offsets.size() - 1);
  return with_storage(gpu, [&](void* storage, std::size_t& size) {
    return cub::DeviceSegmentedReduce::Sum(storage, size, values.data(), sums.data(),
                                           static_cast<int>(sums.size()), offsets.data(),
                                           offsets.data() + 1, gpu.stream());
  });
}

double cub_range_histogram_seconds(const cuprim::gpu& gpu, cuprim::device_span<const float> samples,
                                   cuprim::device_span<const float> edges) {
  cuprim::device_buffer<unsigned> counts(gpu, edges.size() - 1);
  return with_storage(gpu, [&](void* storage, std::size_t& size) {
    return cub::DeviceHistogram::HistogramRange(storage, size, samples.data(), counts.data(),
                                                static_cast<int>(edges.size()), edges.data(),
                                                static_cast<int>(samples.size()), gpu.stream());
  });
}

template <class Sample>
double cub_histogram_seconds(const cuprim::gpu& gpu, cuprim::device_span<const Sample> samples,
                             Sample low, Sample high, std::size_t bins) {
  // CUB keeps a copy of the bins for each block, which from here takes many gigabytes.
  if (bins > (std::size_t{1} << 20U)) return std::numeric_limits<double>::infinity();
  cuprim::device_buffer<unsigned> counts(gpu, bins);
  return with_storage(gpu, [&](void* storage, std::size_t& size) {
    return cub::DeviceHistogram::HistogramEven(storage, size, samples.data(), counts.data(),
                                               static_cast<int>(bins + 1), low, high,
                                               static_cast<int>(samples.size()), gpu.stream());
  });
}

template double cub_histogram_seconds(const cuprim::gpu&, cuprim::device_span<const int>, int, int,
                                      std::size_t);

template double cub_histogram_seconds(const cuprim::gpu&, cuprim::device_span<const float>, float,
                                      float, std::size_t);

template <class T>
double cub_transform_seconds(const cuprim::gpu& gpu, const T* a, const T* b, T* out,
                             std::size_t count) {
  return seconds(gpu, [&] {
    CUPRIM_CHECK(cub::DeviceTransform::Transform(cuda::std::make_tuple(a, b), out,
                                                 static_cast<int>(count), cuda::std::plus<T>{},
                                                 gpu.stream()));
  });
}

using std::uint16_t;
using std::uint8_t;
template double cub_transform_seconds(const cuprim::gpu&, const uint8_t*, const uint8_t*, uint8_t*,
                                      std::size_t);
template double cub_transform_seconds(const cuprim::gpu&, const uint16_t*, const uint16_t*,
                                      uint16_t*, std::size_t);
template double cub_transform_seconds(const cuprim::gpu&, const float*, const float*, float*,
                                      std::size_t);
template double cub_transform_seconds(const cuprim::gpu&, const double*, const double*, double*,
                                      std::size_t);

double thrust_vector_seconds(const cuprim::gpu& gpu, std::size_t bytes, bool sync) {
  return seconds(cuprim::cpu{}, [&] {
    static_cast<void>(thrust::device_vector<float>(bytes / sizeof(float)));
    if (sync) gpu.sync();
  });
}

}  // namespace bench
