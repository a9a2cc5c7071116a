// Kernels for NVRTC, which nvrtc.cu compiles and runs. Each is one block of 256.
#include <cuprim/atomic.hpp>
#include <cuprim/bits.hpp>

using u64 = unsigned long long;

struct alignas(8) span_of_values {
  int least;
  int most;
};

extern "C" __global__ void atomics(u64* words, float* floats) {
  const auto i = static_cast<int>(threadIdx.x);
  cuprim::atomic_dec(words);
  cuprim::warp_atomic(words + 1, 3, cuprim::op::add{});
  cuprim::atomic_update(reinterpret_cast<span_of_values*>(words + 2), [i](span_of_values old) {
    return span_of_values{min(old.least, i), max(old.most, i)};
  });
  cuprim::atomic_add(reinterpret_cast<unsigned char*>(words + 3), 3, cuprim::order::acq_rel);
  cuprim::atomic_max(words + 4, cuprim::to_ordered_bits(-1.0 - i));
  cuprim::atomic_or(words + 5, cuprim::high_word(cuprim::shuffle_xor(1.0, 1)));
  cuprim::atomic_add(reinterpret_cast<__half*>(words + 6), __float2half(1));

  cuprim::atomic_min(floats, static_cast<float>(-i));
  const cuprim::warp_group group(i % 2);
  group.update(floats + 1 + 2 * (i % 2), {1.0F, 2.0F}, cuprim::op::add{});
  __shared__ cuprim::block_combiner<float>::storage storage;
  cuprim::block_combiner<float> counts(storage, {floats + 5, 2});
  counts.update(i % 3, 1.0F);
  counts.flush();
}

template <class View>
__device__ void add_in_every_way(const View& sums, typename View::value_type value) {
  cuprim::atomic_add(sums + 1, value);
  cuprim::warp_group(0).add(sums, 1, {value, -value});
  __shared__ typename cuprim::block_combiner<View>::storage storage;
  cuprim::block_combiner<View> combiner(storage, sums);
  combiner.update(0, value);
  combiner.flush();
}

/// The great terms cancel, and leave 128 small ones.
extern "C" __global__ void sums(cuprim::exact_sums_view<double> exact,
                                cuprim::fixed_sums_view<float> fixed) {
  const double great = threadIdx.x % 4 == 0 ? 1e300 : -1e300;
  add_in_every_way(exact, threadIdx.x % 2 == 0 ? great : 0x1.0000000000001p-900);
  add_in_every_way(fixed, 0.25F);
}

/// A kernel can make a view, and read it.
extern "C" __global__ void own_sums(u64* memory, float* out) {
  const cuprim::exact_sums_view<float> sums(memory, 2);
  sums.add(0, float2{threadIdx.x % 2 == 0 ? 1e30F : -1e30F, 0.5F});
  __syncthreads();
  if (threadIdx.x < 2) out[threadIdx.x] = sums.value(threadIdx.x);
}
