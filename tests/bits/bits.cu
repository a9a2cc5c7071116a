#include <cmath>
#include <limits>

#include "support/test.hpp"

namespace {

template <class T>
struct round_trip {
  template <class Bits>
  CUPRIM_HOST_DEVICE T operator()(Bits ordered) const {
    return cuprim::from_ordered_bits<T>(ordered);
  }
};

struct ordered {
  template <class T>
  CUPRIM_HOST_DEVICE auto operator()(T value) const {
    return cuprim::to_ordered_bits(value);
  }
};

template <class Bits, class Executor, class T>
void check_order(const Executor& ex, const std::vector<T>& ascending) {
  auto values = test::put(ex, ascending);
  auto bits = test::put(ex, std::vector<Bits>(ascending.size()));
  cuprim::transform(ex, values, bits, ordered{});
  const auto keys = test::get(bits);
  for (std::size_t i = 1; i < keys.size(); ++i) CHECK(keys[i - 1] < keys[i]);
  cuprim::transform(ex, bits, values, round_trip<T>{});
  CHECK_SAME(test::get(values), ascending);
}

template <class T>
std::vector<T> ascending_floats() {
  using limits = std::numeric_limits<T>;
  std::vector<T> all;
  for (const T x : {T{0}, limits::denorm_min(), limits::min(), T{1}, limits::max(),
                    limits::infinity(), limits::quiet_NaN()}) {
    all.insert(all.begin(), -x);
    all.push_back(x);
  }
  return all;
}

struct odd_size {
  odd_size() = delete;
  CUPRIM_HOST_DEVICE explicit odd_size(int seed) {
    for (int i = 0; i < 7; ++i) bytes[i] = static_cast<unsigned char>(7 * seed + i);
  }
  unsigned char bytes[7];
};

__global__ void shuffles(odd_size* out) {
  const int lane = threadIdx.x;
  const odd_size mine(lane);
  out[lane] = cuprim::shuffle(mine, 31 - lane);
  out[32 + lane] = cuprim::shuffle_up(mine, 3);
  out[64 + lane] = cuprim::shuffle_down(mine, 3);
  out[96 + lane] = cuprim::shuffle_xor(mine, 5);
  out[128 + lane] = lane < 8 ? cuprim::shuffle(mine, 2, 0xff) : mine;
}

}  // namespace

CPU_TEST("bit_cast and the words of known values") {
  CHECK(cuprim::bit_cast<std::uint32_t>(-2.0F) == 0xc0000000);
  CHECK(cuprim::bit_cast<double>(std::uint64_t{0x3ff8000000000000}) == 1.5);
  CHECK(cuprim::bit_cast<std::uint32_t>(__floats2half2_rn(1, -2)) == 0xc0003c00);
  CHECK(cuprim::high_word(0.1) == 0x3fb99999);
  CHECK(cuprim::low_word(0.1) == 0x9999999a);
  CHECK(cuprim::high_word(std::int64_t{-2}) == 0xffffffff);
  CHECK(cuprim::from_words<std::int64_t>(0xffffffff, 0xfffffffe) == -2);
  CHECK(cuprim::from_words<float2>(0x40000000, 0x3f800000).y == 2);
}

EXECUTOR_TEST("ordered bits ascend with their values, and convert back") {
  check_order<std::uint32_t>(ex, ascending_floats<float>());
  check_order<std::uint64_t>(ex, ascending_floats<double>());
  check_order<std::uint16_t>(ex,
                             std::vector<__half>{-INFINITY, -1.0F, -0.0F, 0.0F, 6e-8F, 65504.0F});
  check_order<std::uint8_t>(ex, std::vector<std::int8_t>{-128, -1, 0, 1, 127});
  check_order<std::uint64_t>(ex, std::vector<std::uint64_t>{0, 1, 1ULL << 63U, UINT64_MAX});
}

GPU_TEST("words equal CUDA's intrinsics") {
  const cuprim::gpu gpu;
  std::mt19937_64 random(1);
  const auto bits = test::put(gpu, test::tabulate<long long>(4096, [&](auto) { return random(); }));
  cuprim::device_buffer<int> equal(gpu, bits.size());
  cuprim::transform(gpu, bits, equal, [] __device__(long long raw) {
    const double x = __longlong_as_double(raw);
    const int high = __double2hiint(x);
    const int low = __double2loint(x);
    return cuprim::high_word(x) == static_cast<unsigned>(high) &&
           cuprim::low_word(x) == static_cast<unsigned>(low) &&
           __double_as_longlong(cuprim::from_words<double>(high, low)) ==
               __double_as_longlong(__hiloint2double(high, low));
  });
  CHECK_SAME(equal.to_host(), std::vector<int>(bits.size(), 1));
}

GPU_TEST("shuffles move any trivially copyable type") {
  const cuprim::gpu gpu;
  cuprim::device_buffer<odd_size> out(gpu, 160);
  cuprim::launch(gpu, {1, 32}, shuffles, out.data());
  CHECK_SAME(out.to_host(), test::tabulate<odd_size>(160, [](std::size_t i) {
               const int lane = static_cast<int>(i % 32);
               const int source[] = {31 - lane, lane < 3 ? lane : lane - 3,
                                     lane > 28 ? lane : lane + 3, lane ^ 5, lane < 8 ? 2 : lane};
               return source[i / 32];
             }));
}
