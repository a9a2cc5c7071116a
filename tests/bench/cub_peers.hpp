// Times of CUB's algorithms. CUB is slow to compile, so it is kept to one file. Its temporary
// storage is allocated outside the timing.
#pragma once

#include <cstddef>
#include <cuprim/core/span.hpp>
#include <cuprim/runtime/gpu.hpp>

namespace bench {

/// A sum over `bytes` of memory: the least that reading an input of that size can take.
double read_floor_seconds(const cuprim::gpu& gpu, std::size_t bytes);

/// A radix sort on as many bits as `bins` needs, then a reduction by key.
double sort_reduce_seconds(const cuprim::gpu& gpu, cuprim::device_span<const int> indices,
                           cuprim::device_span<const float> values, std::size_t bins);

/// Counts `samples` in `bins` even bins over [low, high). Infinite if CUB cannot.
template <class Sample>
double cub_histogram_seconds(const cuprim::gpu& gpu, cuprim::device_span<const Sample> samples,
                             Sample low, Sample high, std::size_t bins);

/// `out = a + b`.
template <class T>
double cub_transform_seconds(const cuprim::gpu& gpu, const T* a, const T* b, T* out,
                             std::size_t count);

/// Makes and destroys a thrust::device_vector, syncing after each round if asked.
double thrust_vector_seconds(const cuprim::gpu& gpu, std::size_t bytes, bool sync);

}  // namespace bench
