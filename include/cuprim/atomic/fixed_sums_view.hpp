#pragma once

#include <cuprim/atomic/detail/accumulator/fixed.hpp>
#include <cuprim/atomic/detail/sums_view.hpp>

namespace cuprim {
namespace detail {

template <class T>
using fixed_sums_of = fixed_accumulator<checked_float<T>>;

}  // namespace detail

template <class T>
class fixed_sums;

/// Lets kernels, or host threads, add to a `fixed_sums`. It has `size`, `add` and `subspan`, and is
/// trivially copyable.
template <class T>
class fixed_sums_view
    : public detail::basic_sums_view<fixed_sums_view<T>, detail::fixed_sums_of<T>> {
  friend class fixed_sums<T>;

  CUPRIM_DETAIL_HOST explicit fixed_sums_view(
      const detail::destination<detail::fixed_sums_of<T>>& to)
      : fixed_sums_view::basic_sums_view(to) {}
};

#ifdef __CUDACC__
/// A `block_combiner` in front of fixed sums.
template <class T, std::size_t Bytes>
class block_combiner<fixed_sums_view<T>, op::add, Bytes>
    : public detail::sums_combiner<fixed_sums_view<T>, detail::fixed_sums_of<T>, Bytes> {
 public:
  using detail::sums_combiner<fixed_sums_view<T>, detail::fixed_sums_of<T>, Bytes>::sums_combiner;
};
#endif

}  // namespace cuprim
