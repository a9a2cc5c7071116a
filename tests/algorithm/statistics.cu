// Means, variances, logsumexps and softmaxes are right, and depend only on the values in their bin.
#include <cfloat>
#include <numeric>

#include "support/exact_reference.hpp"
#include "support/planning.hpp"
#include "support/true_statistics.hpp"

namespace statistics_test {
namespace {

constexpr int untouched = 7;

template <class Value>
using bin_list = std::vector<std::vector<Value>>;

template <class Out>
struct results {
  std::vector<Out> means;
  std::vector<Out> variances;
  std::vector<Out> logsumexps;
  std::vector<Out> softmaxes;  // none on `staged`
};

/// `shape` makes rows of a range, or leaves it as it is.
template <class Out, class Executor, class Where, class Value, class Shape>
results<Out> run_all(const Executor& ex, const Where& where, std::size_t cells,
                     const std::vector<Value>& values, Shape shape) {
  namespace agg = cuprim::agg;
  const auto in = test::put(ex, values);
  const auto blank = [&](std::size_t size) {
    return test::put(ex, std::vector<Out>(size, untouched));
  };
  auto means = blank(cells);
  auto variances = blank(cells);
  auto logsumexps = blank(cells);
  cuprim::aggregate(ex, where, agg::mean(shape(in), shape(means)),
                    agg::variance(shape(in), shape(variances)),
                    agg::logsumexp(shape(in), shape(logsumexps)));
  results<Out> all{test::get(means), test::get(variances), test::get(logsumexps), {}};
  if constexpr (!std::is_same_v<Executor, cuprim::staged>) {
    auto shares = blank(values.size());
    cuprim::scatter_softmax(ex, where, shape(means).size(), shape(in), shape(shares));
    all.softmaxes = test::get(shares);
  }
  return all;
}

struct as_elements {
  template <class Range>
  Range& operator()(Range& range) const {
    return range;  // NOLINT(bugprone-return-const-ref-from-parameter): no temporary binds to it
  }
};

struct as_rows {
  std::size_t width;

  template <class Range>
  auto operator()(Range& range) const {
    return cuprim::rows(range, width);
  }
};

/// Bins laid end to end.
template <class Value>
struct sorted_items {
  std::vector<int> offsets{0};
  std::vector<int> indices;
  std::vector<Value> values;

  explicit sorted_items(const bin_list<Value>& bins) {
    for (const auto& bin : bins) {
      indices.insert(indices.end(), bin.size(), static_cast<int>(offsets.size() - 1));
      values.insert(values.end(), bin.begin(), bin.end());
      offsets.push_back(static_cast<int>(values.size()));
    }
  }

  [[nodiscard]] std::size_t bins() const { return offsets.size() - 1; }

