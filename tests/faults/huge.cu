// Every algorithm beyond 2^32 elements. The elementwise ones are with their other tests.
#include "support/planning.hpp"
#include "support/test.hpp"

namespace {

constexpr std::size_t huge_count = (std::size_t{1} << 32U) + 1024;

/// Element i is `i % period`, for a power of two, but for an odd one out.
struct cycle {
  std::size_t period;
  std::size_t odd_one_at = SIZE_MAX;
  int odd_one = 0;

  __device__ int operator()(std::size_t i) const {
    return i == odd_one_at ? odd_one : static_cast<int>(i & (period - 1));
  }
};

struct greatest_unsigned {
  __device__ unsigned operator()(std::size_t /*i*/) const { return UINT32_MAX; }
};

}  // namespace

GPU_TEST("heavy: scatters and histograms of more than 2^32 elements") {
  const cuprim::gpu gpu;
  const auto keys = cuprim::computed<int>(huge_count, cycle{4});
  const auto terms = cuprim::computed<double>(huge_count, cycle{4, huge_count - 2, 10});
  constexpr std::size_t quarter = huge_count / 4;
  constexpr double each = quarter;
  const std::vector<double> sums{0, each, 2 * each + 8, 3 * each};
  const auto result_of = [&](auto call) {
    cuprim::device_buffer<double> out(gpu, 4, 0);
    call(out);
    return out.to_host();
  };

  CHECK_SAME(result_of([&](auto& out) { cuprim::scatter_add(gpu, keys, terms, out); }), sums);
  CHECK_SAME(result_of([&](auto& out) { cuprim::scatter_add_exact(gpu, keys, terms, out); }), sums);
  CHECK_SAME(result_of([&](auto& out) {
               cuprim::scatter_reduce(gpu, keys, terms, out, cuprim::op::max{});
             }),
             {0, 1, 10, 3});
  CHECK_SAME(result_of([&](auto& out) { cuprim::scatter_mean(gpu, keys, terms, out); }),
             {0, 1, sums[2] / each, 3});
  CHECK_SAME(result_of([&](auto& out) { cuprim::histogram(gpu, keys, 0, 16, out); }),
             {4 * each, 0, 0, 0});
  CHECK_SAME(result_of([&](auto& out) { cuprim::weighted_histogram(gpu, keys, terms, 0, 4, out); }),
             sums);
  CHECK_SAME(
      result_of([&](auto& out) { cuprim::weighted_histogram_exact(gpu, keys, terms, 0, 4, out); }),
      sums);
  cuprim::exact_sums<double> held(gpu, 4);
  held.add(keys, terms);
  CHECK_SAME(result_of([&](auto& out) { held.round_to(out); }), sums);

  cuprim::device_buffer<unsigned> mean(gpu, 1);
  cuprim::scatter_mean(gpu, cuprim::computed<int>(2 * huge_count, cycle{1}),
                       cuprim::computed<unsigned>(2 * huge_count, greatest_unsigned{}), mean);
  CHECK_SAME(mean.to_host(), {UINT32_MAX});

  cuprim::device_buffer<std::int64_t> positions(gpu, 4);
  cuprim::scatter_argmax(gpu, keys, terms, positions);
  CHECK_SAME(positions.to_host(), {0, 1, huge_count - 2, 3});
  // Narrow values are packed with their positions, a batch at a time.
  cuprim::scatter_argmax(gpu, keys, cuprim::computed<int>(huge_count, cycle{4, huge_count - 2, 10}),
                         positions);
  CHECK_SAME(positions.to_host(), {0, 1, huge_count - 2, 3});
}

GPU_TEST("heavy: rows and gathers of more than 2^32 elements") {
  const cuprim::gpu gpu;
  constexpr std::size_t row_count = huge_count / 64;
  const auto keys = cuprim::computed<int>(row_count, cycle{2});
  const auto terms = cuprim::computed<double>(huge_count, cycle{64, huge_count - 1, 0});
  cuprim::device_buffer<double> out(gpu, 128, 0);
  cuprim::scatter_add(gpu, keys, cuprim::rows(terms, 64), cuprim::rows(out, 64));
  cuprim::scatter_add_exact(gpu, keys, cuprim::rows(terms, 64), cuprim::rows(out, 64));
  CHECK_SAME(out.to_host(), test::tabulate<double>(128, [](std::size_t i) {
               return i % 64 * (i == 127 ? row_count - 2 : row_count);
             }));

  REQUIRE(test::has_free_memory(huge_count));
  cuprim::device_buffer<std::uint8_t> gathered(gpu, huge_count, 0);
  const cuprim::device_buffer<std::uint8_t> table(gpu, {5, 6});
  cuprim::gather(gpu, cuprim::computed<int>(huge_count, cycle{2, huge_count - 2, 2}), table,
                 gathered);
  CHECK_CONTAINS(test::message_of<cuprim::index_error>([&] { gpu.sync(); }),
                 "position " + std::to_string(huge_count - 2));
  CHECK_SAME(cuprim::device_buffer<std::uint8_t>(gpu, gathered.subspan(huge_count - 4)).to_host(),
             {5, 6, 0, 6});
}

