// Random adds to views of exact and fixed sums, with a thread for each term.
#include "ports.cuh"

namespace bench {
namespace {

struct random_adds {
  static constexpr unsigned tiles = 45'000'000 / 256;
  static constexpr double gain = 1;

  std::size_t sums;
  unsigned width_bits;
  const unsigned* rows;
  const float* values;

  template <class Lanes>
  __device__ void operator()(unsigned tile, Lanes lanes) const {
    const unsigned i = tile * 256 + threadIdx.x;
    const unsigned bin = (rows[i >> width_bits] << width_bits) + i % (1U << width_bits);
    const float term[] = {values[i]};
    lanes(bin, [&](auto give) { give(bin, term); });
  }
};

void views(report& results) {
  const cuprim::gpu gpu;
  cuprim::device_buffer<float> values(gpu, std::size_t{random_adds::tiles} * 256);
  cuprim::device_buffer<unsigned> rows(gpu, values.size());
  for (const auto& [width_bits, bits] : {std::pair{0U, 18U}, {0, 21}, {0, 24}, {3, 21}, {3, 24}}) {
    const std::size_t sums = std::size_t{1} << bits;
    cuprim::generate(gpu, rows, cell{pattern::uniform, sums >> width_bits});
    add_ports(results, std::to_string(1U << width_bits) + " x " + cell::count_name(sums),
              random_adds{sums, width_bits, rows.data(), values.data()}, values);
  }
  results.ratios_at_most("exact", "atomicAdd", 1.8, 3);
  judge_combiners(results);
}

const registration view_suites{{"ports.random", true, views}};

}  // namespace
}  // namespace bench
