// Buckets for narrow rows, each of which would otherwise cost a trip to memory. The row kernel's
// blocks choose and size them, and they are filled with the rows' elements.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/gpu/elements.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/rows/kernel.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/rows/vectors.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// For each element of a batch of rows, the number of its total.
template <class Indices>
struct flat_bins {
  Indices indices;
  std::size_t bins;
  std::size_t pitch;
  unsigned width;
  unsigned inverse;  // 2^32 / width, rounded up

  __host__ __device__ std::size_t operator[](std::size_t i) const {
    const auto row =
        static_cast<unsigned>(std::uint64_t{static_cast<unsigned>(i)} * inverse >> 32U);
    const auto bin = detail::element(indices, row);
    const unsigned column = static_cast<unsigned>(i) - row * width;
    return detail::is_below(bin, bins) ? static_cast<std::size_t>(bin) * pitch + column : no_bin;
  }
};

template <class T, class Indices>
struct source<T, flat_bins<Indices>> : basic_source<T> {
  /// What it takes of a thread's registers, which is what this decides when buckets are filled.
  static constexpr std::size_t bytes_read = sizeof(T);
};

/// Extrema do without, since most of their updates are only reads.
template <class Field, class Values = typename Field::values_type>
inline constexpr bool rows_have_buckets =
    is_stored_rows<Values> && Values::fixed_width <= tuning::max_bucketed_width &&
    has_buckets<typename Field::destination_type, Values> && !Field::accumulator::screens;

/// The elements of a job whose one field has rows with no padding.
template <class Job, class Field>
auto flattened(const Job& job, const Field& field) {
  using bins = view<std::size_t, flat_bins<typename Job::indices_type>, space::device>;
  const std::size_t pitch = field.pitch();
  const auto width = static_cast<unsigned>(field.width());
  const bins flat{{job.indices, job.bins, pitch, width, UINT32_MAX / width + 1},
                  job.size() * width};
  return element_job<typename Field::destination_type, bins, decltype(field.values.elements)>{
      field.to,
      flat,
      field.values.elements,
      job.bins * pitch,
      {job.window.begin * pitch, job.window.end * pitch},
      index_reporter{}};
}

inline namespace CUPRIM_DETAIL_COMPILER {

/// Runs a job whose one field is `field`, offering buckets to its blocks. Returns false, and does
/// nothing, if they cannot pay or there is no memory for them.
template <class Job, class Field>
bool scatter_rows_with_buckets(const gpu& executor, const Job& job, const Field& field) {
  const std::size_t width = field.width();
  if (width < 2 || width > tuning::max_bucketed_width || field.values.stride != width) return false;
  const plan_overrides planning = gpu_internals::planning(executor);
  const auto forced = static_cast<strategy>(planning.forced_strategy);
  auto plan = detail::plan_row_buckets(
      planning.limits, detail::request_for(detail::flattened(job, field)), width, forced);
  if (!plan) return false;
  auto memory = detail::take_buckets(executor, plan->buckets.scratch_bytes);
  if (!memory) return false;

  const std::size_t batch_rows = plan->buckets.batch / width;
  for (std::size_t first = 0; first < job.size(); first += batch_rows) {
    const auto batch = job.part(first, detail::lesser(batch_rows, job.size() - first));
    const auto some = field.on(field.values.part(first, batch.size()));
    detail::with_widest_vectors(executor, batch, some, [&](const auto& vectors) {
      const auto rows_job = batch.only(vectors);
      row_plan rows =
          detail::plan_bucketed_rows(planning.limits, detail::row_request_for(rows_job), forced);
      plan->buckets.fill.blocks = rows.launch.blocks;
      detail::launch_with_buckets(
          executor, *plan, rows.block.rows.packed_elements(width), memory->data(),
          detail::flattened(batch, some), [&](const scatter_plan& elements) {
            const bucket_option& option = elements.block.buckets;
            rows.block.buckets = {option.offsets, option.shift, static_cast<unsigned>(width),
                                  static_cast<unsigned>(field.pitch())};
            detail::launch_rows(executor, rows, rows_job);
          });
    });
  }
  return true;
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
