// The task of argmin and argmax for values of 64 bits or more. One pass finds each bin's extreme,
// and a second the lowest position that holds it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/call/item_bins.hpp>
#include <cuprim/algorithm/detail/call/tasks/task.hpp>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/algorithm/detail/input/mapped.hpp>
#include <cuprim/algorithm/detail/reduction/extreme.hpp>
#include <cuprim/algorithm/detail/reduction/output.hpp>
#include <type_traits>

namespace cuprim::detail {

struct placed_index {
  std::size_t bin;  // or `no_bin`
  std::size_t position;
};

struct place_index {
  std::size_t bins;

  template <class Index>
  CUPRIM_HOST_DEVICE placed_index operator()(Index bin, std::size_t position) const {
    return {detail::is_below(bin, bins) ? static_cast<std::size_t>(bin) : no_bin, position};
  }
};

/// Picks out the values that are their bins' extremes.
template <class Value>
struct find_winner {
  const Value* extremes;
  std::size_t bins;
  std::size_t width;

  /// An element's bin if it wins, and otherwise no index at all.
  template <class Index>
  CUPRIM_HOST_DEVICE std::size_t operator()(Index bin, Value value) const {
    return detail::is_below(bin, bins) && wins(value, static_cast<std::size_t>(bin))
               ? static_cast<std::size_t>(bin)
               : no_bin;
  }

  /// The position of a row if its element in `column` wins, and otherwise one that loses.
  CUPRIM_HOST_DEVICE std::size_t operator()(Value value, placed_index row,
                                            std::size_t column) const {
    return row.bin != no_bin && wins(value, row.bin * width + column) ? row.position : SIZE_MAX;
  }

 private:
  [[nodiscard]] CUPRIM_HOST_DEVICE bool wins(Value value, std::size_t cell) const {
    if constexpr (is_float<Value>) {
      if (detail::is_nan(value)) return true;
    }
    return detail::to_bits(value) == detail::to_bits(extremes[cell]);
  }
};

template <class Cells>
struct clear_position {
  Cells out;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const { out[i] = -1; }
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Op, class Executor, class Input, class Values, class Out>
class two_pass_extreme_task {
  using value = typename Values::value_type;
  /// As an unsigned number, -1 loses to every position.
  using lowest = extremum_accumulator<std::make_unsigned_t<typename Out::value_type>, op::min>;

 public:
  two_pass_extreme_task(const Executor& executor, const Input& items, const Values& values,
                        const Out& out)
      : input(items), values_(values), out_(out), extremes_(executor, detail::cell_count(out)) {}

  [[nodiscard]] bool can_share() const { return true; }

  auto start(const Executor& executor) {
    detail::fill_scratch(executor, extremes_, Op::template identity<value>());
    const destination<extremum_accumulator<value, Op>> to{extremum_accumulator<value, Op>{},
                                                          {extremes_.data(), extremes_.size()}};
    return detail::make_field(to, values_, detail::width_of(values_));
  }

  void finish(const Executor& executor) const {
    detail::run_for_each(executor, extremes_.size(),
                         clear_position<cells_in<Out>>{detail::cells_of(out_)});
    const destination<lowest> to{
        lowest{},
        {reinterpret_cast<typename lowest::word*>(detail::first_cell(out_)),
         out_.size() * detail::stride_of(out_)}};
    const find_winner<value> winner{extremes_.data(), input.bins, detail::width_of(values_)};
    const auto numbers = detail::positions_below<Values::memory_space>(values_.size());
    const auto scatter = [&](const auto& indices, const auto& positions) {
      detail::scatter_fields(executor,
                             placed_items{indices, input.bins, decltype(input.reporter){}},
                             all_bins, detail::make_field(to, positions, detail::stride_of(out_)));
    };
    if constexpr (is_rows<Values>) {
      const auto placed =
          detail::zip<placed_index>(input.indices, numbers, place_index{input.bins});
      scatter(input.indices, detail::zip_rows<std::size_t>(values_, placed, winner));
    } else {
      scatter(detail::zip<std::size_t>(input.indices, values_, winner), numbers);
    }
  }

  void run(const Executor& executor) {
    detail::scatter_fields(executor, input, all_bins, start(executor));
    finish(executor);
  }

  Input input;

 private:
  Values values_;
  Out out_;
  scratch<value, Executor> extremes_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
