// The row kernel, which takes any job in one pass: rows of any width, and any number of fields.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/plan/rows.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/rows/block.hpp>
#include <cuprim/runtime/launch.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

template <class... Fields>
inline constexpr unsigned row_threads =
    tuning::threads_for(detail::greatest(sizeof(typename Fields::accumulator::partial)...));

template <class Field>
field_request field_request_for(std::size_t width) {
  return {width, Field::accumulator::shared_slots::sizes, batch_of<Field>};
}

template <class Indices, class... Fields>
row_request row_request_for(const scatter_job<Indices, index_reporter, Fields...>& job) {
  return job.fields.apply([&](const Fields&... fields) {
    return row_request{job.size(),
                       job.window,
                       row_threads<Fields...>,
                       sizeof...(Fields),
                       {detail::field_request_for<Fields>(fields.width())...}};
  });
}

template <class Indices, class... Fields>
__global__ void __launch_bounds__(row_threads<Fields...>, 1)
    row_kernel(const __grid_constant__ scatter_job<Indices, index_reporter, Fields...> job,
               const __grid_constant__ row_kernel_plan<sizeof...(Fields)> plan) {
  extern __shared__ uint4 scatter_storage[];
  row_block block(scatter_storage, job, plan);
  block.run();
  block.report_invalid();
}

template <class Indices, class... Fields>
void launch_rows(const gpu& executor, const row_plan& plan,
                 const scatter_job<Indices, index_reporter, Fields...>& job) {
  row_kernel_plan<sizeof...(Fields)> told{plan.block, {}};
  told.block.strategies_run = gpu_internals::planning(executor).strategies_run;
  for (int i = 0; i < static_cast<int>(sizeof...(Fields)); ++i) told.fields[i] = plan.fields[i];
  detail::launch_own(executor, config_of(plan.launch), row_kernel<Indices, Fields...>, job, told);
}

/// There is a launch for each `max_row_window` bins.
template <class Job>
void scatter_rows(const gpu& executor, const Job& job) {
  const plan_overrides planning = gpu_internals::planning(executor);
  const auto forced = static_cast<strategy>(planning.forced_strategy);
  row_request request = detail::row_request_for(job);
  do {
    request.window.end = detail::lesser(request.window.begin + max_row_window, job.window.end);
    detail::launch_rows(executor, plan_rows(planning.limits, request, forced), job);
    request.window.begin = request.window.end;
  } while (request.window.begin < job.window.end);
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
