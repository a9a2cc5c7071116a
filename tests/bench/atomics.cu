// Single atomics in a user's kernel, against CUDA's built-ins and relaxed cuda::atomic_ref.
#include <cstdint>
#include <cuda/atomic>

#include "problem.cuh"

namespace bench {
namespace {

using u64 = unsigned long long;
constexpr auto relaxed = cuda::memory_order_relaxed;

template <class T>
__device__ cuda::atomic_ref<T, cuda::thread_scope_device> ref(T* p) {
  return cuda::atomic_ref<T, cuda::thread_scope_device>(*p);
}

enum class values { random, rising };

template <class T>
struct operands {
  values kind;

  __device__ T operator()(std::size_t i) const {
    if (kind == values::rising) return static_cast<T>(static_cast<float>(i));
    // Small whole numbers, so that sums do not depend on their order.
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(random_bits(i, 5));
    } else {
      return static_cast<T>(static_cast<float>(random_bits(i, 5) % 3) - 1);
    }
  }
};

template <class T, class Update>
struct apply_update {
  const int* indices;
  const T* values;
  T* cells;
  Update update;

  __device__ void operator()(std::size_t i) const { update(cells + indices[i], values[i]); }
};

template <class T>
struct equal_cells {
  const T* a;
  const T* b;

