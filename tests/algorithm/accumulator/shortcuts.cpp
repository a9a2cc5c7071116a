// The arithmetic that spares exact sums their limbs, at its boundaries, against big integers.
#include <cuprim/algorithm/detail/band/accumulator.hpp>
#include <cuprim/algorithm/detail/total/ladder.hpp>
#include <limits>

#include "support/exact_reference.hpp"

namespace {

namespace detail = cuprim::detail;

template <class Wide>
struct big_sink {
  using wide = Wide;

  test::big_product_sum* sum;
  int* calls;

  template <class Integer>
  void add(Integer whole, int shift) const {
    REQUIRE(shift >= 0);
    sum->add(whole, shift - detail::exact_format<Wide>::point);
    ++*calls;
  }
  void add_infinities(std::int64_t /*seen*/) const { FAIL("a finite sum was not finite"); }
};

/// The numbers with the fewest and the most bits at an exponent.
template <class T>
std::vector<T> edges_at(int exponent) {
  const T power = std::ldexp(T{1}, exponent);
  std::vector<T> all;
  for (const T x :
       {power, std::nextafter(power, T{0}), std::nextafter(power, T{INFINITY}), power * T{0.75}}) {
    if (std::isfinite(x)) all.insert(all.end(), {x, -x});
  }
  return all;
}

template <class T>
void check_band(std::size_t count, int top) {
  const auto places = detail::band<T>::of(count, top);
  const detail::band_splitter<T> splitter(places);
  const int lowest = places.unit(places.words - 1);
  REQUIRE(lowest >= test::shape_of<T>.least);
  for (int exponent = lowest - 2; exponent <= places.top + 1; ++exponent) {
    for (const T value : edges_at<T>(exponent)) {
      INFO(count, " terms below 2^", top, ": ", test::describe(value));
      const auto parts = splitter.split(value);
      const long double units = std::ldexp(static_cast<long double>(value), -lowest);
      const bool fits =
          units == std::trunc(units) && std::fabs(value) < std::ldexp(1.0L, places.top);
      REQUIRE(detail::is_marked(parts[0]) == !fits);
      if (!fits) {
        REQUIRE(test::same_bits(splitter.stray_in(parts), value));
        continue;
      }
      test::big_sum rest;
      rest.add(-static_cast<long double>(value));
      for (int k = 0; k < places.words; ++k) {
        rest.add(parts[k] / 2, places.unit(k));
        REQUIRE(
            static_cast<bool>(static_cast<__int128_t>(std::abs(parts[k])) * count <= INT64_MAX));
      }
      REQUIRE(rest.is_zero());
    }
  }
  for (const T odd : {T{INFINITY}, T{-INFINITY}, T{NAN}})
    CHECK(detail::is_marked(splitter.split(odd)[0]));
}

void take_away(test::big_product_sum& sum, double a, double b) {
  int e = 0;
  int f = 0;
  const auto m = static_cast<__int128_t>(std::ldexp(std::frexp(a, &e), 53));
  const auto n = static_cast<__int128_t>(std::ldexp(std::frexp(b, &f), 53));
  sum.add(-m * n, e + f - 106);
}

/// Returns how many terms reached the sink.
template <class Term>
int check_ladder(const std::vector<Term>& terms) {
  using traits = detail::term_traits<Term>;
  test::big_product_sum rest;
  int calls = 0;
  detail::ladder<Term, big_sink<typename traits::wide>> sum({&rest, &calls});
  for (std::size_t i = 0; i < terms.size(); i += 2)
    sum.add(detail::array<Term, 2>{{terms[i], i + 1 < terms.size() ? terms[i + 1] : Term{}}});
  for (const Term& term : terms) {
    if constexpr (traits::is_product) {
      take_away(rest, term.a, term.b);
    } else {
      take_away(rest, term, 1);
    }
  }
  sum.flush();
  REQUIRE(rest.is_zero());
  return calls;
}

template <class T>
void check_ladders() {
  using pair = detail::factors<T, T>;
  constexpr test::float_shape shape = test::shape_of<T>;
  const T nearly_two = std::nextafter(T{2}, T{0});
  for (int exponent = shape.least; exponent <= shape.overflow; ++exponent) {
    CAPTURE(exponent);
    std::vector<T> terms;
    std::vector<pair> products;
    for (const int gap : {0, 0, 29, 53, 54, 106, 107, 160}) {
      for (const T x : edges_at<T>(exponent - gap)) {
        const T term = terms.size() % 3 == 0 ? x : std::fabs(x);
        terms.push_back(term);
        products.insert(products.end(), {{term, nearly_two}, {term, x}, {0, term}});
      }
    }
    check_ladder(terms);
    check_ladder(products);
  }

  const auto normal = test::normal_values<T>(4096);
  CHECK(check_ladder(normal) <= 2);
  CHECK(check_ladder(test::tabulate<pair>(
            2048, [&](auto i) { return pair{normal[i], normal[i + 2048]}; })) <= 3);
}

}  // namespace

CPU_TEST("a band takes exactly the terms that lie in it, and no sum of those overflows") {
  for (const std::size_t count : {1U, 2U, 4096U, 4097U, (1U << 26U) - 1, 1U << 26U, 1U << 29U}) {
    for (const int top : {-1100, -980, -126, -100, 0, 2, 127, 128, 129, 960, 1027}) {
      check_band<float>(count, top);
      check_band<double>(count, top);
    }
  }
}

CPU_TEST("a ladder loses nothing at any exponent, and keeps ordinary terms to itself") {
  check_ladders<float>();
  check_ladders<double>();
}
