// The accumulators of `scatter_mean`, which no count of values overflows or makes drift. Each also
// offers `mean<T>(total, count)`.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <cuprim/core/span.hpp>
#include <type_traits>

namespace cuprim::detail {

/// A mean as the output's type. For integers it rounds toward zero.
template <class T, class Mean>
CUPRIM_HOST_DEVICE T mean_as(Mean mean) {
  if constexpr (is_integer<T>) {
    return detail::saturated<T>(mean);
  } else {
    return detail::convert<T>(mean);
  }
}

template <class Value, class Executor>
struct integer_sum_types {
  using word = std::conditional_t<is_signed_integer<Value>, int128, uint128>;
  /// A GPU block sees about 2^31 values at most, so 64 bits hold its sums of narrow ones.
  using partial =
      std::conditional_t<sizeof(Value) <= 4 && Executor::memory_space == space::device,
                         std::conditional_t<is_signed_integer<Value>, std::int64_t, std::uint64_t>,
                         word>;
};

/// Integers are totalled in 128 bits.
template <class Partial, class Word>
struct integer_mean : reduce_accumulator<Partial, op::add, Word> {
  template <class T>
  CUPRIM_HOST_DEVICE static T mean(total_ref<Word> total, std::uint64_t count) {
    const Word sum = total[0];
    if constexpr (is_integer<T>) {
      return detail::mean_as<T>(sum / count);
    } else {
      const uint128 size =
          detail::is_negative(sum) ? 0 - detail::to_bits(sum) : detail::to_bits(sum);
      const double rounded = static_cast<double>(static_cast<std::uint64_t>(size >> 64U)) * 0x1p64 +
                             static_cast<double>(static_cast<std::uint64_t>(size));
      return detail::mean_as<T>((detail::is_negative(sum) ? -rounded : rounded) /
                                static_cast<double>(count));
    }
  }
};

/// Floats and halves are totalled in double.
struct float_mean : reduce_accumulator<double, op::add> {
  template <class T>
  CUPRIM_HOST_DEVICE static T mean(total_ref<double> total, std::uint64_t count) {
    return detail::mean_as<T>(total[0] / static_cast<double>(count));
  }
};

/// Doubles have nothing wider. The few that are large enough to overflow a sum are never combined
/// with others: they go straight to a second word, scaled down.
struct double_mean : reduce_accumulator<double, op::add> {
  static constexpr int words = 2;
  static constexpr bool may_refuse = true;
  static constexpr double scale = 0x1p64;

  CUPRIM_HOST_DEVICE static bool is_huge(double x) { return fabs(x) >= DBL_MAX / scale; }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the engine knows the exact type
  CUPRIM_HOST_DEVICE bool combine(double& sum, double value) const {
    return !is_huge(sum) && !is_huge(value) && reduce_accumulator::combine(sum, value);
  }

  CUPRIM_HOST_DEVICE void commit(total_ref<double> total, double value) const {
    cuprim::atomic_add(&total[is_huge(value) ? 1 : 0], is_huge(value) ? value / scale : value);
  }
  CUPRIM_HOST_DEVICE void apply(total_ref<double> total, double value) const {
    total[is_huge(value) ? 1 : 0] += is_huge(value) ? value / scale : value;
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

#ifdef __CUDACC__
  struct shared_slots : retried_slots<double, op::add> {
    using retried_slots::retried_slots;

    __device__ bool add(unsigned slot, double& value) {
      return !is_huge(value) && retried_slots::add(slot, value);
    }
  };

  __device__ shared_slots make_slots(void* storage, table_shape shape) const {
    return {storage, shape, op};
  }
#endif

  template <class T>
  CUPRIM_HOST_DEVICE static T mean(total_ref<double> total, std::uint64_t count) {
    const auto n = static_cast<double>(count);
    const double mean = total[0] / n + total[1] / n * scale;
    // Rounding may carry the mean of finite values just past the greatest of them.
    const bool overshot = is_finite(total[0] + total[1]) && !is_finite(mean);
    return detail::mean_as<T>(overshot ? copysign(DBL_MAX, mean) : mean);
  }
};

template <class Value, class Executor, class Sum = integer_sum_types<Value, Executor>>
using mean_accumulator = std::conditional_t<
    is_integer<Value> || std::is_same_v<Value, bool>,
    integer_mean<typename Sum::partial, typename Sum::word>,
    std::conditional_t<is_float<Value> && sizeof(Value) < 8, float_mean, double_mean>>;

}  // namespace cuprim::detail
