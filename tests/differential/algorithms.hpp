// Each algorithm with the same four arguments, for `make_variant`.
#pragma once

#include "differential/variant.hpp"

namespace differential {

struct add {
  static constexpr const char* name = "scatter_add";
  static constexpr effect kind = effect::sum;

  template <class... Arguments>
  static void run(const Arguments&... arguments) {
    cuprim::scatter_add(arguments...);
  }
};

struct add_exact {
  static constexpr const char* name = "scatter_add_exact";
  static constexpr effect kind = effect::exact_sum;

  template <class... Arguments>
  static void run(const Arguments&... arguments) {
    cuprim::scatter_add_exact(arguments...);
  }
};

struct mean {
  static constexpr const char* name = "scatter_mean";
  static constexpr effect kind = effect::mean;

  template <class... Arguments>
  static void run(const Arguments&... arguments) {
    cuprim::scatter_mean(arguments...);
  }
};

struct argmin {
  static constexpr const char* name = "scatter_argmin";
  static constexpr effect kind = effect::argmin;

  template <class... Arguments>
  static void run(const Arguments&... arguments) {
    cuprim::scatter_argmin(arguments...);
  }
};

struct argmax {
  static constexpr const char* name = "scatter_argmax";
  static constexpr effect kind = effect::argmax;

  template <class... Arguments>
  static void run(const Arguments&... arguments) {
    cuprim::scatter_argmax(arguments...);
  }
};

struct variance {
  static constexpr const char* name = "variance";
  static constexpr effect kind = effect::variance;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& indices, const Values& values,
                  const Out& out, Policy... policy) {
    cuprim::aggregate(executor, indices, cuprim::agg::variance(values, out, 1), policy...);
  }
};

struct logsumexp {
  static constexpr const char* name = "logsumexp";
  static constexpr effect kind = effect::logsumexp;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& indices, const Values& values,
                  const Out& out, Policy... policy) {
    cuprim::aggregate(executor, indices, cuprim::agg::logsumexp(values, out), policy...);
  }
};

struct softmax {
  static constexpr const char* name = "scatter_softmax";
  static constexpr effect kind = effect::softmax;
  template <class... Arguments>
  static void run(const Arguments&... arguments) {
    cuprim::scatter_softmax(arguments...);
  }
};

struct gather {
  static constexpr const char* name = "gather";
  static constexpr effect kind = effect::gather;

  template <class... Arguments>
  static void run(const Arguments&... arguments) {
    cuprim::gather(arguments...);
  }
};

struct row_dots {
  static constexpr const char* name = "row_dots";
  static constexpr effect kind = effect::row_dots;

  template <class... Arguments>
  static void run(const Arguments&... arguments) {
    cuprim::row_dots(arguments...);
  }
};

template <class Op, effect Kind>
struct reduce {
  static constexpr const char* name = Kind == effect::min   ? "scatter_reduce (min)"
                                      : Kind == effect::max ? "scatter_reduce (max)"
                                                            : "scatter_reduce (xor)";
  static constexpr effect kind = Kind;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& indices, const Values& values,
                  const Out& out, Policy... policy) {
    cuprim::scatter_reduce(executor, indices, values, out, Op{}, policy...);
  }
};

struct bincount {
  static constexpr const char* name = "bincount";
  static constexpr effect kind = effect::count;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& indices, const Values& /*values*/,
                  const Out& out, Policy... policy) {
    cuprim::bincount(executor, indices, out, policy...);
  }
};

struct histogram {
  static constexpr const char* name = "histogram";
  static constexpr effect kind = effect::count;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& indices, const Values& /*values*/,
                  const Out& out, Policy... /*policy*/) {
    cuprim::histogram(executor, indices, 0, out.size(), out);
  }
};

struct weighted_histogram {
  static constexpr const char* name = "weighted_histogram";
  static constexpr effect kind = effect::sum;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& indices, const Values& values,
                  const Out& out, Policy... /*policy*/) {
    cuprim::weighted_histogram(executor, indices, values, 0, out.size(), out);
  }
};

