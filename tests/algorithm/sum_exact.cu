#include <algorithm>
#include <complex>
#include <limits>

#include "support/exact_reference.hpp"
#include "support/gpu_tools.hpp"

namespace {

template <class T>
std::vector<T> one_value(long double value) {
  return {static_cast<T>(static_cast<double>(value))};
}

/// Terms that nearly cancel in pairs, far apart, at sizes over `binades`.
template <class T>
std::vector<T> ill_conditioned(std::size_t count, int binades, unsigned seed) {
  auto all = test::normal_values<T>(count, seed);
  std::mt19937 random(seed);
  for (std::size_t i = 0; i + 3 < count / 2; ++i) {
    all[i] = std::ldexp(all[i], static_cast<int>(random() % binades) - binades / 2);
    all[count - 1 - i] = -all[i];
  }
  return all;
}

template <class T, class Executor>
void check_total(const Executor& ex, const std::vector<T>& a, const std::vector<T>& b) {
  CAPTURE(a.size());
  // The arrays are out of step with each other, and with their packs.
  const auto shifted = [&](std::vector<T> items, std::size_t by) {
    items.insert(items.begin(), by, NAN);
    return test::put(ex, items);
  };
  auto x = shifted(a, 1);
  auto y = shifted(b, 2);
  CHECK_SAME({cuprim::sum_exact(ex, test::part(x, 1, a.size()))},
             one_value<T>(test::exact_sum(0, a, test::shape_of<T>)));
  CHECK_SAME({cuprim::dot_exact(ex, test::part(x, 1, a.size()), test::part(y, 2, b.size()))},
             one_value<T>(test::exact_dot(a, b, test::shape_of<T>)));
}

template <class T, class Executor>
void check_totals(const Executor& ex) {
  using limits = std::numeric_limits<T>;
  for (const std::size_t count : {0, 1, 7, 1024, 16'384, 16'385, 300'001}) {
    const auto weights = ill_conditioned<T>(count, 4, 2);
    const auto sizes = test::tabulate<T>(count, [&](auto i) { return std::fabs(weights[i]); });
    check_total(ex, test::normal_values<T>(count), weights);
    check_total(ex, ill_conditioned<T>(count, 60, 3), sizes);
    check_total(ex, ill_conditioned<T>(count, 2 * limits::max_exponent - 8, 4), sizes);
    check_total(ex, test::any_finite<T>(count, 5), test::any_finite<T>(count, 6));
    check_total(ex, std::vector<T>(count, limits::denorm_min()),
                std::vector<T>(count, limits::max()));
  }
  const T most = limits::max();
  const T infinity = limits::infinity();
  check_total<T>(ex, {most, most, -most, -0.0}, {most, -most, limits::denorm_min(), 5});
  check_total<T>(ex, {-0.0, -0.0}, {1, 1});
  check_total<T>(ex, {infinity, 1}, {-2, 3});
  check_total<T>(ex, {infinity, 1}, {0, 3});
  check_total<T>(ex, {infinity, -infinity}, {1, -1});
  check_total<T>(ex, {1, NAN}, {1, 1});
}

/// Great terms that cancel, and one that lies `gap` places below them: only it may be left.
template <class T, class Executor>
void check_gaps(const Executor& ex, int top, int widest) {
  constexpr std::size_t count = 40'000;
  const T great = std::ldexp(std::nextafter(T{2}, T{0}), top);
  const std::vector<T> weights(count + 1, std::nextafter(T{1}, T{2}));
  for (int gap = 0; gap <= widest; gap += test::is_gpu<Executor> ? 1 : 16) {
    CAPTURE(gap);
    auto terms = test::tabulate<T>(count, [&](auto i) { return i < count / 2 ? great : -great; });
    const T least = std::ldexp(great, -gap);
    terms.insert(terms.begin() + 211 * gap, least);
    CHECK_SAME({cuprim::sum_exact(ex, test::put(ex, terms))}, std::vector<T>{least});
    CHECK_SAME({cuprim::dot_exact(ex, test::put(ex, terms), test::put(ex, weights))},
               std::vector<T>{least * weights[0]});
  }
}

}  // namespace

EXECUTOR_TEST("a term is kept at any distance below the others") {
  for (const int top : {0, 126}) check_gaps<float>(ex, top, 120);
  for (const int top : {-850, 0, 1022}) check_gaps<double>(ex, top, 170);
}

EXECUTOR_TEST("a long run of one value neither fills a sum nor hides a term that is not finite") {
  using limits = std::numeric_limits<float>;
  constexpr std::size_t table = cuprim::detail::exponent_sums<float>::max_terms;
  auto out = test::put<double>(ex, {0});
  const auto total = [&](const std::vector<float>& terms) {
    cuprim::sum_exact(ex, test::put(ex, terms), out);
    return test::get(out);
  };
  // Every bit of these fractions is set, and a double holds each of their sums exactly.
  for (const float value : {limits::max(), -0x1.fffffep0F, 0x1.fffffcp-127F}) {
    for (const std::size_t count : {table - 1, table, table + 1, 9 * table}) {
      CHECK_SAME(total(std::vector<float>(count, value)), {static_cast<double>(count) * value});
    }
  }
  for (const float other : {limits::infinity(), -limits::infinity(), limits::quiet_NaN(), 1.0F}) {
    std::vector<float> terms(table, -limits::infinity());
    terms[777] = other;
    const bool is_absorbed = other < limits::infinity();
    CHECK_SAME(total(terms), {is_absorbed ? -limits::infinity() : limits::quiet_NaN()});
  }
}

ALGORITHM_TEST("sums and dot products are those of big integers") {
  check_totals<float>(ex);
  check_totals<double>(ex);
}

ALGORITHM_TEST("products are exact over the whole range") {
  const auto dot = [&](const std::vector<double>& a, const std::vector<double>& b) {
    return cuprim::dot_exact(ex, test::put(ex, a), test::put(ex, b));
  };
  CHECK(dot({1e200, 1e200, 1}, {1e200, -1e200, 1}) == 1);
  // A product far below the least double breaks a tie.
  CHECK(dot({1, 0x1p-53, 0x1p-1074}, {1, 1, 0x1p-1074}) == 1 + 0x1p-52);
  CHECK(dot({1, 0x1p-53, 0x1p-1074}, {1, 1, -0x1p-1074}) == 1);
  CHECK(dot({1 + 0x1p-52, -1}, {1 - 0x1p-52, 1}) == -0x1p-104);
}

EXECUTOR_TEST("a total is rounded once, to the type of its output") {
  const auto terms = test::put<double>(ex, {1, 0x1p-24, 0x1p-200});
  auto out = test::put<float>(ex, {7});
  cuprim::sum_exact(ex, terms, out);
  CHECK_SAME(test::get(out), {1 + 0x1p-23F});

  const auto halves = test::put(ex, std::vector<__half>(70'000, 65504));
  cuprim::sum_exact(ex, halves, out);
  CHECK_SAME(test::get(out), {static_cast<float>(70'000 * 65504.0)});

  using complex = std::complex<float>;
  CHECK(cuprim::sum_exact(ex, test::put<complex>(ex, {{1e30F, 2}, {3, -1e9F}, {-1e30F, 1e9F}})) ==
        complex(3, 2));
}

ALGORITHM_TEST("a total refuses sizes that disagree, and an output among its inputs") {
  auto three = test::put<float>(ex, {1, 2, 3});
  const auto says = [](auto call) { return test::message_of<cuprim::argument_error>(call); };
  CHECK_CONTAINS(says([&] { cuprim::sum_exact(ex, three, test::put<float>(ex, {0, 0})); }),
                 "the output has 2");
  CHECK_CONTAINS(says([&] { cuprim::sum_exact(ex, three, test::part(three, 2, 1)); }), "overlaps");
  CHECK_CONTAINS(says([&] { return cuprim::dot_exact(ex, three, test::part(three, 0, 2)); }),
                 "sizes disagree");
  CHECK_SAME(test::get(three), {1, 2, 3});
}

ALGORITHM_TEST("exact sums of one bin leave out an invalid index, and report it") {
  const auto values = test::normal_values<float>(200'003);
  std::vector<int> indices(values.size());
  auto kept = values;
  indices[150'001] = 1;
  kept[150'001] = 0;
  cuprim::exact_sums<float> sums(ex, 1);
  const auto add = [&] {
    sums.add(test::put(ex, indices), test::put(ex, values));
    ex.sync();
  };
  CHECK_CONTAINS(test::message_of<cuprim::index_error>(add), "index 1 at position 150001");
  auto out = test::put<double>(ex, {0});
  sums.round_to(out);
  CHECK_SAME(test::get(out), one_value<double>(test::exact_sum(0, kept, test::shape_of<double>)));
}

GPU_TEST("a total with an output replays from a graph, and one that waits says that it cannot") {
  const cuprim::stream stream;
  const cuprim::gpu gpu{stream};
  const cuprim::device_buffer<float> terms(gpu, 100'000, 0.5F);
  cuprim::device_buffer<float> out(gpu, 1);
  const test::graph work(gpu, [&] {
    CHECK_THROWS_AS(static_cast<void>(cuprim::sum_exact(gpu, terms)), cuprim::argument_error);
    cuprim::dot_exact(gpu, terms, terms, out);
  });
  work.replay();
  work.replay();
  CHECK_SAME(out.to_host(), {25'000});
}
