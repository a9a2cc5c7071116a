// Results on the host do not depend on the caller's floating-point mode, and leave it as it was.
#include <xmmintrin.h>

#include <cfenv>

#include "support/test.hpp"

namespace {

/// What linking with -ffast-math does, and rounding upwards too.
struct hostile_mode {
  hostile_mode() { _mm_setcsr(hostile); }
  ~hostile_mode() {
    CHECK((_mm_getcsr() & ~_MM_EXCEPT_MASK) == hostile);
    _mm_setcsr(usual);
  }

  unsigned usual = _mm_getcsr() & ~_MM_EXCEPT_MASK;
  unsigned hostile = usual | _MM_FLUSH_ZERO_ON | 0x40U | _MM_ROUND_UP;
};

}  // namespace

CPU_TEST("flushing subnormals and rounding upwards change no result on cpu") {
  // Long enough for two threads.
  constexpr std::size_t count = 1U << 17U;
  const cuprim::cpu cpu{2};
  const std::vector<int> bins(count);
  const std::vector<float> tiny(count, 0x1p-127F);
  const std::vector<float> huge(count, 0x1p127F);
  const std::vector<float> below_zero(count, -0x1p-127F);
  const std::vector<float> inexact(count, 1 + 0x1p-23F);
  const std::vector<double> wide(count, 0x1p-140);
  std::vector<float> sums(6);
  const std::vector<float> varied{0x1p-70F, 0x1.8p-72F, -90, 0.3F, 0, -100, 0.1F};
  const auto statistics = [&] {
    const std::vector<int> keys{0, 0, 1, 1, 2, 2, 1};
    std::vector<float> all(13);
    cuprim::aggregate(cpu, keys, cuprim::agg::variance(varied, test::part(all, 0, 3)),
                      cuprim::agg::logsumexp(varied, test::part(all, 3, 3)));
    cuprim::scatter_softmax(cpu, keys, 3, varied, test::part(all, 6, 7));
    return all;
  };
  std::vector<float> in_hostile_mode;
  std::vector<int> counts(4);
  {
    const hostile_mode mode;
    in_hostile_mode = statistics();
    sums[0] = cuprim::dot_exact(cpu, tiny, huge);
    cuprim::scatter_add_exact(cpu, bins, cuprim::weighted(tiny, huge), test::part(sums, 1, 1));
    cuprim::scatter_add_exact(cpu, bins, cuprim::weighted(inexact, inexact),
                              test::part(sums, 2, 1));
    cuprim::scatter_mean(cpu, bins, tiny, test::part(sums, 3, 1));
    cuprim::scatter_reduce(cpu, bins, wide, test::part(sums, 4, 1), cuprim::op::max{});
    cuprim::exact_sums<float> kept(cpu, 1);
    kept.add(bins, wide);
    kept.round_to(test::part(sums, 5, 1));
    cuprim::histogram(cpu, below_zero, -1, 1, test::part(counts, 0, 2));
    cuprim::histogram(cpu, tiny, -0x1p-126F, 0x1p-127F, test::part(counts, 2, 2));
  }
  CHECK_SAME(sums, {0x1p17F, 0x1p17F, 0x1p17F + 0x1p-5F, 0x1p-127F, 0x1p-140F, 0x1p-123F});
  CHECK_SAME(in_hostile_mode, statistics());
  CHECK_SAME(counts, {count, 0, 0, count});
}
