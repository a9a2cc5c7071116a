// The tables in which a host thread gathers terms before it shifts them into limbs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/atomic/detail/exact/accumulator.hpp>
#include <utility>

namespace cuprim::detail {

/// A sum of mantissas for each head, which is a sign and an exponent. A term takes one add and no
/// shift.
template <class T>
class exponent_sums {
  using format = exact_format<T>;
  static constexpr std::uint64_t top_bit = std::uint64_t{1} << 63U;

 public:
  static constexpr std::size_t size = 2 * (format::max_exponent + 1);

  explicit exponent_sums(const limb_sink<T, false>& sink) : sink_(sink) {
    for (std::uint64_t head = 0; head < size; ++head) {
      const std::uint64_t exponent = head & format::max_exponent;
      flips_[head] = (head ^ (exponent != 0 ? 1 : 0)) << format::fraction_bits;
      if (exponent == format::max_exponent) flips_[head] ^= top_bit;
    }
  }

  void add(T value) {
    const std::uint64_t bits = detail::to_bits(value);
    const std::uint64_t head = bits >> format::fraction_bits;
    const std::uint64_t sum = sums_[head] + (bits ^ flips_[head]);
    if (sum < top_bit) {
      sums_[head] = sum;
    } else {
      make_room(head, value);
    }
  }

  void flush_all() {
    for (std::uint64_t head = 0; head < size; ++head) {
      if (sums_[head] != 0) flush(head);
    }
  }

 private:
  CUPRIM_DETAIL_NO_INLINE void make_room(std::uint64_t head, T value) {
    flush(head);
    detail::add_float(sink_, value);
  }

  void flush(std::uint64_t head) {
    const auto sum = static_cast<std::int64_t>(std::exchange(sums_[head], 0));
    const auto exponent = static_cast<int>(head & format::max_exponent);
    if (sum != 0) sink_.add(head > format::max_exponent ? -sum : sum, greater(exponent - 1, 0));
  }

  limb_sink<T, false> sink_;
  /// Padded, since a load that lies a multiple of 4 KiB from a recent store waits for it.
  std::uint64_t sums_[size + 40] = {};
  /// These turn a term's bits into its mantissa. One that is not finite gets a top bit too, so one
  /// test catches both that and a sum that is full.
  std::uint64_t flips_[size];
};

/// A float's fraction is short, so `max_terms` of them leave the top of a word free. It counts the
/// terms, which gives the sum of their implicit ones, and so a term needs no test at all.
template <>
class exponent_sums<float> {
  using format = exact_format<float>;

 public:
  static constexpr std::size_t size = 2 * (format::max_exponent + 1);
  static constexpr std::size_t max_terms = std::size_t{1} << 18U;

  explicit exponent_sums(const limb_sink<float, false>& sink) : sink_(sink) {}

  void add(float value) {
    const std::uint64_t bits = detail::to_bits(value);
    sums_[bits / implicit_one] += one_term + bits % implicit_one;
  }

  void flush_all() {
    for (std::uint32_t head = 0; head < size; ++head) {
      if (sums_[head] != 0) flush(head, sums_[head] / one_term, sums_[head] % one_term);
    }
  }

 private:
  static constexpr std::uint64_t implicit_one = std::uint64_t{1} << format::fraction_bits;
  static constexpr std::uint64_t one_term = implicit_one * max_terms;

  void flush(std::uint32_t head, std::uint64_t terms, std::uint64_t fractions) const {
    const std::uint32_t exponent = head & format::max_exponent;
    if (exponent == format::max_exponent) {  // infinities, or a NaN if any had a fraction
      const std::uint32_t bits = head << format::fraction_bits | (fractions != 0 ? 1U : 0U);
      detail::add_float(sink_, detail::from_bits<float>(bits));
    } else {
      const auto sum =
          static_cast<std::int64_t>(fractions + (exponent != 0 ? terms * implicit_one : 0));
      sink_.add(head == exponent ? sum : -sum, greater(static_cast<int>(exponent) - 1, 0));
    }
  }

  limb_sink<float, false> sink_;
  std::uint64_t sums_[size] = {};
};

}  // namespace cuprim::detail
