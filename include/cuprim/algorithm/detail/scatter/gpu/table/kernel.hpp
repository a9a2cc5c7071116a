// The kernel for long inputs: a block for each multiprocessor, each with a large table.
#pragma once

#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/table/block.hpp>
#include <cuprim/runtime/launch.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

template <class Destination, class Indices, class Values>
__global__ void __launch_bounds__(threads_of<Destination>, 1)
    scatter_kernel(Destination to, const __grid_constant__ Indices indices,
                   const __grid_constant__ Values values, const __grid_constant__ block_plan plan,
                   index_reporter reporter) {
  extern __shared__ uint4 scatter_storage[];
  scatter_block<Destination, Indices, Values> block(scatter_storage, to, indices, values, plan);
  block.run();
  if (reporter.record == nullptr) return;
  detail::report_first_lane(reporter, indices, block.find_invalid(), plan.bins);
}

struct table_launcher {
  template <class Job>
  static void launch(const gpu& executor, const scatter_plan& plan, const Job& job) {
    // Wrapped in `part`, so that this and a batch of buckets pass the same types, and instantiate
    // one kernel.
    const auto all = job.part(0, job.size());
    using part = decltype(all);
    const block_plan block =
        detail::laid_out(plan.block, plan.launch.blocks, all.indices, all.values);
    detail::launch_own(executor, config_of(plan.launch),
                       scatter_kernel<typename Job::destination_type, typename part::indices_type,
                                      typename part::values_type>,
                       all.to, all.indices, all.values, block, all.reporter);
  }
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
