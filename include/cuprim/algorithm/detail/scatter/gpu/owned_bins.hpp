// A short exact scatter in one kernel, with no scratch memory. Each block owns some of the bins. It
// reads all of the indices, sums its own terms in shared memory, and rounds them from there.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/accumulator/block_limbs.hpp>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/reading.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

struct owner_plan {
  unsigned bins;
  unsigned each;  // that a block owns; 0 if there can be no such kernel
  unsigned replicas;
};

template <class T>
owner_plan plan_owners(const device_limits& chip, std::size_t count, std::size_t bins) {
  const std::size_t each = ceil_div(bins, chip.multiprocessors);
  if (count > tuning::max_owned_updates || bins == 0 ||
      block_limbs<T>::bytes(each, 1) > tuning::max_owned_bytes) {
    return {};
  }
  unsigned replicas = warp_lanes;
  while (replicas > 1 && block_limbs<T>::bytes(each, replicas) > tuning::max_owned_bytes / 3)
    replicas /= 2;
  return {static_cast<unsigned>(bins), static_cast<unsigned>(each), replicas};
}

inline namespace CUPRIM_DETAIL_COMPILER {

template <class T, class Indices>
__global__ void __launch_bounds__(tuning::max_threads, 1)
    owner_kernel(const __grid_constant__ Indices indices, const T* values, T* out, owner_plan plan,
                 index_reporter reporter) {
  extern __shared__ uint4 scatter_storage[];
  const auto count = static_cast<unsigned>(indices.size());
  const unsigned first_bin = blockIdx.x * plan.each;
  const unsigned owned = lesser(plan.each, plan.bins - first_bin);
  block_limbs<T> sums(scatter_storage, plan.each, plan.replicas);
  sums.clear();

  constexpr int batch = 8;
  unsigned invalid = count;
  for (unsigned start = threadIdx.x; start < count; start += batch * tuning::max_threads) {
    array<unsigned, batch> keys;
    array<T, batch> terms;
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < batch; ++k) {
      const unsigned i = start + as_unsigned(k) * tuning::max_threads;
      const auto bin = detail::element(indices, lesser(i, count - 1));
      const bool is_valid = detail::is_below(bin, plan.bins);
      if (!is_valid) invalid = lesser(invalid, i);
      keys[k] = is_valid && i < count ? static_cast<unsigned>(bin) - first_bin : no_key;
    }
    unsigned mine = 0;
    CUPRIM_DETAIL_UNROLL
    for (unsigned k = 0; k < batch; ++k) {
      terms[k] = keys[k] < owned ? values[start + k * tuning::max_threads] : T{};
      mine |= keys[k] < owned ? 1U << k : 0;
    }
    // Few of a thread's terms are this block's. Taking only those, whichever they are, gives the
    // warp as many steps as its busiest lane has terms.
    for (; mine != 0; mine &= mine - 1) {
      unsigned key = 0;
      T term{};
      CUPRIM_DETAIL_UNROLL
      for (int k = batch - 1; k >= 0; --k) {
        key = (mine >> k & 1U) != 0 ? keys[k] : key;
        term = (mine >> k & 1U) != 0 ? terms[k] : term;
      }
      detail::add_float(sums.sink_of(key), term);
    }
  }

  const word_range used = sums.collect();
  for (unsigned bin = threadIdx.x; bin < owned; bin += tuning::max_threads)
    exact_accumulator<T>{}.finish(sums.total(bin), out[first_bin + bin], used);
  if (blockIdx.x == 0) detail::report_first_lane(reporter, indices, invalid, plan.bins);
}

template <class T, class Indices>
void scatter_to_owners(const gpu& executor, const owner_plan& plan, const Indices& indices,
                       const T* values, T* out, const index_reporter& reporter) {
  detail::launch_own(executor,
                     {ceil_div(plan.bins, plan.each), tuning::max_threads,
                      block_limbs<T>::bytes(plan.each, plan.replicas)},
                     owner_kernel<T, Indices>, indices, values, out, plan, reporter);
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
