// transform, and the cost of a buffer.
#include <cstdint>

#include "cub_peers.hpp"
#include "problem.cuh"

namespace bench {
namespace {

struct small_integers {
  std::uint64_t seed;

  __device__ unsigned operator()(std::size_t i) const { return random_bits(i, seed) % 100; }
};

/// `shift` puts the inputs out of step with each other and with the output.
template <class T>
void add_arrays(report& results, const std::string& name, std::size_t count, std::size_t shift) {
  const cuprim::gpu gpu;
  cuprim::device_buffer<T> first(gpu, count + shift);
  cuprim::device_buffer<T> second(gpu, count + 3 * shift);
  cuprim::device_buffer<T> sums(gpu, count, T{});
  cuprim::generate(gpu, first, small_integers{1});
  cuprim::generate(gpu, second, small_integers{2});
  const auto a = first.subspan(shift);
  const auto b = second.subspan(3 * shift);
  const auto out = sums.span();
  const double time = seconds(gpu, [&] { cuprim::transform(gpu, a, b, out, cuprim::op::add{}); });
  require_all(gpu, count, name, [=] __device__(std::size_t i) { return out[i] == a[i] + b[i]; });
  results.add({name + (shift == 0 ? "" : ", misaligned"),
               time,
               {{"CUB", cub_transform_seconds(gpu, a.data(), b.data(), out.data(), count)}}});
}

void transform(report& results) {
  for (const std::size_t shift : {0, 1}) {
    add_arrays<std::uint8_t>(results, "2^28 x 1 byte", std::size_t{1} << 28U, shift);
    add_arrays<std::uint16_t>(results, "2^27 x 2 bytes", std::size_t{1} << 27U, shift);
    add_arrays<float>(results, "30M floats", 30'000'000, shift);
    add_arrays<double>(results, "30M doubles", 30'000'000, shift);
  }
  results.at_least("least speed-up over CUB", results.least_speedup({"CUB"}), 0.98);
}

void allocate(report& results) {
  const cuprim::gpu gpu;
  constexpr std::size_t bytes = std::size_t{16} << 20U;
  for (const bool sync : {false, true}) {
    const double time = seconds(cuprim::cpu{}, [&] {
      static_cast<void>(cuprim::device_buffer<float>(gpu, bytes / sizeof(float)));
      if (sync) gpu.sync();
    });
    results.add({sync ? "16 MiB, sync each round" : "16 MiB",
                 time,
                 {{"device_vector", thrust_vector_seconds(gpu, bytes, sync)}}});
  }
  results.at_least("least speed-up over Thrust", results.least_speedup({"device_vector"}), 20);
}

const registration elementwise_suites{{"transform", true, transform}, {"allocate", true, allocate}};

}  // namespace
}  // namespace bench
