// Draws a problem: an algorithm, a shape, a pattern of indices and a kind of values.
#include <algorithm>
#include <cmath>
#include <sstream>

#include "differential/problem.hpp"
#include "support/kinds.hpp"

namespace differential {

std::vector<variant>& variants() {
  static std::vector<variant> all;
  return all;
}

variant_list::variant_list(std::initializer_list<variant> added) noexcept {
  variants().insert(variants().end(), added);
  std::sort(variants().begin(), variants().end(),
            [](const variant& a, const variant& b) { return a.name < b.name; });
}

namespace {

enum class style {
  quarters,
  realistic,
  normal,
  constant,
  cancelling,
  whole_range,
  ties,
  outlier,
  extremes,
  count
};

template <class Kind>
Kind any(dice& random) {
  return static_cast<Kind>(random.below(static_cast<std::size_t>(Kind::count)));
}

std::vector<number> draw_bins(dice& random, pattern kind, std::size_t count, std::size_t bins,
                              bool may_stray) {
  std::vector<number> all(count);
  std::size_t run = 0;
  const std::size_t length = may_stray ? random.size(1, 12) : 100;
  const auto next = [&](pattern here, std::size_t i) {
    switch (here) {
      case pattern::skewed:
        return (random.size(0, std::log2(bins + 1)) - 1) * 40503 % bins;
      case pattern::sorted:
        return i * bins / count;
      case pattern::runs:
        return random.one_in(length) ? run = random.below(bins) : run;
      case pattern::two_hot:
        return random.below(2) * (bins - 1);
      case pattern::clustered:
        return (i / 3000 * 1'000'003 + random.below(length)) % bins;
      case pattern::nearly_sorted:
        return (i * bins / count + random.below(64)) % bins;
      case pattern::cyclic:
        return i % bins;
      case pattern::interleaved:
        return (i * bins / count / 2 + i % 2 * (bins / 2)) % bins;
      default:
        return random.below(bins);
    }
  };
  // Some share of another pattern brings the indices near the limits between strategies.
  const auto noise = any<pattern>(random);
  const double noisy_share = !may_stray || random.one_in(2) ? 0 : random.unit() * random.unit();
  for (std::size_t i = 0; i < count; ++i) {
    // A mixture gives different blocks different patterns, and so different strategies.
    const pattern usual = kind == pattern::mixed ? static_cast<pattern>(i * 8 / count) : kind;
    all[i] = next(noisy_share != 0 && random.unit() < noisy_share ? noise : usual, i);
  }
  return all;
}

/// Makes none, one, some or most of the indices invalid, as far as their type allows.
void spoil(dice& random, problem& task, bool may_stray) {
  const number_type& type = *task.algorithm->index;
  const auto percent = !may_stray
                           ? random.below(2)
                           : random.among<std::size_t>({0, 0, 0, 1, 2 + random.below(20), 90});
  const auto invalid = [&] {
    const number bins = task.bins;
    const number index =
        type.stored(random.among<number>({type.is_float ? bins + 1 : bins, -1, type.lowest,
                                          type.highest, type.is_float ? NAN : 0x1p32L + 1}));
    return task.is_valid(index) ? type.highest : index;
  };
  if (percent == 1 && !task.indices.empty())
    task.indices[random.below(task.indices.size())] = invalid();
  for (number& index : task.indices) {
    if (percent > 1 && random.below(100) < percent) index = invalid();
  }
}

std::size_t fullest_bin(const problem& task) {
  std::vector<std::size_t> counts(task.bins);
  for (const number index : task.indices) {
    if (task.is_valid(index)) ++counts[static_cast<std::size_t>(index)];
  }
  return *std::max_element(counts.begin(), counts.end());
}

/// `result` is the type that sums will be rounded to.
std::vector<number> draw_values(dice& random, style kind, std::size_t count, std::size_t step,
                                const number_type& type, const number_type& result) {
  const int precision = type.is_float ? type.shape.precision : static_cast<int>(8 * type.bytes) - 1;
  const int least = type.is_float ? type.shape.least : 0;
  const int overflow = type.is_float ? type.shape.overflow : precision;
  const auto sign = [&] { return random.one_in(2) ? 1 : -1; };
  const auto exponent = [&] { return least + static_cast<int>(random.below(overflow - least)); };
  const auto anything = [&] {
    return sign() * std::ldexp(static_cast<number>(random.bits() | 1ULL << 63U), exponent() - 64);
  };
  const auto usual =
      kind == style::realistic ? test::value_kinds[random.below(5)] : test::value_kind::normal;
  // The more quarters there are, the smaller they must be for their sums to stay exact.
  const std::size_t most_quarters = count > 1'000'000 ? 2 : 16;
  const auto last_place = [&](number x, int bits) {
    return std::ldexp(1.0L, std::max(std::ilogb(x) - bits + 1, least));
  };
  const number scale = std::ldexp(
      1.0L, random.one_in(2) ? exponent() - 1 : std::min(overflow - 3, type.is_float ? 0 : 64));
  const std::size_t rarity = random.among<std::size_t>({1, 1, 30, count + 1});

  std::vector<number> all(count);
  for (std::size_t i = 0; i < count; ++i) {
    // Terms that belong together stand `step` apart, which is one column of three rows.
    const std::size_t turn = i / step % 3;
    const number first = all[i - turn * step];
    number x = 0;
    if (kind == style::quarters) {
      x = sign() * static_cast<number>(1 + random.below(most_quarters)) / (type.is_float ? 4 : 1);
    } else if (kind == style::constant) {
      x = 100.1L;
    } else if (kind == style::whole_range) {
      x = anything();
    } else if (kind == style::extremes) {
      x = random.among<number>(
          {type.lowest, type.highest, type.highest, 0, -0.0L, sign() * std::ldexp(1.0L, least)});
    } else if (kind == style::realistic || kind == style::normal || kind == style::outlier) {
      x = test::value_of_kind(usual, [&] { return random.unit(); }) * (type.is_float ? 1 : 20);
    } else if (turn == 0) {
      if (i < step || random.one_in(rarity))
        x = sign() * scale * (random.one_in(2) ? 1 : 1 + random.unit());
    } else if (first != 0 && turn == 2) {
      x = random.one_in(4) ? 0
                           : sign() * std::ldexp(1 + random.unit(),
                                                 least + static_cast<int>(random.below(std::max(
                                                             std::ilogb(first) - least, 1))));
    } else if (first != 0 && kind == style::cancelling) {
      x = sign() * last_place(first, precision) - first;
    } else if (first != 0) {
      x = sign() * last_place(first, (result.is_float ? result.shape.precision : precision) + 1);
    }
    all[i] = type.stored(x);
  }
  if (kind == style::outlier && count != 0) {
    const number odd =
        type.is_float ? random.among<number>({HUGE_VALL, -HUGE_VALL, NAN}) : type.lowest;
    all[random.below(count)] = type.stored(random.among({odd, type.highest, anything()}));
  }
  return all;
}

}  // namespace

outline draw_outline(dice& random, double max_bits) {
  const variant& algorithm = variants()[random.below(variants().size())];
  std::size_t width = algorithm.shape == items::triples ? 3 : 1;
  if (algorithm.shape == items::rows)
    width = random.one_in(2) ? random.size(0, 8) : std::size_t{2} << random.below(5);
  // Most cases are small, so that there are many of them.
  const double count_bits = random.one_in(12) ? max_bits : max_bits - random.among({3, 6, 9});
  const std::size_t count =
      random.one_in(50)
          ? 0
          : std::max<std::size_t>(
                random.size(random.one_in(2) ? 0 : count_bits - 2, count_bits) / width, 1);
  const double bin_bits =
      std::min(count_bits + 2, algorithm.kind == effect::fresh_exact_sum ? 18.0 : 21.0);
  const std::size_t bins = std::max<std::size_t>(random.size(0, bin_bits) / width, 1);
  return {&algorithm, any<pattern>(random), count, (algorithm.forms & total) != 0 ? 1 : bins,
          width};
}

problem draw_problem(dice& random, const outline& shape, bool may_stray) {
  const variant& algorithm = *shape.algorithm;
  const std::size_t count = shape.count;
  const pattern indices = shape.indices;
  const auto stride = [&] {
    const bool may_pad = algorithm.shape == items::rows && may_stray;
    return shape.width + (may_pad ? random.among<std::size_t>({0, 0, 0, 1, 4}) : 0);
  };
  problem task{&algorithm, shape.bins, shape.width, stride(), stride(), {}, {},
               {},         {},         {},          {},       {},       {}};
  const bool is_total = (algorithm.forms & total) != 0;
  auto values = random.one_in(may_stray ? 4 : 2) ? style::realistic : any<style>(random);
  task.indices = draw_bins(random, indices, count,
                           std::min<number>(task.bins, algorithm.index->highest + 1), may_stray);
  if (may_stray && (values == style::cancelling || values == style::ties)) {
    for (std::size_t i = 0; i < count; ++i) task.indices[i] = task.indices[i - i % 3];
  }
  if (algorithm.index->is_float) {
    for (number& sample : task.indices) sample += random.below(4) / 4.0L;
  }
  if (!is_total) spoil(random, task, may_stray);

  // The tolerance for rounding would hide a term that a crowded bin had lost.
  task.is_crowded_sum =
      algorithm.kind == effect::sum && algorithm.value->is_float && fullest_bin(task) > 500;
  if (task.is_crowded_sum) values = style::quarters;

  // The last row has no padding.
  const auto extent = [&](std::size_t rows, std::size_t pitch) {
    return rows == 0 ? 0 : (rows - 1) * pitch + task.width;
  };
  const bool gathers = algorithm.kind == effect::gather || algorithm.kind == effect::row_dots;
  task.values = draw_values(random, values, extent(gathers ? task.bins : count, task.value_stride),
                            task.value_stride, *algorithm.value, *algorithm.out);
  const std::size_t out_size =
      extent(gathers || algorithm.kind == effect::softmax ? count : task.bins, task.out_stride);
  task.start = random.one_in(2) ? std::vector<number>(out_size)
                                : draw_values(random, random.one_in(2) ? style::quarters : values,
                                              out_size, 1, *algorithm.out, *algorithm.out);

  put_in_form(random, task);

  std::ostringstream text;
  text << algorithm.name << ": " << count << " into " << task.bins << " bins, width " << task.width
       << ", strides " << task.value_stride << " and " << task.out_stride << ", pattern "
       << static_cast<int>(indices) << ", values " << static_cast<int>(values);
  task.description = text.str();
  return task;
}

}  // namespace differential
