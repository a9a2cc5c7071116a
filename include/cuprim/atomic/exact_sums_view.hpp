#pragma once

#include <cuprim/atomic/detail/exact/accumulator.hpp>
#include <cuprim/atomic/detail/sums_view.hpp>

namespace cuprim {
namespace detail {

template <class T>
using exact_sums_of = exact_accumulator<checked_float<T>>;

}  // namespace detail

template <class T>
class exact_sums;

/// Lets kernels, or host threads, add to an `exact_sums`. It has `size`, `add` and `subspan`, and
/// is trivially copyable.
template <class T>
class exact_sums_view
    : public detail::basic_sums_view<exact_sums_view<T>, detail::exact_sums_of<T>> {
 public:
  /// How many adds one bin holds between calls of `exact_sums::normalize`.
  static constexpr std::size_t max_adds = detail::max_exact_adds / 2;

 private:
  friend class exact_sums<T>;

  CUPRIM_DETAIL_HOST explicit exact_sums_view(
      const detail::destination<detail::exact_sums_of<T>>& to)
      : exact_sums_view::basic_sums_view(to) {}
};

#ifdef __CUDACC__
/// A `block_combiner` in front of exact sums.
template <class T, std::size_t Bytes>
class block_combiner<exact_sums_view<T>, op::add, Bytes>
    : public detail::sums_combiner<exact_sums_view<T>, detail::exact_sums_of<T>, Bytes> {
 public:
  using detail::sums_combiner<exact_sums_view<T>, detail::exact_sums_of<T>, Bytes>::sums_combiner;
};
#endif

}  // namespace cuprim
