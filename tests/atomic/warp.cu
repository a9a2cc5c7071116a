// Also built with -G, where lanes stay apart for longer.
#include <algorithm>

#include "grid.hpp"

namespace {

/// Blocks end in a partial warp, and lanes reach the counters from different branches and loops.
__global__ void take_slots(unsigned* counters, unsigned* slots, unsigned room) {
  const unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  const auto take = [&](unsigned counter) {
    atomicAdd(
        slots + counter * room + cuprim::warp_atomic(counters + counter, 1, cuprim::op::add{}), 1);
  };
  if (id % 5 == 0) return;
  if (id % 3 == 0) {
    take(id % 4);
  } else {
    for (unsigned i = 0; i < id % 4; ++i) take((id / 7 + i) % 4);
  }
}

template <class T, class Op>
struct warp_updates {
  T* cells;
  const int* targets;
  T* operands;

  __device__ void operator()(std::size_t i) const {
    if (targets[i] >= 0) operands[i] = cuprim::warp_atomic(cells + targets[i], operands[i], Op{});
  }
};

/// Retry loops split warps, so that several groups of lanes are in the same code at once.
__global__ void churn(std::uint8_t* bytes, float* floats, unsigned* products, int rounds) {
  __shared__ float local[8];
  if (threadIdx.x < 8) local[threadIdx.x] = 0;
  __syncthreads();
  unsigned state = blockIdx.x * blockDim.x + threadIdx.x;
  const auto pick = [&](unsigned range) {
    return __umulhi(state = state * 1664525 + 1013904223, range);
  };
  for (int round = 0; round < rounds; ++round) {
    cuprim::warp_atomic(local + pick(8), 1, cuprim::op::add{}, cuprim::scope::block);
    cuprim::atomic_add(bytes + pick(4096), 1);
    cuprim::warp_atomic(bytes + pick(4096), 2, cuprim::op::add{});
    cuprim::atomic_mul(products + pick(512), 3, cuprim::order::acq_rel);
    cuprim::atomic_mul(products + pick(512), 5);
  }
  __syncthreads();
  if (threadIdx.x < 8) atomicAdd(floats, local[threadIdx.x]);
}

struct own_xor {
  __device__ unsigned operator()(unsigned a, unsigned b) const { return a ^ b; }
};

template <class T, class Op>
void check_warp_history(test::action what) {
  const cuprim::gpu gpu;
  std::mt19937 random(1);
  for (const int cell_count : {1, 3, 50}) {
    const auto targets = test::tabulate<int>(3001, [&](auto) {
      return random() % 9 == 0 ? -1 : static_cast<int>(random() % cell_count);
    });
    const auto operands =
        test::tabulate<T>(3001, [&](auto) { return static_cast<int>(random() % 15) - 7; });
    const auto start = static_cast<T>(3);
    auto cells = test::put(gpu, std::vector<T>(cell_count, start));
    auto olds = test::put(gpu, operands);
    cuprim::for_each_index(
        gpu, targets.size(),
        warp_updates<T, Op>{cells.data(), test::put(gpu, targets).data(), olds.data()});
    const std::vector<T> seen = olds.to_host();
    const std::vector<T> last = cells.to_host();
    for (int cell = 0; cell < cell_count; ++cell) {
      std::vector<std::string> from;
      std::vector<std::string> to;
      for (std::size_t i = 0; i < targets.size(); ++i) {
        if (targets[i] != cell) continue;
        from.push_back(test::bytes_of(seen[i]));
        to.push_back(test::bytes_of(test::result_of(what, seen[i], operands[i])));
      }
      CHECK(test::is_one_history(test::bytes_of(start), test::bytes_of(last[cell]), from, to));
    }
  }
}

}  // namespace

GPU_TEST("divergent lanes take every slot exactly once") {
  constexpr unsigned threads = 7 * 77;
  constexpr unsigned room = 1000;
  std::vector<unsigned> counts(4);
  for (unsigned id = 0; id < threads; ++id) {
    if (id % 5 == 0) continue;
    if (id % 3 == 0) ++counts[id % 4];
    for (unsigned i = 0; id % 3 != 0 && i < id % 4; ++i) ++counts[(id / 7 + i) % 4];
  }
  const cuprim::gpu gpu;
  cuprim::device_buffer<unsigned> counters(gpu, 4, 0);
  cuprim::device_buffer<unsigned> slots(gpu, 4 * room, 0);
  cuprim::launch(gpu, {7, 77}, take_slots, counters.data(), slots.data(), room);
  CHECK_SAME(counters.to_host(), counts);
  CHECK_SAME(slots.to_host(), test::tabulate<unsigned>(4 * room, [&](std::size_t i) {
               return i % room < counts[i / room];
             }));
}

GPU_TEST("heavy: warps that retry loops have split still finish") {
  constexpr int rounds = 21;
  constexpr unsigned updates = 201 * 501 * rounds;
  const cuprim::gpu gpu;
  cuprim::device_buffer<std::uint8_t> bytes(gpu, 4096, 0);
  cuprim::device_buffer<float> floats(gpu, 1, 0);
  cuprim::device_buffer<unsigned> products(gpu, 512, 1);
  cuprim::launch(gpu, {201, 501}, churn, bytes.data(), floats.data(), products.data(), rounds);

  unsigned sum = 0;
  unsigned product = 1;
  unsigned expected = 1;
  for (const unsigned byte : bytes.to_host()) sum += byte;
  for (const unsigned factor : products.to_host()) product *= factor;
  for (unsigned i = 0; i < updates; ++i) expected *= 15;
  CHECK(floats.to_host()[0] == updates);
  CHECK(sum % 256 == 3 * updates % 256);
  CHECK(product == expected);
}

GPU_TEST("the old values of combined lanes make one history") {
  check_warp_history<float, cuprim::op::add>(test::action::add);
  check_warp_history<double, cuprim::op::max>(test::action::max);
  check_warp_history<std::uint64_t, cuprim::op::sub>(test::action::sub);
  check_warp_history<std::int8_t, cuprim::op::add>(test::action::add);
  check_warp_history<unsigned, own_xor>(test::action::bit_xor);
}
