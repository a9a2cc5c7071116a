// Feeds sources to the GPU in chunks, for `staged`.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/rows.hpp>
#include <cuprim/runtime/detail/pipeline.hpp>

namespace cuprim::detail {

/// Calls `queue(slot, first, count, chunk of each input...)` for chunks that cover `total`
/// elements. It may take one more array from the slot, with `output_bytes` for each element.
template <class Queue, class... Views>
void feed(const fed_gpu& executor, std::size_t total, std::size_t output_bytes, const Queue& queue,
          const Views&... in) {
  detail::for_each_chunk(executor, total, (1 + ... + shipping<Views>::arrays),
                         (output_bytes + ... + shipping<Views>::bytes(in)),
                         [&](chunk_slot& slot, std::size_t first, std::size_t count) {
                           queue(slot, first, count,
                                 shipping<Views>::send(slot, in, first, count)...);
                         });
}

/// As `feed`, but calls `make(gpu, first, count, results, chunk of each input...)`, and brings the
/// results back to `out`.
template <class T, class Make, class... Views>
void produce(const fed_gpu& executor, T* out, std::size_t total, const Make& make,
             const Views&... in) {
  const auto queue = [&](chunk_slot& slot, std::size_t first, std::size_t count, auto... sent) {
    T* const results = slot.device_array<T>(count);
    make(slot.executor(), first, count, results, sent...);
    slot.download<T>(out + first, results, count);
  };
  detail::feed(executor, total, sizeof(T), queue, in...);
}

}  // namespace cuprim::detail
