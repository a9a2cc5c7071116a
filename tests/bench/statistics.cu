// Means, variances, logsumexps and softmaxes of 2^26 floats, by indices and of segments.
#include <string>

#include "problem.cuh"

namespace bench {
namespace {

struct bin_reference {
  double count;
  double sum;
  double squares;
  double exponentials;
  unsigned peak;  // as ordered bits
};

/// Checks each statistic against two passes of CUDA's own atomics, in doubles, and then times it.
template <class Where>
class checked_statistics {
 public:
  /// `where` places the items as `p.indices` does.
  checked_statistics(problem<int, float>& p, const Where& where)
      : p_(p),
        where_(where),
        shares_(p.gpu, p.values.size()),
        // Several copies of a small output keep the reference's own atomics from crawling.
        expected_(p.gpu,
                  p.shape.bins * std::clamp<std::size_t>((1U << 22U) / p.shape.bins, 1, 1024),
                  bin_reference{}) {
    find_expected(p.shape.bins, expected_.size() / p.shape.bins);
  }

  void find_expected(std::size_t bins, std::size_t copies) {
    const int* const k = p_.indices.data();
    const float* const v = p_.values.data();
    bin_reference* const all = expected_.data();
    plain_kernel(p_.gpu, p_.values.size(), [=] __device__(std::size_t i) {
      bin_reference& mine = all[i % copies * bins + k[i]];
      atomicAdd(&mine.count, 1.0);
      atomicAdd(&mine.sum, widen(v[i]));
      atomicMax(&mine.peak, cuprim::to_ordered_bits(v[i]));
    });
    plain_kernel(p_.gpu, bins, [=] __device__(std::size_t b) {
      for (std::size_t i = b + bins; i < copies * bins; i += bins) {
        all[b].count += all[i].count;
        all[b].sum += all[i].sum;
        all[b].peak = max(all[b].peak, all[i].peak);
      }
    });
    plain_kernel(p_.gpu, p_.values.size(), [=] __device__(std::size_t i) {
      const double distance = v[i] - all[k[i]].sum / all[k[i]].count;
      bin_reference& mine = all[i % copies * bins + k[i]];
      atomicAdd(&mine.squares, distance * distance);
      atomicAdd(&mine.exponentials, exp(v[i] - peak_of(all[k[i]])));
    });
    plain_kernel(p_.gpu, bins, [=] __device__(std::size_t b) {
      for (std::size_t i = b + bins; i < copies * bins; i += bins) {
        all[b].squares += all[i].squares;
        all[b].exponentials += all[i].exponentials;
      }
    });
  }

  double mean() {
    return of_bins(cuprim::agg::mean(p_.values, p_.out),
                   [] __device__(bin_reference bin, double got) {
                     return fabs(got - bin.sum / bin.count) <=
                            1e-7 * fabs(got) + 1e-12 * sqrt(bin.squares) + 0x1p-149;
                   });
  }

  double variance() {
    return of_bins(cuprim::agg::variance(p_.values, p_.out),
                   [] __device__(bin_reference bin, double got) {
                     return fabs(got - bin.squares / bin.count) <= 1e-6 * got + 0x1p-146;
                   });
  }

  double logsumexp() {
    return of_bins(cuprim::agg::logsumexp(p_.values, p_.out),
                   [] __device__(bin_reference bin, double got) {
                     return fabs(got - peak_of(bin) - log(bin.exponentials)) <=
                            1e-5 * fmax(fabs(got), fabs(peak_of(bin))) + 1e-14;
                   });
  }

  double softmax() {
    const auto run = [&] {
      cuprim::scatter_softmax(p_.gpu, where_, p_.shape.bins, p_.values, shares_);
    };
    run();
    require_all(p_.gpu, shares_.size(), "softmax",
                [k = p_.indices.data(), v = p_.values.data(), got = shares_.data(),
                 all = expected_.data()] __device__(std::size_t i) {
                  const double share = exp(v[i] - peak_of(all[k[i]])) / all[k[i]].exponentials;
                  return fabs(got[i] - share) <= 1e-5 * share + 0x1p-126;
                });
    return seconds(p_.gpu, run);
  }

  template <class Aggregate, class IsRight>
  double of_bins(const Aggregate& statistic, IsRight is_right) {
    const auto run = [&] { cuprim::aggregate(p_.gpu, where_, statistic); };
    run();
    require_all(p_.gpu, p_.out.size(), p_.shape.name(),
                [is_right, got = p_.out.data(), all = expected_.data()] __device__(std::size_t b) {
                  return all[b].count == 0 || is_right(all[b], got[b]);
                });
    return seconds(p_.gpu, run);
  }

  __device__ static double peak_of(const bin_reference& bin) {
    return cuprim::from_ordered_bits<float>(bin.peak);
  }

