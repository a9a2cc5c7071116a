// Assembles a finite-element matrix whose indices were sorted once, outside the timing.
#include <cuprim/grouping.hpp>

#include "bench/problem.cuh"

namespace bench {
namespace {

void sorted_assembly(report& results) {
  const cuprim::gpu gpu;
  constexpr std::size_t line = assembly_indices::line;
  for (const bool shuffled : {false, true}) {
    problem<int, double> p(gpu,
                           {pattern::uniform, line * line * line, 64 * assembly_indices::cells});
    cuprim::generate(gpu, p.indices, assembly_indices{shuffled});
    const auto sort = [&] { return cuprim::sort_indices<int>(gpu, p.indices, p.out.size()); };
    const auto sorted = sort();
    const auto terms = cuprim::gathered(sorted.order(), p.values);
    const auto by_hand = [offsets = sorted.offsets().data(), order = sorted.order().data(),
                          in = p.values.data(), out = p.out.data()] __device__(std::size_t entry) {
      double sum = out[entry];
      for (int i = offsets[entry]; i < offsets[entry + 1]; ++i) sum += in[order[i]];
      out[entry] = sum;
    };
    const auto plain = [&] { cuprim::scatter_add(gpu, sorted.segments(), terms, p.out); };
    const auto exact = [&] { cuprim::scatter_add_exact(gpu, sorted.segments(), terms, p.out); };
    results.add({shuffled ? "shuffled" : "in mesh order",
                 p.checked_seconds(1e-14, plain),
                 {{"by hand", seconds(gpu, [&] { plain_kernel(gpu, p.out.size(), by_hand); })},
                  {"exact", p.checked_seconds(1e-14, exact)},
                  {"sorting", seconds(gpu, sort)}}});
  }
  results.at_most("greatest time over the peer's", 1 / results.least_speedup({"by hand"}), 1.1);
}

const registration assembly_suites{{"jobs.assembly", true, sorted_assembly}};

}  // namespace
}  // namespace bench
