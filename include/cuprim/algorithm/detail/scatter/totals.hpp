// Scatters of elements. If an accumulator's total is the output's own type, it goes straight into
// the output. Otherwise the totals are made in scratch memory, and then folded into the output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/bin_map/scratch_bins.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/limb_survey.hpp>
#include <cuprim/algorithm/detail/scatter/run.hpp>
#include <cuprim/algorithm/detail/scatter/tuning.hpp>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <exception>
#include <type_traits>

namespace cuprim::detail {

/// Scratch is one array of these: the directory, a word for the limb survey, and then the totals.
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
template <class Accumulator, class T>
struct finish_totals {
  using word = typename Accumulator::word;
  /// A total of one word is so little work that a thread must have several in flight to keep memory
  /// busy. They lie a warp's width apart, so that each load and store coalesces.
  static constexpr int each = Accumulator::words == 1 ? 4 : 1;
  static constexpr std::size_t lanes = 32;

  destination<Accumulator, scratch_bins<word>> from;
  T* out;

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
      array<uninitialized<T>, each> cells;
      CUPRIM_DETAIL_UNROLL
      for (int k = 0; k < each; ++k) {
        const std::size_t i = (thread / lanes * each + k) * lanes + thread % lanes;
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

/// `head` units, and then room for `count` totals, or for as large a part of them as can be had.
template <class Executor>
scratch<scratch_unit, Executor> take_totals(const Executor& executor, std::size_t head,
                                            std::size_t count, std::size_t bytes_each) {
  for (std::size_t parts = greater(ceil_div(count, tuning::max_totals_bytes / bytes_each), 1);;
       parts *= 2) {
    const std::size_t bytes = ceil_div(count, parts) * bytes_each;
    try {
      return {executor, head + ceil_div(bytes, sizeof(scratch_unit))};
    } catch (const std::exception&) {  // a user's resource may fail in its own way
      if (bytes <= tuning::min_totals_bytes || parts >= tuning::max_totals_parts) throw;
    }
  }
}

template <class Executor, class Accumulator, class Indices, class Values, class Out, class Reporter>
void scatter_through_totals(const Executor& executor, const Accumulator& accumulator,
                            const Indices& indices, const Values& values, const Out& out,
                            const Reporter& reporter) {
  using word = typename Accumulator::word;
  constexpr std::size_t bytes_each = Accumulator::words * sizeof(word);
  constexpr bool may_survey = can_survey<Executor, Accumulator, Values>;
  bin_directory directory(indices.size(), out.size());
  const std::size_t directory_units = directory.bytes() / sizeof(scratch_unit);
  // The totals start on a cache line of their own.
  const std::size_t head = directory_units + (may_survey ? 256 / sizeof(scratch_unit) : 0);
  auto memory = detail::take_totals(executor, head, directory.size(), bytes_each);
  directory.keep_in(memory.data());
  auto* const words = reinterpret_cast<word*>(memory.data() + head);
  const std::size_t each = (memory.size() - head) * sizeof(scratch_unit) / bytes_each;

  const auto surveyed = detail::with_survey<may_survey>(
      executor, accumulator, values, directory.size(), memory.data() + directory_units);
  std::size_t first = 0;
  do {
    const scratch_bins<word> totals{words, lesser(each, directory.size() - first), first,
                                    directory};
    const bool cleared = detail::clear_surveyed(executor, surveyed, words, totals.count);
    const std::size_t kept = first == 0 ? 0 : head;
    const std::size_t end = cleared ? greater(kept, directory_units) : memory.size();
    detail::run_transform(executor, memory.data() + kept, end - kept,
                          blank_unit<Accumulator>{accumulator, first == 0 ? directory_units : 0},
                          positions{});

    const slice window =
        directory.is_hashed() ? slice{0, out.size()} : slice{first, first + totals.count};
    detail::run_in_batches(executor, detail::make_job(destination{accumulator, totals}, indices,
                                                      values, out.size(), reporter, window));

    const finish_totals<std::decay_t<decltype(surveyed)>, typename Out::value_type> finish{
        {surveyed, totals}, out.items};
    detail::run_for_each(executor, finish.threads(), finish);
    first += totals.count;
  } while (first < directory.size());
}

template <class Executor, class Accumulator, class Indices, class Values, class Out, class Reporter>
void scatter_elements(const Executor& executor, const Accumulator& accumulator,
                      const Indices& indices, const Values& values, const Out& out,
                      const Reporter& reporter) {
  using value = typename Out::value_type;
  if constexpr (std::is_same_v<Executor, fed_gpu> &&
                !std::is_same_v<decltype(detail::for_long_sums(accumulator)), Accumulator>) {
    // On `staged`, every block of every chunk sends a partial sum of its own.
    if (indices.size() / tuning::long_staged_sum >= out.size()) {
      return detail::scatter_through_totals(executor, detail::for_long_sums(accumulator), indices,
                                            values, out, reporter);
    }
  }
  if constexpr (std::is_same_v<typename Accumulator::word, value> && Accumulator::words == 1) {
    const destination<Accumulator> to{accumulator, {out.items, out.size()}};
    detail::run_in_batches(executor, detail::make_job(to, indices, values, out.size(), reporter));
  } else {
    detail::scatter_through_totals(executor, accumulator, indices, values, out, reporter);
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
