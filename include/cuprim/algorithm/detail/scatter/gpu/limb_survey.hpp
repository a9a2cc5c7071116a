// Most data reaches only a few limbs of an exact sum. Where the totals are larger than the values,
// it pays to read the values first, and then clear and round just those limbs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/elementwise/gpu.hpp>
#include <cuprim/algorithm/detail/scatter/plan.hpp>
#include <cuprim/atomic/detail/accumulator/exact_round.hpp>

namespace cuprim::detail {

/// In device memory. Both members only grow, from zero.
template <class T>
struct limb_survey {
  int depth;  // of the lowest word, counted from the top
  int end;

  [[nodiscard]] CUPRIM_HOST_DEVICE word_range words() const {
    return {exact_format<T>::words - depth, end};
  }
};

/// `threads` of these clear the words of `bins` totals.
template <class T>
struct clear_words {
  const limb_survey<T>* survey;
  std::int64_t* words;
  std::size_t bins;
  std::size_t threads;

  CUPRIM_HOST_DEVICE void operator()(std::size_t thread) const {
    const word_range used = survey->words();
    for (std::size_t i = used.first * bins + thread; i < used.end * bins; i += threads)
      words[i] = 0;
  }
};

/// A function might not give the same values twice, and `staged` would have to send them again.
/// Integers reach lower limbs than their exponents say.
template <class Executor, class Values>
inline constexpr bool can_survey =
    std::is_same_v<Executor, gpu> && std::is_pointer_v<decltype(Values::items)> &&
    !is_integer<typename Values::value_type>;

inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
template <class T, class Values>
__global__ void __launch_bounds__(scatter_max_threads, 1)
    survey_kernel(Values values, pack_layout layout, limb_survey<T>* survey) {
  using format = exact_format<T>;
  __shared__ limb_survey<T> found;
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

/// Surveys `values` for the totals of `bins` into the word at `spare`, or returns null if that
/// would not pay.
template <class T, class Values>
const limb_survey<T>* try_survey([[maybe_unused]] const gpu& executor, const Values& values,
                                 std::size_t bins, std::int64_t* spare) {
  detail::require_cuda_compiler<T>();
  static_assert(sizeof(limb_survey<T>) == sizeof(*spare));
  constexpr std::size_t launches = std::size_t{16} << 20U;  // in bytes that take as long to read
  const std::size_t totals_bytes = bins * exact_format<T>::words * sizeof(std::int64_t);
  if (totals_bytes < values.size() * sizeof(*values.items) + launches) return nullptr;
  auto* const survey = reinterpret_cast<limb_survey<T>*>(spare);
#ifdef __CUDACC__
  const device_guard guard(executor.device());
  CUPRIM_CHECK(::cudaMemsetAsync(survey, 0, sizeof(*survey), executor.stream()));
  detail::launch_own(executor, {executor.multiprocessors(), scatter_max_threads},
                     survey_kernel<T, Values>, values,
                     detail::layout_for<scatter_pack>(values.size(), values.items), survey);
#endif
  return survey;
}

/// The words are adjacent, and memory is fastest when the threads go through them side by side.
template <class T>
void clear_surveyed(const gpu& executor, const limb_survey<T>* survey, std::int64_t* words,
                    std::size_t bins) {
  const std::size_t threads = std::size_t{2048} * executor.multiprocessors();
  detail::run_for_each(executor, threads, clear_words<T>{survey, words, bins, threads});
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
