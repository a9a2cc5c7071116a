// The pieces of an exact sum against big integers: every case of formats small enough for that, and
// every boundary of gap and headroom in the real ones.
#include <cuprim/atomic/detail/exact/marked.hpp>

#include "support/float_shapes.hpp"
#include "support/test.hpp"

namespace {

/// A float of one byte.
template <int FractionBits>
struct tiny {
  std::uint8_t bits;

  static constexpr int top_exponent = 127 >> FractionBits;
  static constexpr test::float_shape shape{FractionBits + 1, 1 - top_exponent / 2 - FractionBits,
                                           top_exponent / 2 + 1};

  explicit operator double() const {
    const int exponent = (bits & 127) >> FractionBits;
    const int fraction = bits % (1 << FractionBits);
    const double size =
        exponent == top_exponent ? (fraction == 0 ? HUGE_VAL : NAN)
        : exponent == 0 ? std::ldexp(fraction, shape.least)
                        : std::ldexp(fraction + (1 << FractionBits), shape.least + exponent - 1);
    return bits >= 128 ? -size : size;
  }
};

}  // namespace

template <int FractionBits>
constexpr bool cuprim::detail::is_float<tiny<FractionBits>> = true;
template <int FractionBits>
constexpr int cuprim::detail::fraction_bits_of<tiny<FractionBits>> = FractionBits;
template <int FractionBits>
constexpr test::float_shape test::shape_of<tiny<FractionBits>> = tiny<FractionBits>::shape;

