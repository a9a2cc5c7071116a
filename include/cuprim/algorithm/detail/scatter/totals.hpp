// Where a scatter's totals are: in the output, or in scratch memory if that cannot hold them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/algorithm/detail/plan/tuning.hpp>
#include <cuprim/algorithm/detail/reduction/output.hpp>
#include <cuprim/algorithm/detail/scatter/directory.hpp>
#include <cuprim/algorithm/detail/scatter/job.hpp>
#include <cuprim/atomic/detail/destination.hpp>
#include <exception>
#include <type_traits>

namespace cuprim::detail {

/// What each unit starts as, so that one kernel clears the directory and the totals.
template <class Accumulator>
struct blank_unit {
  Accumulator accumulator;
  std::size_t directory_units;

  CUPRIM_HOST_DEVICE scratch_unit operator()(std::size_t i) const {
    using word = bits_of<typename Accumulator::word>;
    array<word, sizeof(scratch_unit) / sizeof(word)> words;
    for (word& each : words.items)
      each = i < directory_units ? static_cast<word>(-1) : detail::to_bits(accumulator.blank());
    return cuprim::bit_cast<scratch_unit>(words);
  }
};

/// Folds totals into the output.
template <class Executor, class Accumulator, class Cells>
struct finish_totals {
  using word = typename Accumulator::word;
  /// A total of one word is so little work that a GPU thread must have several in flight to keep
  /// memory busy. They lie a warp's width apart, so that each load and store coalesces.
  static constexpr int each =
      Accumulator::words == 1 && Executor::memory_space == space::device ? 4 : 1;
  static constexpr std::size_t lanes = 32;

  destination<Accumulator, scratch_bins<word>> from;
  Cells out;

  [[nodiscard]] std::size_t threads() const {
    return detail::round_up(from.bins.count, each * lanes) / each;
  }

