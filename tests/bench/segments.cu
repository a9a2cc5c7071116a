// Sums of 2^26 floats in segments, and counts of as many between uneven edges.
#include <algorithm>
#include <string>
#include <vector>

#include "cub_peers.hpp"
#include "problem.cuh"

namespace bench {
namespace {

struct own_position {
  __device__ int operator()(std::size_t i) const { return static_cast<int>(i); }
};

/// Segments of `length(b)` rows each, until the grid's elements run out.
template <class T>
struct segment_problem {
  template <class Length>
  segment_problem(Length length, unsigned row_width)
      : width(row_width),
        offsets(gpu, ends_of(length)),
        flat(gpu, {pattern::sorted, (offsets.size() - 1) * width, grid_elements}) {
    const auto cells = cuprim::computed<int>(flat.out.size(), own_position{});
    cuprim::gather(gpu, cuprim::segments(offsets), cuprim::rows(cells, width),
                   cuprim::rows(flat.indices, width));
  }

  double plain_seconds() {
    return flat.checked_seconds(std::max(2e-6, flat.rounding), [&] {
      on_rows([&](auto&&... all) { cuprim::scatter_add(gpu, all...); });
    });
  }

  row exactly(const std::string& name) {
    const auto run = [&] {
      on_rows([&](auto&&... all) { cuprim::scatter_add_exact(gpu, all...); });
    };
    return slowest_kind(name, {{"scatter_add", plain_seconds()}}, flat.on_each_kind([&] {
      return flat.checked_seconds(flat.rounding, run);
    }));
  }

  template <class Call>
  void on_rows(Call call) {
    if (width == 1) return call(cuprim::segments(offsets), flat.values, flat.out);
    if constexpr (sizeof(T) == 4)
      call(cuprim::segments(offsets), cuprim::rows(flat.values, width),
           cuprim::rows(flat.out, width));
  }

  template <class Length>
  [[nodiscard]] std::vector<int> ends_of(Length length) const {
    const std::size_t rows = grid_elements / width;
    std::vector<int> ends{0};
    while (ends.back() < static_cast<int>(rows))
      ends.push_back(static_cast<int>(std::min(ends.back() + length(ends.size()), rows)));
    return ends;
  }

  cuprim::gpu gpu;
  unsigned width;
  cuprim::device_buffer<int> offsets;
  problem<int, T> flat;  // the same work element by element, which checks the result
};

template <class Length>
row segment_sums(const std::string& name, Length length) {
  segment_problem<float> p(length, 1);
  return {name,
          p.plain_seconds(),
          {{"floor", read_floor_seconds(p.gpu, grid_elements * sizeof(float))},
           {"CUB segmented", cub_segmented_seconds(p.gpu, p.flat.values, p.offsets)},
           {"CUB by key", cub_by_key_seconds(p.gpu, p.flat.indices, p.flat.values)}}};
}

struct even_lengths {
  std::size_t mean;

  std::size_t operator()(std::size_t b) const { return random_bits(b, 6) % (2 * mean + 1); }
};

struct fixed_length {
  std::size_t length;