namespace {

namespace detail = cuprim::detail;
using detail::exact_term;

template <class T>
using total = std::array<std::int64_t, detail::exact_format<T>::words>;

template <class T>
void deposit(total<T>& words, const exact_term<T>& term) {
  detail::exact_accumulator<T>{}.apply({words.data(), 1}, term);
}

template <class T, class Integer>
std::string text_of(const exact_term<T, Integer>& term) {
  return test::describe(term.whole) + " << " + std::to_string(term.shift);
}

template <class T>
bool is_value(T got, long double expected) {
  const auto value = static_cast<double>(got);
  return std::isnan(expected) ? std::isnan(value)
                              : test::same_bits(value, static_cast<double>(expected));
}

/// `absorb` may refuse, and then changes nothing, but not a sum that has bits to spare.
template <class T, class Integer>
void check_absorb(const exact_term<T, Integer>& first, const exact_term<T, Integer>& second) {
  constexpr int least = test::shape_of<T>.least;
  constexpr int width = 8 * sizeof(Integer);
  exact_term<T, Integer> sum = first;
  const bool absorbed = sum.absorb(second);
  test::big_sum error;
  error.add(first.whole, least + first.shift);
  error.add(absorbed ? second.whole : 0, least + second.shift);
  error.add(-sum.whole, least + sum.shift);
  const auto size = [&](const auto& term) {
    return std::ldexp(std::fabs(static_cast<long double>(term.whole)),
                      term.shift - std::min(first.shift, second.shift));
  };
  const __int128_t limit = __int128_t{1} << (width - 3);
  const bool must_fit = size(first) + size(second) < static_cast<long double>(limit) / 2;
  INFO(text_of(first), " + ", text_of(second), " left ", text_of(sum));
  REQUIRE(error.is_zero());
  REQUIRE((sum.whole >= -limit && sum.whole < limit));
  REQUIRE((absorbed || !must_fit));
}

/// Zero, and each power of two with its neighbours, as far as a term may go.
template <class Integer>
std::vector<Integer> boundaries() {
  const Integer limit = Integer{1} << (8 * sizeof(Integer) - 3);
  std::vector<Integer> all{-limit, -limit + 1, limit - 1};
  for (Integer power = 1; power < limit; power *= 2) {
    for (const Integer each : {power - 1, power, power + 1}) all.insert(all.end(), {each, -each});
  }
  return all;
}

template <class T>
void check_gaps() {
  using term = exact_term<T>;
  const auto wholes = boundaries<typename term::integer>();
  const int top = term::zero().shift;
  std::vector<int> gaps{top};
  for (int gap = 0; gap < std::min(top, 135); ++gap) gaps.push_back(gap);
  for (const int gap : gaps) {
    for (const auto high : wholes) {
      for (std::size_t low = 0; low < 12; ++low) {
        check_absorb(term{high, gap}, term{wholes[low], 0});
        check_absorb(term{wholes[low], top - gap}, term{high, top});
      }
    }
  }
}

/// Rounds `words` into an output of `T`, before and after they are normalised.
template <class T, class Wide>
void check_rounding(total<Wide> words, const test::big_sum& sum) {
  const long double expected = sum.rounded(test::shape_of<T>);
  for (const char* const state : {"as added", "normalised"}) {
    T out = detail::from_bits<T>(0);
    detail::exact_accumulator<Wide>{}.finish({words.data(), 1}, out);
    REQUIRE_MESSAGE(is_value(out, expected), "limbs ", std::string(state), " gave ",
                    test::describe(out), ", expected ",
                    test::describe(static_cast<double>(expected)));
    detail::marked_accumulator<Wide>::normalize({words.data(), 1});
  }
}

/// Each boundary at each place in a limb: as digits, and rounded both from those and directly.
template <class Wide, class... Narrow>
void check_digits() {
  using term = exact_term<Wide>;
  constexpr test::float_shape shape = test::shape_of<Wide>;
  const int point = -shape.least;
  for (const auto whole : boundaries<typename term::integer>()) {
    for (int shift = 0; shift <= term::zero().shift; ++shift) {
      // Of a double's range: both ends, and the part that the narrower formats have.
      if (shift > 64 && shift < term::zero().shift - 64 && std::abs(shift - point + 70) > 210)
        continue;
      const term each{whole, shift};
      INFO(text_of(each));
      test::big_sum sum;
      sum.add(whole, shape.least + shift);

      test::big_sum error = sum;
      const auto parts = detail::limb_parts(whole, shift);
      for (const auto [limb, amount] : parts.items)
        error.add(-__int128_t{amount}, shape.least + 32 * limb);
      REQUIRE_MESSAGE(error.is_zero(), "wrong digits");

      // A sum has room for 2^41 of the greatest value.
      if (std::fabs(sum.rounded({64, shape.least, 2000})) > std::ldexp(1.0L, shape.overflow + 41))
        continue;
      total<Wide> words{};
      deposit(words, each);
      const auto check = [&](auto zero) {
        using narrow = decltype(zero);
        check_rounding<narrow, Wide>(words, sum);
        const auto direct = detail::from_bits<narrow>(detail::nearest<narrow>(each));
        const long double expected = sum.rounded(test::shape_of<narrow>);
        REQUIRE_MESSAGE(is_value(direct, expected), "rounded directly to ", test::describe(direct),
                        ", expected ", expected);
      };
      (check(Wide{}), ..., check(Narrow{}));
    }
  }
}

/// Three neighbouring limbs, each at every extreme of its range, and of a digit's.
template <class T>
void check_carries() {
  constexpr std::int64_t digit = std::int64_t{1} << 31U;
  const std::int64_t extremes[] = {0,      1,          -1,        digit - 1, digit,
                                   -digit, -digit - 1, 2 * digit, INT64_MAX, INT64_MIN};
  constexpr int limbs = detail::exact_format<T>::limbs;
  for (int first = 0; first < limbs; ++first) {
    for (int choice = 0; choice < 1000; ++choice) {
      total<T> words{};
      test::big_sum sum;
      for (int k = first, rest = choice; k < std::min(first + 3, limbs); ++k, rest /= 10) {
        words[k] = extremes[rest % 10] / (k == limbs - 1 ? 2 : 1);  // the top has nowhere to carry
        sum.add(words[k], test::shape_of<T>.least + 32 * k);
      }
      INFO("from limb ", first, ", choice ", choice);
      check_rounding<T, T>(words, sum);
    }
  }
}

/// Every two terms into every output, through the limbs and, where they fit, in registers.
template <class T>
void check_every_sum() {
  using term = exact_term<T>;
  const auto values =
      test::tabulate<T>(256, [](std::size_t i) { return T{static_cast<std::uint8_t>(i)}; });
  const auto exact = test::tabulate<double>(256, [&](std::size_t i) { return values[i]; });
  for (const T a : values) {
    for (const T b : values) {
      if (b.bits > a.bits) break;
      total<T> words{};
      deposit(words, term::of(a));
      deposit(words, term::of(b));
      const double terms[] = {exact[a.bits], exact[b.bits]};
      for (const T start : values) {
        const long double expected = test::exact_sum(exact[start.bits], terms, T::shape);
        T out = start;
        detail::exact_accumulator<T>{}.finish({words.data(), 1}, out);
        term sum = term::of(a);
        const bool fits = sum.absorb(term::of(b)) && sum.whole != 0 && sum.absorb(term::of(start));
        const T direct = fits ? detail::from_bits<T>(detail::nearest<T>(sum)) : out;
        REQUIRE_MESSAGE((is_value(out, expected) && is_value(direct, expected)), exact[start.bits],
                        " + ", terms[0], " + ", terms[1], " gave ", exact[out.bits], " and ",
                        exact[direct.bits], ", expected ", expected);
      }
    }
  }
}

/// Every value of `Narrow` goes into a sum of `Wide`s, and comes back.
template <class Narrow, class Wide>
void check_round_trip() {
  for (unsigned bits = 1; bits < 65536; ++bits) {
    const auto value = detail::from_bits<Narrow>(bits);
    total<Wide> words{};
    deposit(words, exact_term<Wide>::of(value));
    Wide wide = 0;
    auto back = detail::from_bits<Narrow>(0);
    detail::exact_accumulator<Wide>{}.finish({words.data(), 1}, wide);
    detail::exact_accumulator<Wide>{}.finish({words.data(), 1}, back);
    const double expected = static_cast<double>(value) + 0.0;
    REQUIRE_MESSAGE((is_value(wide, expected) && is_value(back, expected)), test::describe(value),
                    " gave ", test::describe(wide), " and ", test::describe(back));
  }
}

}  // namespace

