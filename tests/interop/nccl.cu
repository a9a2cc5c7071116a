#include <cuprim/interop/nccl.hpp>

#include "shares.hpp"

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
