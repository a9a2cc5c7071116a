// CUB's radix sort and scan, with their memory from the executor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/runtime/buffer.hpp>
#include <cuprim/runtime/launch.hpp>
#include <utility>

#ifdef __CUDACC__
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

/// `call(storage, bytes)` follows CUB's convention: null storage asks for its size.
template <class Call>
void call_cub(const gpu& executor, const Call& call) {
  const device_guard guard(executor.device());
  // CUB would return an error that an earlier call left pending, though its caller has handled it.
  static_cast<void>(cudaGetLastError());
  std::size_t bytes = 0;
  CUPRIM_CHECK(call(nullptr, bytes));
  device_buffer<char> storage(executor, greater(bytes, 1));
  static_cast<void>(cudaGetLastError());  // a resource may have left one too
  CUPRIM_CHECK(call(storage.data(), bytes));
}

/// Pairs of unsigned integers, and room for as many more. A `Value` can count them.
template <class Key, class Value>
struct pair_sorter {
  pair_sorter(device_buffer<Key> all_keys, device_buffer<Value> all_values)
      : keys(std::move(all_keys)),
        values(std::move(all_values)),
        spare_keys(keys.executor(), keys.size()),
        spare_values(keys.executor(), keys.size()) {}

  /// Uninitialised.
  pair_sorter(const gpu& executor, std::size_t count)
      : pair_sorter(device_buffer<Key>(executor, count), device_buffer<Value>(executor, count)) {}

  /// A stable sort by the keys' bits from `first_bit` up to `end_bit`.
  void sort(int first_bit, int end_bit) {
    if (keys.size() == 0 || first_bit >= end_bit) return;
    cub::DoubleBuffer<Key> both_keys(keys.data(), spare_keys.data());
    cub::DoubleBuffer<Value> both_values(values.data(), spare_values.data());
    detail::call_cub(keys.executor(), [&](void* storage, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(storage, bytes, both_keys, both_values,
                                             static_cast<Value>(keys.size()), first_bit, end_bit,
                                             keys.executor().stream());
    });
    if (both_keys.Current() != keys.data()) std::swap(keys, spare_keys);
    if (both_values.Current() != values.data()) std::swap(values, spare_values);
  }

  device_buffer<Key> keys;
  device_buffer<Value> values;
  device_buffer<Key> spare_keys;
  device_buffer<Value> spare_values;
};

/// Sets each element of `out` to the sum of `term(i)` up to its position.
template <class Term>
void running_sums(device_buffer<std::uint32_t>& out, const Term& term) {
  const auto terms =
      thrust::make_transform_iterator(thrust::counting_iterator<std::uint32_t>(0), term);
  detail::call_cub(out.executor(), [&](void* storage, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(storage, bytes, terms, out.data(),
                                         static_cast<std::uint32_t>(out.size()),
                                         out.executor().stream());
  });
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