  std::size_t operator()(std::size_t /*b*/) const { return length; }
};

/// Pareto's law, with a mean of about 16.
struct power_law_lengths {
  std::size_t operator()(std::size_t b) const {
    return static_cast<std::size_t>(2 * std::pow(random_unit(b, 6), -1 / 1.1));
  }
};

struct mostly_empty {
  std::size_t operator()(std::size_t b) const { return b % 500'000 == 0 ? grid_elements / 16 : 0; }
};

void segment_lengths(report& results) {
  for (const std::size_t mean : {32, 1024, 65536})
    results.add(segment_sums("mean length " + std::to_string(mean), even_lengths{mean}));
  results.add(segment_sums("8 segments", fixed_length{grid_elements / 8}));
  results.add(segment_sums("power law", power_law_lengths{}));
  results.at_most("greatest time over the floor", 1 / results.least_speedup({"floor"}), 1.5);
  results.add(segment_sums("mean length 4", even_lengths{4}));
  results.add(segment_sums("8M empty and 16 long", mostly_empty{}));
  results.at_most("greatest time over the better of CUB's",
                  1 / results.least_speedup({"CUB segmented", "CUB by key"}), 1.1);
}

template <class T>
void add_exact_lengths(report& results, const std::string& type) {
  for (const std::size_t mean : {4, 32, 1024, 65536}) {
    results.add(segment_problem<T>(even_lengths{mean}, 1)
                    .exactly(type + ", mean length " + std::to_string(mean)));
  }
  results.add(
      segment_problem<T>(fixed_length{grid_elements / 8}, 1).exactly(type + ", 8 segments"));
  results.add(segment_problem<T>(power_law_lengths{}, 1).exactly(type + ", power law"));
}

void exact_float_segments(report& results) {
  add_exact_lengths<float>(results, "float");
  for (const char* const kind : test::value_kind_names)
    results.ratios_at_most(kind, "scatter_add", 1.7, 1.7);
}

void exact_other_segments(report& results) {
  add_exact_lengths<double>(results, "double");
  add_exact_lengths<__nv_bfloat16>(results, "bf16");
  for (const unsigned width : {2, 16, 128}) {
    for (const std::size_t mean : {4, 256}) {
      results.add(
          segment_problem<float>(even_lengths{mean}, width)
              .exactly("x " + std::to_string(width) + ", mean length " + std::to_string(mean)));
    }
  }
  for (const char* const kind : test::value_kind_names)
    results.ratios_at_most(kind, "scatter_add", 3, 3);
}

row uneven_counts(const std::string& spacing, const std::vector<float>& limits) {
  const cuprim::gpu gpu;
  cuprim::device_buffer<float> samples(gpu, grid_elements);
  cuprim::generate(gpu, samples, normal_values{});
  const cuprim::device_buffer<float> edges(gpu, limits);
  cuprim::device_buffer<int> counts(gpu, limits.size() - 1, 0);
  const auto run = [&] { cuprim::bincount(gpu, cuprim::binned(samples, edges), counts); };
  run();
  const auto take_back = [x = samples.data(), edge = edges.data(), left = counts.data(),
                          bins = static_cast<int>(counts.size())] __device__(std::size_t i) {
    if (x[i] < edge[0] || x[i] > edge[bins]) return;
    int bin = 0;
    for (int step = 1 << 20; step != 0; step /= 2)
      bin += bin + step < bins && edge[bin + step] <= x[i] ? step : 0;
    atomicSub(left + bin, 1);
  };
  plain_kernel(gpu, samples.size(), take_back);
  const std::string name = spacing + " " + std::to_string(counts.size());
  require(counts.to_host() == std::vector<int>(counts.size()), name);
  return {name, seconds(gpu, run), {{"CUB", cub_range_histogram_seconds(gpu, samples, edges)}}};
}

void uneven_edges(report& results) {
  for (const std::size_t bins : {8, 64, 256, 4096, 65536}) {
    std::vector<float> jittered;
    std::vector<float> geometric;
    for (std::size_t i = 0; i <= bins; ++i) {
      const double at =
          (static_cast<double>(i) + 0.9 * random_unit(i, 7)) / static_cast<double>(bins);
      jittered.push_back(static_cast<float>(8 * at - 4));
      geometric.push_back(static_cast<float>(std::pow(10, 5 * at - 4)));
    }
    results.add(uneven_counts("jittered", jittered));
    results.add(uneven_counts("geometric", geometric));
  }
  results.at_least("least speed-up", results.least_speedup({"CUB"}), 1);
}

const registration segment_suites{{"segments.lengths", true, segment_lengths},
                                  {"exact.segments.float", true, exact_float_segments},
                                  {"exact.segments.others", true, exact_other_segments},
                                  {"binned.edges", true, uneven_edges}};

}  // namespace
}  // namespace bench
