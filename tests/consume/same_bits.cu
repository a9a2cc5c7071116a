// Prints a hash of some statistics on `cpu`, or with an argument, on `gpu`. It is built under
// several sets of flags, and same_bits.sh expects one hash from all.
#include <cstdint>
#include <cstdio>
#include <cuprim/cuprim.hpp>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace {

template <class Executor, class Offsets, class Array>
void run(const Executor& ex, const Offsets& offsets, const Array& values, Array& out) {
  const std::size_t bins = offsets.size() - 1;
  const auto part = [&](std::size_t k, std::size_t size) {
    return cuprim::universal_span{out.data() + k * bins, size};
  };
  cuprim::aggregate(ex, cuprim::segments(offsets), cuprim::agg::mean(values, part(0, bins)),
                    cuprim::agg::variance(values, part(1, bins)),
                    cuprim::agg::logsumexp(values, part(2, bins)));
  cuprim::scatter_softmax(ex, cuprim::segments(offsets), bins, values, part(3, values.size()));
}

/// The values are made from integers, which no flag changes. Each bin has an exponent of its own,
/// from the subnormals' to that of infinity.
template <class T, class Bits, unsigned FractionBits>
std::string bytes_of_results([[maybe_unused]] bool on_gpu) {
  constexpr Bits exponents = Bits{1} << (8 * sizeof(T) - 1 - FractionBits);
  std::mt19937_64 random(1);
  std::vector<int> offsets{0};
  std::vector<T> values;
  for (Bits bin = 0; bin < 20 * exponents; ++bin) {
    for (auto left = random() % (bin % 100 == 0 ? 3000 : 9); left != 0; --left) {
      const auto exponent = static_cast<Bits>(bin % exponents ^ random() % 2);
      const auto others = static_cast<Bits>(random()) & ~((exponents - 1) << FractionBits);
      values.push_back(cuprim::bit_cast<T>(exponent << FractionBits | others));
    }
    offsets.push_back(static_cast<int>(values.size()));
  }
  std::vector<T> out(3 * (offsets.size() - 1) + values.size());
  if (!on_gpu) run(cuprim::cpu{2}, offsets, values, out);
#ifdef __CUDACC__
  if (on_gpu) {
    const cuprim::gpu gpu;
    cuprim::device_buffer<T> results(gpu, out);
    run(gpu, cuprim::device_buffer<int>(gpu, offsets), cuprim::device_buffer<T>(gpu, values),
        results);
    out = results.to_host();
  }
#endif
  return {reinterpret_cast<const char*>(out.data()), out.size() * sizeof(T)};
}

}  // namespace

int main(int argc, char** /*argv*/) try {
  const bool on_gpu = argc > 1;
#ifdef __CUDACC__
  if (on_gpu && cuprim::gpu_count() == 0) return 77;
#endif
  const std::string bytes = bytes_of_results<float, std::uint32_t, 23>(on_gpu) +
                            bytes_of_results<double, std::uint64_t, 52>(on_gpu);
  std::printf("%016zx\n", std::hash<std::string>{}(bytes));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
