// scatter_add_exact by indices, on each kind of values. A row's own time is its slowest kind's.
#include <string>

#include "cub_peers.hpp"
#include "problem.cuh"

namespace bench {
namespace {

template <class T>
void exact_grid(report& results) {
  constexpr bool is_float = sizeof(T) == 4;
  const cuprim::gpu gpu;
  for (const cell& shape : scatter_grid()) {
    problem<int, T> p(gpu, shape);
    row result =
        slowest_kind(shape.name(), {{"scatter_add", p.add_seconds(is_float ? 1e-4 : 1e-12)}},
                     p.on_each_kind([&] { return p.exact_seconds(); }));
    if constexpr (is_float) {
      result.peers.push_back({"atomicAdd", p.atomic_add_seconds()});
      result.peers.push_back(
          {"CUB sort", sort_reduce_seconds(gpu, p.indices, p.values, shape.bins)});
    }
    cuprim::generate(gpu, p.values, whole_range_values<T>{});
    result.peers.push_back({"whole range", p.exact_seconds()});
    results.add(result);
  }
  const double mean = is_float ? 1.6 : 2.3;
  const double most = is_float ? 3 : 4.5;
  for (const char* const kind : test::value_kind_names)
    results.ratios_at_most(kind, "scatter_add", mean, most);
  results.ratios_at_most("whole range", "scatter_add", 2 * mean, 2 * most);
}

template <class T>
double slowest_seconds(const cell& shape) {
  problem<int, T> p(cuprim::gpu{}, shape);
  return slowest_kind("", {}, p.on_each_kind([&] { return p.exact_seconds(); })).seconds;
}

void exact_halves(report& results) {
  for (const cell& shape : scatter_grid()) {
    const double floats = slowest_seconds<float>(shape);
    const double halves = slowest_seconds<__half>(shape);
    const double bf16 = slowest_seconds<__nv_bfloat16>(shape);
    results.add({shape.name(),
                 std::max(halves, bf16),
                 {{"float", floats}, {"half", halves}, {"bf16", bf16}}});
  }
  results.ratios_at_most("half", "float", 1, 1.05);
  results.ratios_at_most("bf16", "float", 1, 1.05);
}

void exact_short(report& results) {
  for (const pattern kind : {pattern::uniform, pattern::skewed, pattern::sorted}) {
    const cell shape{kind, 4096, 1U << 14U};
    results.add({"2^14 into " + shape.name(),
                 slowest_seconds<float>(shape),
                 {{"atomicAdd", problem<int, float>(cuprim::gpu{}, shape).atomic_add_seconds()},
                  {"doubles", slowest_seconds<double>(shape)}}});
  }
  results.at_most("most microseconds",
                  results.greatest([](const row& each) { return 1e6 * each.seconds; }), 10);
}

const registration exact_suites{{"exact.float", true, exact_grid<float>},
                                {"exact.double", true, exact_grid<double>},
                                {"exact.halves", true, exact_halves},
                                {"exact.short", true, exact_short}};

}  // namespace
}  // namespace bench
