// Most data reaches only a few limbs of an exact sum. Where the totals are larger than the values,
// it pays to read the values first, and then clear and round just those limbs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/elementwise/gpu.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/reading.hpp>
#include <cuprim/algorithm/detail/source/rows.hpp>
#include <cuprim/atomic/detail/accumulator/exact.hpp>

namespace cuprim::detail {

/// In device memory. Both members only grow, from zero.
struct limb_survey {
  int depth;  // of the lowest word, counted from the top
  int end;

  template <class T>
  [[nodiscard]] CUPRIM_HOST_DEVICE word_range words() const {
    return {exact_format<T>::words - depth, end};
  }
};

/// `threads` of these clear the words of `bins` totals.
template <class T>
struct clear_words {
  const limb_survey* survey;
  std::int64_t* words;
  std::size_t bins;
  std::size_t threads;

  CUPRIM_HOST_DEVICE void operator()(std::size_t thread) const {
    const word_range used = survey->words<T>();
    for (std::size_t i = as_unsigned(used.first) * bins + thread; i < as_unsigned(used.end) * bins;
         i += threads)
      words[i] = 0;
  }
};

/// An exact accumulator that rounds only the words in its survey, if it has one.
template <class T>
struct surveyed_accumulator : exact_accumulator<T> {
  const limb_survey* survey;

  template <class Out>
  CUPRIM_HOST_DEVICE void finish(total_ref<std::int64_t> total, Out& out) const {
    exact_accumulator<T>::finish(
        total, out, survey != nullptr ? survey->words<T>() : word_range{0, exact_format<T>::words});
  }
};

template <class Executor, class Accumulator>
inline constexpr bool has_limbs = false;
template <class T>
inline constexpr bool has_limbs<gpu, exact_accumulator<T>> = true;

/// Only arrays of floats on `gpu` are surveyed. A function might not give the same values twice,
/// `staged` would have to send them again, and integers reach lower limbs than their exponents say.
template <class Executor, class Accumulator, class Values>
inline constexpr bool can_survey =
    has_limbs<Executor, Accumulator> && (is_stored_view<Values> || is_stored_rows<Values>) &&
    is_float<typename Values::value_type>;

/// The array that holds `values` and nothing else, or an empty one if there is none.
template <class Values>
auto surveyed_array(const Values& values) {
  if constexpr (is_rows<Values>) {
    return detail::part_of(values.elements, 0,
                           values.stride == values.width ? values.elements.size() : 0);
  } else {
    return values;
  }
}

inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
template <class T, class Values>
__global__ void __launch_bounds__(tuning::max_threads, 1)
    survey_kernel(Values values, pack_layout layout, const limb_survey* gate, limb_survey* survey) {
  using format = exact_format<T>;
  __shared__ limb_survey found;
  if (gate != nullptr && gate->end == 0) return;
  if (threadIdx.x == 0) found = {};
  __syncthreads();

  int least = format::max_exponent;
  int most = -1;
  detail::stream_elements(values, layout, [&](const auto& value, std::size_t /*position*/) {
    const auto size = detail::to_bits(detail::convert<T>(value)) & format::magnitude;
    if (size == 0) return;
    const auto exponent = static_cast<int>(size >> format::fraction_bits);
    least = lesser(least, exponent);
    most = greater(most, exponent);
  });
  if (most >= 0) {
    // No sum of the values has more bits than this, and its signed digits need two more.
    const int bits = most + format::precision + detail::bit_length(values.size());
    ::atomicMax(&found.depth, format::words - greater(least - 1, 0) / 32);
    ::atomicMax(&found.end, most == format::max_exponent
                                ? format::words
                                : detail::lesser(ceil_div(bits + 2, 32), format::limbs));
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  ::atomicMax(&survey->depth, found.depth);
  ::atomicMax(&survey->end, found.end);
}
#endif

/// The accumulator that finishes the totals of `bins`. If a survey of `values` pays, it is made in
/// the memory at `spare`. A `gate` has either every word, or none if the totals are not wanted.
template <bool CanSurvey, class Executor, class Accumulator, class Values>
auto with_survey([[maybe_unused]] const Executor& executor, const Accumulator& accumulator,
                 [[maybe_unused]] const Values& items, [[maybe_unused]] std::size_t bins,
                 [[maybe_unused]] void* spare, [[maybe_unused]] const limb_survey* gate) {
#ifdef __CUDACC__
  if constexpr (CanSurvey) {
    using wide = typename Accumulator::term;
    auto values = detail::surveyed_array(items);
    const device_limits& limits = gpu_internals::limits(executor);
    const std::size_t totals_bytes = bins * Accumulator::words * sizeof(std::int64_t);
    // Normalising between batches would carry into words that were never cleared.
    const bool pays =
        values.size() != 0 && values.size() <= Accumulator::max_terms &&
        tuning::survey_pays(limits, totals_bytes, values.size() * sizeof(*values.items));
    auto* const survey = static_cast<limb_survey*>(spare);
    if (pays) {
      const device_guard guard(executor.device());
      CUPRIM_CHECK(::cudaMemsetAsync(survey, 0, sizeof(*survey), executor.stream()));
      detail::launch_own(executor, {limits.multiprocessors, tuning::max_threads},
                         survey_kernel<wide, decltype(values)>, values,
                         detail::layout_of<pack_width>(values), gate, survey);
    }
    return surveyed_accumulator<wide>{accumulator, pays ? survey : gate};
  } else
#endif
  {
    return accumulator;
  }
}

/// Clears the words in a survey, and returns false if there is none.
template <class Executor, class Accumulator, class Word>
bool clear_surveyed(const Executor& /*executor*/, const Accumulator& /*accumulator*/,
                    Word* /*words*/, std::size_t /*bins*/) {
  return false;
}

template <class T>
bool clear_surveyed(const gpu& executor, const surveyed_accumulator<T>& accumulator,
                    std::int64_t* words, std::size_t bins) {
  if (accumulator.survey == nullptr) return false;
  // The words are adjacent, and memory is fastest when the threads go through them side by side.
  const std::size_t threads =
      std::size_t{2} * tuning::max_threads * as_unsigned(executor.multiprocessors());
  detail::run_for_each(executor, threads, clear_words<T>{accumulator.survey, words, bins, threads});
  return true;
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
