// Shapes on which a choice that suits most inputs could lose to the simplest kernel.
#include <string>
#include <vector>

#include "problem.cuh"

namespace bench {
namespace {

void judge_cliffs(report& results) {
  results.at_most("greatest time over the peer's", 1 / results.least_speedup({"plain"}), 1.2);
}

struct periodic_indices {
  std::size_t period;
  std::size_t bins;

  __device__ std::size_t operator()(std::size_t i) const {
    return random_bits(i % period, 3) % bins;
  }
};

template <class T>
void add_periodic(report& results, const std::string& type) {
  for (const std::size_t period : {30'000, 100'000, 300'000, 1'000'000, 20'000'000}) {
    problem<int, T> p(cuprim::gpu{}, {pattern::uniform, 30'000'000, 20'000'000});
    cuprim::generate(p.gpu, p.indices, periodic_indices{period, p.shape.bins});
    results.add({type + ", period " + std::to_string(period),
                 p.add_seconds(1e-5),
                 {{"plain", p.atomic_add_seconds()}}});
  }
}

void periodic(report& results) {
  add_periodic<float>(results, "float");
  add_periodic<double>(results, "double");
  judge_cliffs(results);
}

struct element_of_row {
  const int* rows;
  unsigned width;

  __device__ unsigned operator()(std::size_t i) const {
    return rows[static_cast<unsigned>(i) / width] * width + static_cast<unsigned>(i) % width;
  }
};

void sparse_rows(report& results) {
  constexpr unsigned width = 300;
  for (const std::size_t bins : {20'000, 50'000, 200'000, 1'000'000}) {
    const cell shape{pattern::uniform, bins, 100'000};
    problem<int, float> p(cuprim::gpu{}, {shape.kind, bins * width, shape.elements * width});
    cuprim::device_buffer<int> rows(p.gpu, shape.elements);
    cuprim::generate(p.gpu, rows, shape);
    const element_of_row flat{rows.data(), width};
    cuprim::generate(p.gpu, p.indices, flat);
    const auto run = [&] {
      cuprim::scatter_add(p.gpu, rows, cuprim::rows(p.values, width), cuprim::rows(p.out, width));
    };
    const auto add = [flat, in = p.values.data(), out = p.out.data()] __device__(std::size_t i) {
      atomicAdd(out + flat(i), in[i]);
    };
    results.add({"100000 rows into " + std::to_string(bins),
                 p.checked_seconds(2e-6, run),
                 {{"plain", seconds(p.gpu, [&] { plain_kernel(p.gpu, p.values.size(), add); })}}});
  }
  judge_cliffs(results);
}

/// The peer has a thread for each output.
void short_segments(report& results) {
  for (const unsigned width : {1, 2, 3, 5, 8, 12, 17, 24, 33}) {
    for (const unsigned length : {2, 8, 30}) {
      const std::size_t bins = grid_elements / 2 / width / length;
      problem<int, float> p(cuprim::gpu{}, {pattern::sorted, bins * width, bins * width * length});
      cuprim::device_buffer<int> offsets(p.gpu, bins + 1);
      cuprim::generate(p.gpu, offsets, [=] __device__(std::size_t b) { return b * length; });
      cuprim::generate(p.gpu, p.indices, [=] __device__(std::size_t i) {
        return i / width / length * width + i % width;
      });
      const auto run = [&] {
        width == 1 ? cuprim::scatter_add(p.gpu, cuprim::segments(offsets), p.values, p.out)
                   : cuprim::scatter_add(p.gpu, cuprim::segments(offsets),
                                         cuprim::rows(p.values, width), cuprim::rows(p.out, width));
      };
      const auto add = [width, ends = offsets.data(), in = p.values.data(),
                        out = p.out.data()] __device__(std::size_t i) {
        const unsigned bin = static_cast<unsigned>(i) / width;
        const unsigned column = static_cast<unsigned>(i) - bin * width;
        float sum = 0;
        for (int k = ends[bin], end = ends[bin + 1]; k < end; ++k) sum += in[k * width + column];
        out[i] += sum;
      };
      results.add({std::to_string(length) + " rows of " + std::to_string(width),
                   p.checked_seconds(2e-6, run),
                   {{"plain", seconds(p.gpu, [&] { plain_kernel(p.gpu, p.out.size(), add); })}}});
    }
  }
  judge_cliffs(results);
}

/// The peer makes a binary search and an atomic for each sample.
template <class T>
row far_edges(const std::string& type, int bins) {
  const cuprim::gpu gpu;
  std::vector<T> limits{-1e30F};
  for (int i = 1; i < bins; ++i)
    limits.push_back(static_cast<T>(8 * (i + 0.5 * random_unit(i, 7)) / bins - 4));
  limits.push_back(1e30F);
  const cuprim::device_buffer<T> edges(gpu, limits);
  cuprim::device_buffer<T> samples(gpu, grid_elements);
  cuprim::generate(gpu, samples, normal_values{});
  cuprim::device_buffer<int> counts(gpu, bins, 0);
  cuprim::device_buffer<int> theirs(gpu, bins, 0);
  const auto run = [&] { cuprim::bincount(gpu, cuprim::binned(samples, edges), counts); };
  const auto count = [bins, x = samples.data(), edge = edges.data(),
                      out = theirs.data()] __device__(std::size_t i) {
    int bin = 0;
    for (int step = bins / 2; step != 0; step /= 2) bin += edge[bin + step] <= x[i] ? step : 0;
    atomicAdd(out + bin, 1);
  };
  const auto peer = [&] { plain_kernel(gpu, samples.size(), count); };
  run();
  peer();
  const std::string name = type + ", " + std::to_string(bins) + " edges";
  require(counts.to_host() == theirs.to_host(), name);
  return {name, seconds(gpu, run), {{"plain", seconds(gpu, peer)}}};
}

void many_edges(report& results) {
  for (const int bins : {1 << 16, 1 << 18, 1 << 20}) {
    results.add(far_edges<float>("float", bins));
    results.add(far_edges<double>("double", bins));
  }
  judge_cliffs(results);
}

/// The peer is `bincount` of the samples themselves, which are 0 to 999.
void integer_histograms(report& results) {
  problem<int, float> p(cuprim::gpu{}, {pattern::uniform, 1000});
  cuprim::device_buffer<int> all(p.gpu, 1000, 0);
  cuprim::bincount(p.gpu, p.indices, all);
  const std::vector<int> of_each = all.to_host();
  for (const std::size_t bins : {1000, 7, 300}) {
    cuprim::device_buffer<int> counts(p.gpu, bins, 0);
    const auto run = [&] { cuprim::histogram(p.gpu, p.indices, 0, 1000, counts); };
    run();
    std::vector<int> expected(bins);
    for (std::size_t x = 0, bin = 0; x < 1000; ++x) {
      while (static_cast<double>(bin + 1) * (1000 / static_cast<double>(bins)) <=
             static_cast<double>(x))
        ++bin;
      expected[bin] += of_each[x];
    }
    const std::string name = std::to_string(bins) + " bins";
    require(counts.to_host() == expected, name);
    results.add({name,
                 seconds(p.gpu, run),
                 {{"bincount", seconds(p.gpu, [&] { cuprim::bincount(p.gpu, p.indices, all); })}}});
  }
}

const registration cliff_suites{{"cliffs.periodic", true, periodic},
                                {"cliffs.sparse_rows", true, sparse_rows},
                                {"cliffs.short_segments", true, short_segments},
                                {"cliffs.edges", true, many_edges},
                                {"cliffs.integer_histograms", true, integer_histograms}};

}  // namespace
}  // namespace bench