CPU_TEST("absorb is right for every pair of terms, with an integer of one byte") {
  using term = exact_term<tiny<3>, std::int8_t>;
  std::vector<term> all;
  for (int shift = 0; shift <= term::zero().shift; ++shift) {
    for (int whole = -32; whole < 32; ++whole)
      all.push_back({static_cast<std::int8_t>(whole), shift});
  }
  for (const term& first : all) {
    for (const term& second : all) check_absorb(first, second);
  }
}

CPU_TEST("every sum of three tiny floats is rounded once") {
  check_every_sum<tiny<3>>();
  check_every_sum<tiny<1>>();  // its range spans two limbs
}

CPU_TEST("absorb is right at every gap and headroom") {
  check_gaps<__half>();
  check_gaps<__nv_bfloat16>();
  check_gaps<float>();
  check_gaps<double>();
}

CPU_TEST("digits and rounding are right at every boundary and place") {
  check_digits<__half>();
  check_digits<__nv_bfloat16>();
  check_digits<float, __half, __nv_bfloat16, tiny<1>>();
  check_digits<double, float, __half>();
}

CPU_TEST("carries are right from the fullest limbs") {
  check_carries<__half>();
  check_carries<float>();
  check_carries<double>();
}

CPU_TEST("every half and bf16 passes through the wider formats unchanged") {
  check_round_trip<__half, float>();
  check_round_trip<__nv_bfloat16, float>();
  check_round_trip<__nv_bfloat16, double>();
}
