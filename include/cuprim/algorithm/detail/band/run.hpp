// An exact scatter in a band, from top to bottom: place the band by a sample, scatter into it,
// scatter the strays into limbs of their own, and round. Only the GPU learns whether that worked,
// so the caller follows it with the general kernels, behind a gate.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/accumulator/exact_window.hpp>
#include <cuprim/algorithm/detail/aggregate/totals.hpp>
#include <cuprim/algorithm/detail/band/accumulator.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/elements.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// There is room for one stray in this many terms. Two words leave far fewer.
template <class T>
inline constexpr std::size_t terms_per_stray = sizeof(T) == 4 ? 1024 : 4096;

template <class T>
struct finish_band {
  static constexpr int words = band<T>::words;

  const band_state<T>* state;
  dense_bins<std::int64_t> totals;
  scratch_bins<std::int64_t> strays;
  T* out;

  __device__ void operator()(std::size_t bin) const {
    marked_words<words> total;
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < words; ++k) total[k] = totals(bin)[k];
    T cell = out[bin];
    const band<T> places = state->places;
    if (state->fallback.end != 0 || (total[0] | total[words - 1]) == 0) return;

    double_window sum = window_of(total[0] >> 1U, places.unit(0));
    if constexpr (words == 2) sum.merge(window_of(total[1] >> 1U, places.unit(1)));
    if (detail::is_marked(total[0]) || !sum.add_to(cell))
      cell = in_limbs(cell, total, places, detail::is_marked(total[0]) ? strays(bin) : limbs_ref{});
    out[bin] = cell;
  }

 private:
  using limbs_ref = total_ref<std::int64_t>;

  __device__ static double_window window_of(std::int64_t whole, int exponent) {
    double_window sum{strict_mul(static_cast<int>(whole >> 32U), power_of_two(exponent + 32)), 0};
    sum.low = two_sum(sum.high, strict_mul(static_cast<unsigned>(whole), power_of_two(exponent)));
    return sum;
  }

  /// Kept out of line, so that it takes no registers from the usual path.
  CUPRIM_DETAIL_NO_INLINE __device__ static T in_limbs(T cell, marked_words<words> total,
                                                       band<T> places, limbs_ref of_strays) {
    array<std::int64_t, exact_format<T>::words> all;
    for (int k = 0; k < exact_format<T>::words; ++k)
      all[k] = of_strays.first != nullptr ? of_strays[k] : 0;
    const limb_sink<T, false> sink{{all.items, 1}};
    for (int k = 0; k < words; ++k) detail::add_scaled(sink, total[k] >> 1U, places.unit(k));
    exact_accumulator<T>{}.finish(sink.total, cell);
    return cell;
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// The band ends above the sample, but for the outliers of one warp. It is tried unless the sample
/// shows more strays than there is room for.
template <class T>
__global__ void __launch_bounds__(tuning::max_threads, 1)
    place_band_kernel(const T* values, std::size_t count, band_state<T>* state) {
  using format = exact_format<T>;
  constexpr unsigned all_samples = tuning::samples * tuning::max_threads;
  __shared__ int warp_tops[warp_lanes];
  __shared__ int strays;

  array<T, tuning::samples> sample;
  int top = 0;
  CUPRIM_DETAIL_UNROLL
  for (int k = 0; k < tuning::samples; ++k) {
    // Eight lanes share a sector. The hash keeps the sample out of step with periodic data.
    const unsigned stretch = (threadIdx.x + as_unsigned(k) * tuning::max_threads) / 8;
    const std::size_t offset = count * stretch + (count * (stretch * 0x9e3779b9U) >> 32U);
    sample[k] = values[lesser(offset / (all_samples / 8) + threadIdx.x % 8, count - 1)];
  }
  for (const T value : sample.items) {
    if (detail::is_finite(value))
      top = greater(top, static_cast<int>(detail::magnitude_bits(value) >> format::fraction_bits));
  }
  for (int flip = 1; flip < 32; flip *= 2) top = greater(top, cuprim::shuffle_xor(top, flip));
  if (lane_id() == 0) warp_tops[threadIdx.x / warp_lanes] = top;
  if (threadIdx.x == 0) strays = 0;
  __syncthreads();

  int highest = 0;
  int second = 0;
  for (const int each : warp_tops) {
    second = greater(second, lesser(each, highest));
    highest = greater(highest, each);
  }
  // Doubles have places to spare for terms that the sample missed.
  const int margin = sizeof(T) == 8 ? 3 : 0;
  const auto places = band<T>::of(count, second - format::max_exponent / 2 + 1 + margin);
  const band_splitter<T> splitter(places);
  for (const T value : sample.items) {
    if (detail::is_marked(splitter.split(value)[0])) ::atomicAdd(&strays, 1);
  }
  __syncthreads();

  if (threadIdx.x != 0) return;
  const bool is_tried = strays <= static_cast<int>(all_samples / terms_per_stray<T>);
  *state = {places, splitter, is_tried ? 1 : 0, 0, {}};
  if (!is_tried) state->give_up();
}

/// Owns the memory for `count` terms and `bins` bins.
template <class T>
class banded_scatter {
  using limbs = exact_accumulator<T>;
  static constexpr std::size_t word_bytes = sizeof(std::int64_t);

 public:
  /// With many more bins than terms, the limbs are hashed, and a band's totals would outgrow them.
  static bool suits(const device_limits& chip, std::size_t count, std::size_t bins) {
    return count <= limbs::max_terms && bins <= lesser(4 * count, INT32_MAX) &&
           tuning::band_pays(chip, count, sizeof(T), bins * limbs::words * word_bytes);
  }

  banded_scatter(const gpu& executor, std::size_t count, std::size_t bins)
      : bins_(bins),
        capacity_(detail::round_up(count / terms_per_stray<T> + 1, 64)),
        directory_(capacity_, bins),
        // The list's bins and the directory start with every bit set, and the rest with none.
        list_terms_(after(0, capacity_ * sizeof(int) + directory_.bytes())),
        stray_limbs_(after(list_terms_, capacity_ * sizeof(T))),
        totals_(after(stray_limbs_, directory_.size() * limbs::words * word_bytes)),
        state_(after(totals_, bins * band<T>::words * word_bytes)),
        memory_(executor, after(state_, sizeof(band_state<T>))) {
    directory_.keep_in(at<int>(0) + capacity_);
  }

  /// Returns the gate that is open if the output has not been updated.
  template <class Input, class Values>
  const limb_survey* run(const gpu& executor, const Input& input, const Values& values, T* out) {
    auto* const state = at<band_state<T>>(state_);
    const dense_bins<std::int64_t> totals{at<std::int64_t>(totals_), bins_};
    const stray_list<T> list{at<int>(0), at<T>(list_terms_), static_cast<unsigned>(capacity_)};
    const scratch_bins<std::int64_t> strays{at<std::int64_t>(stray_limbs_), directory_.size(), 0,
                                            directory_};

    detail::run_transform(executor, memory_.data(), state_, blank_unit<limbs>{{}, list_terms_},
                          positions{});
    detail::launch_own(executor, {1, tuning::max_threads}, place_band_kernel<T>, values.items,
                       values.size(), state);
    const destination to_band{band_accumulator<T>{{}, state, totals.words, list, {}}, totals};
    const auto job = detail::make_job(input.indices, bins_, all_bins, input.reporter,
                                      detail::make_field(to_band, values));
    detail::scatter_elements(executor, detail::elements_of(job, to_band, values));

    using bins_view = view<int, const int*, space::device>;
    detail::scatter_few_elements(
        executor,
        element_job<destination<limbs, scratch_bins<std::int64_t>>, bins_view, Values>{
            {{}, strays}, {list.bins, capacity_}, {list.terms, capacity_}, bins_, {0, bins_}, {}});
    detail::run_for_each(executor, bins_, finish_band<T>{state, totals, strays, out});
    return &state->fallback;
  }

 private:
  /// The unit at which the next array starts, on a cache line of its own.
  static std::size_t after(std::size_t unit, std::size_t bytes) {
    return unit + round_up(bytes, 128) / sizeof(scratch_unit);
  }

  template <class Item>
  Item* at(std::size_t unit) {
    return reinterpret_cast<Item*>(memory_.data() + unit);
  }

  std::size_t bins_;
  std::size_t capacity_;  // of the list of strays
  bin_directory directory_;
  // Where these start in `memory_`.
  std::size_t list_terms_;
  std::size_t stray_limbs_;
  std::size_t totals_;
  std::size_t state_;
  device_buffer<scratch_unit> memory_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
