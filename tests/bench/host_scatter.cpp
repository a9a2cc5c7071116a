// scatter_add on the cpu executor, against the loop that it replaces.
#include <cmath>
#include <cuprim/algorithm.hpp>
#include <vector>

#include "report.hpp"
#include "workload.hpp"

namespace bench {
namespace {

void add_on_host(report& results) {
  const cuprim::cpu cpu;
  for (const unsigned bits : {20U, 24U}) {
    std::vector<int> indices(std::size_t{1} << bits);
    std::vector<float> values(indices.size());
    // Small integers, so that sums are exact in any order.
    cuprim::generate(cpu, values, [](std::size_t i) { return std::round(normal_values{}(i)); });
    for (const cell& shape : scatter_grid(indices.size())) {
      cuprim::generate(cpu, indices, shape);
      std::vector<float> out(shape.bins);
      std::vector<float> expected(shape.bins);
      const auto run = [&] { cuprim::scatter_add(cpu, indices, values, out); };
      const auto loop = [&] {
        for (std::size_t i = 0; i < indices.size(); ++i) expected[indices[i]] += values[i];
      };
      run();
      loop();
      require(out == expected, shape.name());
      results.add({"2^" + std::to_string(bits) + " into " + shape.name(),
                   seconds(cpu, run),
                   {{"serial loop", seconds(cpu, loop)}}});
    }
  }
  results.note("threads", cpu.threads());
  results.note("mean speed-up over the loop", results.mean_speedup({"serial loop"}));
  results.at_least("least speed-up over the loop", results.least_speedup({"serial loop"}), 1);
}

const registration added{{"cpu_scatter", false, add_on_host}};

}  // namespace
}  // namespace bench
