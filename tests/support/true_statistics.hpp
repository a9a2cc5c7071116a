// The statistics of one bin, by big integers and long doubles, and how far the manual lets a result
// be from each.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/big_sum.hpp"

namespace test {

struct bounded {
  long double value;
  long double tolerance = 0;
};

class true_statistics {
 public:
  /// There is at least one value.
  explicit true_statistics(const std::vector<long double>& values)
      : values_(values), peak_(values[0]) {
    for (const long double x : values) {
      std::isfinite(x) ? sum_.add(x) : static_cast<void>(not_finite_ += x);
      if (std::isnan(x) || x > peak_) peak_ = x;
    }
  }

  [[nodiscard]] long double mean(float_shape out) const {
    return not_finite_ == 0 ? sum_.over(values_.size()).rounded(out) : not_finite_;
  }

  /// Before it stops at the limits of its type.
  [[nodiscard]] long double whole_mean() const {
    if (not_finite_ == 0) return sum_.over(values_.size()).truncated();
    return std::isnan(not_finite_) ? 0 : not_finite_;
  }

  [[nodiscard]] bounded variance(float_shape out, std::size_t ddof) const {
    if (not_finite_ != 0) return {NAN};
    // The mean to 128 bits, in two parts.
    const long double high = mean({64, -1080, 2000});
    big_sum rest = sum_;
    for (std::size_t i = 0; i < values_.size(); ++i) rest.add(-high);
    const long double low = rest.over(values_.size()).rounded({64, -1140, 2000});
    const long double variance =
        total([&](long double x) { return (x - high - low) * (x - high - low); }) /
        (values_.size() - ddof);
    if (variance == 0) return {0};
    return {variance,
            std::ldexp(8.0L, std::max(std::ilogb(variance) - out.precision + 1, out.least))};
  }

  [[nodiscard]] bounded logsumexp(float_shape out) const {
    if (!std::isfinite(peak_)) return {peak_};
    const long double result = peak_ + std::log1p(others());
    return within_share(result, std::max(std::fabs(result), std::fabs(peak_)), out);
  }

  [[nodiscard]] std::vector<bounded> softmax(float_shape out) const {
    std::vector<bounded> all(values_.size(), {NAN});
    const long double sum = 1 + others();
    for (std::size_t i = 0; i < all.size() && std::isfinite(peak_); ++i) {
      const long double share = std::exp(values_[i] - peak_) / sum;
      all[i] = within_share(share, share, out);
    }
    return all;
  }

 private:
  /// By Kahan's method.
  template <class Term>
  [[nodiscard]] long double total(Term term) const {
    long double sum = 0;
    long double excess = 0;
    for (const long double x : values_) {
      const long double added = term(x) - excess;
      excess = (sum + added) - sum - added;
      sum += added;
    }
    return sum;
  }

  /// The sum of the exponentials, without that of one peak.
  [[nodiscard]] long double others() const {
    const auto peaks = std::count(values_.begin(), values_.end(), peak_);
    return (peaks - 1) + total([&](long double x) { return x == peak_ ? 0 : std::exp(x - peak_); });
  }

  /// Halves are rounded from floats, and subnormals have few digits.
  static bounded within_share(long double value, long double of, float_shape out) {
    const long double share = out.precision == 53   ? 1e-13L
                              : out.precision == 24 ? 1e-5L
                                                    : 1e-5L + std::ldexp(1.0L, -out.precision);
    return {value, share * of + std::ldexp(1.0L, out.least)};
  }

  const std::vector<long double>& values_;
  big_sum sum_;
  long double not_finite_ = 0;
  long double peak_;
};

}  // namespace test
