#pragma once

#include <cstddef>
#include <cuprim/atomic/detail/accumulator/fixed.hpp>
#include <cuprim/atomic/detail/sums_view.hpp>

namespace cuprim {

template <class T>
class fixed_sums;

/// Lets kernels, or host threads, add to a `fixed_sums`. It has `size`, `add` and `subspan`, and is
/// trivially copyable.
template <class T>
class fixed_sums_view
    : public detail::basic_sums_view<fixed_sums_view<T>, detail::fixed_accumulator<T>> {
  friend class fixed_sums<T>;

  explicit fixed_sums_view(const detail::destination<detail::fixed_accumulator<T>>& to)
      : fixed_sums_view::basic_sums_view(to) {}
};

#ifdef __CUDACC__
/// A `block_combiner` in front of fixed sums.
template <class T, std::size_t Bytes>
class block_combiner<fixed_sums_view<T>, op::add, Bytes>
    : public detail::sums_combiner<fixed_sums_view<T>, detail::fixed_accumulator<T>, Bytes> {
 public:
  using detail::sums_combiner<fixed_sums_view<T>, detail::fixed_accumulator<T>,
                              Bytes>::sums_combiner;
};
#endif

}  // namespace cuprim
