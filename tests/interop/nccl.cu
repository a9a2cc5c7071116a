#include <cuprim/interop/nccl.hpp>

#include "shares.hpp"

// With one rank, NCCL finishes at once, so the linker routes the call through here to give the
// answer that a non-blocking communicator of several ranks does.
static bool answers_in_progress = false;

// NOLINTBEGIN: the linker dictates the names
extern "C" decltype(ncclAllReduce) __real_ncclAllReduce;
extern "C" ncclResult_t __wrap_ncclAllReduce(const void* in, void* out, std::size_t count,
                                             ncclDataType_t type, ncclRedOp_t op, ncclComm_t ranks,
                                             cudaStream_t stream) {
  CHECK(stream != cudaStreamPerThread);
  const ncclResult_t status = __real_ncclAllReduce(in, out, count, type, op, ranks, stream);
  return answers_in_progress && status == ncclSuccess ? ncclInProgress : status;
}
// NOLINTEND

GPU_TEST("one NCCL rank gives the reference's bits") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  const int device = gpu.device();
  ncclComm_t ranks = nullptr;
  REQUIRE(ncclCommInitAll(&ranks, 1, &device) == ncclSuccess);
  test::check_all_reduce(gpu, 0, 1, [&](auto& sums) { cuprim::nccl::all_reduce(sums, ranks); });

  cuprim::exact_sums<double> on_host(cuprim::cpu{}, 1);
  CHECK_THROWS_AS(cuprim::nccl::all_reduce(on_host, ranks), cuprim::argument_error);
  CHECK(ncclCommDestroy(ranks) == ncclSuccess);
}

GPU_TEST("a non-blocking communicator gives the same") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  ncclUniqueId id;
  REQUIRE(ncclGetUniqueId(&id) == ncclSuccess);
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  config.blocking = 0;
  ncclComm_t ranks = nullptr;
  ncclResult_t status = ncclCommInitRankConfig(&ranks, 1, id, 0, &config);
  while (status == ncclInProgress) ncclCommGetAsyncError(ranks, &status);
  REQUIRE(status == ncclSuccess);
  answers_in_progress = true;
  const auto all_reduce = [&](auto& sums) { cuprim::nccl::all_reduce(sums, ranks); };
  test::check_all_reduce(gpu, 0, 1, all_reduce);
  test::check_all_reduce(cuprim::gpu{cudaStreamPerThread}, 0, 1, all_reduce);
  cuprim::exact_sums<double> fed(cuprim::staged{}, 1);
  fed.add(std::vector{0}, std::vector{0.5});
  all_reduce(fed);
  std::vector<double> total(1);
  fed.round_to(total);
  CHECK_SAME(total, {0.5});
  answers_in_progress = false;
  CHECK(ncclCommAbort(ranks) == ncclSuccess);
}