  CUPRIM_HOST_DEVICE void operator()(std::size_t thread) const {
    const scratch_bins<word>& totals = from.bins;
    if constexpr (each == 1) {
      const std::size_t bin =
          thread < totals.count ? totals.directory.bin_at(totals.first + thread) : no_bin;
      if (bin != no_bin) from.accumulator.finish({totals.words + thread, totals.count}, out[bin]);
    } else {
      array<std::size_t, each> bins;
      array<uninitialized<word>, each> sums;
      array<uninitialized<std::decay_t<decltype(out[0])>>, each> cells;
      CUPRIM_DETAIL_UNROLL
      for (int k = 0; k < each; ++k) {
        const std::size_t i = (thread / lanes * each + as_unsigned(k)) * lanes + thread % lanes;
        bins[k] = i < totals.count ? totals.directory.bin_at(totals.first + i) : no_bin;
        sums[k].value = totals.words[detail::lesser(i, totals.count - 1)];
      }
      CUPRIM_DETAIL_UNROLL
      for (int k = 0; k < each; ++k) {
        if (detail::to_bits(sums[k].value) == detail::to_bits(from.accumulator.blank()))
          bins[k] = no_bin;
        if (bins[k] != no_bin) cells[k].value = out[bins[k]];
      }
      CUPRIM_DETAIL_UNROLL
      for (int k = 0; k < each; ++k) {
        if (bins[k] == no_bin) continue;
        from.accumulator.finish({&sums[k].value, 1}, cells[k].value);
        out[bins[k]] = cells[k].value;
      }
    }
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// Totals that are the output's own cells. They are all one part, which needs no work before or
/// after.
template <class Executor, class Accumulator, class Out>
class output_totals {
 public:
  output_totals(const Executor& /*executor*/, const Accumulator& accumulator,
                std::size_t /*updates*/, const Out& out)
      : to_{accumulator, {detail::first_cell(out), out.size() * detail::stride_of(out)}},
        pitch_(detail::stride_of(out)) {}

  [[nodiscard]] static std::size_t parts() { return 1; }
  [[nodiscard]] static slice bins_in(std::size_t /*part*/) { return all_bins; }

  template <class Values>
  [[nodiscard]] auto start(const Executor& /*executor*/, std::size_t /*part*/,
                           const Values& values) const {
    return detail::make_field(to_, values, pitch_);
  }
  void finish(const Executor& /*executor*/, std::size_t /*part*/) const {}

 private:
  destination<Accumulator> to_;
  std::size_t pitch_;
};

/// Totals in scratch memory, after their directory. If memory is short, they are made a part at a
/// time.
template <class Executor, class Accumulator, class Out>
class scratch_totals {
  using word = typename Accumulator::word;
  static constexpr std::size_t bytes_each = Accumulator::words * sizeof(word);

 public:
  scratch_totals(const Executor& executor, const Accumulator& accumulator, std::size_t updates,
                 const Out& out)
      : accumulator_(accumulator),
        out_(out),
        directory_(updates, detail::cell_count(out)),
        memory_(take(executor)),
        units_(memory_.data()),
        each_((memory_.size() - head()) * sizeof(scratch_unit) / bytes_each) {
    directory_.keep_in(units_);
  }

  [[nodiscard]] std::size_t parts() const {
    return size() <= each_ ? 1 : detail::ceil_div(size(), each_);
  }

  /// Those that may have totals in a part.
  [[nodiscard]] slice bins_in(std::size_t part) const {
    const std::size_t width = detail::greater(detail::width_of(out_), 1);
    if (directory_.is_hashed() || parts() == 1) return all_bins;
    return {part * each_ / width, ceil_div((part + 1) * each_, width)};
  }

  /// Clears a part, and returns the field that takes `values` there. The directory is emptied for
  /// the first, and then kept.
  template <class Values>
  [[nodiscard]] auto start(const Executor& executor, std::size_t part, const Values& values) const {
    const std::size_t kept = part == 0 ? 0 : head();
    detail::run_transform(executor, units_ + kept, memory_.size() - kept,
                          blank_unit<Accumulator>{accumulator_, head() - kept}, positions{});
    return detail::make_field(totals_in(part), values, detail::width_of(values));
  }

  /// Folds a part into the output.
  void finish(const Executor& executor, std::size_t part) const {
    const finish_totals<Executor, Accumulator, cells_in<Out>> step{totals_in(part),
                                                                   detail::cells_of(out_)};
    detail::run_for_each(executor, step.threads(), step);
  }

 private:
  /// Of all the parts.
  [[nodiscard]] std::size_t size() const { return directory_.size(); }

  [[nodiscard]] destination<Accumulator, scratch_bins<word>> totals_in(std::size_t part) const {
    const std::size_t first = part * each_;
    return {accumulator_,
            {reinterpret_cast<word*>(units_ + head()), detail::lesser(each_, size() - first), first,
             directory_}};
  }

  /// The directory's units.
  [[nodiscard]] std::size_t head() const { return directory_.bytes() / sizeof(scratch_unit); }

  /// The head, and then room for all the totals, or for as large a part of them as can be had.
  [[nodiscard]] scratch<scratch_unit, Executor> take(const Executor& executor) const {
    const std::size_t fewest = detail::ceil_div(size(), tuning::max_totals_bytes / bytes_each);
    for (std::size_t count = greater(fewest, 1);; count *= 2) {
      const std::size_t bytes =
          detail::checked_product(detail::ceil_div(size(), count), bytes_each);
      try {
        return {executor, head() + ceil_div(bytes, sizeof(scratch_unit))};
      } catch (const std::exception&) {  // a user's resource may fail in its own way
        if (bytes <= tuning::min_totals_bytes || count >= tuning::max_totals_parts) throw;
      }
    }
  }

  Accumulator accumulator_;
  Out out_;
  bin_directory directory_;
  scratch<scratch_unit, Executor> memory_;
  scratch_unit* units_;
  std::size_t each_;  // totals in a part
};

/// The scratch memory that the total of one cell of `Out` takes.
template <class Accumulator, class Out, class Word = typename Accumulator::word>
inline constexpr unsigned scratch_total_bytes =
    std::is_same_v<Word, typename Out::value_type> && Accumulator::words == 1
        ? 0
        : Accumulator::words * sizeof(Word);

template <class Executor, class Accumulator, class Out>
using totals_for = std::conditional_t<scratch_total_bytes<Accumulator, Out> == 0,
                                      output_totals<Executor, Accumulator, Out>,
                                      scratch_totals<Executor, Accumulator, Out>>;

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
