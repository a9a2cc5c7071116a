// Narrow rows, as a scatter of their elements. That gives them buckets, which pay where each row
// would otherwise cost a trip to memory.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/gpu/buckets/storage.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/element_job.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/rows/kernel.hpp>
#include <type_traits>

#ifdef __CUDACC__
namespace cuprim::detail {

/// For each element of rows of width 2 or 3, the number of its total. An invalid index is reported
/// here, where its own value and position are known.
template <class Indices>
struct flat_bins {
  Indices indices;
  std::size_t bins;
  std::size_t pitch;
  unsigned width;
  index_reporter reporter;

  __host__ __device__ std::size_t operator[](std::size_t i) const {
    static_assert(tuning::max_flattened_width == 3);
    const std::size_t row = width == 2 ? i / 2 : i / 3;
    const auto bin = detail::element(indices, row);
    if (detail::is_below(bin, bins))
      return static_cast<std::size_t>(bin) * pitch + (i - row * width);
#ifdef __CUDA_ARCH__
    detail::report(reporter, bad_index::of(row, bin, bins));
#endif
    return no_bin;
  }
};

/// It costs three more kernels to compile, so only the commonest rows have it.
template <class Field, class Values = typename Field::values_type>
inline constexpr bool can_flatten =
    is_stored_rows<Values> && Values::fixed_width <= tuning::max_flattened_width &&
    sums_in_floats<typename Field::accumulator> && std::is_same_v<typename Values::value_type, float>;

template <class Job, class Field>
bool prefers_flattening(const gpu& executor, const Job& job, const Field& field) {
  const plan_overrides planning = gpu_internals::planning(executor);
  return field.values.stride == field.width() &&
         detail::flattening_pays(planning.limits, detail::row_request_for(job.only(field)),
                                 static_cast<strategy>(planning.forced_strategy));
}

template <class Job, class Field>
auto flattened(const Job& job, const Field& field) {
  using bins = view<std::size_t, flat_bins<typename Job::indices_type>, space::device>;
  const std::size_t pitch = field.pitch();
  const bins flat{
      {job.indices, job.bins, pitch, static_cast<unsigned>(field.width()), job.reporter},
      field.values.elements.size()};
  return element_job<typename Field::destination_type, bins, decltype(field.values.elements)>{
      field.to,         flat, field.values.elements,
      job.bins * pitch, {job.window.begin * pitch, job.window.end * pitch}, index_reporter{}};
}

}  // namespace cuprim::detail
#endif