struct weighted_histogram_exact {
  static constexpr const char* name = "weighted_histogram_exact";
  static constexpr effect kind = effect::exact_sum;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& indices, const Values& values,
                  const Out& out, Policy... /*policy*/) {
    cuprim::weighted_histogram_exact(executor, indices, values, 0, out.size(), out);
  }
};

/// Adds in two batches, merges and rounds. It always skips invalid indices.
struct kept_sums {
  static constexpr const char* name = "exact_sums";
  static constexpr effect kind = effect::fresh_exact_sum;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& indices, const Values& values,
                  const Out& out, Policy... /*policy*/) {
    cuprim::exact_sums<typename Out::value_type> sums(executor, out.size());
    cuprim::exact_sums<typename Out::value_type> other(executor, out.size());
    const std::size_t half = indices.size() / 2;
    other.add(indices.subspan(half), values.subspan(half), cuprim::skip_invalid);
    other.add(indices.subspan(0, half), values.subspan(0, half), cuprim::skip_invalid);
    sums.merge(other);
    sums.round_to(out);
  }
};

/// Adds everything twice, and takes one of those away. It always skips invalid indices.
struct fixed_point {
  static constexpr const char* name = "fixed_sums";
  static constexpr effect kind = effect::fixed_sum;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& indices, const Values& values,
                  const Out& out, Policy... /*policy*/) {
    constexpr std::size_t width = sizeof(typename Out::value_type) / sizeof(float);
    cuprim::fixed_sums<float> sums(executor, width * out.size(), fixed_limit);
    cuprim::fixed_sums<float> other(executor, sums.size(), fixed_limit);
    sums.add(indices, values, cuprim::skip_invalid);
    other.merge(sums);
    sums.add(indices, values, cuprim::skip_invalid);
    sums.subtract(other);
    sums.round_to(out);
  }
};

struct whole_sum {
  static constexpr const char* name = "sum_exact";
  static constexpr effect kind = effect::fresh_exact_sum;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& /*indices*/, const Values& values,
                  const Out& out, Policy... /*policy*/) {
    cuprim::sum_exact(executor, values, out);
  }
};

struct dot_of_halves {
  static constexpr const char* name = "dot_exact";
  static constexpr effect kind = effect::dot;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& /*indices*/, const Values& values,
                  const Out& out, Policy... /*policy*/) {
    const std::size_t half = values.size() / 2;
    cuprim::dot_exact(executor, values.subspan(0, half), values.subspan(values.size() - half), out);
  }
};

/// Adds `float3`s, and rounds to them.
struct kept_vectors {
  static constexpr const char* name = "exact_sums";
  static constexpr effect kind = effect::fresh_exact_sum;

  template <class Executor, class Indices, class Values, class Out, class... Policy>
  static void run(const Executor& executor, const Indices& indices, const Values& values,
                  const Out& out, Policy... /*policy*/) {
    cuprim::exact_sums<float> sums(executor, 3 * out.size());
    sums.add(indices, values, cuprim::skip_invalid);
    sums.round_to(out);
  }
};

struct read_cell {
  const float* cells;
  std::size_t stride;

  CUPRIM_HOST_DEVICE float operator()(std::size_t i, std::size_t j) const {
    return cells[i * stride + j];
  }
};

/// `scatter_add` of `computed_rows`. A kernel could not read them from the host.
struct add_computed {
  static constexpr const char* name = "scatter_add, computed,";
  static constexpr effect kind = effect::sum;

  template <class Executor, class Indices, class Values, class... Rest>
  static void run(const Executor& executor, const Indices& indices, const Values& values,
                  const Rest&... rest) {
    if constexpr (std::is_same_v<Executor, cuprim::staged>) {
      cuprim::scatter_add(executor, indices, values, rest...);
    } else {
      const read_cell read{values.elements.items, values.stride};
      cuprim::scatter_add(executor, indices,
                          cuprim::computed_rows<float>(values.size(), values.width, read), rest...);
    }
  }
};

}  // namespace differential
