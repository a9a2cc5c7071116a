// How `scatter_mean` sums each kind of value, so that no count of them overflows or drifts.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/bin_map/scratch_bins.hpp>
#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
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

/// Integers are totalled in 128 bits.
template <class Value, class Executor>
struct integer_mean {
  using word = std::conditional_t<is_signed_integer<Value>, int128, uint128>;
  static constexpr int words = 1;
  /// A GPU block sees at most 2^31 values, so 64 bits hold its sums of narrow ones.
  using partial =
      std::conditional_t<sizeof(Value) <= 4 && Executor::memory_space == space::device,
                         std::conditional_t<is_signed_integer<Value>, std::int64_t, std::uint64_t>,
                         word>;

  static reduce_target<partial, op::add, scratch_bins<word>> target(scratch_bins<word> bins) {
    return {bins, {}};
  }

  template <class T>
  CUPRIM_HOST_DEVICE static T mean(const word* sum, std::size_t /*stride*/, std::uint64_t count) {
    if constexpr (is_integer<T>) {
      return detail::mean_as<T>(*sum / count);
    } else {
      const uint128 size =
          detail::is_negative(*sum) ? 0 - detail::to_bits(*sum) : detail::to_bits(*sum);
      const double rounded = static_cast<double>(static_cast<std::uint64_t>(size >> 64U)) * 0x1p64 +
                             static_cast<double>(static_cast<std::uint64_t>(size));
      return detail::mean_as<T>((detail::is_negative(*sum) ? -rounded : rounded) /
                                static_cast<double>(count));
    }
  }
};

/// Floats and halves are totalled in double.
struct float_mean {
  using word = double;
  static constexpr int words = 1;

  static reduce_target<double, op::add, scratch_bins<word>> target(scratch_bins<word> bins) {
    return {bins, {}};
  }

  template <class T>
  CUPRIM_HOST_DEVICE static T mean(const word* sum, std::size_t /*stride*/, std::uint64_t count) {
    return detail::mean_as<T>(*sum / static_cast<double>(count));
  }
};

/// Doubles have nothing wider. The few that are large enough to overflow a sum are never combined
/// with others: they go straight to a second word, scaled down.
struct double_mean {
  using word = double;
  static constexpr int words = 2;
  static constexpr double scale = 0x1p64;

  CUPRIM_HOST_DEVICE static bool is_huge(double x) { return fabs(x) >= DBL_MAX / scale; }

  struct scaling_target : reduce_target<double, op::add, scratch_bins<word>> {
    static constexpr bool may_refuse = true;

    CUPRIM_HOST_DEVICE bool absorb(double& sum, double value) const {
      return !is_huge(sum) && !is_huge(value) && reduce_target::absorb(sum, value);
    }

    CUPRIM_HOST_DEVICE void commit(std::size_t bin, double value) const {
      cuprim::atomic_add(bins(bin) + (is_huge(value) ? bins.count : 0),
                         is_huge(value) ? value / scale : value);
    }
    CUPRIM_HOST_DEVICE void apply(std::size_t bin, double value) const {
      bins(bin)[is_huge(value) ? bins.count : 0] += is_huge(value) ? value / scale : value;
    }

#ifdef __CUDACC__
    struct cells : retried_slots<double, op::add> {
      using retried_slots::retried_slots;

      __device__ bool add(unsigned slot, double& value) {
        return !is_huge(value) && retried_slots::add(slot, value);
      }
    };

    __device__ cells make_slots(void* storage, table_shape shape) const {
      return {storage, shape, op};
    }
#endif
  };

  static scaling_target target(scratch_bins<word> bins) { return {{bins, {}}}; }

  template <class T>
  CUPRIM_HOST_DEVICE static T mean(const word* sum, std::size_t stride, std::uint64_t count) {
    const auto n = static_cast<double>(count);
    const double mean = sum[0] / n + sum[stride] / n * scale;
    // Rounding may carry the mean of finite values just past the greatest of them.
    const bool overshot = is_finite(sum[0] + sum[stride]) && !is_finite(mean);
    return detail::mean_as<T>(overshot ? copysign(DBL_MAX, mean) : mean);
  }
};

template <class Value, class Executor>
using mean_for = std::conditional_t<
    is_integer<Value> || std::is_same_v<Value, bool>, integer_mean<Value, Executor>,
    std::conditional_t<is_float<Value> && sizeof(Value) < 8, float_mean, double_mean>>;

template <class Mean, class T>
struct divide_slot {
  scratch_bins<typename Mean::word> sums;
  const std::uint64_t* counts;
  T* out;

  CUPRIM_HOST_DEVICE void operator()(std::size_t slot) const {
    if (counts[slot] == 0) return;
    out[sums.directory.bin_at(slot)] =
        Mean::template mean<T>(sums.cells + slot, sums.count, counts[slot]);
  }
};

}  // namespace cuprim::detail
