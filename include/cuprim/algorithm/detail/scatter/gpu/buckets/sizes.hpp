// A block that chooses buckets counts how many of its updates each will get.
#pragma once

#include <cuprim/algorithm/detail/plan/element_plan.hpp>
#include <cuprim/algorithm/detail/plan/tuning.hpp>
#include <cuprim/atomic/detail/table/block_tools.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// The whole block makes it and publishes it.
class bucket_sizes {
 public:
  /// `spare` is `tuning::spare_shared_bytes` of shared memory.
  __device__ bucket_sizes(void* spare, unsigned shift)
      : sizes_(static_cast<unsigned*>(spare)), shift_(shift) {
    static_assert(max_buckets * sizeof(unsigned) <= tuning::spare_shared_bytes);
    block_team{threadIdx.x, blockDim.x}.fill(sizes_, max_buckets, 0U);
    __syncthreads();
  }

  __device__ void count(unsigned key) { atomicAdd(sizes_ + (key >> shift_), 1U); }

  __device__ void publish(bucket_offsets& offsets) const {
    __syncthreads();
    for (unsigned i = threadIdx.x; i < max_buckets; i += blockDim.x) {
      if (sizes_[i] != 0) atomicAdd(offsets.sizes + i, sizes_[i]);
    }
    if (threadIdx.x == 0) offsets.chosen_by[blockIdx.x] = 1;
  }

 private:
  unsigned* sizes_;
  unsigned shift_;
};

}  // namespace cuprim::detail
#endif
