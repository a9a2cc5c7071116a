// Every algorithm on seeded data, with a serial reference, for tests that must cover them all.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>

#include "support/indices.hpp"
#include "support/test.hpp"

namespace test {

struct trial_shape {
  pattern kind;
  std::size_t count;
  std::size_t bins;
  std::size_t offset = 0;  // of each array in its allocation, and the margin after it
  std::optional<std::size_t> invalid_at = std::nullopt;
};

template <class Executor>
struct trial {
  std::string name;
  bool reports_invalid;
  std::function<void(const Executor&)> run;
  /// How the output and its margins differ from what that many runs make them.
  std::function<std::string(int runs)> difference_after;
};

/// How a trial differs from the usual, as bits. With `on_offsets`, its indices are the offsets of
/// segments. With `rounds`, its results need only be close.
enum trial_form : unsigned { usual = 0, on_offsets = 1, rounds = 2 };

/// `call(executor, indices, values, out)` must do what `reference` does to vectors. Values are
/// small whole numbers, so that their sums have no order.
template <class Index, class Value, class T, unsigned Form = usual, class Executor, class Call,
          class Reference>
trial<Executor> make_trial(const Executor& home, const trial_shape& shape, const char* name,
                           bool reports_invalid, std::size_t value_count, std::size_t out_count,
                           Call call, Reference reference) {
  auto indices = make_indices<Index>(shape.kind, shape.count, shape.bins);
  if constexpr ((Form & on_offsets) != 0) {
    std::vector<Index> offsets(shape.bins + 1);
    for (const Index bin : indices) ++offsets[bin + 1];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    indices = offsets;
  } else if (shape.invalid_at) {
    indices[*shape.invalid_at] = static_cast<Index>(shape.bins + 1);
  }
  const auto values = small_values<Value>(value_count);
  const std::vector<T> start(out_count, static_cast<T>(1));
  const std::size_t offset = shape.offset;
  const auto with_margins = [offset](auto items) {
    const auto margin = static_cast<typename decltype(items)::value_type>(3);
    items.insert(items.begin(), offset, margin);
    items.insert(items.end(), offset, margin);
    return items;
  };
  const auto hold = [&](const auto& items) {
    return std::make_shared<decltype(put(home, items))>(put(home, with_margins(items)));
  };
  const auto keys = hold(indices);
  const auto terms = hold(values);
  const auto out = hold(start);
  return {name, reports_invalid,
          [=](const Executor& ex) {
            call(ex, part(*keys, offset, indices.size()), part(*terms, offset, value_count),
                 part(*out, offset, out_count));
          },
          [=](int runs) {
            std::vector<T> expected = start;
            for (int run = 0; run < runs; ++run) reference(indices, values, expected);
            expected = with_margins(expected);
            auto got = get(*out);
            if constexpr ((Form & rounds) != 0) {
              for (std::size_t i = 0; i < got.size(); ++i) {
                if (std::fabs(got[i] - expected[i]) <= 1e-3 * std::fabs(expected[i]) + 1e-6)
                  got[i] = expected[i];
              }
            }
            return difference(got, expected);
          }};
}

/// Calls `visit(bin, i)` for each valid index.
template <class Index, class Visit>
void for_valid(const std::vector<Index>& indices, std::size_t bins, Visit visit) {
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (static_cast<std::size_t>(indices[i]) < bins) visit(static_cast<std::size_t>(indices[i]), i);
  }
}

inline constexpr int trial_kinds = 23;

/// The sum of `term(value)` over each bin's values.
template <class Value, class Term>
std::vector<double> sums_of(const std::vector<int>& indices, const std::vector<Value>& values,
                            std::size_t bins, Term term) {
  std::vector<double> sums(bins);
  for_valid(indices, bins,
            [&](std::size_t bin, std::size_t i) { sums[bin] += term(double{values[i]}); });
  return sums;
}

/// The kinds that need all of their input at once, which `staged` never has.
template <class Executor>
trial<Executor> unstaged_trial(int kind, const Executor& home, const trial_shape& shape) {
  const std::size_t n = shape.count;
  const std::size_t bins = shape.bins;
  const auto sum_segments = [](const auto& offsets, const auto& v, auto& out) {
    for (std::size_t bin = 0; bin < out.size(); ++bin)
      out[bin] = std::accumulate(v.begin() + offsets[bin], v.begin() + offsets[bin + 1], out[bin]);
  };
  switch (kind) {
    case 0:
      return make_trial<int, float, float>(
          home, shape, "gather", true, bins, n,
          [](const auto& ex, auto k, auto table, auto out) { cuprim::gather(ex, k, table, out); },
          [](const auto& k, const auto& table, auto& out) {
            for_valid(k, table.size(),
                      [&](std::size_t bin, std::size_t i) { out[i] = table[bin]; });
          });
    case 1:
      return make_trial<int, float, float, on_offsets>(
          home, shape, "scatter_add of segments", false, n, bins,
          [](const auto& ex, auto k, auto v, auto out) {
            cuprim::scatter_add(ex, cuprim::segments(k), v, out);
          },
          sum_segments);
    case 2:
      return make_trial<int, float, float, on_offsets>(
          home, shape, "scatter_add_exact of segments", false, n, bins,
          [](const auto& ex, auto k, auto v, auto out) {
            cuprim::scatter_add_exact(ex, cuprim::segments(k), v, out);
          },
          sum_segments);
    default:
      return make_trial<int, float, float, rounds>(
          home, shape, "scatter_softmax", true, n, n,
          [bins](const auto& ex, auto k, auto v, auto out) {
            cuprim::scatter_softmax(ex, k, bins, v, out);
          },
          [bins](const auto& k, const auto& v, auto& out) {
            const auto sums = sums_of(k, v, bins, [](double x) { return std::exp(x); });
            for_valid(k, bins, [&](std::size_t bin, std::size_t i) {
              out[i] = static_cast<float>(std::exp(double{v[i]}) / sums[bin]);
            });
          });
  }
}