  /// What every other way must give.
  template <class Out>
  [[nodiscard]] results<Out> on_one_thread() const {
    return run_all<Out>(cuprim::cpu{1}, cuprim::segments(offsets), bins(), values, as_elements{});
  }
};

template <class Out>
bool is_within(Out got, test::bounded truth) {
  if (std::isnan(truth.value) || std::isnan(got)) return std::isnan(truth.value) && std::isnan(got);
  if (std::isinf(got))
    return std::copysign(1.0L, got) * truth.value + truth.tolerance >
           std::numeric_limits<Out>::max();
  return std::fabs(got - truth.value) <= truth.tolerance;
}

template <class Out, class Value>
void check_against_truth(const bin_list<Value>& bins) {
  const sorted_items<Value> items(bins);
  const auto got = items.template on_one_thread<Out>();
  constexpr test::float_shape shape = test::shape_of<Out>;
  for (std::size_t b = 0; b < bins.size(); ++b) {
    INFO("bin ", b, " of ", bins[b].size(), " values");
    if (bins[b].empty()) {
      CHECK((got.means[b] == untouched && got.variances[b] == untouched &&
             got.logsumexps[b] == untouched));
      continue;
    }
    const std::vector<long double> values(bins[b].begin(), bins[b].end());
    const test::true_statistics truth(values);
    CHECK(is_within(got.means[b], {truth.mean(shape)}));
    CHECK(is_within(got.variances[b], truth.variance(shape, 0)));
    CHECK(is_within(got.logsumexps[b], truth.logsumexp(shape)));
    const auto shares = truth.softmax(shape);
    CHECK(std::equal(shares.begin(), shares.end(), got.softmaxes.begin() + items.offsets[b],
                     [](test::bounded share, Out item) { return is_within(item, share); }));
  }
}

template <class Out>
void check_same(const results<Out>& got, const results<Out>& expected) {
  CHECK_SAME(got.means, expected.means);
  CHECK_SAME(got.variances, expected.variances);
  CHECK_SAME(got.logsumexps, expected.logsumexps);
  if (!got.softmaxes.empty()) CHECK_SAME(got.softmaxes, expected.softmaxes);
}

/// Row i of the result is row `order[i]` of `items`, in `width` columns.
template <class T>
std::vector<T> reordered(const std::vector<T>& items, const std::vector<int>& order,
                         std::size_t width) {
  return test::tabulate<T>(order.size() * width,
                           [&](std::size_t i) { return items[order[i / width]]; });
}

std::vector<int> in_order(std::size_t count) {
  return test::tabulate<int>(count, [](std::size_t i) { return i; });
}

/// Of segments, and by shuffled indices, with `more_bins` after the others that stay empty.
template <class Out, class Executor, class Value, class Shape = as_elements>
void check_same_bits(const Executor& ex, const bin_list<Value>& bins, std::size_t more_bins = 0,
                     Shape shape = {}, std::size_t width = 1) {
  sorted_items<Value> items(bins);
  const std::size_t used = items.bins();
  items.offsets.resize(items.offsets.size() + more_bins, items.offsets.back());
  const auto alone = sorted_items<Value>(bins).template on_one_thread<Out>();
  const auto expected_in = [&](const std::vector<int>& order) {
    const auto of_bins = [&](const std::vector<Out>& all) {
      auto cells = reordered(all, in_order(used), width);
      cells.resize(items.bins() * width, untouched);
      return cells;
    };
    return results<Out>{of_bins(alone.means), of_bins(alone.variances), of_bins(alone.logsumexps),
                        reordered(alone.softmaxes, order, width)};
  };

  std::vector<int> order = in_order(items.values.size());
  if constexpr (!std::is_same_v<Executor, cuprim::staged>) {
    INFO("of segments");
    const auto offsets = test::put(ex, items.offsets);
    check_same(run_all<Out>(ex, cuprim::segments(offsets), items.bins() * width,
                            reordered(items.values, order, width), shape),
               expected_in(order));
  }
  std::shuffle(order.begin(), order.end(), std::mt19937(1));
  check_same(run_all<Out>(ex, test::put(ex, reordered(items.indices, order, 1)),
                          items.bins() * width, reordered(items.values, order, width), shape),
             expected_in(order));
}

/// Some fit a lane, some a tile, and some are cut into pieces.
constexpr std::size_t lengths[] = {1, 2, 0, 3, 4, 7, 32, 33, 100, 256, 257, 1024, 1025, 9000};

/// The five kinds of values, by themselves and far from zero.
template <class T>
bin_list<T> realistic_bins() {
  bin_list<T> bins;
  for (const test::value_kind kind : test::value_kinds) {
    for (const std::size_t length : lengths) {
      for (const T offset : {T{0}, T{1000}, -1 / std::numeric_limits<T>::epsilon()}) {
        bins.push_back(test::values_of<T>(kind, length));
        for (T& value : bins.back()) value += offset;
      }
    }
  }
  bins.push_back(test::values_of<T>(test::value_kind::product, 150'000));
  return bins;
}

/// The ends of the range, deep cancellation, and what is not finite.
template <class T>
bin_list<T> hostile_bins() {
  using limits = std::numeric_limits<T>;
  constexpr T most = limits::max();
  constexpr T tiny = limits::denorm_min();
  constexpr T inf = limits::infinity();
  const T root = std::sqrt(most);
  bin_list<T> bins{{most, most},
                   {most, -most},
                   {0, 2 * root, root},
                   {most, 1, -most},
                   {tiny, 0},
                   {-tiny, 0, 0},
                   {tiny, 2 * tiny},
                   {-0.0F, -0.0F},
                   {0, -0.0F},
                   {0, -40},
                   {0, -15},
                   {0, inf},
                   {-inf, -inf},
                   {-inf, 3},
                   {inf, -inf},
                   {1, -limits::quiet_NaN(), inf}};
  std::mt19937 random(1);
  for (int exponent = limits::min_exponent - limits::digits; exponent < limits::max_exponent - 1;
       exponent += sizeof(T) == 4 ? 1 : 5) {
    // Neighbours, one value among zeros, and one among its neighbours, at every scale.
    const T x = std::ldexp(1 + static_cast<T>(random() % 3) / 3, exponent);
    const T below = std::nextafter(x, T{0});
    bins.push_back({x, below, x});
    bins.emplace_back(1 + random() % 70, 0).push_back(-x);
    bins.emplace_back(1 + random() % 70, x).push_back(below);
  }
  for (const std::size_t length : lengths) {
    bins.push_back(test::any_finite<T>(length, length));
    bins.emplace_back(length, T{1} / 3);
    bins.emplace_back(length, std::log(limits::min()) - 5).push_back(0);
    bins.emplace_back(length, 1).push_back(4 * root);
    bins.emplace_back(length, 1).push_back(limits::quiet_NaN());
    // Only the last is left of the sum.
    std::vector<T> cancelling = test::any_finite<T>(length);
    for (std::size_t i = 0; i < length; ++i) cancelling.push_back(-cancelling[i]);
    bins.emplace_back(cancelling).push_back(limits::min());
  }
  return bins;
}

bin_list<std::int64_t> integer_bins() {
  constexpr std::int64_t time = 1'700'000'000'000'000'000;
  bin_list<std::int64_t> bins{
      {1LL << 53U, (1LL << 53U) + 1}, {time, time + 100, time + 200, time + 300},
      {INT64_MIN, INT64_MAX},         {INT64_MAX, INT64_MAX},
      {INT64_MIN, INT64_MIN + 1},     {-1, 0, 0}};
  std::mt19937_64 random(1);
  for (const std::size_t length : lengths) {
    bins.push_back(test::tabulate<std::int64_t>(length, [&](std::size_t) { return random(); }));
    bins.push_back(
        test::tabulate<std::int64_t>(length, [&](std::size_t) { return time + random() % 30; }));
    bins.emplace_back(length, -time).push_back(1 - time);
  }
  return bins;
}

}  // namespace

CPU_TEST("statistics are as close to the truth as the manual says") {
  check_against_truth<float>(realistic_bins<float>());
  check_against_truth<float>(hostile_bins<float>());
  check_against_truth<double>(realistic_bins<double>());
  check_against_truth<double>(hostile_bins<double>());
  check_against_truth<double>(integer_bins());
  check_against_truth<float>(integer_bins());
  check_against_truth<double>(hostile_bins<float>());
  check_against_truth<float>(hostile_bins<double>());
}

ALGORITHM_TEST(
    "statistics have the same bits in any order, on any executor, whatever the other bins hold") {
  check_same_bits<float>(ex, realistic_bins<float>());
  check_same_bits<float>(ex, hostile_bins<float>(), 30'000);
  check_same_bits<double>(ex, realistic_bins<double>());
  check_same_bits<double>(ex, hostile_bins<double>(), 30'000);
  check_same_bits<double>(ex, integer_bins());
  // Few values for many bins, which a hash table then holds.
  check_same_bits<float>(ex, bin_list<float>{{1, 2, 4}, {}, {0, -15}}, 100'000);
}

EXECUTOR_TEST("a statistic of rows has the bits of that of each column") {
  for (const std::size_t width : {3, 8, 70}) {
    CAPTURE(width);
    check_same_bits<float>(ex, hostile_bins<float>(), 0, as_rows{width}, width);
  }
}

ALGORITHM_TEST("statistics that once went wrong") {
  const auto of_one_bin = [&](auto out, const auto& values) {
    return run_all<decltype(out)>(ex, test::put(ex, std::vector<int>(values.size())), 1, values,
                                  as_elements{});
  };
  constexpr std::int64_t time = 1'700'000'000'000'000'000;
  using whole = std::vector<std::int64_t>;
  using real = std::vector<double>;
  CHECK(of_one_bin(0.0, whole{1LL << 53U, (1LL << 53U) + 1}).variances[0] == 0.25);
  CHECK(of_one_bin(0.0, whole{time, time + 100, time + 200, time + 300}).variances[0] == 12500);
  CHECK(
      of_one_bin(0.0, test::tabulate<double>(
                          1 << 18, [](std::size_t i) { return 1e15 + static_cast<double>(i % 4); }))
          .variances[0] == 1.25);
  CHECK(of_one_bin(0.0, real{1e308, 1e308}).variances[0] == 0);
  CHECK(of_one_bin(0.0, real{0, 2e154, 1e154}).variances[0] / 1e308 == doctest::Approx(2.0 / 3));
  CHECK(of_one_bin(0.0, real{1e308, -1e308}).variances[0] == HUGE_VAL);
  CHECK(of_one_bin(0.0, real{0, -40}).logsumexps[0] * 1e18 == doctest::Approx(4.248354));
  CHECK(of_one_bin(0.0F, std::vector<float>{0, -15}).logsumexps[0] * 1e7 ==
        doctest::Approx(3.059023));
  for (const double share : of_one_bin(0.0, real{0, HUGE_VAL}).softmaxes) CHECK(std::isnan(share));
}

CPU_TEST("a variance loses no digits to underflow, however many degrees of freedom it gives up") {
  std::vector<float> values(1000, 0x1.8p-75F);
  for (std::size_t i = 0; i < values.size(); i += 2) values[i] = -values[i];
  std::vector<float> out(1);
  cuprim::aggregate(cuprim::cpu{1}, std::vector<int>(1000),
                    cuprim::agg::variance(values, out, 999));
  CHECK(out[0] == 1125 * 0x1p-149F);
}

EXECUTOR_TEST("a count beside a statistic adds to its output") {
  auto counts = test::put<int>(ex, {10, 20, 30});
  auto means = test::put<float>(ex, {9, 9, 9});
  cuprim::aggregate(ex, test::put<int>(ex, {2, 0, 2, 3}), cuprim::agg::count(counts),
                    cuprim::agg::mean(test::put<float>(ex, {1, 5, 2, 8}), means),
                    cuprim::skip_invalid);
  CHECK_SAME(test::get(counts), {11, 20, 32});
  CHECK_SAME(test::get(means), {5, 9, 1.5});
}

}  // namespace statistics_test
