#include <thrust/device_vector.h>

#include <cstdint>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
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

}  // namespace

double read_floor_seconds(const cuprim::gpu& gpu, std::size_t bytes) {
  const cuprim::device_buffer<float> input(gpu, bytes / sizeof(float), 1.1F);
  cuprim::device_buffer<float> sum(gpu, 1);
  return with_storage(gpu, [&](void* storage, std::size_t& size) {
    return cub::DeviceReduce::Sum(storage, size, input.data(), sum.data(),
                                  static_cast<int>(input.size()), gpu.stream());
  });
}

double sort_reduce_seconds(const cuprim::gpu& gpu, cuprim::device_span<const int> indices,
                           cuprim::device_span<const float> values, std::size_t bins) {
  const auto count = static_cast<int>(indices.size());
  int bits = 1;
  while ((std::size_t{1} << bits) < bins) ++bits;
  cuprim::device_buffer<int> keys(gpu, indices.size());
  cuprim::device_buffer<int> unique(gpu, bins + 1);
  cuprim::device_buffer<float> sorted(gpu, indices.size());
  cuprim::device_buffer<float> sums(gpu, bins);
  const double sort = with_storage(gpu, [&](void* storage, std::size_t& size) {
    return cub::DeviceRadixSort::SortPairs(storage, size, indices.data(), keys.data(),
                                           values.data(), sorted.data(), count, 0, bits,
                                           gpu.stream());
  });
  return sort + with_storage(gpu, [&](void* storage, std::size_t& size) {
           return cub::DeviceReduce::ReduceByKey(storage, size, keys.data(), unique.data(),
                                                 sorted.data(), sums.data(), unique.data() + bins,
                                                 cuda::std::plus<>{}, count, gpu.stream());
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