template <class Executor>
trial<Executor> trial_of(int kind, const Executor& home, const trial_shape& shape) {
  const std::size_t n = shape.count;
  const std::size_t bins = shape.bins;
  const auto sum_rows = [bins](const auto& keys, const auto& terms, auto& out) {
    const std::size_t width = out.size() / bins;
    std::vector<double> sums(out.begin(), out.end());
    for_valid(keys, bins, [&](std::size_t bin, std::size_t i) {
      for (std::size_t c = 0; c < width; ++c)
        sums[bin * width + c] += static_cast<double>(terms[i * width + c]);
    });
    for (std::size_t i = 0; i < out.size(); ++i)
      out[i] = static_cast<std::decay_t<decltype(out[i])>>(sums[i]);
  };
  const auto count = [bins](const auto& keys, const auto& /*terms*/, auto& out) {
    for_valid(keys, bins, [&](std::size_t bin, std::size_t /*i*/) { ++out[bin]; });
  };
  const auto add = [](const auto& ex, auto k, auto v, auto out) {
    cuprim::scatter_add(ex, k, v, out);
  };
  const auto exact = [](const auto& ex, auto k, auto v, auto out) {
    cuprim::scatter_add_exact(ex, k, v, out);
  };

  switch (kind) {
    case 0:
      return make_trial<int, float, float>(home, shape, "scatter_add", true, n, bins, add,
                                           sum_rows);
    case 1:
      return make_trial<std::int64_t, double, double>(home, shape, "scatter_add of doubles", true,
                                                      n, bins, add, sum_rows);
    case 2:
      return make_trial<int, __half, __half>(home, shape, "scatter_add of halves", true, n, bins,
                                             add, sum_rows);
    case 3:
      return make_trial<int, float, float>(home, shape, "scatter_add_exact", true, n, bins, exact,
                                           sum_rows);
    case 4:
      return make_trial<int, double, double>(home, shape, "scatter_add_exact of doubles", true, n,
                                             bins, exact, sum_rows);
    case 5:
      return make_trial<int, float, float>(
          home, shape, "scatter_reduce", true, n, bins,
          [](const auto& ex, auto k, auto v, auto out) {
            cuprim::scatter_reduce(ex, k, v, out, cuprim::op::max{});
          },
          [](const auto& k, const auto& v, auto& out) {
            out = serial_scatter(out, k, v, [](float a, float b) { return std::max(a, b); });
          });
    case 6:
      return make_trial<int, char, std::int64_t>(
          home, shape, "bincount", true, 0, bins,
          [](const auto& ex, auto k, auto /*v*/, auto out) { cuprim::bincount(ex, k, out); },
          count);
    case 7:
      return make_trial<float, char, std::int64_t>(
          home, shape, "histogram", false, 0, bins,
          [](const auto& ex, auto k, auto /*v*/, auto out) {
            cuprim::histogram(ex, k, 0, out.size(), out);
          },
          count);
    case 8:
      return make_trial<float, float, float>(
          home, shape, "weighted_histogram", false, n, bins,
          [](const auto& ex, auto k, auto v, auto out) {
            cuprim::weighted_histogram(ex, k, v, 0, out.size(), out);
          },
          sum_rows);
    case 9:
      return make_trial<float, float, float>(
          home, shape, "weighted_histogram_exact", false, n, bins,
          [](const auto& ex, auto k, auto v, auto out) {
            cuprim::weighted_histogram_exact(ex, k, v, 0, out.size(), out);
          },
          sum_rows);
    case 10:
      return make_trial<int, float, float>(
          home, shape, "scatter_mean", true, n, bins,
          [](const auto& ex, auto k, auto v, auto out) { cuprim::scatter_mean(ex, k, v, out); },
          [](const auto& k, const auto& v, auto& out) {
            std::vector<double> sums(out.size());
            std::vector<double> counts(out.size());
            for_valid(k, out.size(), [&](std::size_t bin, std::size_t i) {
              out[bin] = static_cast<float>((sums[bin] += v[i]) / ++counts[bin]);
            });
          });
    case 11:
      return make_trial<int, float, std::int64_t>(
          home, shape, "scatter_argmax", true, n, bins,
          [](const auto& ex, auto k, auto v, auto out) { cuprim::scatter_argmax(ex, k, v, out); },
          [](const auto& k, const auto& v, auto& out) {
            out.assign(out.size(), -1);
            for_valid(k, out.size(), [&](std::size_t bin, std::size_t i) {
              if (out[bin] < 0 || v[i] > v[out[bin]]) out[bin] = static_cast<std::int64_t>(i);
            });
          });
    case 12:
      return make_trial<int, float, float>(
          home, shape, "scatter_add of rows", true, 4 * n, 4 * bins,
          [](const auto& ex, auto k, auto v, auto out) {
            cuprim::scatter_add(ex, k, cuprim::rows(v, 4), cuprim::rows(out, 4));
          },
          sum_rows);
    case 13:
      return make_trial<int, float, float>(
          home, shape, "scatter_add_exact of rows", true, 3 * n, 3 * bins,
          [](const auto& ex, auto k, auto v, auto out) {
            cuprim::scatter_add_exact(ex, k, cuprim::rows(v, 3), cuprim::rows(out, 3));
          },
          sum_rows);
    case 14:
      // The output's columns are two sums, two exact sums and two means.
      return make_trial<int, float, float>(
          home, shape, "aggregate", true, 2 * n, 6 * bins,
          [](const auto& ex, auto k, auto v, auto out) {
            const auto in = cuprim::rows(v, 2);
            const auto pair = [&](std::size_t at) {
              return cuprim::rows(out.subspan(at, out.size() - 4), 2, 6);
            };
            // An argmax of no columns makes this the kernel that the differential test compiles.
            std::int64_t* const no_positions = nullptr;
            const auto none = cuprim::rows(cuprim::universal_span{no_positions, 0}, 0);
            cuprim::aggregate(ex, k, cuprim::agg::sum(in, pair(0)),
                              cuprim::agg::exact_sum(in, pair(2)), cuprim::agg::mean(in, pair(4)),
                              cuprim::agg::argmax(cuprim::rows(v.subspan(0, 0), 0), none));
          },
          [bins](const auto& k, const auto& v, auto& out) {
            std::vector<double> sums(2 * bins);
            std::vector<double> counts(2 * bins);
            for_valid(k, bins, [&](std::size_t bin, std::size_t i) {
              for (std::size_t c = 0; c < 2; ++c) {
                out[6 * bin + c] = out[6 * bin + 2 + c] += v[2 * i + c];
                out[6 * bin + 4 + c] =
                    static_cast<float>((sums[2 * bin + c] += v[2 * i + c]) / ++counts[2 * bin + c]);
              }
            });
          });
    case 15:
      return make_trial<int, double, double, rounds>(
          home, shape, "variance", true, n, bins,
          [](const auto& ex, auto k, auto v, auto out) {
            cuprim::aggregate(ex, k, cuprim::agg::variance(v, out));
          },
          [](const auto& k, const auto& v, auto& out) {
            const auto counts = sums_of(k, v, out.size(), [](double) { return 1; });
            const auto sums = sums_of(k, v, out.size(), [](double x) { return x; });
            const auto squares = sums_of(k, v, out.size(), [](double x) { return x * x; });
            for_valid(k, out.size(), [&](std::size_t b, std::size_t /*i*/) {
              out[b] = (squares[b] - sums[b] * sums[b] / counts[b]) / counts[b];
            });
          });
    case 16:
      return make_trial<int, float, float, rounds>(
          home, shape, "logsumexp", true, n, bins,
          [](const auto& ex, auto k, auto v, auto out) {
            cuprim::aggregate(ex, k, cuprim::agg::logsumexp(v, out));
          },
          [](const auto& k, const auto& v, auto& out) {
            const auto sums = sums_of(k, v, out.size(), [](double x) { return std::exp(x); });
            for_valid(k, out.size(), [&](std::size_t bin, std::size_t /*i*/) {
              out[bin] = static_cast<float>(std::log(sums[bin]));
            });
          });
    case 17:
      return make_trial<int, float, float>(
          home, shape, "sum_exact", false, n, 1,
          [](const auto& ex, auto /*k*/, auto v, auto out) { cuprim::sum_exact(ex, v, out); },
          [](const auto& /*k*/, const auto& v, auto& out) {
            out[0] = std::accumulate(v.begin(), v.end(), 0.0F);
          });
    case 18:
    case 19:
    case 20:
    case 21:
      if constexpr (!std::is_same_v<Executor, cuprim::staged>)
        return unstaged_trial(kind - 18, home, shape);
      [[fallthrough]];
    default:
      return make_trial<int, float, float>(
          home, shape, "transform", false, n, n,
          [](const auto& ex, auto /*k*/, auto v, auto out) {
            cuprim::transform(ex, v, out, out, cuprim::op::add{});
          },
          [](const auto& /*k*/, const auto& v, auto& out) {
            std::transform(v.begin(), v.end(), out.begin(), out.begin(), std::plus<>{});
          });
  }
}

}  // namespace test
