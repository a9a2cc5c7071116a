#include <algorithm>
#include <cuprim/grouping.hpp>
#include <numeric>

#include "support/indices.hpp"
#include "support/test.hpp"

EXECUTOR_TEST("sort_indices is a stable sort, with an offset for each bin") {
  for (const test::pattern kind : test::patterns) {
    for (const std::size_t bins : {1, 256, 100'000}) {
      const auto indices = test::make_indices<std::int64_t>(kind, 30'001, bins);
      std::vector<int> order(indices.size());
      std::iota(order.begin(), order.end(), 0);
      std::stable_sort(order.begin(), order.end(),
                       [&](int a, int b) { return indices[a] < indices[b]; });
      std::vector<int> offsets(bins + 1);
      for (const std::int64_t bin : indices) ++offsets[bin + 1];
      std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

      const auto sorted = cuprim::sort_indices<int>(ex, test::put(ex, indices), bins);
      CHECK_SAME(test::fetch(ex, sorted.order()), order);
      CHECK_SAME(test::fetch(ex, sorted.offsets()), offsets);
    }
  }
}

EXECUTOR_TEST("sort_indices leaves out invalid indices, and reports them") {
  const auto indices = test::put<std::int64_t>(ex, {2, -1, 0, 3, 2});
  const auto sorted = cuprim::sort_indices(ex, indices, 3, cuprim::skip_invalid);
  CHECK_SAME(test::fetch(ex, sorted.order()), {2, 0, 4, -1, -1});
  CHECK_SAME(test::fetch(ex, sorted.offsets()), {0, 1, 1, 3});
  CHECK_CONTAINS(test::message_of<cuprim::index_error>([&] {
                   cuprim::sort_indices(ex, indices, 4);
                   ex.sync();
                 }),
                 "index -1 at position 1 is outside [0, 4)");

  const auto none = cuprim::sort_indices(ex, test::put<std::int64_t>(ex, {}), 2);
  CHECK_SAME(test::fetch(ex, none.offsets()), {0, 0, 0});
}

EXECUTOR_TEST("sorted segments are still checked against values that are too few") {
  const auto sorted = cuprim::sort_indices<int>(ex, test::put<std::int64_t>(ex, {1, 0, 1}), 2);
  auto out = test::put<float>(ex, {0, 0});
  const auto values = test::put<float>(ex, {5, 6});
  CHECK_CONTAINS(test::message_of<cuprim::index_error>([&] {
                   cuprim::scatter_add(ex, sorted.segments(), values, out);
                   ex.sync();
                 }),
                 "offset 3 at position 2 is outside [0, 2]");
  CHECK_SAME(test::get(out), {5, 0});
}

EXECUTOR_TEST("sort_indices refuses more indices than its positions can count") {
  const cuprim::universal_span<const std::int64_t> unread{nullptr, std::size_t{1} << 31U};
  CHECK_CONTAINS(
      test::message_of<cuprim::argument_error>([&] { cuprim::sort_indices<int>(ex, unread, 1); }),
      "use std::int64_t");
}

GPU_TEST("heavy: sort_indices into more than 2^32 bins") {
  const cuprim::gpu gpu;
  constexpr std::int64_t wrap = std::int64_t{1} << 32U;
  REQUIRE(test::has_free_memory(4 * wrap + 1000));
  const cuprim::device_buffer<std::int64_t> indices(gpu, {wrap + 1, 2, wrap, wrap + 9, 1});
  {
    const auto sorted = cuprim::sort_indices<int>(gpu, indices, wrap + 2, cuprim::skip_invalid);
    CHECK_SAME(test::fetch(gpu, sorted.order()), {4, 1, 2, 0, -1});
    CHECK_SAME(test::fetch(gpu, sorted.offsets().subspan(wrap - 1)), {2, 2, 3, 4});
  }
  gpu.trim();
}

GPU_TEST("an error that the user has handled, but not cleared, fails no call into CUB") {
  const cuprim::gpu gpu;
  const auto keys = test::put(gpu, test::tabulate<int>(100'000, [](auto i) { return 99'999 - i; }));
  const auto fail = [] {
    void* memory = nullptr;
    REQUIRE(cudaMalloc(&memory, std::size_t{1} << 60U) == cudaErrorMemoryAllocation);
  };
  fail();
  CHECK_NOTHROW(static_cast<void>(cuprim::sort_indices(gpu, keys, keys.size())));
  fail();
  CHECK(cuprim::distinct_keys(gpu, keys).size() == keys.size());
  static_cast<void>(cudaGetLastError());
}
