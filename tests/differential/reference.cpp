// What each algorithm must give, worked out one output element at a time.
#include <algorithm>
#include <cmath>
#include <iomanip>
#include <numeric>
#include <sstream>

#include "differential/problem.hpp"
#include "support/true_statistics.hpp"

namespace differential {
namespace {

using terms = std::vector<number>;

/// With no tolerance the bits must match, but for a NaN's and, if `any_zero`, the sign of a zero.
struct expectation {
  number value;
  number tolerance = 0;
  bool any_zero = false;

  [[nodiscard]] bool admits(number got, const number_type& type) const {
    if (std::isinf(tolerance)) return true;
    if (std::isnan(value) || std::isnan(got)) return std::isnan(value) && std::isnan(got);
    if (tolerance == 0)
      return got == value &&
             (any_zero || !type.is_float || std::signbit(got) == std::signbit(value));
    if (std::isinf(got)) return std::copysign(1.0L, got) * value + tolerance > type.highest;
    return std::fabs(got - value) <= tolerance;
  }
};

/// A plain sum that overflows on the way can end as anything.
constexpr expectation unspecified{0, HUGE_VALL};
constexpr test::float_shape unrounded{64, -1100, 2000};

number magnitude(const terms& all) {
  number sum = 0;
  for (const number x : all) sum += std::isfinite(x) ? std::fabs(x) : 0;
  return sum;
}

__int128_t whole_sum(const terms& all) {
  __int128_t sum = 0;
  for (const number x : all) sum += static_cast<__int128_t>(x);
  return sum;
}

/// The most that rounding to `type` changes `x`.
number rounding_of(number x, const number_type& type) {
  return std::ldexp(std::fabs(x), -type.shape.precision) + std::ldexp(1.0L, type.shape.least);
}

expectation plain_sum(const variant& algorithm, number start, terms& all) {
  const number_type& out = *algorithm.out;
  if (!algorithm.value->is_float) {
    all.push_back(start);
    return {out.stored(static_cast<std::uint64_t>(whole_sum(all)))};
  }
  const test::float_shape working =
      out.is_float && out.bytes < 8 ? test::shape_of<float> : test::shape_of<double>;
  const number sum = test::exact_sum(start, all, unrounded);
  all.push_back(start);
  const number size = magnitude(all);
  if (size >= (out.is_float ? std::ldexp(1.0L, working.overflow - 1) : out.highest))
    return unspecified;
  if (!std::isfinite(sum)) return out.is_float ? expectation{sum} : unspecified;
  // Quarters add up with no rounding, in any order, as long as they are few enough.
  const auto is_quarters = [](number x) { return x * 4 == std::trunc(x * 4); };
  if (size <= std::ldexp(1.0L, working.precision - 2) &&
      std::all_of(all.begin(), all.end(), is_quarters)) {
    return {out.stored(sum), 0, true};
  }
  const number flushed = std::ldexp(2.0L, working.least + working.precision);
  const number error = all.size() * (std::ldexp(size, 1 - working.precision) + flushed);
  return {sum, error + (out.is_float ? rounding_of(std::fabs(sum) + error, out) : 1)};
}

expectation within(test::bounded truth) { return {truth.value, truth.tolerance}; }

expectation mean_of(const number_type& out, const terms& all) {
  const test::true_statistics truth(all);
  return {out.is_float ? truth.mean(out.shape)
                       : std::clamp(truth.whole_mean(), out.lowest, out.highest)};
}

/// The first of the greatest or least terms. NaN beats everything, and -0 is less than +0.
std::size_t extreme_of(const terms& all, bool greatest) {
  const auto less = [](number a, number b) {
    return a < b || (a == b && std::signbit(a) && !std::signbit(b));
  };
  std::size_t best = 0;
  for (std::size_t i = 1; i < all.size() && !std::isnan(all[best]); ++i) {
    if (std::isnan(all[i]) || (greatest ? less(all[best], all[i]) : less(all[i], all[best])))
      best = i;
  }
  return best;
}

/// `all` are the terms of one output element, and `positions` where they stood.
expectation expect(const variant& algorithm, number start, terms& all,
                   const std::size_t* positions) {
  const number_type& out = *algorithm.out;
  const effect kind = algorithm.kind;
  if (kind == effect::argmin || kind == effect::argmax) {
    return {all.empty() ? -1
                        : static_cast<number>(positions[extreme_of(all, kind == effect::argmax)])};
  }
  if (kind == effect::fresh_exact_sum) return {test::exact_sum(0, all, out.shape)};
  if (kind == effect::fixed_sum) return {test::fixed_sum(all, fixed_limit, out.shape)};
  if (kind == effect::dot) {
    const auto half = static_cast<std::ptrdiff_t>(all.size() / 2);
    return {test::exact_dot(terms(all.begin(), all.begin() + half),
                            terms(all.end() - half, all.end()), out.shape)};
  }
  if (all.empty()) return {start};
  switch (kind) {
    case effect::sum:
      return plain_sum(algorithm, start, all);
    case effect::exact_sum:
      return {test::exact_sum(start, all, out.shape)};
    case effect::count:
      return {out.stored(start + all.size())};
    case effect::mean:
      return mean_of(out, all);
    case effect::variance:
      // With one degree of freedom taken away.
      return all.size() < 2 ? expectation{start}
                            : within(test::true_statistics(all).variance(out.shape, 1));
    case effect::logsumexp:
      return within(test::true_statistics(all).logsumexp(out.shape));
    case effect::bit_xor:
      return {std::accumulate(all.begin(), all.end(), start, [](number a, number b) -> number {
        return static_cast<std::uint64_t>(a) ^ static_cast<std::uint64_t>(b);
      })};
    case effect::gather:
      return {all[0]};
    default:
      all.push_back(start);
      const number extreme = all[extreme_of(all, kind == effect::max)];
      return {out.is_float ? out.stored(extreme) : std::clamp(extreme, out.lowest, out.highest)};
  }
}

/// The rows of values that go to each row of the output, in order.
struct sources {
  std::vector<std::size_t> offsets;
  std::vector<std::size_t> rows;

