// Scatters whose bins are totalled in scratch memory, and only then folded into the output. A stage
// says how:
//
//   word, words          a total is `words` of type `word`, a stride apart
//   blank()              what they all start as
//   target(bins, stride) the target that updates them
//   finish(words, stride, out)   folds a total into its output
//   finish_directly(sum, out)    the same for a total that never left its thread, if it can
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/bin_map/scratch_bins.hpp>
#include <cuprim/algorithm/detail/scatter/cpu.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/limb_survey.hpp>
#include <cuprim/algorithm/detail/scatter/staged.hpp>
#include <cuprim/atomic/detail/accumulator/exact.hpp>
#include <cuprim/atomic/detail/accumulator/exact_round.hpp>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <exception>
#include <type_traits>

namespace cuprim::detail {

/// `whole + total`, rounded toward zero. Integers wrap.
template <class T>
CUPRIM_HOST_DEVICE T truncated_sum(T whole, double total) {
  const auto size =
      detail::saturated<bits_of<std::conditional_t<sizeof(T) <= 8, std::uint64_t, T>>>(fabs(total));
  const T sum =
      total < 0 ? op::sub{}(whole, static_cast<T>(size)) : op::add{}(whole, static_cast<T>(size));
  if (total == trunc(total) || sum == 0 || detail::is_negative(sum) == (total < 0)) return sum;
  return static_cast<T>(total < 0 ? sum - 1 : sum + 1);
}

/// An output of `T`, whose values are combined as `Term`s and totalled in `Word`s.
template <class T, class Op, class Term = term_for<T, Op>, class Word = Term>
struct reduce_stage {
  using word = Word;
  static constexpr int words = 1;
  static constexpr bool needs_normalizing = false;

  Op op;

  /// The stage for totals that take very many partial sums, whose errors would mount up in a float.
  [[nodiscard]] auto for_long_sums() const {
    constexpr bool widens = std::is_same_v<Word, float> && std::is_same_v<Op, op::add>;
    return reduce_stage<T, Op, Term, std::conditional_t<widens, double, Word>>{op};
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE word blank() const { return detail::identity_of<word>(op); }

  template <class Bins>
  [[nodiscard]] CUPRIM_HOST_DEVICE reduce_target<Term, Op, Bins> target(
      Bins bins, std::size_t /*stride*/) const {
    return {bins, op};
  }

  CUPRIM_HOST_DEVICE void finish(const word* total, std::size_t /*stride*/, T& out) const {
    fold(*total, out);
  }

  template <class Partial>
  CUPRIM_HOST_DEVICE bool finish_directly(const Partial& sum, T& out) const {
    fold(form_for<Term, Op>::template decode<Term>(sum), out);
    return true;
  }

  CUPRIM_DETAIL_CALLS_USER
  template <class Total>
  CUPRIM_HOST_DEVICE void fold(const Total& total, T& out) const {
    if (detail::to_bits(total) == detail::to_bits(detail::identity_of<Total>(op))) return;
    if constexpr (is_integer<T> && is_float<Total>) {
      out = detail::truncated_sum(out, total);
    } else if constexpr (is_float<T> && is_integer<Total>) {
      out = detail::convert<T>(detail::convert<double>(out) + static_cast<double>(total));
    } else {
      out = detail::convert<T>(op(detail::convert<Total>(out), total));
    }
  }
};

/// Exact sums in the range and precision of `Wide`, of values that are taken as `Term`s.
template <class Wide, class Term = Wide>
struct exact_stage {
  using word = std::int64_t;
  using wide = Wide;
  static constexpr int words = exact_format<Wide>::words;
  static constexpr bool needs_normalizing = true;
  using normalizer = normalize_bin<Wide>;

  const limb_survey<Wide>* survey = nullptr;  // if there is one, only its words are in use

  [[nodiscard]] exact_stage for_long_sums() const { return *this; }
  [[nodiscard]] CUPRIM_HOST_DEVICE word blank() const { return 0; }

  template <class Bins>
  [[nodiscard]] CUPRIM_HOST_DEVICE exact_target<Wide, Bins, Term> target(Bins bins,
                                                                         std::size_t stride) const {
    return {bins, stride};
  }

  template <class T>
  CUPRIM_HOST_DEVICE void finish(const word* total, std::size_t stride, T& out) const {
    detail::add_rounded<Wide>(total, stride, out,
                              survey != nullptr ? survey->words() : word_range{0, words});
  }

  template <class T>
  CUPRIM_HOST_DEVICE bool finish_directly(exact_term<Wide> sum, T& out) const {
    if (sum.whole == 0) return true;
    if (!sum.absorb(exact_term<Wide>::of(out))) return false;
    detail::set_bits(out, detail::nearest<T>(sum));
    return true;
  }
};

template <class Stage>
struct blank_word {
  Stage stage;

