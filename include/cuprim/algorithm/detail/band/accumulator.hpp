// Nearly all the bits of ordinary data lie in a narrow band of binary places, where they can be
// summed as plain integers: one word for float, and two for double. The band is so much narrower
// than its words that no sum of the whole input overflows.
//
// A term with a bit outside the band is a stray. It travels as a marked partial that nothing will
// combine with, and ends in a list, with a mark on its bin's total. If the list overflows, the band
// is given up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/scatter/gpu/limb_survey.hpp>
#include <cuprim/atomic/detail/accumulator/marked.hpp>
#include <cuprim/atomic/detail/accumulator/strict.hpp>

namespace cuprim::detail {

template <class T>
struct band {
  static constexpr int words = sizeof(T) / 4;
  /// Higher bands of doubles would overflow in `split`.
  static constexpr int max_top = sizeof(T) == 4 ? 128 : 960;

  int width;  // of each word's part
  int top;    // terms are below 2^top

  /// The band for `count` terms below 2^`top`, raised if it would reach below the least subnormal.
  CUPRIM_HOST_DEVICE static band of(std::size_t count, int top) {
    // Rounding can carry the upper of two parts to 2^width itself.
    const std::size_t below_limit = greater(count - (words == 1 ? 1 : 0), 1);
    const int width = lesser(62 - detail::bit_length(below_limit), 50);
    return {width, detail::lesser(detail::greater(top, words * width - exact_format<T>::point),
                                  int{max_top})};
  }

  /// The exponent of the unit of word k.
  [[nodiscard]] CUPRIM_HOST_DEVICE int unit(int k) const { return top - (k + 1) * width; }
};

/// A band, as the constants that cut a term into its words.
template <class T>
class band_splitter {
  static constexpr int words = band<T>::words;

 public:
  band_splitter() = default;
  CUPRIM_HOST_DEVICE explicit band_splitter(const band<T>& places)
      : bound_(static_cast<bits_of<T>>(places.top + exact_format<T>::max_exponent / 2)
               << exact_format<T>::fraction_bits) {
    for (int k = 0; k < words; ++k) rounders_[k] = detail::rounder_to(places.unit(k));
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE marked_words<words> split(T value) const {
    marked_words<words> parts;
    auto rest = detail::convert<double>(value);
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < words; ++k) {
      const double rounded = detail::strict_add(rest, rounders_[k]);
      parts[k] =
          static_cast<std::int64_t>(2 * (detail::to_bits(rounded) - detail::to_bits(rounders_[k])));
      rest = detail::strict_sub(rest, detail::strict_sub(rounded, rounders_[k]));
    }
    if (rest == 0 && detail::magnitude_bits(value) < bound_) return parts;
    return cuprim::bit_cast<marked_words<words>>(array<bits_of<T>, 2>{{1, detail::to_bits(value)}});
  }

  /// The term in a marked result of `split`.
  CUPRIM_HOST_DEVICE static T stray_in(const marked_words<words>& parts) {
    return cuprim::bit_cast<array<T, 2>>(parts)[1];
  }

 private:
  array<double, words> rounders_;
  bits_of<T> bound_;
};

/// In device memory.
template <class T>
struct band_state {
  band<T> places;
  band_splitter<T> splitter;
  int is_tried;
  unsigned strays;
  /// The gate of the limbs, which do all the work if the band is not tried, or is given up.
  limb_survey fallback;

  CUPRIM_HOST_DEVICE void give_up() {
    cuprim::atomic_store(&fallback.depth, int{exact_format<T>::words});
    cuprim::atomic_store(&fallback.end, int{exact_format<T>::words});
  }
};

template <class T>
struct stray_list {
  int* bins;  // -1 beyond the last
  T* terms;
  unsigned capacity;
};

template <class T>
struct band_accumulator : marked_sums<band<T>::words> {
  using term = T;
  using partial = marked_words<band<T>::words>;
  using word = std::int64_t;
  static constexpr bool may_refuse = true;

  band_state<T>* state;
  const word* first_total;
  stray_list<T> strays;
  band_splitter<T> splitter;  // set by `start`

  CUPRIM_HOST_DEVICE bool start() {
    splitter = state->splitter;
    return state->is_tried != 0;
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE partial lift(T value) const { return splitter.split(value); }

  CUPRIM_HOST_DEVICE bool combine(partial& sum, const partial& value) const {
    if (detail::is_marked(sum[0] | value[0])) return false;
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < band<T>::words; ++k) sum[k] = op::add{}(sum[k], value[k]);
    return true;
  }

  CUPRIM_HOST_DEVICE void commit(total_ref<word> total, const partial& value) const {
    if (detail::is_marked(value[0])) return list(total.first, band_splitter<T>::stray_in(value));
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < band<T>::words; ++k) cuprim::atomic_add(&total[k], value[k]);
  }
  CUPRIM_HOST_DEVICE void apply(total_ref<word> total, const partial& value) const {
    commit(total, value);
  }

 private:
  CUPRIM_HOST_DEVICE void list(word* total, T stray) const {
#ifdef __CUDA_ARCH__
    const unsigned number = ::atomicAdd(&state->strays, 1U);  // which nvcc merges within a warp
#else
    const unsigned number = cuprim::atomic_add(&state->strays, 1U);
#endif
    if (number == strays.capacity) state->give_up();
    if (number >= strays.capacity) return;
    strays.bins[number] = static_cast<int>(total - first_total);
    strays.terms[number] = stray;
    cuprim::atomic_or(total, 1);
  }
};

}  // namespace cuprim::detail
