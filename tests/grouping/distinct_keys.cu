#include <algorithm>
#include <cuprim/grouping.hpp>

#include "support/gpu_tools.hpp"
#include "support/test.hpp"

namespace {

struct as_given {
  CUPRIM_HOST_DEVICE std::int64_t operator()(std::int64_t rank) const { return rank; }
};

template <class Executor, class Key>
void check_distinct(const Executor& ex, const std::vector<Key>& keys) {
  std::vector<Key> expected = keys;
  std::sort(expected.begin(), expected.end());
  expected.erase(std::unique(expected.begin(), expected.end()), expected.end());

  const auto given = test::put(ex, keys);
  auto first = cuprim::distinct_keys(ex, given);
  const auto groups = std::move(first);
  static_assert(!std::is_copy_constructible_v<decltype(first)>);
  REQUIRE(groups.size() == expected.size());
  CHECK_SAME(test::fetch(ex, groups.keys()), expected);
  auto ranks = test::put(ex, std::vector<std::int64_t>(keys.size()));
  cuprim::transform(ex, groups.indices(), ranks, as_given{});
  CHECK_SAME(test::get(ranks), test::tabulate<std::int64_t>(keys.size(), [&](std::size_t i) {
               return std::lower_bound(expected.begin(), expected.end(), keys[i]) -
                      expected.begin();
             }));
}

/// `count` keys from about `distinct` different ones, times `factor`. The first are -1 and 0.
std::vector<std::int64_t> some_keys(std::size_t count, std::size_t distinct, std::uint64_t factor) {
  std::mt19937_64 random(count);
  return test::tabulate<std::int64_t>(
      count, [&](std::size_t i) { return i < 2 ? i - 1 : random() % distinct * factor; });
}

struct key_of_position {
  __device__ std::int64_t operator()(std::size_t i) const {
    return i == (std::size_t{1} << 32U) + 7 ? INT64_MIN : static_cast<std::int64_t>(i % 4) << 40U;
  }
};

}  // namespace

EXECUTOR_TEST("every value is a legal key") {
  check_distinct<Executor, std::int64_t>(ex, {});
  check_distinct<Executor, std::int64_t>(ex, {-1});
  check_distinct<Executor, std::int64_t>(ex,
                                         {0, -1, INT64_MAX, INT64_MIN, -1, 0, 1, INT64_MIN, -2});
  check_distinct<Executor, std::int8_t>(ex, {5, -1, INT8_MAX, INT8_MIN, -1, 0, 5});
  check_distinct<Executor, std::uint32_t>(ex, {UINT32_MAX, 0, 1U << 31U, UINT32_MAX, 7});
}

EXECUTOR_TEST("keys are ranked whether their set is kept or not, and whichever bits differ") {
  for (const std::uint64_t factor :
       {std::uint64_t{1}, std::uint64_t{1} << 44U, 0x9e3779b97f4a7c15U}) {
    check_distinct(ex, some_keys(100'003, 1000, factor));
    check_distinct(ex, some_keys(200'001, 150'000, factor));
  }
  check_distinct(ex, some_keys(500'002, 1'000'000, 0x9e3779b97f4a7c15U));
}

GPU_TEST("heavy: keys that seldom repeat are ranked by sorting") {
  const std::vector<std::int64_t> keys = some_keys(7'000'001, 20'000'000, 0x9e3779b97f4a7c15U);
  check_distinct(cuprim::gpu{}, keys);
  check_distinct(cuprim::gpu{}, std::vector<std::uint32_t>(keys.begin(), keys.begin() + 2'500'000));
}

GPU_TEST("keys that share their sorted bits are put in order, unless too many do") {
  const cuprim::gpu gpu;
  for (const std::size_t longest : {64, 65}) {
    std::mt19937_64 random(longest);
    std::vector<std::uint64_t> keys;
    for (std::uint64_t run = 0; run < 1000; ++run) {
      for (std::size_t i = 0; i < longest - run % 64; ++i)
        keys.push_back(run << 24U | random() % (run % 2 == 0 ? 1U << 24U : 3));
    }
    std::shuffle(keys.begin(), keys.end(), random);
    auto order = test::tabulate<std::uint32_t>(keys.size(), [](std::size_t i) { return i; });
    cuprim::detail::pair_sorter<std::uint64_t, std::uint32_t> pairs({gpu, keys}, {gpu, order});
    const bool gave_up = cuprim::detail::sort_by_prefix(pairs, 24, 64).has_long_run != 0;
    CHECK(gave_up == (longest == 65));
    if (gave_up) continue;
    std::stable_sort(order.begin(), order.end(),
                     [&](std::uint32_t a, std::uint32_t b) { return keys[a] < keys[b]; });
    std::sort(keys.begin(), keys.end());
    CHECK_SAME(pairs.keys.to_host(), keys);
    CHECK_SAME(pairs.values.to_host(), order);
  }
}

GPU_TEST("heavy: wide keys are ranked however many share their high bits") {
  std::vector<std::int64_t> keys = some_keys(8'400'000, 20'000'000, 0x9e3779b97f4a7c15U);
  // A few pairs, then one cluster that a sample misses, then so many that it cannot.
  for (std::size_t i = 2; i < 2000; i += 2) keys[i] = keys[i + 1] ^ 1;
  check_distinct(cuprim::gpu{}, keys);
  for (std::size_t i = 2; i < 70; ++i) keys[i] = 70 - static_cast<std::int64_t>(i);
  check_distinct(cuprim::gpu{}, keys);
  for (std::int64_t& key : keys) key &= INT64_MIN | 0xffffff;
  check_distinct(cuprim::gpu{}, keys);
}

GPU_TEST("heavy: few distinct keys among more than 2^32 take little memory") {
  test::counting_resource resource;
  const cuprim::gpu gpu{nullptr, resource};
  constexpr std::int64_t quarter = (1 << 30) + 4;
  const auto groups =
      cuprim::distinct_keys(gpu, cuprim::computed<std::int64_t>(4 * quarter, key_of_position{}));
  cuprim::device_buffer<std::int64_t> counts(gpu, groups.size(), 0);
  cuprim::bincount(gpu, groups.indices(), counts);
  CHECK_SAME(counts.to_host(), {1, quarter, quarter, quarter, quarter - 1});
  CHECK(resource.peak < 4'000'000);
}

GPU_TEST("distinct_keys refuses to be captured") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  const cuprim::device_buffer<std::int64_t> keys(gpu, {1, 2});
  CHECK_CONTAINS(test::message_of<cuprim::argument_error>(
                     [&] { test::graph(gpu, [&] { cuprim::distinct_keys(gpu, keys); }); }),
                 "it waits");
}