  CUPRIM_HOST_DEVICE auto operator()(std::size_t /*i*/) const { return stage.blank(); }
};

template <class Stage, class T>
struct finish_slot {
  Stage stage;
  scratch_bins<typename Stage::word> totals;
  T* out;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t bin = totals.directory.bin_at(totals.first + i);
    if (bin != no_bin) stage.finish(totals.cells + i, totals.count, out[bin]);
  }
};

/// Totals for more bins than fit in this are made a part at a time.
inline constexpr std::size_t max_totals_bytes = std::size_t{3} << 29U;

/// The most terms that an algorithm adds to exact totals between normalisations.
inline constexpr std::size_t exact_batch = max_exact_adds / 4;

inline namespace CUPRIM_DETAIL_COMPILER {

/// Adds to exact totals in batches that their limbs can hold, normalising after each but the last.
template <class T, class Executor, class Bins, class Term, class Indices, class Values,
          class Reporter>
void scatter_in_batches(const Executor& executor, const exact_target<T, Bins, Term>& target,
                        const Indices& indices, const Values& values, std::size_t bins,
                        slice window, const Reporter& reporter) {
  for (std::size_t first = 0; first < indices.size(); first += exact_batch) {
    if (first != 0) {
      detail::run_for_each(executor, target.stride,
                           normalize_bin<T>{target.bins.cells, target.stride});
    }
    const std::size_t count = detail::lesser(exact_batch, indices.size() - first);
    detail::run_scatter(executor, target, detail::part_of(indices, first, count),
                        detail::part_of(values, first, count), bins, window,
                        detail::from_position(reporter, first));
  }
}

template <class Executor, class Stage>
void clear_totals(const Executor& executor, const Stage& stage, typename Stage::word* words,
                  std::size_t bins) {
  if constexpr (Stage::needs_normalizing && std::is_same_v<Executor, gpu>) {
    if (stage.survey != nullptr) return detail::clear_surveyed(executor, stage.survey, words, bins);
  }
  detail::run_transform(executor, words, bins * Stage::words, blank_word<Stage>{stage},
                        positions{});
}

/// Room for the totals of `bins`, or of as large a part of them as can be had, and `spare` words.
template <class Stage, class Executor>
scratch<typename Stage::word, Executor> take_totals(const Executor& executor, std::size_t bins,
                                                    std::size_t spare) {
  constexpr std::size_t bytes_each = Stage::words * sizeof(typename Stage::word);
  // Each part reads all of the input, so parts that are very small or very many are refused.
  constexpr std::size_t min_bytes = std::size_t{1} << 20U;
  constexpr std::size_t max_parts = 256;
  for (std::size_t parts = greater(ceil_div(bins, max_totals_bytes / bytes_each), 1);; parts *= 2) {
    const std::size_t each = ceil_div(bins, parts);
    try {
      return {executor, each * Stage::words + spare};
    } catch (const std::exception&) {  // a user's resource may fail in its own way
      if (each * bytes_each <= min_bytes || parts >= max_parts) throw;
    }
  }
}

template <class Executor, class Stage, class Indices, class Values, class Out, class Reporter>
void scatter_through_totals(const Executor& executor, Stage stage, const Indices& indices,
                            const Values& values, const Out& out, const Reporter& reporter) {
  using word = typename Stage::word;
  using value = typename Out::value_type;
  constexpr bool surveys = Stage::needs_normalizing && can_survey<Executor, Values>;
  bin_slots<Executor> layout(executor, indices.size(), out.size());
  const bin_directory directory = layout.directory();
  auto cells = detail::take_totals<Stage>(executor, layout.size(), surveys ? 1 : 0);
  const std::size_t each = cells.size() / Stage::words;
  const std::size_t parts = each == 0 ? 1 : detail::ceil_div(layout.size(), each);
  if constexpr (surveys) {
    // Normalising would carry into words that were never cleared.
    if (values.size() <= exact_batch) {
      stage.survey = detail::try_survey<typename Stage::wide>(executor, values, layout.size(),
                                                              cells.data() + cells.size() - 1);
    }
  }

  for (std::size_t part = 0; part < parts; ++part) {
    const std::size_t first = detail::lesser(part * each, layout.size());
    const scratch_bins<word> totals{cells.data(), directory, first,
                                    detail::lesser(each, layout.size() - first)};
    detail::clear_totals(executor, stage, totals.cells, totals.count);
    const auto target = stage.target(totals, totals.count);
    const slice window =
        directory.owners == nullptr ? slice{first, first + totals.count} : slice{0, out.size()};
    if constexpr (Stage::needs_normalizing) {
      detail::scatter_in_batches(executor, target, indices, values, out.size(), window, reporter);
    } else {
      detail::run_scatter(executor, target, indices, values, out.size(), window, reporter);
    }
    detail::run_for_each(executor, totals.count,
                         finish_slot<Stage, value>{stage, totals, out.items});
  }
}

/// Scatters straight into the output, if the stage's totals would be no different from it.
template <class Executor, class Stage, class Indices, class Values, class Out, class Reporter>
void scatter_elements(const Executor& executor, const Stage& stage, const Indices& indices,
                      const Values& values, const Out& out, const Reporter& reporter) {
  using value = typename Out::value_type;
  if constexpr (std::is_same_v<Executor, fed_gpu> &&
                !std::is_same_v<decltype(stage.for_long_sums()), Stage>) {
    // Every block of every chunk sends a partial sum of its own.
    if (indices.size() / 64 >= out.size()) {
      return detail::scatter_through_totals(executor, stage.for_long_sums(), indices, values, out,
                                            reporter);
    }
  }
  if constexpr (std::is_same_v<typename Stage::word, value>) {
    detail::run_scatter(executor, stage.target(dense_bins<value>{out.items}, 0), indices, values,
                        out.size(), {0, out.size()}, reporter);
  } else {
    detail::scatter_through_totals(executor, stage, indices, values, out, reporter);
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
