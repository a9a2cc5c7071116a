// Scatters on `staged`. The outputs are copied to the GPU and back, and in between the algorithm
// runs as it does on `gpu`, except that each pass over the input arrives in chunks. Chunks update
// their totals atomically, so they need no order.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/gpu/launch.hpp>
#include <cuprim/algorithm/detail/scatter/job.hpp>
#include <cuprim/runtime/detail/pipeline.hpp>
#include <cuprim/runtime/staged.hpp>

namespace cuprim::detail {

template <class Field>
using shipping_of = shipping<typename Field::values_type>;

inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
/// For a job of which one position fits a chunk.
template <class Indices, class... Fields>
void run_in_chunks(const fed_gpu& executor,
                   const scatter_job<Indices, index_reporter, Fields...>& job,
                   const Fields&... fields) {
  constexpr std::size_t arrays = (shipping<Indices>::arrays + ... + shipping_of<Fields>::arrays);
  const std::size_t bytes =
      (shipping<Indices>::bytes(job.indices) + ... + shipping_of<Fields>::bytes(fields.values));
  const auto queue = [&](chunk_slot& slot, std::size_t first, std::size_t count) {
    const auto chunk =
        job.on(shipping<Indices>::send(slot, job.indices, first, count), first,
               fields.on(shipping_of<Fields>::send(slot, fields.values, first, count))...);
    // A chunk that crosses the bus is short, so the kernels for long inputs need not be compiled.
    if constexpr (arrays != 0) {
      detail::run_short_scatter(slot.executor(), chunk);
    } else {
      detail::run_scatter(slot.executor(), chunk);
    }
  };
  detail::for_each_chunk(executor, job.size(), 1 + arrays, bytes, queue);
}

/// Rows that are too wide for a chunk go a strip of columns at a time.
template <class Job, class Field>
void run_in_strips(const fed_gpu& executor, const Job& job, const Field& field) {
  if constexpr (Field::has_rows) {
    const std::size_t strips =
        detail::greater(detail::ceil_div(field.values.bytes_sent(), chunk_slot::bytes / 2), 1);
    const std::size_t each = detail::ceil_div(field.width(), strips);
    for (std::size_t first = 0; first < field.width(); first += each) {
      const auto strip = field.columns(first, detail::lesser(each, field.width() - first));
      detail::run_in_chunks(executor, job.only(strip), strip);
    }
  } else {
    detail::run_in_chunks(executor, job.only(field), field);
  }
}
#endif

template <class Indices, class... Fields>
void run_scatter([[maybe_unused]] const fed_gpu& executor,
                 [[maybe_unused]] const scatter_job<Indices, index_reporter, Fields...>& job) {
  detail::require_cuda_compiler<Indices>();
#ifdef __CUDACC__
  job.fields.apply([&](const Fields&... fields) {
    if constexpr ((Fields::has_rows || ...)) {
      if ((shipping_of<Fields>::bytes(fields.values) + ...) > chunk_slot::bytes / 2)
        return (detail::run_in_strips(executor, job, fields), ...);
    }
    detail::run_in_chunks(executor, job, fields...);
  });
#endif
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
