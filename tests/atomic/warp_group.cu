// warp_group, for groups of every size in warps with any lanes missing.
#include <cstdint>
#include <cuprim/cuprim.hpp>
#include <functional>
#include <random>
#include <vector>

#include "support/exact_reference.hpp"
#include "support/indices.hpp"
#include "support/test.hpp"

namespace {

constexpr std::size_t group_bins = 40;

/// Negative keys sit the call out. The warps have from one key to all different ones.
std::vector<int> keys_for_groups() {
  std::mt19937 random(1);
  return test::tabulate<int>(32 * 600, [&](std::size_t i) {
    const std::size_t warp = i / 32;
    const std::size_t distinct = warp % 5 == 4 ? group_bins : warp % 5 + 1;
    if (random() % 8 < warp / 5 % 8) return -1;
    return static_cast<int>(((warp % 25 == 24 ? i : random()) % distinct + warp) % group_bins);
  });
}

template <int Width>
std::vector<int> flat_keys(const std::vector<int>& keys) {
  return test::tabulate<int>(keys.size() * Width, [&](std::size_t i) {
    return keys[i / Width] < 0 ? -1 : keys[i / Width] * Width + static_cast<int>(i % Width);
  });
}

struct greater_of {
  CUPRIM_HOST_DEVICE float operator()(float a, float b) const { return a > b ? a : b; }
};

template <int Width, class T, class Op>
__global__ void update_by_group(const int* keys, const T* values, T* out, Op op) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (keys[i] < 0) return;
  // Only the high bits tell the keys apart.
  const cuprim::warp_group group(std::int64_t{keys[i]} << 32U);
  T row[Width];
  for (int j = 0; j < Width; ++j) row[j] = values[i * Width + j];
  if constexpr (Width == 1) {
    group.update(out + keys[i], row[0], op);
  } else {
    group.update(out + keys[i] * Width, row, op);
  }
}

template <int Width, class T, class Op>
void check_groups(Op op) {
  const cuprim::gpu gpu;
  const auto keys = keys_for_groups();
  const auto values = test::small_values<T>(keys.size() * Width);
  const auto in = test::put(gpu, values);
  for (const std::size_t offset : {0, 1}) {
    INFO("width ", Width, ", offset ", offset);
    cuprim::device_buffer<T> out(gpu, group_bins * Width + 1, 0);
    cuprim::launch(gpu, {keys.size() / 64, 64}, update_by_group<Width, T, Op>,
                   test::put(gpu, keys).data(), in.data(), out.data() + offset, op);
    auto expected = test::serial_scatter(std::vector<T>(group_bins * Width), flat_keys<Width>(keys),
                                         values, op);
    expected.insert(offset == 0 ? expected.end() : expected.begin(), 0);
    CHECK_SAME(out.to_host(), expected);
  }
}

template <int Width>
__global__ void add_by_group(const int* keys, const float* values,
                             cuprim::exact_sums_view<float> sums, unsigned* refused) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const cuprim::warp_group group(keys[i]);
  float row[Width];
  for (int j = 0; j < Width; ++j) row[j] = values[i * Width + j];
  if (!(Width == 1 ? group.add(sums, keys[i], row[0]) : group.add(sums, keys[i], row)))
    atomicAdd(refused, 1);
}

template <int Width>
void check_exact_groups() {
  const cuprim::gpu gpu;
  const auto keys = keys_for_groups();
  const std::size_t count = keys.size() * Width;
  // Terms that are far apart in size do not merge, and are committed on the way.
  for (const auto& values : {test::normal_values<float>(count), test::any_finite<float>(count)}) {
    cuprim::exact_sums<float> sums(gpu, group_bins * Width);
    cuprim::device_buffer<unsigned> refused(gpu, 1, 0);
    cuprim::launch(gpu, {keys.size() / 64, 64}, add_by_group<Width>, test::put(gpu, keys).data(),
                   test::put(gpu, values).data(), sums.view(), refused.data());
    cuprim::device_buffer<float> out(gpu, sums.size());
    sums.round_to(out);
    CHECK_SAME(out.to_host(), test::exact_scatter(std::vector<float>(sums.size()),
                                                  flat_keys<Width>(keys), values));
    CHECK(refused.to_host()[0] == std::count(keys.begin(), keys.end(), -1));
  }
}

}  // namespace

GPU_TEST("warp_group gives what a serial loop does") {
  const cuprim::op::add add;
  check_groups<1, float>(add);
  check_groups<2, float>(add);
  check_groups<3, double>(add);
  check_groups<4, float>(add);
  check_groups<9, float>(add);
  check_groups<37, int>(add);
  check_groups<4, int>(cuprim::op::bit_xor{});
  check_groups<3, float>(greater_of{});
}

GPU_TEST("warp_group adds to exact sums") {
  check_exact_groups<1>();
  check_exact_groups<3>();
  check_exact_groups<4>();
}
