// scatter_add_exact on the scatter grid.
#include "cub_peers.hpp"
#include "problem.cuh"

namespace bench {
namespace {

template <class T>
double whole_range_seconds(problem<int, T>& p) {
  cuprim::generate(p.gpu, p.values, whole_range_values<T>{});
  return p.exact_seconds();
}

template <class T>
void exact_grid(report& results) {
  constexpr bool is_float = sizeof(T) == 4;
  const cuprim::gpu gpu;
  for (const cell& shape : scatter_grid()) {
    problem<int, T> p(gpu, shape);
    row result{shape.name(),
               p.exact_seconds(),
               {{"scatter_add", p.add_seconds(is_float ? 1e-4 : 1e-12)},
                {"atomicAdd", p.atomic_add_seconds()}}};
    if constexpr (is_float)
      result.peers.push_back(
          {"CUB sort", sort_reduce_seconds(gpu, p.indices, p.values, shape.bins)});
    result.peers.push_back({"whole range", whole_range_seconds(p)});
    results.add(result);
  }
  results.at_least("mean speed-up over atomicAdd", results.mean_speedup({"atomicAdd"}),
                   is_float ? 8 : 3);
  results.at_most("mean time over scatter_add's", 1 / results.mean_speedup({"scatter_add"}),
                  is_float ? 1.5 : 2.2);
  if (is_float) results.at_most("most time over CUB's", 1 / results.least_speedup({"CUB sort"}), 1);
  results.note("mean cost of whole-range data", results.mean_speedup({"whole range"}));
}

void exact_short(report& results) {
  const cuprim::gpu gpu;
  for (const pattern kind : {pattern::uniform, pattern::skewed, pattern::sorted}) {
    problem<int, float> floats(gpu, {kind, 4096, 1U << 14U});
    problem<int, double> doubles(gpu, floats.shape);
    results.add(
        {"2^14 into " + floats.shape.name(),
         floats.exact_seconds(),
         {{"atomicAdd", floats.atomic_add_seconds()}, {"doubles", doubles.exact_seconds()}}});
  }
  results.at_most("most microseconds",
                  results.greatest([](const row& each) { return 1e6 * each.seconds; }), 10);
}

const registration exact_suites{{"exact.float", true, exact_grid<float>},
                                {"exact.double", true, exact_grid<double>},
                                {"exact.short", true, exact_short}};

}  // namespace
}  // namespace bench
