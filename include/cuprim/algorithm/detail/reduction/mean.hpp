// The mean: an exact sum over the count, rounded once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/reduction/statistic.hpp>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <cuprim/atomic/detail/exact/accumulator.hpp>
#include <type_traits>

namespace cuprim::detail {

/// How a mean of integers becomes an integer.
enum class rounding { toward_zero, nearest };

/// Integers of up to 64 bits are totalled in 128. Narrow ones have partials of 64.
template <class Value, rounding Rounding>
struct integer_mean
    : reduce_accumulator<std::conditional_t<(sizeof(Value) <= 4), std::int64_t, int128>, op::add,
                         int128> {
  /// So many fit any partial. The totals themselves never run out of room.
  static constexpr std::size_t max_terms = std::size_t{1} << 31U;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the engines know the exact type
  template <class T>
  CUPRIM_HOST_DEVICE void finish(total_ref<int128> total, mean_ref<T> out) const {
    finish_partial(total[0], out);
  }

  template <class T>
  CUPRIM_HOST_DEVICE void finish_partial(int128 sum, mean_ref<T> out) const {
    const uint128 size = detail::to_bits(sum < 0 ? -sum : sum);
    if constexpr (is_float<T>) {
      out.divide(unrounded<uint128>{sum < 0, size, 0});
    } else if (size != 0) {
      const std::uint64_t half = Rounding == rounding::nearest ? out.count / 2 : 0;
      const auto whole = static_cast<int128>((size + half) / out.count);
      *out.mean = detail::saturated<T>(sum < 0 ? -whole : whole);
    }
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
};

template <class Value, class Result, rounding Rounding = rounding::toward_zero>
struct mean_phase : basic_phase<std::conditional_t<is_integer<Value>, integer_mean<Value, Rounding>,
                                                   exact_accumulator<real_for<Value, Value>>>,
                                Result> {
  static constexpr bool divides = true;
};

template <class Value, class Out>
struct mean_statistic : basic_statistic<Value, true, mean_phase<Value, Out>> {
  CUPRIM_HOST_DEVICE void finish(Out& out, std::uint64_t count, Out mean) const {
    if (count != 0) out = mean;
  }
};

template <class T>
inline constexpr bool is_long_integer = is_integer<T> && sizeof(T) > 8;

struct mean_kind : statistic_kind {
  static constexpr bool adds = true;

  /// Whatever is no number converts to a double.
  template <class Value>
  using taken_as = std::conditional_t<is_number<Value>, Value,
                                      std::conditional_t<std::is_same_v<Value, bool>, int, double>>;

  template <class Value, class Out>
  static constexpr misuse check_elements = detail::first_of(
      detail::unless(is_number<Out> && can_convert<double, Value>, misuse::mean_type),
      detail::unless(
          !is_long_integer<Value> && (!is_long_integer<Out> || is_integer<taken_as<Value>>),
          misuse::long_statistic));

  template <class Value, class Out>
  [[nodiscard]] mean_statistic<taken_as<Value>, Out> statistic() const {
    return {};
  }
};

}  // namespace cuprim::detail
