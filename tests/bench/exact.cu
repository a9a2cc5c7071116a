// scatter_add_exact on the scatter grid.
#include <algorithm>

#include "cub_peers.hpp"
#include "problem.cuh"

namespace bench {
namespace {

template <class T>
double whole_range_seconds(problem<int, T>& p) {
  cuprim::generate(p.gpu, p.values, whole_range_values<T>{});
  return p.exact_seconds();
}

double whole_range_cost(const row& each) { return each.best({"whole range"}) / each.seconds; }

void exact_float(report& results) {
  const cuprim::gpu gpu;
  const double floor = read_floor_seconds(gpu, grid_elements * 8);
  double worst_small = 0;
  for (const cell& shape : scatter_grid()) {
    problem<int, float> p(gpu, shape);
    const double time = p.exact_seconds();
    if (shape.bins <= 4096) worst_small = std::max(worst_small, time / floor);
    results.add({shape.name(),
                 time,
                 {{"atomicAdd", p.atomic_add_seconds()},
                  {"CUB sort", sort_reduce_seconds(gpu, p.indices, p.values, shape.bins)},
                  {"whole range", whole_range_seconds(p)}}});
  }
  results.at_least("mean speed-up over atomicAdd", results.mean_speedup({"atomicAdd"}), 8);
  results.at_most("most time over the floor, up to 4096 bins", worst_small, 3);
  results.at_most("most time over CUB's", 1 / results.least_speedup({"CUB sort"}), 1.25);
  results.at_most("most cost of whole-range data", results.greatest(whole_range_cost), 4);
}

void exact_double(report& results) {
  const cuprim::gpu gpu;
  for (const cell& shape : scatter_grid()) {
    problem<int, double> p(gpu, shape);
    results.add({shape.name(),
                 p.exact_seconds(),
                 {{"atomicAdd", p.atomic_add_seconds()}, {"whole range", whole_range_seconds(p)}}});
  }
  results.at_least("mean speed-up over atomicAdd", results.mean_speedup({"atomicAdd"}), 3);
  results.at_most("most cost of whole-range data", results.greatest(whole_range_cost), 4);
}

const registration exact_suites{{"exact.float", true, exact_float},
                                {"exact.double", true, exact_double}};

}  // namespace
}  // namespace bench
