#include <utility>

#include "support/exact_reference.hpp"
#include "support/gpu_tools.hpp"
#include "support/indices.hpp"

static_assert(std::is_trivially_copyable_v<cuprim::exact_sums_view<float>>);

namespace {

template <class T>
__global__ void add_through_combiner(cuprim::device_span<const int> indices, const T* values,
                                     cuprim::exact_sums_view<T> sums) {
  using combiner = cuprim::block_combiner<cuprim::exact_sums_view<T>>;
  __shared__ typename combiner::storage storage;
  combiner front(storage, sums);
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < indices.size();
       i += gridDim.x * blockDim.x) {
    front.update(indices[i], values[i]);
  }
  front.flush();
}

template <class T>
void check_combiner(std::size_t bins) {
  const cuprim::gpu gpu;
  const auto indices = test::make_indices(test::pattern::runs, 20'000, bins);
  const auto values = test::normal_values<T>(indices.size());
  const auto keys = test::put(gpu, indices);
  cuprim::exact_sums<T> sums(gpu, bins);
  cuprim::launch(gpu, {3, 200}, add_through_combiner<T>, keys, test::put(gpu, values).data(),
                 sums.view());
  cuprim::device_buffer<T> out(gpu, bins);
  sums.round_to(out);
  CHECK_SAME(out.to_host(), test::exact_scatter(std::vector<T>(bins), indices, values));
}

}  // namespace

EXECUTOR_TEST("batches, views and merges give the sum of all the terms") {
  constexpr std::size_t third = 140'000;
  constexpr std::size_t bins = 50;
  const auto indices = test::make_indices(test::pattern::skewed, 3 * third, bins - 1);
  const auto values = test::normal_values<float>(3 * third);
  auto keys = test::put(ex, indices);
  auto terms = test::put(ex, values);

  cuprim::exact_sums<float> sums(ex, bins);
  cuprim::exact_sums<float> other(ex, bins);
  sums.add(test::part(keys, 0, third), test::part(terms, 0, third));
  sums.add(test::part(keys, third, third), test::part(terms, third, third));
  const auto view = other.view();
  const int* const k = keys.data() + 2 * third;
  const float* const v = terms.data() + 2 * third;
  cuprim::for_each_index(ex, third, [=] CUPRIM_HOST_DEVICE(std::size_t i) {
    if (!view.add(-1, 1) && !view.add(view.size(), 1)) view.add(k[i], v[i]);
  });
  sums.merge(other);

  const cuprim::exact_sums<float> moved = std::move(sums);
  auto out = test::put(ex, std::vector<float>(bins, 9));
  moved.round_to(out);
  CHECK_SAME(test::get(out), test::exact_scatter(std::vector<float>(bins), indices, values));
}

EXECUTOR_TEST("infinities merge, and errors lose nothing") {
  cuprim::exact_sums<float> sums(ex, 3);
  cuprim::exact_sums<float> other(ex, 3);
  other.add(test::put<int>(ex, {0, 1}), test::put<float>(ex, {INFINITY, -INFINITY}));
  const auto add_invalid = [&] {
    sums.add(test::put<int>(ex, {0, 1, 3, 2}), test::put<float>(ex, {INFINITY, INFINITY, 1, 0.5F}));
    ex.sync();
  };
  CHECK_THROWS_AS(add_invalid(), cuprim::index_error);
  CHECK_THROWS_AS(sums.merge(cuprim::exact_sums<float>(ex, 4)), cuprim::argument_error);
  CHECK_THROWS_AS(sums.round_to(test::put<float>(ex, {0})), cuprim::argument_error);
  sums.merge(other);
  sums.merge(sums);
  auto out = test::put<float>(ex, {0, 0, 0});
  sums.round_to(out);
  CHECK_SAME(test::get(out), {INFINITY, NAN, 1});
}

EXECUTOR_TEST("exact sums subtract, clear, round to any float, and have views of rows and parts") {
  cuprim::exact_sums<float> sums(ex, 6);
  cuprim::exact_sums<float> other(ex, 6);
  other.add(test::put<int>(ex, {0, 1, 2, 2}),
            test::put<float>(ex, {INFINITY, 3, 1e30F, -0x1p-40F}));
  const auto part = sums.view().subspan(1, 5);
  cuprim::for_each_index(ex, 3, [=] CUPRIM_HOST_DEVICE(std::size_t i) {
    const float row[] = {i == 0 ? 1.0F : 0x1p-149F, 1e30F};
    if (!part.add(i, row)) part.subspan(1).add(0, 1);
  });
  sums.subtract(other);
  auto out = test::put(ex, std::vector<double>(6, 9));
  sums.round_to(out);
  CHECK_SAME(test::get(out), {-HUGE_VAL, -2, 1 + 0x1p-40, 0x1p-149, 1e30F, 0});

  auto halves = test::put(ex, std::vector<__half>(6));
  sums.round_to(halves);
  CHECK_SAME(test::get(halves), {-HUGE_VAL, -2.0, 1.0, 0.0, HUGE_VAL, 0.0});
  sums.clear();
  sums.round_to(out);
  CHECK_SAME(test::get(out), std::vector<double>(6));
}

GPU_TEST("block_combiner fronts exact sums") {
  for (const std::size_t bins : {1, 80, 5000}) {
    check_combiner<float>(bins);
    check_combiner<double>(bins);
  }
}

GPU_TEST("block_combiner keeps a sum that nearly cancels beside a far smaller term") {
  const cuprim::gpu gpu;
  const cuprim::device_buffer<int> keys(gpu, 3, 0);
  const cuprim::device_buffer<float> terms(gpu, {1, -1 - 0x1p-23F, 1e-30F});
  cuprim::exact_sums<float> sums(gpu, 1);
  cuprim::launch(gpu, {1, 1}, add_through_combiner<float>, keys, terms.data(), sums.view());
  cuprim::device_buffer<float> out(gpu, 1);
  sums.round_to(out);
  CHECK_SAME(out.to_host(), {-0x1p-23F});
}

GPU_TEST("exact sums replay from a graph, and reject the other kind of memory") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  const cuprim::device_buffer<int> keys(gpu, {0, 0, 0});
  const cuprim::device_buffer<float> terms(gpu, {1e30F, 1, -1e30F});
  cuprim::device_buffer<float> out(gpu, 1);
  cuprim::exact_sums<float> sums(gpu, 1);
  const test::graph work(gpu, [&] {
    sums.add(keys, terms);
    sums.round_to(out);
    cuprim::scatter_add_exact(gpu, keys, terms, out);
  });
  work.replay();
  work.replay();
  CHECK(out.to_host()[0] == 3);

  cuprim::exact_sums<float> on_host(cuprim::cpu{}, 1);
  CHECK_THROWS_AS(on_host.add(keys, terms), cuprim::argument_error);
  CHECK_THROWS_AS(sums.add(std::vector<int>{0}, std::vector<float>{1}), cuprim::argument_error);
  CHECK_THROWS_AS(sums.merge(on_host), cuprim::argument_error);
}
