// Scatters on `staged`. The output is copied to the GPU and back, and in between the algorithm runs
// as it does on `gpu`, except that each pass over the input arrives in chunks. Chunks update the
// output atomically, so they need no order.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/gpu/launch.hpp>
#include <cuprim/algorithm/detail/source/staged.hpp>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

template <class Job>
void run_scatter([[maybe_unused]] const fed_gpu& executor, [[maybe_unused]] const Job& job) {
  detail::require_cuda_compiler<Job>();
#ifdef __CUDACC__
  constexpr bool sends = source_of<typename Job::indices_type>::bytes_sent +
                             source_of<typename Job::values_type>::bytes_sent !=
                         0;
  const auto queue = [&](chunk_slot& slot, std::size_t first, std::size_t /*count*/, auto keys,
                         auto terms) {
    // A chunk that crosses the bus is short, so the kernels for long inputs need not be compiled.
    if constexpr (sends) {
      detail::run_short_scatter(slot.executor(), job.on(keys, terms, first));
    } else {
      detail::run_scatter(slot.executor(), job.on(keys, terms, first));
    }
  };
  detail::feed(executor, job.size(), 0, queue, job.indices, job.values);
#endif
}

/// Calls `work(runner, cells)`, where `cells` are a copy of `out` on the GPU, and copies them back.
template <class Out, class Work>
void with_output_on_gpu(const staged& executor, const Out& out, const Work& work) {
  using value = typename Out::value_type;
  const fed_gpu runner(executor);
  device_buffer<value> cells(runner, out.size());
  detail::for_each_chunk(runner, out.size(), 0, sizeof(value),
                         [&](chunk_slot& slot, auto first, auto count) {
                           slot.upload<value>(cells.data() + first, out.items + first, count);
                         });
  work(runner, detail::output_of<gpu>(cells));
  detail::for_each_chunk(runner, out.size(), 0, sizeof(value),
                         [&](chunk_slot& slot, auto first, auto count) {
                           slot.download<value>(out.items + first, cells.data() + first, count);
                         });
  runner.sync();
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
