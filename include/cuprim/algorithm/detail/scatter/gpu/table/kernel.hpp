// The kernel for long inputs: a block for each multiprocessor, each with a large table.
#pragma once

#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/element_job.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/table/block.hpp>
#include <cuprim/runtime/launch.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

template <class Destination, class Indices, class Values>
__global__ void __launch_bounds__(threads_of<Destination>, 1)
    scatter_kernel(Destination to, const __grid_constant__ Indices indices,
                   const __grid_constant__ Values values, const __grid_constant__ partition items,
                   const __grid_constant__ block_plan plan, index_reporter reporter) {
  extern __shared__ uint4 scatter_storage[];
  scatter_block<Destination, Indices, Values> block(scatter_storage, to, indices, values, plan);
  const bool met_invalid = block.run(items);
  detail::report_invalid_in(items, indices, plan.bins, reporter, met_invalid);
}

template <class Destination, class Indices, class Values>
void launch_table(const gpu& executor, const scatter_plan& plan, const partition& items,
                  const element_job<Destination, Indices, Values>& job) {
  detail::launch_own(executor, config_of(plan.launch), scatter_kernel<Destination, Indices, Values>,
                     job.to, job.indices, job.values, items, plan.block, job.reporter);
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
