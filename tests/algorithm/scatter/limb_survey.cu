// Exact sums into so many bins that the GPU clears only the limbs that the values can reach.
#include <functional>
#include <limits>

#include "support/exact_reference.hpp"
#include "support/gpu_tools.hpp"
#include "support/indices.hpp"

namespace {

/// Its memory is never zero, so a limb that is used but was not cleared spoils a sum.
struct dirty_resource {
  static void* allocate(std::size_t bytes, cudaStream_t stream) {
    void* memory = nullptr;
    CUPRIM_CHECK(cudaMallocAsync(&memory, bytes, stream));
    CUPRIM_CHECK(cudaMemsetAsync(memory, 0x5b, bytes, stream));
    return memory;
  }

  static void deallocate(void* memory, std::size_t /*bytes*/, cudaStream_t stream) {
    CUPRIM_CHECK(cudaFreeAsync(memory, stream));
  }
};

template <class T>
class surveyed_sums {
 public:
  static constexpr std::size_t bins = sizeof(T) == 8 ? 40'001 : 250'001;
  static constexpr std::size_t count = bins / 4;

  /// The first few bins get all the terms, and start as `first`.
  std::vector<T> of(const std::vector<T>& values, std::vector<T> first) {
    const cuprim::gpu dirty{nullptr, resource_};
    first.resize(bins, 1);
    auto out = test::put(gpu_, first);
    cuprim::scatter_add_exact(dirty, test::put(gpu_, indices), test::put(gpu_, values), out);
    return out.to_host();
  }

  void check(const std::vector<T>& values, std::vector<T> first) {
    first.resize(bins, 1);
    CHECK_SAME(of(values, first), test::exact_scatter(first, indices, values));
  }

  const std::vector<int> indices =
      test::tabulate<int>(count, [](auto i) { return i % 100 < 4 ? i % 100 : 4; });

 private:
  cuprim::gpu gpu_;
  dirty_resource resource_;
};

template <class T>
void check_survey() {
  using limits = std::numeric_limits<T>;
  surveyed_sums<T> sums;
  const auto all = [&](T value) { return std::vector<T>(sums.count, value); };
  const std::vector<T> far_off{0, limits::denorm_min(), -limits::max(), 3, 0};

  // The longest sums that the values allow, at every place in a limb.
  for (int exponent = -16; exponent <= 16; ++exponent) {
    CAPTURE(exponent);
    const T sign = exponent % 2 == 0 ? 1 : -1;
    sums.check(all(std::ldexp(sign * (2 - limits::epsilon()), exponent)), far_off);
  }
  sums.check(all(limits::denorm_min()), far_off);
  sums.check(all(limits::max()), far_off);
  sums.check(all(0), {T(-0.0), limits::denorm_min(), 5});

  // One value alone widens the range, from the first place or the last.
  for (const std::size_t place : {std::size_t{0}, sums.count - 1}) {
    std::vector<T> values = all(0);
    values[sums.count / 2] = 1;
    for (const T outlier : {limits::denorm_min(), limits::max()}) {
      values[place] = outlier;
      sums.check(values, {0, 0, 0, 0, 0});
    }
    values[place] = -limits::infinity();
    std::vector<T> expected(sums.bins, 1);
    expected[sums.indices[sums.count / 2]] = 2;
    expected[sums.indices[place]] = -limits::infinity();
    CHECK_SAME(sums.of(values, {}), expected);
  }
}

}  // namespace

GPU_TEST("exact sums into many bins need no limb that was left dirty") {
  check_survey<float>();
  check_survey<double>();
}

GPU_TEST("totals in a hash table are surveyed too") {
  dirty_resource resource;
  const cuprim::gpu gpu;
  const cuprim::gpu dirty{nullptr, resource};
  const auto start = test::normal_values<double>(1'000'000, 2);
  const auto indices = test::make_indices(test::pattern::skewed, 20'000, start.size());
  const auto values = test::normal_values<double>(indices.size());
  auto out = test::put(gpu, start);
  cuprim::scatter_add_exact(dirty, test::put(gpu, indices), test::put(gpu, values), out);
  CHECK_SAME(out.to_host(), test::exact_scatter(start, indices, values));
}

GPU_TEST("a graph finds the limbs again at each replay") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  constexpr std::size_t bins = 300'000;
  const auto keys = test::put(gpu, test::tabulate<int>(bins, [](auto i) { return i; }));
  cuprim::device_buffer<float> values(gpu, bins, 0);
  cuprim::device_buffer<float> out(gpu, bins, 0);
  const test::graph graph(gpu, [&] { cuprim::scatter_add_exact(gpu, keys, values, out); });
  for (const float value : {1e-30F, 1e30F, 1.0F}) {
    cuprim::fill(gpu, values, value);
    cuprim::fill(gpu, out, value);
    graph.replay();
    CHECK_SAME(out.to_host(), std::vector<float>(bins, 2 * value));
  }
}

GPU_TEST("heavy: totals in two parts share one survey") {
  dirty_resource resource;
  const cuprim::gpu gpu;
  const cuprim::gpu dirty{nullptr, resource};
  constexpr std::size_t count = 20'000'001;
  const std::vector<double> start(4'000'003, 1);
  const auto values = test::small_values<double>(count);
  for (const test::pattern kind : test::patterns) {
    CAPTURE(kind);
    auto indices = test::make_indices(kind, count, start.size());
    indices[count / 7] = -1;
    auto out = test::put(gpu, start);
    cuprim::scatter_add_exact(dirty, test::put(gpu, indices), test::put(gpu, values), out);
    CHECK_CONTAINS(test::message_of<cuprim::index_error>([&] { dirty.sync(); }),
                   "position " + std::to_string(count / 7));
    CHECK_SAME(out.to_host(), test::serial_scatter(start, indices, values, std::plus<>{}));
  }
}
