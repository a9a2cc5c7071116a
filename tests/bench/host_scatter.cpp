// scatter_add and sum_exact on the cpu executor, against the loops that they replace.
#include <cmath>
#include <cuprim/algorithm.hpp>
#include <numeric>
#include <string>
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

template <class T>
void sum_on_host(report& results, const std::string& name) {
  const cuprim::cpu one{1};
  std::vector<T> values(std::size_t{1} << 24U);
  cuprim::generate(cuprim::cpu{}, values, normal_values{});
  const long double close = std::accumulate(values.begin(), values.end(), 0.0L);
  require(std::fabs(cuprim::sum_exact(one, values) / close - 1) < 1e-7, name);
  [[maybe_unused]] volatile T kept = 0;
  const auto loop = [&] { kept = std::accumulate(values.begin(), values.end(), T{0}); };
  results.add({name,
               seconds(one, [&] { kept = cuprim::sum_exact(one, values); }),
               {{"serial loop", seconds(one, loop)}}});
}

void sums_on_host(report& results) {
  sum_on_host<float>(results, "2^24 floats");
  sum_on_host<double>(results, "2^24 doubles");
  results.at_most("most time over the loop's", 1 / results.least_speedup({"serial loop"}), 1.5);
}

const registration added{{"cpu_scatter", false, add_on_host}, {"cpu_total", false, sums_on_host}};

}  // namespace
}  // namespace bench
