// Chooses the kernels that run a job on the GPU. Elements have kernels of their own. Rows, and
// several fields at once, go through the row kernel.
#pragma once

#include <cuprim/algorithm/detail/reduction/fold.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/elements.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/rows/buckets.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/rows/kernel.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/rows/vectors.hpp>
#include <cuprim/algorithm/detail/scatter/job.hpp>

namespace cuprim::detail {

/// Exact sums of floats have their limbs in scratch memory only if owners declined them, which is
/// nearly always for having few items for their bins.
template <class Field>
inline constexpr bool is_left_by_owners =
    is_exact<typename Field::accumulator> && is_float<typename Field::values_type::value_type> &&
    decltype(Field::destination_type::bins)::may_drop;

inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
/// Runs `job` with `field` as its only one.
template <class Job, class Field>
void scatter_field(const gpu& executor, const Job& job, const Field& field) {
  using values = typename Field::values_type;
  if constexpr (!Field::has_rows) {
    detail::scatter_elements(executor, detail::elements_of(job, field.to, field.values));
  } else {
    if constexpr (is_stored_rows<values> && values::fixed_width == 0) {
      if (field.values.stride == 1 && field.pitch() == 1) {
        return detail::scatter_elements(executor,
                                        detail::elements_of(job, field.to, field.values.elements));
      }
    }
    if constexpr (rows_have_buckets<Field>) {
      if (detail::scatter_rows_with_buckets(executor, job.only(field), field)) return;
    }
    detail::with_widest_vectors(executor, job, field, [&](const auto& vectors) {
      detail::scatter_rows(executor, job.only(vectors));
    });
  }
}

/// `run_scatter` with the fewest kernels to compile, for a job of fewer than 2^31 updates that is
/// short, or rare.
template <class Indices, class... Fields>
void run_short_scatter(const gpu& executor,
                       const scatter_job<Indices, index_reporter, Fields...>& job) {
  if constexpr (sizeof...(Fields) > 1 || (Fields::has_rows || ...)) {
    detail::scatter_rows(executor, job);
  } else {
    job.fields.apply([&](const auto& field) {
      detail::scatter_few_elements(executor, detail::elements_of(job, field.to, field.values));
    });
  }
}
#endif

template <class Indices, class... Fields>
void run_scatter([[maybe_unused]] const gpu& executor,
                 [[maybe_unused]] const scatter_job<Indices, index_reporter, Fields...>& job) {
  detail::require_cuda_compiler<Indices>();
#ifdef __CUDACC__
  if constexpr ((is_left_by_owners<Fields> && ...)) {
    constexpr std::size_t most = max_per_block / 4;
    for (std::size_t first = 0; first < job.size(); first += most)
      detail::run_short_scatter(executor,
                                job.part(first, detail::lesser(most, job.size() - first)));
  } else {
    if constexpr (sizeof...(Fields) > 1) {
      const plan_overrides planning = gpu_internals::planning(executor);
      if (detail::one_pass_pays(planning.limits, detail::row_request_for(job),
                                static_cast<strategy>(planning.forced_strategy)))
        return detail::scatter_rows(executor, job);
    }
    job.fields.apply(
        [&](const Fields&... fields) { (detail::scatter_field(executor, job, fields), ...); });
  }
#endif
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
