// sum_exact and dot_exact, against CUB's inexact forms.
#include <string>

#include "cub_peers.hpp"
#include "problem.cuh"

namespace bench {
namespace {

/// The second half is the first negated, but for its last element, which is then the exact sum.
template <class Values>
struct cancelling {
  Values values;
  std::size_t half;
  double sign;

  __device__ double operator()(std::size_t i) const {
    if (i % half == half - 1) return i < half ? 0 : 0.75;
    return (i < half ? 1 : sign) * values(i % half);
  }
};

template <class T, class Values>
void time_totals(report& results, const std::string& name, Values values, std::size_t count,
                 double sum_bound, double dot_bound) {
  const cuprim::gpu gpu;
  cuprim::device_buffer<T> a(gpu, count);
  cuprim::device_buffer<T> b(gpu, count);
  cuprim::device_buffer<T> out(gpu, 1);
  cuprim::generate(gpu, a, cancelling<Values>{values, count / 2, -1});
  cuprim::generate(gpu, b, cancelling<normal_values>{{}, count / 2, 1});
  require(cuprim::sum_exact(gpu, a) == T(0.75) && cuprim::dot_exact(gpu, a, b) == T(0.5625), name);

  const auto judge = [&](const row& result, double bound) {
    results.add(result);
    results.at_most(result.name + ": time over CUB's", result.seconds / result.best({"CUB"}),
                    bound);
  };
  judge({"sum of " + name,
         seconds(gpu, [&] { cuprim::sum_exact(gpu, a, out); }),
         {{"CUB", cub_sum_seconds(gpu, a.data(), count)},
          {"CUB reproducible", cub_reproducible_seconds(gpu, a.data(), count)}}},
        sum_bound);
  judge({"dot of " + name,
         seconds(gpu, [&] { cuprim::dot_exact(gpu, a, b, out); }),
         {{"CUB", cub_dot_seconds(gpu, a.data(), b.data(), count)}}},
        dot_bound);
}

template <class T>
void totals_of(report& results, const std::string& type, double bound) {
  constexpr std::size_t count = std::size_t{1} << 27U;
  for (const test::value_kind kind : test::value_kinds) {
    time_totals<T>(results, "2^27 " + type + ", " + test::value_kind_names[static_cast<int>(kind)],
                   values_of_kind{kind}, count, bound, 2);
  }
  time_totals<T>(results, "2^27 " + type + ", whole range", whole_range_values<T>{}, count, bound,
                 2);
  time_totals<T>(results, "2^20 " + type, normal_values{}, 1U << 20U, 2, 2);
  time_totals<T>(results, "2^10 " + type, normal_values{}, 1024, 2, 2);

  const cuprim::gpu gpu;
  problem<int, T> p(gpu, {pattern::uniform, 1, count});
  cuprim::exact_sums<T> sums(gpu, 1);
  const double time = p.checked_seconds(1e-7, [&] {
    sums.clear();
    sums.add(p.indices, p.values);
    sums.round_to(p.out);
  });
  results.add({"one bin of exact_sums, 2^27 " + type,
               time,
               {{"read floor", read_floor_seconds(gpu, count * (sizeof(int) + sizeof(T)))}}});
}

void totals(report& results) {
  totals_of<float>(results, "floats", 1.2);
  totals_of<double>(results, "doubles", 1.5);
}

const registration total_suites{{"total", true, totals}};

}  // namespace
}  // namespace bench
