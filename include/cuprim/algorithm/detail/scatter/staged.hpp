// Scatters on `staged`. The output is copied to the GPU and back, and in between the algorithm runs
// as it does on `gpu`, but that each pass over the input arrives in chunks. Chunks update the
// output atomically, so they need no order.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/launch.hpp>
#include <cuprim/algorithm/detail/source/staged.hpp>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

template <class Target, class Indices, class Values>
void run_scatter([[maybe_unused]] const fed_gpu& executor, [[maybe_unused]] const Target& target,
                 [[maybe_unused]] const Indices& indices, [[maybe_unused]] const Values& values,
                 [[maybe_unused]] std::size_t bins, [[maybe_unused]] slice window,
                 [[maybe_unused]] const index_reporter& reporter) {
  detail::require_cuda_compiler<Target>();
#ifdef __CUDACC__
  const auto queue = [&](chunk_slot& slot, std::size_t first, std::size_t /*count*/, auto keys,
                         auto terms) {
    const index_reporter from_first = from_position(reporter, first);
    // Every chunk is short, unless nothing has to cross the bus.
    if constexpr (route_of<Indices>::bytes + route_of<Values>::bytes != 0) {
      detail::run_short_scatter(slot.executor(), target, keys, terms, bins, window, from_first);
    } else {
      detail::run_scatter(slot.executor(), target, keys, terms, bins, window, from_first);
    }
  };
  detail::feed(executor, indices.size(), 0, queue, indices, values);
#endif
}

/// Calls `work(runner, cells, reporter)`, where `runner` is an executor that can update `cells`,
/// and they are `out` or stand in for it. Applies the invalid-index rule.
template <class Executor, class Out, class Policy, class Work>
void update_output(const Executor& executor, const Out& out, Policy policy, const Work& work) {
  detail::with_index_check(executor, policy, [&](auto reporter) { work(executor, out, reporter); });
}

template <class Out, class Policy, class Work>
void update_output(const staged& executor, const Out& out, Policy policy, const Work& work) {
  using value = typename Out::value_type;
  const fed_gpu runner(executor);
  device_buffer<value> cells(runner, out.size());
  detail::for_each_chunk(runner, out.size(), 0, sizeof(value),
                         [&](chunk_slot& slot, auto first, auto count) {
                           slot.upload<value>(cells.data() + first, out.items + first, count);
                         });
  detail::update_output(runner, detail::output_of<gpu>(cells), policy, work);
  detail::for_each_chunk(runner, out.size(), 0, sizeof(value),
                         [&](chunk_slot& slot, auto first, auto count) {
                           slot.download<value>(out.items + first, cells.data() + first, count);
                         });
  runner.sync();
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
