// A user's functions that have the names of cuprim's own are not called in their place.
#include <cuda_fp16.h>
#include <cuda_runtime_api.h>

unsigned to_bits(__half /*value*/) { return 0; }
void discard(cudaError_t /*status*/) {}

#include "support/test.hpp"

CPU_TEST("a user's to_bits does not change an exact sum") {
  std::vector<__half> sum{0.0F};
  cuprim::scatter_add_exact(cuprim::cpu{}, std::vector<int>{0, 0}, std::vector<__half>{1.5F, 2.0F},
                            sum);
  CHECK_SAME(sum, {3.5F});
}
