// The tally of variances, by the corrected two-pass formula: the sum of the deviations from the
// mean makes up for the rounding of that mean.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/accumulator/choose.hpp>
#include <cuprim/algorithm/detail/aggregate/centred.hpp>

namespace cuprim::detail {

struct deviation_and_square {
  using result = double2;

  CUPRIM_HOST_DEVICE double2 operator()(double value, double mean) const {
    return {value - mean, (value - mean) * (value - mean)};
  }
};

struct sum_to_mean {
  double* sums;
  const std::uint64_t* counts;
  std::size_t width;

  CUPRIM_HOST_DEVICE void operator()(std::size_t cell) const {
    sums[cell] /= static_cast<double>(greater(counts[width == 1 ? cell : cell / width], 1U));
  }
};

struct finish_variance {
  const double2* moments;
  const std::uint64_t* counts;
  std::size_t ddof;

  template <class T>
  CUPRIM_HOST_DEVICE void operator()(std::size_t slot, std::size_t cell, T& out) const {
    const std::uint64_t count = counts[slot];
    if (count <= ddof) return;
    const double2 sums = moments[cell];
    const double excess = sums.x / static_cast<double>(count) * sums.x;
    // Squares that have overflowed stay infinite, and rounding never takes them below zero.
    const double squares = !is_finite(sums.y) ? sums.y : sums.y > excess ? sums.y - excess : 0;
    out = detail::convert<T>(squares / static_cast<double>(count - ddof));
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Executor, class Values, class Out>
class variance_passes {
 public:
  variance_passes(const Executor& executor, const Values& values, const Out& out, std::size_t ddof)
      : out_(out),
        ddof_(ddof),
        passes_(executor, values, out.size()),
        counts_(executor, passes_.size()),
        means_(executor, passes_.cells()),
        moments_(executor, passes_.cells()) {}

  template <class Input>
  void run_alone(const Executor& executor, const Input& input) {
    const Values& values = passes_.values();
    passes_.scatter(
        executor, input,
        passes_.template into<reduce_accumulator<double, op::add>>(executor, means_, values),
        passes_.template into<count_accumulator<std::uint64_t, Executor>>(
            executor, counts_, detail::ones_beside(values)));
    detail::run_for_each(executor, means_.size(),
                         sum_to_mean{means_.data(), counts_.data(), detail::width_of(values)});
    passes_.template scatter_distances<reduce_accumulator<double2, op::add>, deviation_and_square>(
        executor, input, means_.data(), moments_);
    passes_.finish(executor, finish_variance{moments_.data(), counts_.data(), ddof_}, out_);
  }

 private:
  Out out_;
  std::size_t ddof_;
  slotted_passes<Executor, Values> passes_;
  scratch<std::uint64_t, Executor> counts_;
  scratch<double, Executor> means_;
  scratch<double2, Executor> moments_;
};

struct variance_kind : basic_kind {
  std::size_t ddof;

  template <class Value, class Out>
  static constexpr misuse check_elements =
      detail::unless(is_number<Value> && is_float<Out>, misuse::statistic_type);

  template <class Executor, class Values, class Out>
  [[nodiscard]] auto tally(const Executor& executor, const Values& values, const Out& out) const {
    return tally_apart<variance_passes<Executor, Values, Out>>(executor, values, out, ddof);
  }
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
