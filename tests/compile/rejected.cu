// Misuses that must not compile, each with the start of its message. Those named CUDA_ go through
// nvcc for sm_75, and the rest through the host compiler.
#include <cuprim/cuprim.hpp>
#include <vector>

struct unaligned {
  int a, b;
};

struct no_identity {
  int operator()(int a, int b) const { return a + b; }
};

void on_host([[maybe_unused]] const cuprim::gpu& gpu, [[maybe_unused]] std::vector<int>& host,
             [[maybe_unused]] cuprim::device_buffer<int>& device, [[maybe_unused]] float* real,
             [[maybe_unused]] unaligned* pair) {
#ifdef HOST_DATA_ON_GPU  // host data was given to the gpu executor
  cuprim::fill(gpu, host, 0);
#endif
#ifdef DEVICE_DATA_ON_CPU  // device data was given to the cpu executor
  cuprim::bincount(cuprim::cpu{}, device, host);
#endif
#ifdef KERNEL_FROM_CPP  // launching kernels needs a CUDA compiler
  cuprim::bincount(gpu, device, device);
#endif
#ifdef GATHER_ON_STAGED  // gather computes nothing
  cuprim::gather(cuprim::staged{}, host, host, host);
#endif
#ifdef SEGMENTS_ON_STAGED  // segments, gathered and binned with edges do not run on staged
  cuprim::bincount(cuprim::staged{}, cuprim::segments(host), host);
#endif
#ifdef GATHERED_ON_STAGED  // segments, gathered and binned with edges do not run on staged
  cuprim::scatter_add(cuprim::staged{}, host, cuprim::gathered(host, host), host);
#endif
#ifdef CROSSED_INDICES  // crossed takes two results of binned or crossed
  cuprim::crossed(host, host);
#endif
#ifdef CONST_OUTPUT  // an output must be contiguous and not const
  cuprim::fill(cuprim::cpu{}, cuprim::host_span<const int>{}, 0);
#endif
#ifdef FLOAT_INDICES  // indices must be integers
  cuprim::bincount(cuprim::cpu{}, std::vector<float>{}, host);
#endif
#ifdef NO_IDENTITY  // the operation must be associative and commutative, and have identity
  cuprim::scatter_reduce(cuprim::cpu{}, host, host, host, no_identity{});
#endif
#ifdef NOT_AN_AGGREGATE  // aggregate takes 1 to 16 arguments from cuprim::agg
  cuprim::aggregate(cuprim::cpu{}, host, cuprim::skip_invalid, cuprim::agg::count(host));
#endif
#ifdef ROWS_INTO_ELEMENTS  // give both ranges as rows
  cuprim::scatter_add(cuprim::cpu{}, host, cuprim::rows(host, 1), host);
#endif
#ifdef BIT_CAST_SIZES  // bit_cast needs types of the same size
  cuprim::bit_cast<double>(*real);
#endif
#ifdef FLOAT_XOR  // this operation does not apply to this type
  cuprim::atomic_xor(real, 1);
#endif
#ifdef FLOAT_INC  // atomic_inc needs an integer
  cuprim::atomic_inc(real);
#endif
#ifdef UNALIGNED_TYPE  // this atomic needs a trivially copyable type of 1, 2, 4, 8 or 16 bytes
  cuprim::atomic_exchange(pair, {});
#endif
#ifdef RELEASE_LOAD  // a load cannot have release order
  cuprim::atomic_load(real, cuprim::order::release);
#endif
#ifdef TWO_ORDERS  // only one order:: tag and one scope:: tag
  cuprim::atomic_add(real, 1, cuprim::order::release, cuprim::order::acquire);
#endif
}

#ifdef __CUDACC__
__global__ void in_kernel([[maybe_unused]] __int128_t* wide, [[maybe_unused]] int* word) {
#ifdef CUDA_WIDE_BEFORE_SM_90  // requires .target sm_90
  cuprim::atomic_add(wide, 1);
#endif
#ifdef CUDA_ORDERED_WARP_ATOMIC  // warp_atomic is relaxed
  cuprim::warp_atomic(word, 1, cuprim::op::add{}, cuprim::order::release);
#endif
}
#endif
