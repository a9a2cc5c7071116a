#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cuprim/algorithm/detail/call/kept_sums.hpp>
#include <cuprim/atomic/fixed_sums_view.hpp>

namespace cuprim {

/// Float sums in fixed point, in 8 bytes a bin. Each term is rounded to a multiple of a step, the
/// greatest power of two up to `limit * 2^-46`, and those add exactly, so the result depends on the
/// terms alone. Move-only.
///
/// A bin rounds to NaN if it has had a term that is not finite or is beyond `limit`, or if a
/// partial sum has outgrown its 8 bytes, which takes over 2^15 times `limit`.
///
/// It also has `size`, `view`, `add`, `round_to` and `clear`, from `detail::kept_sums`.
template <class T>
class fixed_sums : public detail::kept_sums<fixed_sums_view<T>, detail::fixed_sums_of<T>> {
 public:
  /// All zero. Throws `argument_error` unless `limit` is positive and finite.
  template <class Executor, class = decltype(Executor::memory_space)>
  fixed_sums(const Executor& executor, std::size_t bins, double limit)
      : fixed_sums::kept_sums(executor, bins, limit), limit_(limit) {}

  [[nodiscard]] double limit() const noexcept { return limit_; }

  /// Adds the sums of `other`, which has the same limit, and as many bins on the same GPU, or on
  /// the host too. Work on its stream must be ordered before this one's.
  template <class Compiler = detail::this_compiler>
  void merge(const fixed_sums& other) {
    require_same_limit("merge", other);
    this->template merge_with<Compiler>(other, false);
  }

  /// As `merge`, with each of the other's terms negated.
  template <class Compiler = detail::this_compiler>
  void subtract(const fixed_sums& other) {
    require_same_limit("subtract", other);
    this->template merge_with<Compiler>(other, true);
  }

 private:
  void require_same_limit(const char* member, const fixed_sums& other) const {
    if (detail::to_bits(limit_) != detail::to_bits(other.limit_))
      detail::throw_argument_error({"fixed_sums::", member, ": the limits differ"});
  }

  double limit_;
};

}  // namespace cuprim
