// The task of argmin and argmax for values of up to 32 bits. A value's rank and its position share
// one 64-bit word, so a single maximum finds both.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/call/item_bins.hpp>
#include <cuprim/algorithm/detail/call/tasks/task.hpp>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/algorithm/detail/input/lookup.hpp>
#include <cuprim/algorithm/detail/reduction/extreme.hpp>
#include <cuprim/algorithm/detail/reduction/output.hpp>

namespace cuprim::detail {

/// The word's low half falls as the position rises, so the first of equal values wins. Positions
/// count from the start of a batch. A winner from an earlier batch has `settled` there, and a bin
/// with no values has a word of 0.
struct packed_word {
  static constexpr std::size_t batch = std::size_t{1} << 31U;
  static constexpr std::uint32_t settled = UINT32_MAX;
};

template <class Value, class Op>
struct pack_with_position {
  CUPRIM_HOST_DEVICE std::uint64_t operator()(Value value, std::size_t position,
                                              std::size_t /*column*/ = 0) const {
    return std::uint64_t{extremum_accumulator<Value, Op>::lift(value)} << 32U |
           (packed_word::settled - 1 - static_cast<std::uint32_t>(position));
  }
};

/// Writes the positions that a batch has found. The words may be the output's own cells, if that is
/// the only batch.
template <class Cells>
struct unpack_position {
  std::uint64_t* words;
  Cells out;
  std::size_t first;
  bool is_last;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const std::uint64_t word = words[i];
    const auto low = static_cast<std::uint32_t>(word);
    if (low == packed_word::settled) return;
    using position = std::decay_t<decltype(out[i])>;
    out[i] = word == 0 ? -1 : static_cast<position>(first + (packed_word::settled - 1 - low));
    if (!is_last && word != 0) words[i] = word | packed_word::settled;
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Op, class Executor, class Input, class Values, class Out>
class packed_extreme_task {
  using greatest_word = extremum_accumulator<std::uint64_t, op::max>;

 public:
  packed_extreme_task(const Executor& executor, const Input& items, const Values& values,
                      const Out& out)
      : input(items),
        values_(values),
        out_(out),
        memory_(executor, fits_output() ? 0 : detail::cell_count(out)) {}

  [[nodiscard]] bool can_share() const { return values_.size() <= packed_word::batch; }

  auto start(const Executor& executor) {
    clear(executor);
    return field_of(0, values_.size());
  }

  void finish(const Executor& executor) { unpack(executor, 0); }

  void run(const Executor& executor) {
    clear(executor);
    std::size_t first = 0;
    do {
      const std::size_t count = detail::lesser(values_.size() - first, packed_word::batch);
      const placed_items batch{detail::part_of(input.indices, first, count), input.bins,
                               detail::from_position(input.reporter, first)};
      detail::scatter_fields(executor, batch, all_bins, field_of(first, count));
      unpack(executor, first);
      first += count;
    } while (first < values_.size());
  }

  Input input;

 private:
  [[nodiscard]] bool fits_output() const {
    return sizeof(typename Out::value_type) == sizeof(std::uint64_t) && can_share() &&
           detail::stride_of(out_) == detail::width_of(out_);
  }

  [[nodiscard]] std::uint64_t* words() {
    return fits_output() ? reinterpret_cast<std::uint64_t*>(detail::first_cell(out_))
                         : memory_.data();
  }

  void clear(const Executor& executor) {
    detail::fill_scratch(executor, universal_span{words(), detail::cell_count(out_)}, 0);
  }

  auto field_of(std::size_t first, std::size_t count) {
    const destination<greatest_word> to{greatest_word{}, {words(), detail::cell_count(out_)}};
    const auto some = detail::some_rows(values_, first, count);
    const auto numbers = detail::positions_below<Values::memory_space>(count);
    const pack_with_position<typename Values::value_type, Op> pack;
    return detail::make_field(to, detail::zip_items<std::uint64_t>(some, numbers, pack),
                              detail::width_of(some));
  }

  void unpack(const Executor& executor, std::size_t first) {
    const bool is_last = values_.size() - first <= packed_word::batch;
    detail::run_for_each(
        executor, detail::cell_count(out_),
        unpack_position<cells_in<Out>>{words(), detail::cells_of(out_), first, is_last});
  }

  Values values_;
  Out out_;
  scratch<std::uint64_t, Executor> memory_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
