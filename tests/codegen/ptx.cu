// Each kernel's PTX must match its `has` lines and none of its `lacks` lines.
#include <cstdint>
#include <cuprim/cuprim.hpp>

// double_sub has atom.global.add.f64
// double_sub lacks cas
extern "C" __global__ void double_sub(double* p, double x) { cuprim::atomic_sub(p, x); }

// u64_dec has atom.global.add.u64.*-1
// u64_dec lacks cas|fence
extern "C" __global__ void u64_dec(std::uint64_t* p) { cuprim::atomic_dec(p); }

// byte_or has atom.global.or.b32
// byte_or lacks cas
extern "C" __global__ void byte_or(std::uint8_t* p) { cuprim::atomic_or(p, 4); }

// release_system has fence.acq_rel.sys.*atom.global.sys.add
extern "C" __global__ void release_system(int* p) {
  cuprim::atomic_add(p, 1, cuprim::order::release, cuprim::scope::system);
}

// acquire_block has ld.relaxed.cta.*fence.acq_rel.cta
extern "C" __global__ void acquire_block(int* p) {
  p[1] = cuprim::atomic_load(p, cuprim::scope::block, cuprim::order::acquire);
}

// sequential has fence.sc.gpu.*atom.global.exch.*fence.acq_rel.gpu
extern "C" __global__ void sequential(int* p) {
  cuprim::atomic_exchange(p, 1, cuprim::order::seq_cst);
}

// 14scatter_kernel has ld.global.cs.v4
// 14scatter_kernel has atom.shared
// 14scatter_kernel lacks fence|membar|\.local
// transform_kernel has ld.global(.nc)?.v4.*st.global.v4
// transform_kernel lacks \.local
void algorithms(const cuprim::gpu& gpu, cuprim::device_span<std::uint8_t> bytes,
                cuprim::device_span<int> indices, cuprim::device_span<float> values) {
  cuprim::scatter_add(gpu, indices, values, values);
  cuprim::transform(gpu, bytes, bytes, bytes, cuprim::op::add{});
}
