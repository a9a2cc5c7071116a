// Times of CUB's algorithms. CUB is slow to compile, so it is kept to one file. Its temporary
// storage is allocated outside the timing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/core/span.hpp>
#include <cuprim/runtime/gpu.hpp>

namespace bench {

/// A sum over `bytes` of memory: the least that reading an input of that size can take.
double read_floor_seconds(const cuprim::gpu& gpu, std::size_t bytes);

/// The inexact sum, and the inexact dot product.
template <class T>
double cub_sum_seconds(const cuprim::gpu& gpu, const T* values, std::size_t count);
template <class T>
double cub_dot_seconds(const cuprim::gpu& gpu, const T* a, const T* b, std::size_t count);

/// The sum that is the same on every GPU, but not exact. Infinite before CCCL 3.2.
template <class T>
double cub_reproducible_seconds(const cuprim::gpu& gpu, const T* values, std::size_t count);

/// A radix sort on as many bits as `bins` needs, then a reduction by key.
double sort_reduce_seconds(const cuprim::gpu& gpu, cuprim::device_span<const int> indices,
                           cuprim::device_span<const float> values, std::size_t bins);

/// Counts `samples` in `bins` even bins over [low, high). Infinite if CUB cannot.
template <class Sample>
double cub_histogram_seconds(const cuprim::gpu& gpu, cuprim::device_span<const Sample> samples,
                             Sample low, Sample high, std::size_t bins);

/// The same in uneven bins.
double cub_range_histogram_seconds(const cuprim::gpu& gpu, cuprim::device_span<const float> samples,
                                   cuprim::device_span<const float> edges);

/// The sum of each segment.
double cub_segmented_seconds(const cuprim::gpu& gpu, cuprim::device_span<const float> values,
                             cuprim::device_span<const int> offsets);

/// The sum of each run of equal keys.
double cub_by_key_seconds(const cuprim::gpu& gpu, cuprim::device_span<const int> keys,
                          cuprim::device_span<const float> values);

/// A radix sort of pairs, then a reduction by key.
double cub_group_by_seconds(const cuprim::gpu& gpu, cuprim::device_span<const std::uint64_t> keys,
                            cuprim::device_span<const float> values);

/// The same for points, whose fourth components are 1 and so count them.
double cub_group_by_seconds(const cuprim::gpu& gpu, cuprim::device_span<const std::uint64_t> keys,
                            cuprim::device_span<const float4> points);

/// `out = a + b`.
template <class T>
double cub_transform_seconds(const cuprim::gpu& gpu, const T* a, const T* b, T* out,
                             std::size_t count);

/// Makes and destroys a thrust::device_vector, syncing after each round if asked.
double thrust_vector_seconds(const cuprim::gpu& gpu, std::size_t bytes, bool sync);

}  // namespace bench
