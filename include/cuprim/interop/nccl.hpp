// Exact and fixed sums across GPUs. Link NCCL yourself.
#pragma once

#include <nccl.h>

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/exact_sums.hpp>
#include <cuprim/algorithm/fixed_sums.hpp>
#include <cuprim/interop/detail/marks.hpp>
#include <thread>

namespace cuprim::detail {

template <class Sums>
const gpu& gpu_for_nccl(const Sums& sums) {
  const gpu* const executor = sums_internals::gpu_of(sums);
  if (executor == nullptr) throw argument_error("nccl::all_reduce: the sums are on the cpu");
  return *executor;
}

template <class Word>
void nccl_reduce(const gpu& executor, Word* words, std::size_t count, ncclRedOp_t op,
                 ncclComm_t ranks) {
  ncclResult_t status =
      ::ncclAllReduce(words, words, count, sizeof(Word) == 1 ? ncclUint8 : ncclUint64, op, ranks,
                      executor.stream());
  // A non-blocking communicator may return before its kernel is in the stream.
  while (status == ncclInProgress) {
    std::this_thread::yield();
    const ncclResult_t asked = ::ncclCommGetAsyncError(ranks, &status);
    if (asked != ncclSuccess) status = asked;
  }
  if (status != ncclSuccess)
    throw error(detail::message({"ncclAllReduce failed: ", ::ncclGetErrorString(status)}));
}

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
  const auto words = detail::sums_internals::words(sums);
  sums.normalize();
  detail::nccl_reduce(executor, words.data(), words.size(), ncclSum, ranks);
  sums.normalize();
}

/// It cannot wait to compare the ranks' limits. If they differ, every sum rounds to NaN.
template <class T>
void all_reduce(fixed_sums<T>& sums, ncclComm_t ranks) {
  detail::require_cuda_compiler<T>();
  CUPRIM_DETAIL_CALL_RANGE("nccl::all_reduce");
  const gpu& executor = detail::gpu_for_nccl(sums);
  const auto words = detail::sums_internals::words(sums);
  device_buffer<std::uint8_t> marks(executor, detail::mark_mover::bytes_for(words.size()));
  detail::mark_mover mover{words.data(), words.size(), marks.data(), sums.limit(), true};
  detail::run_for_each(executor, marks.size(), mover);
  mover.takes_out = false;
  try {
    detail::nccl_reduce(executor, words.data(), words.size(), ncclSum, ranks);
    detail::nccl_reduce(executor, marks.data(), marks.size(), ncclMax, ranks);
  } catch (const error&) {
    detail::run_for_each(executor, words.size(), mover);
    throw;
  }
  detail::run_for_each(executor, words.size(), mover);
  sums.normalize();  // which waits, on staged
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::nccl