  __device__ bool operator()(std::size_t i) const { return a[i] == b[i]; }
};

/// Each call starts from zeroed cells. With `comparable`, both ways must leave the same cells.
template <class T, class Make, class Ours, class Theirs>
void compare(report& results, const std::string& name, const cell& shape, Make make,
             bool comparable, Ours ours, Theirs theirs) {
  const cuprim::gpu gpu;
  cuprim::device_buffer<int> indices(gpu, shape.elements);
  cuprim::device_buffer<T> terms(gpu, shape.elements);
  cuprim::generate(gpu, indices, shape);
  cuprim::generate(gpu, terms, make);
  cuprim::device_buffer<T> cells(gpu, shape.bins);
  const auto time = [&](auto update) {
    return seconds(gpu, [&] {
      cuprim::fill(gpu, cells, T{});
      plain_kernel(
          gpu, shape.elements,
          apply_update<T, decltype(update)>{indices.data(), terms.data(), cells.data(), update});
    });
  };
  // Both use the same cells, since the speed of a contended address depends on where it is.
  const double peer = time(theirs);
  const auto expected = cells.clone();
  const double own = time(ours);
  if (comparable) require_all(gpu, shape.bins, name, equal_cells<T>{cells.data(), expected.data()});
  results.add({name + ", " + shape.name(), own, {{"peer", peer}}});
}

/// Contended and not. `bits` is small for peers that retry, whose time grows with its square.
template <class T, class Ours, class Theirs>
void both_ways(report& results, const std::string& name, unsigned bits, bool comparable, Ours ours,
               Theirs theirs) {
  const operands<T> make{values::random};
  for (const cell& shape :
       {cell{pattern::uniform, 1, std::size_t{1} << bits},
        cell{pattern::uniform, 256, std::size_t{1} << (bits + 2)},
        cell{pattern::uniform, 1 << 22, 1 << 22}, cell{pattern::sorted, 1 << 24, 1 << 24}}) {
    compare<T>(results, name, shape, make, comparable, ours, theirs);
  }
}

// The two bodies see the cell as `p` and the operand as `v`.
#define UPDATE(T, body) [] __device__(std::add_pointer_t<T> p, T v) { static_cast<void>(v), body; }
#define COMPARE(T, name, bits, comparable, ours, theirs) \
  both_ways<T>(results, name, bits, comparable, UPDATE(T, cuprim::ours), UPDATE(T, theirs))

void parity(report& results) {
  COMPARE(unsigned, "u32 add", 20, true, atomic_add(p, v), atomicAdd(p, v));
  COMPARE(int, "i32 min", 20, true, atomic_min(p, v), atomicMin(p, v));
  COMPARE(unsigned, "u32 xor", 20, true, atomic_xor(p, v), atomicXor(p, v));
  COMPARE(unsigned, "u32 inc_wrap", 20, true, atomic_inc_wrap(p, 9), atomicInc(p, 9));
  COMPARE(unsigned, "u32 exchange", 20, false, atomic_exchange(p, v), atomicExch(p, v));
  COMPARE(unsigned, "u32 cas", 20, false, atomic_cas(p, 0, v), atomicCAS(p, 0, v));
  COMPARE(unsigned, "u32 store", 20, false, atomic_store(p, v), ref(p).store(v, relaxed));
  COMPARE(u64, "u64 dec", 20, true, atomic_dec(p), atomicAdd(p, ~0ULL));
  COMPARE(u64, "u64 max", 20, true, atomic_max(p, v), atomicMax(p, v));
  COMPARE(float, "float add", 20, true, atomic_add(p, v), atomicAdd(p, v));
  COMPARE(double, "double sub", 20, true, atomic_sub(p, v), atomicAdd(p, -v));
  COMPARE(double, "double max", 18, true, atomic_max(p, v), ref(p).fetch_max(v, relaxed));
  COMPARE(__half, "half add", 13, true, atomic_add(p, v), atomicAdd(p, v));
  COMPARE(__nv_bfloat16, "bf16 add", 13, true, atomic_add(p, v), atomicAdd(p, v));
  COMPARE(std::uint8_t, "u8 add", 13, true, atomic_add(p, v), ref(p).fetch_add(v, relaxed));
  COMPARE(std::uint8_t, "u8 or", 13, true, atomic_or(p, v), ref(p).fetch_or(v, relaxed));
  COMPARE(std::int16_t, "i16 max", 13, true, atomic_max(p, v), ref(p).fetch_max(v, relaxed));
  COMPARE(std::uint16_t, "u16 cas", 13, false, atomic_cas(p, 0, v), atomicCAS(p, 0, v));
  COMPARE(std::uint16_t, "u16 exchange", 13, false, atomic_exchange(p, v),
          ref(p).exchange(v, relaxed));
  results.at_least("least speed-up over the peer", results.least_speedup({"peer"}), 1 / 1.05);
}

struct our_max {
  __device__ void operator()(float* p, float v) const { cuprim::atomic_max(p, v); }
};

struct their_max {
  __device__ void operator()(float* p, float v) const { ref(p).fetch_max(v, relaxed); }
};

void float_max(report& results) {
  for (const std::size_t cells : {1, 256, 4096, 1 << 20}) {
    compare<float>(results, "float max", {pattern::uniform, cells, 1 << 24}, normal_values{}, true,
                   our_max{}, their_max{});
    if (cells == 1) results.at_least("speed-up on one cell", results.least_speedup({"peer"}), 50);
  }
  results.at_least("least speed-up over atomic_ref", results.least_speedup({"peer"}), 2);
}

/// The worst case for reading first: every update wins.
void float_max_rising(report& results) {
  for (const std::size_t cells : {1, 256, 4096, 1 << 20}) {
    compare<float>(results, "rising max",
                   {pattern::uniform, cells, cells < 4096 ? 1U << 18U : 1U << 24U},
                   operands<float>{values::rising}, true, our_max{}, their_max{});
  }
  results.note("least speed-up over atomic_ref", results.least_speedup({"peer"}));
}

void byte_add(report& results) {
  using byte = std::uint8_t;
  compare<byte>(
      results, "u8 add", {pattern::uniform, 1, 1 << 18}, [] __device__(std::size_t) { return 1; },
      true, [] __device__(byte * p, byte v) { cuprim::atomic_add(p, v); },
      [] __device__(byte * p, byte v) { ref(p).fetch_add(v, relaxed); });
  results.at_least("speed-up over atomic_ref", results.least_speedup({"peer"}), 100);
}

void warp_add(report& results) {
  const auto run = [&](const cell& shape, auto ours, auto theirs) {
    compare<float>(results, "float add", shape, operands<float>{values::random}, true, ours,
                   theirs);
  };
  const auto ours = [] __device__(float* p, float v) {
    cuprim::warp_atomic(p, v, cuprim::op::add{});
  };
  const auto theirs = [] __device__(float* p, float v) { atomicAdd(p, v); };
  for (const std::size_t cells : {1, 256, 4096})
    run({pattern::sorted, cells, 1 << 24}, ours, theirs);
  results.at_least("least speed-up over atomicAdd", results.least_speedup({"peer"}), 25);
  run({pattern::uniform, 1 << 20, 1 << 24}, ours, theirs);
}

const registration atomics_suites{{"atomic.parity", true, parity},
                                  {"atomic.float_max", true, float_max},
                                  {"atomic.rising_max", true, float_max_rising},
                                  {"atomic.byte_add", true, byte_add},
                                  {"warp_atomic", true, warp_add}};

}  // namespace
}  // namespace bench
