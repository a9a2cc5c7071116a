// The tally of means: a sum for each cell of the output, and a count for each bin.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/accumulator/choose.hpp>
#include <cuprim/algorithm/detail/accumulator/mean.hpp>
#include <cuprim/algorithm/detail/aggregate/output.hpp>
#include <cuprim/algorithm/detail/aggregate/tally.hpp>
#include <cuprim/algorithm/detail/aggregate/totals.hpp>
#include <tuple>

namespace cuprim::detail {

/// Sets the mean of one column of the bin in one of the counts' slots.
template <class Mean, class T>
struct divide_total {
  scratch_bins<typename Mean::word> sums;
  scratch_bins<std::uint64_t> counts;
  T* out;
  std::size_t width;
  std::size_t stride;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t slot = width == 1 ? i : i / width;
    const std::size_t column = i - slot * width;
    const std::uint64_t count = counts.words[slot];
    if (count == 0) return;
    const std::size_t bin = counts.directory.bin_at(slot);
    out[bin * stride + column] = Mean::template mean<T>(sums(bin * width + column), count);
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Executor, class Values, class Out>
class mean_tally {
  using mean = mean_accumulator<typename Values::value_type, Executor>;
  using counter = count_accumulator<std::uint64_t, Executor>;

 public:
  mean_tally(const Executor& executor, const Values& values, const Out& out)
      : values_(values),
        out_(out),
        sums_(executor, mean(), detail::cell_count(values), detail::cell_count(out),
              in_parts::never),
        counts_(executor, counter(), values.size(), out.size(), in_parts::never) {}

  [[nodiscard]] bool can_share_pass() const { return true; }

  auto begin(const Executor& executor) const {
    sums_.clear(executor, 0);
    counts_.clear(executor, 0);
    return std::tuple(detail::make_field(sums_.part(0), values_, detail::width_of(values_)),
                      detail::make_field(counts_.part(0), detail::ones_beside(values_)));
  }

  template <class Input>
  void end(const Executor& executor, const Input& /*input*/) const {
    const std::size_t width = detail::width_of(out_);
    detail::run_for_each(executor, counts_.size() * width,
                         divide_total<mean, typename Out::value_type>{
                             sums_.part(0).bins, counts_.part(0).bins, detail::first_cell(out_),
                             width, detail::stride_of(out_)});
  }

  template <class Input>
  void run_alone(const Executor& executor, const Input& input) {
    detail::run_one_pass(executor, input, *this);
  }

 private:
  Values values_;
  Out out_;
  scratch_totals<Executor, mean> sums_;
  scratch_totals<Executor, counter> counts_;
};

struct mean_kind : basic_kind {
  static constexpr bool adds = true;

  template <class Value, class Out>
  static constexpr misuse check_elements =
      detail::unless(is_number<Out> && can_convert<double, Value>, misuse::mean_type);

  template <class Executor, class Values, class Out>
  [[nodiscard]] auto tally(const Executor& executor, const Values& values, const Out& out) const {
    return mean_tally<Executor, Values, Out>(executor, values, out);
  }
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
