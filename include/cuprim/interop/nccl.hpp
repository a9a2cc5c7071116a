// Exact and fixed sums across GPUs. Link NCCL yourself.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <nccl.h>

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/exact_sums.hpp>
#include <cuprim/algorithm/fixed_sums.hpp>
#include <cuprim/interop/detail/wide_totals.hpp>
#include <cuprim/runtime/stream.hpp>
#include <thread>

namespace cuprim::detail {

template <class Sums>
const gpu& gpu_for_nccl(const Sums& sums) {
  const gpu* const executor = sums_internals::gpu_of(sums);
  if (executor == nullptr) throw argument_error("nccl::all_reduce: the sums are on the cpu");
  return *executor;
}

inline void queue_all_reduce(cudaStream_t in, std::int64_t* words, std::size_t count,
                             ncclRedOp_t op, ncclComm_t ranks) {
  ncclResult_t status = ::ncclAllReduce(words, words, count, ncclUint64, op, ranks, in);
  // A non-blocking communicator may return before its kernel is in the stream.
  while (status == ncclInProgress) {
    std::this_thread::yield();
    const ncclResult_t asked = ::ncclCommGetAsyncError(ranks, &status);
    if (asked != ncclSuccess) status = asked;
  }
  if (status != ncclSuccess)
    throw error(detail::message({"ncclAllReduce failed: ", ::ncclGetErrorString(status)}));
}

/// A non-blocking communicator launches from a thread of its own, where a per-thread stream's
/// handle means another stream. NCCL is then given a stream that every thread can name.
inline void nccl_reduce(const gpu& executor, std::int64_t* words, std::size_t count, ncclRedOp_t op,
                        ncclComm_t ranks) {
  if (!detail::is_per_thread(executor.stream()))
    return detail::queue_all_reduce(executor.stream(), words, count, op, ranks);
  const device_guard guard(executor.device());
  const stream side;
  event reached;
  reached.record(executor.stream());
  side.wait(reached);
  detail::queue_all_reduce(side, words, count, op, ranks);
  reached.record(side);
  CUPRIM_CHECK(cudaStreamWaitEvent(executor.stream(), reached.get()));
}

/// The maxima of the ranks' limits and of their complements are each other's complement only if all
/// the limits are the same.
struct move_totals {
  wide_totals wide;
  std::int64_t* limits;
  double limit;
  bool collects;

  CUPRIM_HOST_DEVICE void operator()(std::size_t bin) const {
    if (collects) return wide.collect(bin, limits[0] == ~limits[1]);
    wide.spread(bin);
    if (bin != 0) return;
    limits[0] = cuprim::bit_cast<std::int64_t>(limit);
    limits[1] = ~limits[0];
  }
};

}  // namespace cuprim::detail

namespace cuprim::nccl {
inline namespace CUPRIM_DETAIL_COMPILER {

/// Replaces every rank's sums with the total over `ranks`: the same bits however the terms were
/// shared out. Every rank calls it, with the same type and number of bins. It is asynchronous on
/// the sums' stream. Give each rank its own thread or process, and call it outside any NCCL group,
/// which would put off the all-reduce until after the kernel that must follow it.
template <class T>
void all_reduce(exact_sums<T>& sums, ncclComm_t ranks) {
  detail::require_cuda_compiler<T>();
  CUPRIM_DETAIL_CALL_RANGE("nccl::all_reduce");
  const gpu& executor = detail::gpu_for_nccl(sums);
  const auto words = detail::sums_internals::words<detail::this_compiler>(sums);
  detail::nccl_reduce(executor, words.data(), words.size(), ncclSum, ranks);
  detail::sums_internals::wait_if_staged(sums);
}

/// It cannot wait to compare the ranks' limits. If they differ, every sum rounds to NaN.
template <class T>
void all_reduce(fixed_sums<T>& sums, ncclComm_t ranks) {
  detail::require_cuda_compiler<T>();
  CUPRIM_DETAIL_CALL_RANGE("nccl::all_reduce");
  const gpu& executor = detail::gpu_for_nccl(sums);
  const auto words = detail::sums_internals::words<detail::this_compiler>(sums);
  const std::size_t count = detail::wide_totals::words_each * words.size();
  device_buffer<std::int64_t> parts(executor, count + 2);
  detail::move_totals step{{words.data(), parts.data()}, parts.data() + count, sums.limit(), false};
  detail::run_for_each(executor, words.size(), step);
  detail::nccl_reduce(executor, parts.data(), count, ncclSum, ranks);
  detail::nccl_reduce(executor, step.limits, 2, ncclMax, ranks);
  step.collects = true;
  detail::run_for_each(executor, words.size(), step);
  detail::sums_internals::wait_if_staged(sums);
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::nccl
