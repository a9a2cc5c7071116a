// Looks for cliffs: sizes at which one small step takes much more time, or much less.
#include <algorithm>
#include <cmath>

#include "problem.cuh"

namespace bench {
namespace {

/// From 1 to 2^26, three to an octave.
std::vector<std::size_t> bin_counts() {
  std::vector<std::size_t> counts;
  for (int step = 0; step <= 3 * 26; ++step) counts.push_back(std::llround(std::exp2(step / 3.0)));
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  return counts;
}

template <bool Exact>
void sweep(report& results) {
  const cuprim::gpu gpu;
  for (const pattern kind : {pattern::uniform, pattern::skewed, pattern::sorted,
                             pattern::nearly_sorted, pattern::clustered}) {
    double previous = 0;
    double cliff = 1;
    std::string where;
    for (const std::size_t bins : bin_counts()) {
      problem<int, float> p(gpu, {kind, bins});
      const double time = Exact ? p.exact_seconds() : p.add_seconds(2e-6);
      results.add({p.shape.name(), time, {}});
      const double step = previous == 0 ? 1 : std::max(time / previous, previous / time);
      if (step > cliff) where = p.shape.name();
      cliff = std::max(cliff, step);
      previous = time;
    }
    results.at_most("greatest step, at " + where, cliff, 2);
  }
}

/// Ten times the grid's elements, beside the usual number.
void tenfold(report& results) {
  const cuprim::gpu gpu;
  const auto times = [&](const cell& shape) {
    problem<int, float> p(gpu, shape);
    return std::vector<timing>{{"scatter_add", p.add_seconds(1e-5)},
                               {"scatter_add_exact", p.exact_seconds()}};
  };
  for (const cell& shape : scatter_grid()) {
    const std::vector<timing> usual = times(shape);
    const std::vector<timing> large = times({shape.kind, shape.bins, 10 * shape.elements});
    for (std::size_t i = 0; i < usual.size(); ++i) {
      results.add(
          {large[i].name + ", " + shape.name(), large[i].seconds, {{"usual", usual[i].seconds}}});
    }
  }
  results.at_most("most time over the usual size's", 1 / results.least_speedup({"usual"}), 11);
}

const registration sweep_suites{{"sweep.add", true, sweep<false>},
                                {"sweep.exact_add", true, sweep<true>},
                                {"tenfold", true, tenfold}};

}  // namespace
}  // namespace bench
