// What is particular to `staged`. Each ALGORITHM_TEST runs on it too.
#include <deque>
#include <functional>

#include "support/exact_reference.hpp"
#include "support/gpu_tools.hpp"
#include "support/indices.hpp"
#include "support/test.hpp"

GPU_TEST("staged takes pageable, pinned, partly pinned and managed memory, and iterators") {
  const cuprim::gpu gpu;
  const cuprim::staged staged;
  constexpr std::size_t count = 1'300'001;
  const auto numbers = test::tabulate<int>(count, [](std::size_t i) { return i; });
  const std::deque<int> scattered(numbers.begin(), numbers.end());
  cuprim::pinned_buffer<int> pinned(gpu, numbers);
  cuprim::managed_buffer<int> managed(gpu, count, 0);
  std::vector<int> part_pinned = numbers;
  CUPRIM_CHECK(cudaHostRegister(part_pinned.data() + 1000, count, cudaHostRegisterDefault));

  cuprim::transform(staged, pinned, cuprim::host_range{scattered.begin(), count}, managed,
                    cuprim::op::add{});
  cuprim::transform(staged, managed, part_pinned, part_pinned, cuprim::op::add{});
  cuprim::transform(staged, part_pinned, numbers, pinned, cuprim::op::add{});
  CUPRIM_CHECK(cudaHostUnregister(part_pinned.data() + 1000));
  CHECK_SAME(pinned.to_host(), test::tabulate<int>(count, [](std::size_t i) { return 4 * i; }));
  CHECK(cudaGetLastError() == cudaSuccess);
}

GPU_TEST("staged runs functions on the GPU, with positions in the whole range") {
  const cuprim::staged staged;
  std::vector<std::int64_t> items(700'001);
  cuprim::iota(staged, items, 5);
  const auto squares =
      cuprim::computed<std::int64_t>(items.size(), [] __device__(std::size_t i) { return i * i; });
  cuprim::transform(staged, items, squares, items, cuprim::op::add{});
  CHECK_SAME(items,
             test::tabulate<std::int64_t>(items.size(), [](auto i) { return i * i + i + 5; }));

  cuprim::pinned_buffer<int> marks(cuprim::gpu{}, 3, 0);
  cuprim::for_each_index(staged, 2, [out = marks.span()] __device__(std::size_t i) { out[i] = 1; });
  CHECK_SAME(marks.to_host(), {1, 1, 0});
}

GPU_TEST("a __device__ lambda can compute a histogram's samples, and the indices of rows") {
  const cuprim::staged staged;
  const auto thirds = cuprim::computed<int>(3000, [] __device__(std::size_t i) { return i % 3; });
  std::vector<int> counts(2);
  cuprim::histogram(staged, thirds, 0, 4, counts);
  CHECK_SAME(counts, {2000, 1000});
  const std::vector<int> ones(6000, 1);
  std::vector<int> sums(6);
  cuprim::scatter_add(staged, thirds, cuprim::rows(ones, 2), cuprim::rows(sums, 2));
  CHECK_SAME(sums, std::vector<int>(6, 1000));
}

GPU_TEST("exact sums on staged take host data in batches, and merge") {
  const cuprim::staged staged;
  const auto indices = test::make_indices(test::pattern::skewed, 400'000, 1000);
  const auto values = test::normal_values<float>(indices.size());
  cuprim::exact_sums<float> sums(staged, 1000);
  cuprim::exact_sums<float> rest(staged, 1000);
  sums.add(cuprim::host_span{indices.data(), 300'000}, cuprim::host_span{values.data(), 300'000});
  // Beside host data, a function that only the host can run must compile, and work.
  rest.add(cuprim::host_span{indices.data() + 300'000, 100'000},
           cuprim::computed<float>(100'000, [&](std::size_t i) { return values[300'000 + i]; }));
  sums.merge(rest);
  CHECK_THROWS_AS(sums.add(std::vector<int>{1000}, std::vector<float>{1}), cuprim::index_error);
  std::vector<float> out(1000, 7);
  sums.round_to(out);
  CHECK_SAME(out, test::exact_scatter(std::vector<float>(1000), indices, values));

  cuprim::device_buffer<float> on_device(cuprim::gpu{}, 1000);
  CHECK_CONTAINS(test::message_of<cuprim::argument_error>([&] { sums.round_to(on_device); }),
                 "device data was given to sums on staged");
}

GPU_TEST("heavy: staged takes more than 2^32 bytes in bounded GPU memory") {
  test::counting_resource resource;
  const cuprim::staged staged{resource};
  std::vector<std::uint8_t> bytes((std::size_t{1} << 32U) + 256);
  cuprim::iota(staged, bytes, 0);
  bytes[bytes.size() - 2] = 255;
  std::vector<std::int64_t> counts(255);
  std::vector<std::int64_t> expected(255, static_cast<std::int64_t>(bytes.size() / 256));
  --expected[254];
  CHECK_THROWS_AS(cuprim::bincount(staged, bytes, counts), cuprim::index_error);
  CHECK_SAME(counts, expected);
  CHECK(resource.peak <= std::size_t{65} << 20U);
  CHECK(resource.live.empty());
}
