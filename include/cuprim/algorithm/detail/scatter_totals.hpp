// Scatters whose bins are totalled in scratch memory, and only then folded into the output. A stage
// says how:
//
//   word, words          a total is `words` of type `word`, a stride apart
//   blank()              what they all start as
//   target(bins, stride) the target that updates them
//   finish(words, stride, out)   folds a total into its output
//   finish_directly(sum, out)    the same for a total that never left its thread, if it can
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/bin_directory.hpp>
#include <cuprim/algorithm/detail/exact_round.hpp>
#include <cuprim/algorithm/detail/limb_survey.hpp>
#include <cuprim/algorithm/detail/scatter_cpu.hpp>
#include <cuprim/algorithm/detail/scatter_staged.hpp>
#include <cuprim/atomic/detail/exact_target.hpp>
#include <cuprim/atomic/detail/reduce_target.hpp>
#include <type_traits>

namespace cuprim::detail {

/// Halves are totalled in float, and so rounded once.
template <class T, class Op>
struct reduce_stage {
  static constexpr bool widens = is_half<component_of<T>> && std::is_same_v<Op, op::add>;
  using word = std::conditional_t<widens, typename form_for<T, Op>::type, T>;
  static constexpr int words = 1;
  static constexpr bool needs_normalizing = false;

  Op op;

  [[nodiscard]] CUPRIM_HOST_DEVICE word blank() const { return identity_of<word>(op); }

  template <class Bins>
  [[nodiscard]] CUPRIM_HOST_DEVICE reduce_target<T, Op, Bins> target(Bins bins,
                                                                     std::size_t /*stride*/) const {
    return {bins, op};
  }

  CUPRIM_DETAIL_CALLS_USER
  CUPRIM_HOST_DEVICE void finish(const word* total, std::size_t /*stride*/, T& out) const {
    if (to_bits(*total) != to_bits(blank())) out = convert<T>(op(convert<word>(out), *total));
  }

  template <class Partial>
  CUPRIM_HOST_DEVICE bool finish_directly(const Partial& sum, T& out) const {
    const word total = form_for<T, Op>::template decode<word>(sum);
    finish(&total, 0, out);
    return true;
  }
};

template <class T>
struct exact_stage {
  using word = std::int64_t;
  static constexpr int words = exact_format<T>::words;
  static constexpr bool needs_normalizing = true;
  using normalizer = normalize_bin<T>;

  const limb_survey<T>* survey = nullptr;  // if there is one, only its words are in use

  [[nodiscard]] CUPRIM_HOST_DEVICE word blank() const { return 0; }

  template <class Bins>
  [[nodiscard]] CUPRIM_HOST_DEVICE exact_target<T, Bins> target(Bins bins,
                                                                std::size_t stride) const {
    return {bins, stride};
  }

  CUPRIM_HOST_DEVICE void finish(const word* total, std::size_t stride, T& out) const {
    add_rounded(total, stride, out, survey != nullptr ? survey->words() : word_range{0, words});
  }

  CUPRIM_HOST_DEVICE bool finish_directly(exact_term<T> sum, T& out) const {
    if (sum.whole == 0) return true;
    if (!sum.absorb(exact_term<T>::of(out))) return false;
    set_bits(out, nearest(sum));
    return true;
  }
};

template <class Stage>
struct blank_word {
  Stage stage;

  CUPRIM_HOST_DEVICE auto operator()(std::size_t /*i*/) const { return stage.blank(); }
};

template <class Stage, class T>
struct finish_place {
  Stage stage;
  placed_bins<typename Stage::word> totals;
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
template <class T, class Executor, class Bins, class Indices, class Values, class Reporter>
void scatter_in_batches(const Executor& executor, const exact_target<T, Bins>& target,
                        const Indices& indices, const Values& values, std::size_t bins,
                        slice window, const Reporter& reporter) {
  for (std::size_t first = 0; first < indices.size(); first += exact_batch) {
    if (first != 0) {
      run_for_each(executor, target.stride, normalize_bin<T>{target.bins.cells, target.stride});
    }
    const std::size_t count = lesser(exact_batch, indices.size() - first);
    run_scatter(executor, target, part_of(indices, first, count), part_of(values, first, count),
                bins, window, from_position(reporter, first));
  }
}

template <class Executor, class Stage>
void clear_totals(const Executor& executor, const Stage& stage, typename Stage::word* words,
                  std::size_t bins) {
  if constexpr (Stage::needs_normalizing && std::is_same_v<Executor, gpu>) {
    if (stage.survey != nullptr) return clear_surveyed(executor, stage.survey, words, bins);
  }
  run_transform(executor, words, bins * Stage::words, blank_word<Stage>{stage}, positions{});
}

template <class Executor, class Stage, class Indices, class Values, class Out, class Reporter>
void scatter_through_totals(const Executor& executor, Stage stage, const Indices& indices,
                            const Values& values, const Out& out, const Reporter& reporter) {
  using word = typename Stage::word;
  using value = typename Out::value_type;
  constexpr bool surveys = Stage::needs_normalizing && can_survey<Executor, Values>;
  bin_places<Executor> places(executor, indices.size(), out.size());
  const bin_directory directory = places.directory();
  const std::size_t parts =
      greater(ceil_div(places.size(), max_totals_bytes / Stage::words / sizeof(word)), 1);
  const std::size_t each = ceil_div(places.size(), parts);
  scratch<word, Executor> cells(executor, each * Stage::words + (surveys ? 1 : 0));
  if constexpr (surveys) {
    // Normalising would carry into words that were never cleared.
    if (values.size() <= exact_batch) {
      stage.survey =
          try_survey<value>(executor, values, places.size(), cells.data() + cells.size() - 1);
    }
  }

  for (std::size_t part = 0; part < parts; ++part) {
    const std::size_t first = lesser(part * each, places.size());
    const placed_bins<word> totals{cells.data(), directory, first,
                                   lesser(each, places.size() - first)};
    clear_totals(executor, stage, totals.cells, totals.count);
    const auto target = stage.target(totals, totals.count);
    const slice window =
        directory.owners == nullptr ? slice{first, first + totals.count} : slice{0, out.size()};
    if constexpr (Stage::needs_normalizing) {
      scatter_in_batches(executor, target, indices, values, out.size(), window, reporter);
    } else {
      run_scatter(executor, target, indices, values, out.size(), window, reporter);
    }
    run_for_each(executor, totals.count, finish_place<Stage, value>{stage, totals, out.items});
  }
}

/// Scatters straight into the output, if the stage's totals would be no different from it.
template <class Executor, class Stage, class Indices, class Values, class Out, class Reporter>
void scatter_elements(const Executor& executor, const Stage& stage, const Indices& indices,
                      const Values& values, const Out& out, const Reporter& reporter) {
  using value = typename Out::value_type;
  if constexpr (std::is_same_v<typename Stage::word, value>) {
    run_scatter(executor, stage.target(array_bins<value>{out.items}, 0), indices, values,
                out.size(), {0, out.size()}, reporter);
  } else {
    scatter_through_totals(executor, stage, indices, values, out, reporter);
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