 private:
  problem<int, float>& p_;
  const Where& where_;
  cuprim::device_buffer<float> shares_;
  cuprim::device_buffer<bin_reference> expected_;
};

/// Adds a row for each statistic, with the time of each kind of values and of its `peer`.
template <class Where, class Peer>
void add_statistics(report& results, const std::string& name, problem<int, float>& p,
                    const Where& where, Peer peers_of) {
  const std::string statistics[] = {"mean", "variance", "logsumexp", "softmax"};
  std::vector<timing> kinds[4];
  for (const test::value_kind kind : test::value_kinds) {
    cuprim::generate(p.gpu, p.values, values_of_kind{kind});
    checked_statistics<Where> all(p, where);
    const double times[] = {all.mean(), all.variance(), all.logsumexp(), all.softmax()};
    for (int s = 0; s < 4; ++s)
      kinds[s].push_back({test::value_kind_names[static_cast<int>(kind)], times[s]});
  }
  for (int s = 0; s < 4; ++s)
    results.add(slowest_kind(statistics[s] + ", " + name, peers_of(statistics[s]), kinds[s]));
}

void by_indices(report& results) {
  for (const cell& shape : scatter_grid()) {
    problem<int, float> p(cuprim::gpu{}, shape);
    const timing plain{"scatter_add", p.add_seconds(1e-4)};
    add_statistics(results, shape.name(), p, p.indices,
                   [&](const std::string&) { return std::vector{plain}; });
  }
}

template <class Op>
__device__ float over_warp(float x, Op op) {
  for (int distance = 16; distance != 0; distance /= 2)
    x = op(x, __shfl_xor_sync(~0U, x, distance));
  return x;
}

/// The simple, inexact kernels, with a warp for each segment.
template <bool Softmax>
__global__ void warp_for_each_segment(const int* __restrict__ offsets, unsigned segments,
                                      const float* __restrict__ in, float* __restrict__ out) {
  const unsigned segment = blockIdx.x * 8 + threadIdx.x / 32;
  if (segment >= segments) return;
  const int first = offsets[segment] + static_cast<int>(threadIdx.x % 32);
  const int end = offsets[segment + 1];
  const auto plus = [](float a, float b) { return a + b; };
  float sum = 0;
  if constexpr (Softmax) {
    float peak = -INFINITY;
    for (int i = first; i < end; i += 32) peak = fmaxf(peak, in[i]);
    peak = over_warp(peak, [](float a, float b) { return fmaxf(a, b); });
    for (int i = first; i < end; i += 32) sum += expf(in[i] - peak);
    const float scale = 1 / over_warp(sum, plus);
    for (int i = first; i < end; i += 32) out[i] = expf(in[i] - peak) * scale;
  } else {
    const auto count = static_cast<float>(end - offsets[segment]);
    for (int i = first; i < end; i += 32) sum += in[i];
    const float mean = over_warp(sum, plus) / count;
    float squares = 0;
    for (int i = first; i < end; i += 32) squares += (in[i] - mean) * (in[i] - mean);
    squares = over_warp(squares, plus);
    if (threadIdx.x % 32 == 0) out[segment] = squares / count;
  }
}

struct position_itself {
  __device__ int operator()(std::size_t i) const { return static_cast<int>(i); }
};

/// Segments of `length(b)` items each, until the grid's elements run out.
template <class Length>
void add_segments(report& results, const std::string& name, Length length) {
  std::vector<int> ends{0};
  while (ends.back() < static_cast<int>(grid_elements))
    ends.push_back(static_cast<int>(std::min(ends.back() + length(ends.size()), grid_elements)));
  const auto bins = static_cast<unsigned>(ends.size() - 1);
  problem<int, float> p(cuprim::gpu{}, {pattern::sorted, bins});
  const cuprim::device_buffer<int> offsets(p.gpu, ends);
  cuprim::gather(p.gpu, cuprim::segments(offsets), cuprim::computed<int>(bins, position_itself{}),
                 p.indices);
  cuprim::device_buffer<float> out(p.gpu, grid_elements);
  add_statistics(results, name, p, cuprim::segments(offsets), [&](const std::string& statistic) {
    if (statistic == "mean" || statistic == "logsumexp") return std::vector<timing>{};
    const auto kernel =
        statistic == "softmax" ? warp_for_each_segment<true> : warp_for_each_segment<false>;
    const auto run = [&] {
      cuprim::launch(p.gpu, {(bins + 7) / 8, 256}, kernel, offsets.data(), bins, p.values.data(),
                     out.data());
    };
    return std::vector<timing>{{"a warp each", seconds(p.gpu, run)}};
  });
}

void of_segments(report& results) {
  for (const std::size_t length : {4, 16, 32, 48, 64, 128, 256, 300, 512, 600, 1024, 1500, 4096})
    add_segments(results, "length " + std::to_string(length), [=](std::size_t) { return length; });
  results.at_most("greatest time over the peer's", results.greatest([](const row& each) {
    return each.peers[0].name == "a warp each" ? each.seconds / each.peers[0].seconds : 0;
  }),
                  2);
  for (const std::size_t mean : {16, 256}) {
    add_segments(results, "mean length " + std::to_string(mean),
                 [=](std::size_t b) { return random_bits(b, 6) % (2 * mean + 1); });
  }
  add_segments(results, "power law", [](std::size_t b) {
    return static_cast<std::size_t>(2 * std::pow(random_unit(b, 6), -1 / 1.1));
  });
  add_segments(results, "64 segments", [](std::size_t) { return grid_elements / 64; });
}

const registration statistics_suites{{"statistics.indices", true, by_indices},
                                     {"statistics.segments", true, of_segments}};

}  // namespace
}  // namespace bench