  explicit sources(const problem& task) {
    const bool gathers = task.algorithm->kind == effect::gather;
    const auto for_each_valid = [&](auto visit) {
      for (std::size_t i = 0; i < task.indices.size(); ++i) {
        if (!task.is_valid(task.indices[i])) continue;
        const auto bin = static_cast<std::size_t>(task.indices[i]);
        gathers ? visit(bin, i) : visit(i, bin);
      }
    };
    offsets.resize((gathers ? task.indices.size() : task.bins) + 2);
    for_each_valid([&](std::size_t /*from*/, std::size_t to) { ++offsets[to + 2]; });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    rows.resize(offsets.back());
    for_each_valid([&](std::size_t from, std::size_t to) { rows[offsets[to + 1]++] = from; });
  }
};

/// What each element of the output of a softmax must be. Items that have no bin keep theirs.
std::vector<expectation> softmax_of(const problem& task, const sources& from) {
  std::vector<expectation> all(task.start.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i].value = task.start[i];
  for (std::size_t cell = 0; cell < task.bins * task.width; ++cell) {
    const std::size_t* const rows = from.rows.data() + from.offsets[cell / task.width];
    terms column(from.offsets[cell / task.width + 1] - from.offsets[cell / task.width]);
    for (std::size_t k = 0; k < column.size(); ++k)
      column[k] = task.values[rows[k] * task.value_stride + cell % task.width];
    if (column.empty()) continue;
    const auto shares = test::true_statistics(column).softmax(task.algorithm->out->shape);
    for (std::size_t k = 0; k < column.size(); ++k)
      all[rows[k] * task.out_stride + cell % task.width] = within(shares[k]);
  }
  return all;
}

/// The same for `row_dots`, whose rounding is that of a plain sum of the products.
std::vector<expectation> dots_of(const problem& task) {
  std::vector<expectation> all(task.start.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i].value = task.start[i];
  const std::size_t length = task.width / task.heads;
  for (std::size_t dot = 0; dot < task.indices.size() * task.heads; ++dot) {
    const std::size_t i = dot / task.heads;
    if (!task.is_valid(task.indices[i])) continue;
    const number* const row =
        &task.values[static_cast<std::size_t>(task.indices[i]) * task.value_stride];
    terms products(length);
    for (std::size_t j = 0; j < length; ++j) {
      const number product = row[dot % task.heads * length + j] * task.weights[dot * length + j];
      products[j] = task.algorithm->out->bytes == 8 ? static_cast<double>(product)
                                                    : static_cast<float>(product);
    }
    all[i * task.out_stride + dot % task.heads] = plain_sum(*task.algorithm, 0, products);
  }
  return all;
}

}  // namespace

std::string find_fault(const problem& task, const std::vector<number>& out) {
  const sources from(task);
  const effect kind = task.algorithm->kind;
  const bool sets_items = kind == effect::softmax || kind == effect::row_dots;
  const auto of_items = kind == effect::softmax    ? softmax_of(task, from)
                        : kind == effect::row_dots ? dots_of(task)
                                                   : std::vector<expectation>{};
  terms all;
  for (std::size_t i = 0; i < out.size(); ++i) {
    const std::size_t row = i / task.out_stride;
    const std::size_t column = i % task.out_stride;
    expectation expected = sets_items ? of_items[i] : expectation{task.start[i]};
    if (!sets_items && column < task.width) {
      all.clear();
      for (std::size_t k = from.offsets[row]; k < from.offsets[row + 1]; ++k) {
        all.push_back(task.values[from.rows[k] * task.value_stride + column]);
      }
      expected = expect(*task.algorithm, task.start[i], all, from.rows.data() + from.offsets[row]);
    }
    if (expected.admits(out[i], *task.algorithm->out)) continue;
    std::ostringstream text;
    text << std::setprecision(20) << "at position " << i << ": got " << out[i] << ", expected "
         << expected.value << " within " << expected.tolerance << ", from " << task.start[i];
    if (!sets_items) text << " and " << all.size() << " terms";
    return text.str();
  }
  return {};
}

}  // namespace differential
