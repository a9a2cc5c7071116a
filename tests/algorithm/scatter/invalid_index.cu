#include <functional>

#include "support/indices.hpp"
#include "support/planning.hpp"
#include "support/test.hpp"

#ifdef __CUDACC__
#include "support/gpu_tools.hpp"
#endif

namespace {

/// The output is the middle of a larger array, so that a stray write would show.
template <class Index, class Executor>
void check_invalid(const Executor& ex, Index bad, std::size_t count, std::size_t bins) {
  CAPTURE(count);
  CAPTURE(bins);
  for (const std::size_t position : {std::size_t{0}, count / 2, count - 1}) {
    auto indices = test::make_indices<Index>(test::pattern::uniform, count, bins);
    indices[position] = bad;
    std::vector<int> expected(bins + 20);
    auto all = test::put(ex, expected);
    const auto keys = test::put(ex, indices);
    try {
      cuprim::bincount(ex, keys, test::part(all, 10, bins));
      ex.sync();
      FAIL("nothing was thrown");
    } catch (const cuprim::index_error& error) {
      CHECK(error.position() == position);
      CHECK(error.index() == static_cast<std::int64_t>(bad));
      CHECK_CONTAINS(error.what(),
                     "index " + std::to_string(bad) + " at position " + std::to_string(position));
    }
    cuprim::bincount(ex, keys, test::part(all, 10, bins), cuprim::skip_invalid);
    for (std::size_t i = 0; i < count; ++i) {
      if (i != position) expected[10 + indices[i]] += 2;
    }
    CHECK_SAME(test::get(all), expected);
  }
}

}  // namespace

ALGORITHM_TEST("an invalid index is never written, and all valid ones are") {
  check_invalid<int>(ex, 100, 7, 100);
  check_invalid<int>(ex, -1, 300'000, 100'000);
  check_invalid<std::int64_t>(ex, (std::int64_t{1} << 32) + 1, 1000, 100);
  check_invalid<std::uint64_t>(ex, UINT64_MAX, 1000, 100);
}

ALGORITHM_TEST("heavy: invalid indices in long inputs") {
  check_invalid<int>(ex, 100, test::long_input(), 100);
  check_invalid<int>(ex, -1, test::long_input(), 1'000'000);
  check_invalid<int>(ex, 60'001, 10'000'001, 60'001);
  check_invalid<std::int64_t>(ex, (std::int64_t{1} << 32) + 1, test::long_input(), 100);
}

ALGORITHM_TEST("a negative narrow index does not wrap into a large output") {
  for (const std::size_t count : {std::size_t{10}, test::long_input()}) {
    auto counts = test::put(ex, std::vector<int>(1'000'000));
    const auto count_them = [&] {
      cuprim::bincount(ex, test::put(ex, std::vector<std::int8_t>(count, -1)), counts);
      ex.sync();
    };
    CHECK_THROWS_AS(count_them(), cuprim::index_error);
    CHECK_SAME(test::get(counts), std::vector<int>(1'000'000));
  }
}

ALGORITHM_TEST("every index is invalid for an empty output") {
  for (const std::size_t count : {std::size_t{10}, test::long_input()}) {
    auto none = test::put(ex, std::vector<int>{});
    const auto count_them = [&] {
      cuprim::bincount(ex, test::put(ex, std::vector<int>(count)), none);
      ex.sync();
    };
    CHECK_THROWS_AS(count_them(), cuprim::index_error);
  }
}

#ifdef __CUDACC__
namespace {

struct beyond_32_bits {
  CUPRIM_HOST_DEVICE std::int64_t operator()(int x) const { return (std::int64_t{1} << 32U) + x; }
};

}  // namespace

GPU_TEST("a mapped index is counted by all its bits") {
  namespace detail = cuprim::detail;
  const cuprim::gpu gpu;
  const cuprim::device_buffer<int> ones(gpu, test::long_input(), 1);
  const auto wide =
      detail::mapped<std::int64_t>(detail::input_of<cuprim::gpu>(ones), beyond_32_bits{});
  cuprim::device_buffer<int> counts(gpu, 2, 0);
  cuprim::bincount(gpu, wide, counts, cuprim::skip_invalid);
  CHECK_SAME(counts.to_host(), {0, 0});
}

GPU_TEST("copies of a gpu share one error, thrown once") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  const cuprim::gpu other{stream};
  const cuprim::device_buffer<int> bad(gpu, 3'000'000, -1);
  cuprim::device_buffer<int> counts(gpu, 1, 0);

  cuprim::bincount(gpu, bad, counts);
  CHECK_NOTHROW(other.sync());
  CHECK_THROWS_AS(static_cast<void>(counts.to_host()), cuprim::index_error);
  CHECK_NOTHROW(gpu.sync());

  cuprim::bincount(gpu, bad, counts);
  const auto poll = [&] {
    while (cudaStreamQuery(stream) == cudaErrorNotReady) gpu.check();
    gpu.check();
  };
  CHECK_THROWS_AS(poll(), cuprim::index_error);
  CHECK_NOTHROW(gpu.sync());

  const test::graph work(gpu, [&] { cuprim::bincount(gpu, bad, counts); });
  for (int replay = 0; replay < 2; ++replay) {
    work.replay();
    CHECK_THROWS_AS(gpu.sync(), cuprim::index_error);
  }
}

GPU_TEST("heavy: the error of a destroyed gpu reaches no other") {
  const cuprim::stream slow;
  const cuprim::stream fast;
  const cuprim::gpu gpu{fast};
  const cuprim::device_buffer<int> indices(gpu, {0, 9});
  cuprim::device_buffer<int> counts(gpu, 1, 0);
  cuprim::bincount(gpu, indices.subspan(0, 1), counts);
  gpu.sync();

  test::keep_busy(cuprim::gpu{slow});
  cuprim::bincount(cuprim::gpu{slow}, indices, counts);
  std::vector<cuprim::gpu> heirs;
  for (int i = 0; i < 1500; ++i) {
    cuprim::bincount(heirs.emplace_back(fast), indices.subspan(0, 1), counts);
  }
  slow.sync();
  for (const cuprim::gpu& heir : heirs) heir.sync();
  CHECK(counts.to_host()[0] == 1502);
}
#endif
