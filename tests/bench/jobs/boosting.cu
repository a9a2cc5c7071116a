// The histogram of gradient boosting: a gradient and a hessian for each value of each byte feature.
#include <cstdint>
#include <cuprim/cuprim.hpp>

#include "bench/problem.cuh"

namespace bench {
namespace {

constexpr unsigned samples = 1U << 22U;
constexpr unsigned features = 32;
constexpr unsigned feature_bins = features * 256;

/// A thread for each sample, and the sums in shared memory, as floats or in fixed point.
template <class Sum>
__global__ void __launch_bounds__(1024)
    shared_histogram(const uint4* bytes, const float2* pairs, float* out) {
  extern __shared__ uint4 histogram_memory[];
  auto* const sums = reinterpret_cast<Sum*>(histogram_memory);
  constexpr bool is_fixed = sizeof(Sum) == 8;
  using whole = std::conditional_t<is_fixed, long long, float>;
  constexpr float scale = is_fixed ? 0x1p32F : 1;
  for (unsigned i = threadIdx.x; i < 2 * feature_bins; i += 1024) sums[i] = 0;
  __syncthreads();
  for (unsigned i = blockIdx.x * 1024 + threadIdx.x; i < samples; i += gridDim.x * 1024) {
    const uint4 both[] = {bytes[2 * i], bytes[2 * i + 1]};
    const auto gradient = static_cast<Sum>(static_cast<whole>(pairs[i].x * scale));
    const auto hessian = static_cast<Sum>(static_cast<whole>(pairs[i].y * scale));
#pragma unroll
    for (unsigned f = 0; f < features; ++f) {
      const unsigned bin = f * 256 + reinterpret_cast<const std::uint8_t*>(both)[f];
      atomicAdd(sums + bin, gradient);
      atomicAdd(sums + feature_bins + bin, hessian);
    }
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < 2 * feature_bins; i += 1024)
    atomicAdd(out + i,
              static_cast<float>(static_cast<whole>(sums[i % 2 * feature_bins + i / 2])) / scale);
}

struct bin_of_feature {
  const std::uint8_t* bytes;

  __device__ int operator()(std::size_t i) const {
    return static_cast<int>(i % features * 256) + bytes[i];
  }
};

struct pair_of_sample {
  const float2* pairs;

  __device__ float2 operator()(std::size_t i) const { return pairs[i / features]; }
};

void boosting_histogram(report& results, bool skewed) {
  const cuprim::gpu gpu;
  constexpr std::size_t count = std::size_t{samples} * features;
  cuprim::device_buffer<std::uint8_t> bytes(gpu, count);
  cuprim::device_buffer<float2> pairs(gpu, samples);
  cuprim::generate(gpu, bytes, [=] __device__(std::size_t i) {
    return cell{skewed && i % 2 == 0 ? pattern::skewed : pattern::uniform, 256}(i);
  });
  cuprim::generate(gpu, pairs, [] __device__(std::size_t i) {
    return float2{static_cast<float>(normal_values{}(i)), static_cast<float>(random_unit(i, 7))};
  });
  cuprim::device_buffer<float2> out(gpu, feature_bins, float2{});
  cuprim::device_buffer<float> theirs(gpu, 2 * feature_bins, 0);
  const auto bins = cuprim::computed<int>(count, bin_of_feature{bytes.data()});
  const auto terms = cuprim::computed<float2>(count, pair_of_sample{pairs.data()});
  const auto run = [&] { cuprim::scatter_add(gpu, bins, terms, out); };
  const auto peer = [&](auto sum) {
    cuprim::launch(
        gpu, {gpu.multiprocessors() * (8 / sizeof(sum)), 1024, 2 * feature_bins * sizeof(sum)},
        shared_histogram<decltype(sum)>, reinterpret_cast<const uint4*>(bytes.data()), pairs.data(),
        theirs.data());
  };

  const char* const name = skewed ? "skewed" : "uniform";
  run();
  peer(0ULL);
  const auto is_close = [got = out.data(), want = theirs.data()] __device__(std::size_t i) {
    const float allowed = 1e-5F * want[2 * i + 1];
    return fabsf(got[i].x - want[2 * i]) <= allowed && fabsf(got[i].y - want[2 * i + 1]) <= allowed;
  };
  require_all(gpu, feature_bins, name, is_close);
  const double plain = seconds(gpu, run);

  cuprim::fixed_sums<float> sums(gpu, 2 * feature_bins, samples);
  const auto run_fixed = [&] {
    sums.clear();
    sums.add(bins, terms);
    sums.round_to(out);
  };
  run_fixed();
  require_all(gpu, feature_bins, name, is_close);
  const row result{name,
                   plain,
                   {{"shared floats", seconds(gpu, [&] { peer(0.0F); })},
                    {"fixed point", seconds(gpu, [&] { peer(0ULL); })},
                    {"fixed_sums", seconds(gpu, run_fixed)}}};
  results.add(result);
  results.at_most(std::string(name) + ": time over the better peer's",
                  result.seconds / result.best({"shared floats", "fixed point"}),
                  skewed ? 1 : 1.15);
  results.at_most(std::string(name) + ": fixed_sums' time over fixed point's",
                  result.best({"fixed_sums"}) / result.best({"fixed point"}), 1.1);
}

void boosting(report& results) {
  boosting_histogram(results, false);
  boosting_histogram(results, true);
}

const registration boosting_suites{{"jobs.boosting", true, boosting}};

}  // namespace
}  // namespace bench
