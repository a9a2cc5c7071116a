// The estimate that a thread keeps in registers, against big integers. It may decline to round, but
// only where the terms cancel deeply.
#include <cuprim/atomic/detail/exact/estimate.hpp>

#include "support/exact_reference.hpp"

namespace {

/// Adds each `length` terms to an element of `out`, in two halves that are then merged.
template <class Real, class Out>
__global__ void estimate_sums(const Real* terms, unsigned length, cuprim::device_span<Out> out,
                              int* is_told) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= out.size()) return;
  cuprim::detail::sum_estimate<Real> halves[2]{};
  for (unsigned k = 0; k < length; ++k) halves[k % 2].add(terms[i * length + k]);
  halves[0].merge(halves[1]);
  is_told[i] = halves[0].add_to(out[i]) ? 1 : 0;
}

/// Returns the share of the sums that the estimate declined.
template <class Out, class Real>
double share_declined(const std::vector<Real>& terms, unsigned length, double start = 0) {
  const cuprim::gpu gpu;
  const std::size_t sums = terms.size() / length;
  const auto first = static_cast<Out>(start);
  cuprim::device_buffer<Out> out(gpu, sums, first);
  cuprim::device_buffer<int> is_told(gpu, sums);
  cuprim::launch(gpu, {sums / 256 + 1, 256}, estimate_sums<Real, Out>, test::put(gpu, terms).data(),
                 length, out, is_told.data());
  const std::vector<int> told = is_told.to_host();
  CHECK_SAME(out.to_host(), test::tabulate<Out>(sums, [&](std::size_t i) {
               const std::vector<Real> own(&terms[i * length], &terms[i * length] + length);
               return told[i] == 0
                          ? start
                          : static_cast<double>(test::exact_sum(start, own, test::shape_of<Out>));
             }));
  return static_cast<double>(std::count(told.begin(), told.end(), 0)) / static_cast<double>(sums);
}

template <class Out, class Real>
void check_estimates() {
  constexpr test::float_shape shape = test::shape_of<Out>;
  constexpr test::float_shape own = test::shape_of<Real>;
  for (const test::value_kind kind : test::value_kinds) {
    for (const unsigned length : {2, 4, 64}) {
      INFO(test::value_kind_names[static_cast<int>(kind)], ", length ", length);
      CHECK(share_declined<Out>(test::values_of<Real>(kind, 64'000), length) < 1e-3);
    }
  }
  share_declined<Out>(test::any_finite<Real>(64'000), 4, -0.0);

  // A tie at each exponent, up or down to even, which a term at any distance below must break.
  std::vector<Real> ties;
  std::vector<Real> cancelled;
  for (int top = shape.least + shape.precision; top < shape.overflow;
       top += 1 + shape.overflow / 60) {
    const Real unit = std::ldexp(Real{1}, top - shape.precision + 1);
    const Real power = std::ldexp(Real{1}, top);
    for (int below = top - shape.precision - 1; below >= own.least;
         below -= 1 + (top - below) / 16) {
      for (const Real big : {power, -power, power + unit, -power - unit}) {
        for (const Real tiny : {Real{0}, std::ldexp(Real{1}, below), -std::ldexp(Real{1}, below)}) {
          ties.insert(ties.end(), {big, tiny, std::copysign(unit / 2, big), tiny / 1024});
          cancelled.insert(cancelled.end(), {big, tiny, unit / 8, tiny / 1024, -unit / 8, -big});
        }
      }
    }
  }
  CHECK(share_declined<Out>(ties, 4) < 0.01);
  share_declined<Out>(cancelled, 6, -0.0);
  share_declined<Out>(cancelled, 6, 1);

  constexpr Real most = std::numeric_limits<Real>::max();
  CHECK(share_declined<Out>(
            std::vector<Real>{1, 1, INFINITY, 1, 1, NAN, 1, 1, most, -most, most, -most}, 4) == 1);
}

}  // namespace

GPU_TEST("an estimate rounds as the true sum does, and nearly always can") {
  check_estimates<float, float>();
  check_estimates<__half, float>();
  check_estimates<__nv_bfloat16, float>();
  check_estimates<double, double>();
  check_estimates<float, double>();
  check_estimates<__nv_bfloat16, double>();
}