GPU_TEST("heavy: more than 2^32 rows, and rows into more than 2^31 bins") {
  const cuprim::gpu gpu;
  cuprim::device_buffer<double> out(gpu, 4, 0);
  cuprim::scatter_add(gpu, cuprim::computed<int>(huge_count, cycle{2}),
                      cuprim::rows(cuprim::computed<double>(2 * huge_count, cycle{2}), 2),
                      cuprim::rows(out, 2));
  CHECK_SAME(out.to_host(), {0, 0.5 * huge_count, 0, 0.5 * huge_count});

  constexpr std::size_t bins = (std::size_t{1} << 31U) + 5;
  REQUIRE(test::has_free_memory(4 * bins));
  cuprim::device_buffer<std::uint8_t> wide(gpu, 2 * bins, 0);
  const cuprim::device_buffer<std::uint8_t> ones(gpu, 8, 1);
  const cuprim::device_buffer<std::size_t> far_keys(gpu, {bins - 7, bins - 6, bins - 1, bins - 6});
  cuprim::scatter_add(gpu, far_keys, cuprim::rows(ones, 2), cuprim::rows(wide, 2));
  CHECK_SAME(cuprim::device_buffer<std::uint8_t>(gpu, wide.subspan(2 * (bins - 7))).to_host(),
             {1, 1, 2, 2, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1});
  gpu.trim();
}

GPU_TEST("heavy: exact rows are normalised between batches") {
  const cuprim::gpu gpu;
  const test::watched_gpu grouping(gpu, test::limits_of(gpu), test::strategy::sort);
  constexpr std::size_t count = (std::size_t{1} << 29U) + 12'345;
  REQUIRE(test::has_free_memory(18 * count));
  cuprim::device_buffer<double> out(gpu, 1, 0);
  for (const cuprim::gpu& executor : {gpu, grouping.gpu}) {
    cuprim::scatter_add_exact(executor, cuprim::computed<int>(count, cycle{1}),
                              cuprim::rows(cuprim::computed<double>(count, cycle{4}), 1),
                              cuprim::rows(out, 1));
  }
  constexpr std::size_t sum = count / 4 * 6;
  CHECK(out.to_host()[0] == 2 * sum);
  gpu.trim();
}

GPU_TEST("heavy: segments of more than 2^32 items") {
  const cuprim::gpu gpu;
  constexpr std::int64_t cut = (std::int64_t{1} << 32U) + 8;
  const cuprim::device_buffer<std::int64_t> offsets(gpu, {4, cut, cut, huge_count});
  const auto where = cuprim::segments(offsets);
  const cuprim::device_buffer<double> table(gpu, {0, 1, 2, 3, 10});
  const auto terms =
      cuprim::gathered(cuprim::computed<int>(huge_count, cycle{4, huge_count - 2, 4}), table);
  cuprim::device_buffer<double> sums(gpu, 3, 0);
  cuprim::device_buffer<double> exact(gpu, 3, 0);
  cuprim::device_buffer<std::int64_t> counts(gpu, 3, 0);
  cuprim::device_buffer<std::int64_t> positions(gpu, 3);
  namespace agg = cuprim::agg;
  cuprim::aggregate(gpu, where, agg::sum(terms, sums), agg::exact_sum(terms, exact),
                    agg::count(counts), agg::argmax(terms, positions));
  const std::vector<double> expected{1.5 * (cut - 4), 0, 1.5 * (huge_count - cut) + 8};
  CHECK_SAME(sums.to_host(), expected);
  CHECK_SAME(exact.to_host(), expected);
  CHECK_SAME(counts.to_host(), {cut - 4, 0, huge_count - cut});
  CHECK_SAME(positions.to_host(), {7, -1, huge_count - 2});
}
