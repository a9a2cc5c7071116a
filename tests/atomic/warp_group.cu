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

enum class front { group, group_of_some, combiner };

/// With `group_of_some`, the lanes that have no bin stay out of the group.
template <int Width, class View, class T>
__global__ void add_rows_to(front way, const int* keys, const T* values, View sums,
                            unsigned* refused) {
  __shared__ typename cuprim::block_combiner<View, cuprim::op::add, 20'000>::storage storage;
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  T row[Width];
  for (int j = 0; j < Width; ++j) row[j] = values[i * Width + j];
  bool added = false;
  if (way == front::combiner) {
    cuprim::block_combiner<View, cuprim::op::add, 20'000> combiner(storage, sums);
    added = combiner.update(keys[i], row);
    combiner.flush();
  } else if (way == front::group) {
    added = cuprim::warp_group(keys[i]).add(sums, keys[i], row);
  } else if (keys[i] >= 0) {
    cuprim::warp_group(keys[i]).update(sums + keys[i] * Width, row, cuprim::op::add{});
    added = true;
  }
  if (!added) atomicAdd(refused, 1);
}

/// Every front must leave the bits that the reference gives for `counted(term)`.
template <int Width, class T, class Sums, class Counted>
void check_fronts(Sums&& sums, const std::vector<T>& values, Counted counted) {
  const cuprim::gpu gpu;
  const auto keys = keys_for_groups();
  const auto expected = test::exact_scatter(
      std::vector<T>(sums.size()), flat_keys<Width>(keys),
      test::tabulate<double>(
          values.size(), [&](std::size_t i) { return counted(static_cast<double>(values[i])); }));
  for (const front way : {front::group, front::group_of_some, front::combiner}) {
    INFO("width ", Width, ", ", sizeof(T), " bytes, front ", static_cast<int>(way));
    cuprim::device_buffer<unsigned> refused(gpu, 1, 0);
    cuprim::launch(gpu, {keys.size() / 64, 64}, add_rows_to<Width, decltype(sums.view()), T>, way,
                   test::put(gpu, keys).data(), test::put(gpu, values).data(), sums.view(),
                   refused.data());
    auto out = test::put(gpu, std::vector<T>(sums.size()));
    cuprim::drain(gpu, sums.view(), out);
    CHECK_SAME(out.to_host(), expected);
    CHECK(refused.to_host()[0] == std::count(keys.begin(), keys.end(), -1));
  }
}

template <int Width, class T>
void check_exact_fronts() {
  const std::size_t count = keys_for_groups().size() * Width;
  cuprim::exact_sums<T> sums(cuprim::gpu{}, group_bins * Width);
  const auto check = [&](const std::vector<T>& values) {
    check_fronts<Width>(sums, values, [](double term) { return term; });
  };
  for (const test::value_kind kind : test::value_kinds) check(test::values_of<T>(kind, count));
  check(test::any_finite<T>(count));
  auto values = test::normal_values<T>(count);
  for (std::size_t i = 0; i < count; i += 997)
    values[i] = static_cast<T>(i % 3 == 0 ? -HUGE_VAL : HUGE_VAL);
  check(values);
}

template <int Width>
void check_fixed_fronts() {
  auto values =
      test::values_of<float>(test::value_kind::twelve_decades, keys_for_groups().size() * Width);
  values[5] = 9;
  check_fronts<Width>(
      cuprim::fixed_sums<float>(cuprim::gpu{}, group_bins * Width, 8), values,
      [](double term) { return term > 8 ? NAN : std::rint(term * 0x1p43) * 0x1p-43; });
}

/// Neighbouring lanes have views of different sizes, so their planes lie differently.
__global__ void add_to_two_views(cuprim::exact_sums_view<float> even,
                                 cuprim::exact_sums_view<float> odd) {
  const unsigned lane = threadIdx.x;
  cuprim::warp_group(lane).add(lane % 2 == 0 ? even : odd, lane / 2, float2{1, 1e30F});
}

}  // namespace

GPU_TEST("warp_group gives what a serial loop does") {
  const cuprim::op::add add;
  check_groups<1, float>(add);
  check_groups<2, float>(add);
  check_groups<3, double>(add);
  check_groups<4, float>(add);
  check_groups<6, float>(add);
  check_groups<9, float>(add);
  check_groups<37, int>(add);
  check_groups<4, int>(cuprim::op::bit_xor{});
  check_groups<3, float>(greater_of{});
}

GPU_TEST("warp_group adds rows of halves, wherever they start") {
  const cuprim::gpu gpu;
  const auto keys = keys_for_groups();
  const auto check = [&](auto kernel, auto zero, std::size_t width, const std::vector<int>& flat) {
    using half = decltype(zero);
    // Few are not zero, so that no partial sum is rounded.
    const auto values =
        test::tabulate<half>(flat.size(), [](std::size_t i) { return i % 7 == 0 ? 1.0F : 0.0F; });
    for (const std::size_t offset : {0, 1}) {
      auto out = test::put(gpu, std::vector<half>(group_bins * width + 1, zero));
      cuprim::launch(gpu, {keys.size() / 64, 64}, kernel, test::put(gpu, keys).data(),
                     test::put(gpu, values).data(), out.data() + offset, cuprim::op::add{});
      auto expected =
          test::exact_scatter(std::vector<half>(group_bins * width, zero), flat, values);
      expected.insert(offset == 0 ? expected.end() : expected.begin(), zero);
      CHECK_SAME(out.to_host(), expected);
    }
  };
  check(update_by_group<2, __half, cuprim::op::add>, __half{}, 2, flat_keys<2>(keys));
  check(update_by_group<3, __half, cuprim::op::add>, __half{}, 3, flat_keys<3>(keys));
  check(update_by_group<6, __nv_bfloat16, cuprim::op::add>, __nv_bfloat16{}, 6, flat_keys<6>(keys));
}

GPU_TEST("warp_group and block_combiner never change the bits of exact or fixed sums") {
  check_exact_fronts<1, float>();
  check_exact_fronts<2, __half>();
  check_exact_fronts<3, double>();
  check_exact_fronts<9, float>();
  check_fixed_fronts<4>();
}

GPU_TEST("the keys of a warp_group may have different views") {
  const cuprim::gpu gpu;
  cuprim::exact_sums<float> even(gpu, 32);
  cuprim::exact_sums<float> odd(gpu, 40);
  cuprim::launch(gpu, {1, 32}, add_to_two_views, even.view(), odd.view());
  cuprim::device_buffer<float> out(gpu, 32, 0);
  cuprim::drain(gpu, even.view(), out);
  cuprim::drain(gpu, odd.view().subspan(0, 32), out);
  CHECK_SAME(out.to_host(),
             test::tabulate<float>(32, [](std::size_t i) { return i % 2 == 0 ? 2 : 2e30F; }));
}
