// Totals in scratch memory, for accumulators whose total the output cannot hold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/algorithm/detail/plan/tuning.hpp>
#include <cuprim/algorithm/detail/scatter/directory.hpp>
#include <cuprim/algorithm/detail/scatter/job.hpp>
#include <cuprim/algorithm/elementwise.hpp>
#include <cuprim/atomic/detail/destination.hpp>
#include <exception>
#include <type_traits>

namespace cuprim::detail {

/// Scratch is one array of these: the directory, and then the totals.
struct alignas(16) scratch_unit {
  unsigned char bytes[16];
};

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

/// Whether totals may be made a part at a time if memory is short.
enum class in_parts { never, if_needed };

/// The totals for `updates` updates of `cells` cells.
template <class Executor, class Accumulator>
class scratch_totals {
  using word = typename Accumulator::word;
  static constexpr std::size_t bytes_each = Accumulator::words * sizeof(word);

 public:
  using destination_type = destination<Accumulator, scratch_bins<word>>;

  scratch_totals(const Executor& executor, const Accumulator& accumulator, std::size_t updates,
                 std::size_t cells, in_parts splitting)
      : accumulator_(accumulator),
        directory_(updates, cells),
        memory_(take(executor, splitting)),
        units_(memory_.data()),
        each_((memory_.size() - head()) * sizeof(scratch_unit) / bytes_each) {
    directory_.keep_in(units_);
  }

  /// Of all the parts.
  [[nodiscard]] std::size_t size() const { return directory_.size(); }
  [[nodiscard]] std::size_t parts() const {
    return size() <= each_ ? 1 : detail::ceil_div(size(), each_);
  }

  [[nodiscard]] destination_type part(std::size_t number) const {
    const std::size_t first = number * each_;
    return {accumulator_,
            {reinterpret_cast<word*>(units_ + head()), detail::lesser(each_, size() - first), first,
             directory_}};
  }

  /// The cells that may have their totals in a part.
  [[nodiscard]] slice cells_in_part(std::size_t number) const {
    return directory_.is_hashed() ? all_bins : slice{number * each_, (number + 1) * each_};
  }

  /// Readies a part. The directory is emptied for the first, and then kept.
  void clear(const Executor& executor, std::size_t number) const {
    const std::size_t kept = number == 0 ? 0 : head();
    detail::run_transform(executor, units_ + kept, memory_.size() - kept,
                          blank_unit<Accumulator>{accumulator_, head() - kept}, positions{});
  }

 private:
  /// The directory's units.
  [[nodiscard]] std::size_t head() const { return directory_.bytes() / sizeof(scratch_unit); }

  /// The head, and then room for all the totals, or for as large a part of them as can be had.
  [[nodiscard]] scratch<scratch_unit, Executor> take(const Executor& executor,
                                                     in_parts splitting) const {
    const bool whole = splitting == in_parts::never;
    const std::size_t fewest = detail::ceil_div(size(), tuning::max_totals_bytes / bytes_each);
    for (std::size_t count = whole ? 1 : greater(fewest, 1);; count *= 2) {
      const std::size_t bytes =
          detail::checked_product(detail::ceil_div(size(), count), bytes_each);
      try {
        return {executor, head() + ceil_div(bytes, sizeof(scratch_unit))};
      } catch (const std::exception&) {  // a user's resource may fail in its own way
        if (whole || bytes <= tuning::min_totals_bytes || count >= tuning::max_totals_parts) throw;
      }
    }
  }

  Accumulator accumulator_;
  bin_directory directory_;
  scratch<scratch_unit, Executor> memory_;
  scratch_unit* units_;
  std::size_t each_;  // totals in a part
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
