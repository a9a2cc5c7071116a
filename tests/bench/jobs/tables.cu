// Several results for each group of a table's rows, from one `aggregate`.
#include <cstdint>
#include <cuprim/cuprim.hpp>
#include <string>
#include <vector>

#include "bench/problem.cuh"

namespace bench {
namespace {

namespace agg = cuprim::agg;

__global__ void read_bytes(const uint4* in, std::size_t count, unsigned* never) {
  unsigned mixed = 0;
#pragma unroll 4
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
       i += gridDim.x * blockDim.x) {
    const uint4 x = __ldcs(in + i);
    mixed ^= x.x ^ x.y ^ x.z ^ x.w;
  }
  if (mixed == 0x12345678U) *never = 0;
}

/// As the first query of TPC-H: five sums of doubles and a count, for each of four groups.
void pricing_report(report& results) {
  const cuprim::gpu gpu;
  constexpr std::size_t count = 60'000'000;
  constexpr std::size_t groups = 4;
  // One allocation, so that one kernel can read it all.
  cuprim::device_buffer<double> table(gpu, 5 * count + count / 2);
  const cuprim::device_span<int> keys(reinterpret_cast<int*>(table.data() + 5 * count), count);
  cuprim::generate(gpu, table.subspan(0, 5 * count), [] __device__(std::size_t i) {
    return static_cast<double>(random_bits(i, 1) % 1000);
  });
  cuprim::generate(gpu, keys, cell{pattern::uniform, groups, count});
  const auto column = [&](std::size_t c) { return table.subspan(c * count, count); };

  cuprim::device_buffer<double> sums(gpu, 5 * groups, 0);
  cuprim::device_buffer<std::int64_t> counts(gpu, groups, 0);
  const auto sum = [&](std::size_t c) {
    return agg::sum(column(c), sums.subspan(c * groups, groups));
  };
  const auto run = [&] {
    cuprim::aggregate(gpu, keys, sum(0), sum(1), sum(2), sum(3), sum(4), agg::count(counts));
  };
  run();
  // Whole numbers add up with no rounding, so the host's order gives the same sums.
  const std::vector<double> host = table.to_host();
  std::vector<double> expected(5 * groups);
  std::vector<std::int64_t> sizes(groups);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t group = cell{pattern::uniform, groups, count}(i);
    ++sizes[group];
    for (std::size_t c = 0; c < 5; ++c) expected[c * groups + group] += host[c * count + i];
  }
  require(sums.to_host() == expected && counts.to_host() == sizes, "the report");

  const auto apart = [&] {
    for (std::size_t c = 0; c < 5; ++c) cuprim::aggregate(gpu, keys, sum(c));
    cuprim::bincount(gpu, keys, counts);
  };
  cuprim::device_buffer<unsigned> never(gpu, 1);
  const auto read = [&] {
    cuprim::launch(gpu, {16 * gpu.multiprocessors(), 512}, read_bytes,
                   reinterpret_cast<const uint4*>(table.data()), table.size() / 2, never.data());
  };
  results.add({"60M rows, 4 groups",
               seconds(gpu, run),
               {{"read", seconds(gpu, read)}, {"separate", seconds(gpu, apart)}}});
  results.at_most("time over reading the columns", 1 / results.least_speedup({"read"}), 1.25);
}

row summary_of(const cell& shape) {
  const cuprim::gpu gpu;
  problem<int, float> p(gpu, shape);
  cuprim::device_buffer<float> least(gpu, shape.bins, INFINITY);
  cuprim::device_buffer<float> most(gpu, shape.bins, -INFINITY);
  cuprim::device_buffer<std::int64_t> counts(gpu, shape.bins, 0);
  const auto run = [&] {
    cuprim::aggregate(gpu, p.indices, agg::sum(p.values, p.out),
                      agg::reduce(p.values, least, cuprim::op::min{}),
                      agg::reduce(p.values, most, cuprim::op::max{}), agg::count(counts));
  };
  const auto apart = [&] {
    cuprim::scatter_add(gpu, p.indices, p.values, p.out);
    cuprim::scatter_reduce(gpu, p.indices, p.values, least, cuprim::op::min{});
    cuprim::scatter_reduce(gpu, p.indices, p.values, most, cuprim::op::max{});
    cuprim::bincount(gpu, p.indices, counts);
  };
  const auto results_of = [&](const auto& calls) {
    cuprim::fill(gpu, least, INFINITY);
    cuprim::fill(gpu, most, -INFINITY);
    cuprim::fill(gpu, counts, 0);
    calls();
    return std::tuple(least.to_host(), most.to_host(), counts.to_host());
  };
  const std::string name = cell::count_name(shape.elements) + ", " + shape.name();
  require(results_of(run) == results_of(apart), name);
  return {name,
          p.checked_seconds(2e-6, run),
          {{"sum alone", p.add_seconds(2e-6)}, {"separate", seconds(gpu, apart)}}};
}

/// The sum, minimum, maximum and count of one column.
void summary(report& results) {
  const auto sweep = [&](std::size_t count, std::initializer_list<std::size_t> bin_counts) {
    for (const pattern kind : {pattern::uniform, pattern::skewed, pattern::sorted}) {
      for (const std::size_t bins : bin_counts) results.add(summary_of({kind, bins, count}));
    }
  };
  sweep(grid_elements, {4, 64, 1024});
  results.at_most("up to 1024 bins: greatest time over the sum alone",
                  1 / results.least_speedup({"sum alone"}), 1.8);
  sweep(grid_elements, {8000, 1U << 20U});
  for (const std::size_t count : {1U << 14U, 1U << 19U, 1U << 22U}) sweep(count, {64, 1U << 16U});
  results.at_most("greatest time over separate calls", 1 / results.least_speedup({"separate"}),
                  1.1);
}

const registration table_suites{{"jobs.report", true, pricing_report},
                                {"jobs.summary", true, summary}};

}  // namespace
}  // namespace bench
