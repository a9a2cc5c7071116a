// The 128-bit integer for compilers that have none, against GCC's own.
#include <cuprim/core/detail/compiler/wide_integer.hpp>

#include "support/test.hpp"

namespace {

/// Numbers on each side of every power of two, and random ones of every length.
std::vector<__uint128_t> awkward_numbers() {
  std::mt19937_64 random(1);
  std::vector<__uint128_t> all;
  for (const unsigned bit : {0, 1, 24, 25, 31, 32, 33, 53, 54, 63, 64, 65, 95, 96, 97, 126, 127}) {
    const __uint128_t power = __uint128_t{1} << bit;
    const __uint128_t any = (__uint128_t{random()} << 64U | random()) >> (127 - bit);
    const __uint128_t tie = power + (power >> 53U);
    all.insert(all.end(), {power - 1, power, power + 1, -power, any, -any, tie, tie + 1});
  }
  return all;
}

template <class Native>
void check_wide_integer() {
  using wide = cuprim::detail::wide_integer<(Native(-1) < 0)>;
  const auto same = [](wide got, __uint128_t expected) {
    return test::difference<__uint128_t>({cuprim::bit_cast<__uint128_t>(got)}, {expected});
  };
  for (const __uint128_t a : awkward_numbers()) {
    INFO(test::describe(a));
    const auto x = cuprim::bit_cast<wide>(a);
    const auto own = static_cast<Native>(a);
    for (int bits = 0; bits < 128; ++bits)
      CHECK_NO_FAULT(same(x << bits, a << bits) + same(x >> bits, own >> bits));
    CHECK_NO_FAULT(same(-x, -a) + same(~x, ~a));
    CHECK_NO_FAULT(same(static_cast<int>(x), static_cast<int>(a)) +
                   same(static_cast<std::uint64_t>(x), static_cast<std::uint64_t>(a)));
    CHECK(static_cast<bool>(x) == (a != 0));
    CHECK(static_cast<double>(x) == static_cast<double>(own));
    CHECK(static_cast<float>(x) == static_cast<float>(own));
    const double real = 0.75 * static_cast<double>(own);
    CHECK_NO_FAULT(same(wide(real), static_cast<Native>(real)));

    for (const __uint128_t b : awkward_numbers()) {
      const auto y = cuprim::bit_cast<wide>(b);
      const auto other = static_cast<Native>(b);
      CHECK_NO_FAULT(same(x + y, a + b) + same(x - y, a - b) + same(x * y, a * b) +
                     same(x & y, a & b) + same(x | y, a | b) + same(x ^ y, a ^ b));
      CHECK(((x < y) == (own < other) && (x >= y) == (own >= other) && (x == y) == (a == b)));
      if (b != 0 && b + 1 != 0) CHECK_NO_FAULT(same(x / y, own / other));
    }
  }
}

}  // namespace

CPU_TEST("a wide integer computes as a built-in one does") {
  check_wide_integer<__int128_t>();
  check_wide_integer<__uint128_t>();
}
