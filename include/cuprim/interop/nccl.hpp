// Exact sums across GPUs. Link NCCL yourself.
#pragma once

#include <nccl.h>

#include <cuprim/algorithm/exact_sums.hpp>
#include <thread>

namespace cuprim::nccl {
inline namespace CUPRIM_DETAIL_COMPILER {

/// Replaces every rank's sums with the total over `ranks`: the same bits however the terms were
/// shared out. Every rank calls it, with the same type and number of bins. It is asynchronous on
/// the sums' stream. Give each rank its own thread or process, and call it outside any NCCL group,
/// which would put off the all-reduce until after the kernel that must follow it.
template <class T>
void all_reduce(exact_sums<T>& sums, ncclComm_t ranks) {
  detail::require_cuda_compiler<T>();
  const gpu* const executor = detail::exact_sums_internals::gpu_of(sums);
  if (executor == nullptr) throw argument_error("nccl::all_reduce: the sums are on the cpu");
  const auto words = detail::exact_sums_internals::words(sums);
  sums.normalize();
  ncclResult_t status = ::ncclAllReduce(words.data(), words.data(), words.size(), ncclInt64,
                                        ncclSum, ranks, executor->stream());
  // A non-blocking communicator may return before its kernel is in the stream.
  while (status == ncclInProgress) {
    std::this_thread::yield();
    const ncclResult_t asked = ncclCommGetAsyncError(ranks, &status);
    if (asked != ncclSuccess) status = asked;
  }
  if (status != ncclSuccess) {
    throw error(detail::message({"ncclAllReduce failed: ", ncclGetErrorString(status)}));
  }
  sums.normalize();
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::nccl
