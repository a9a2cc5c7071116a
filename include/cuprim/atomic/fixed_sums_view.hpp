#pragma once

#include <cuprim/atomic/detail/accumulator/fixed.hpp>
#include <cuprim/atomic/detail/sums/combiner.hpp>

namespace cuprim {
namespace detail {

template <class T>
using fixed_sums_of = fixed_accumulator<checked_float<T>>;

}  // namespace detail

/// As `exact_sums_view`, for sums in fixed point; see `fixed_sums`.
template <class T>
class fixed_sums_view
    : public detail::basic_sums_view<fixed_sums_view<T>, detail::fixed_sums_of<T>> {
 public:
  fixed_sums_view() = default;

  /// Sums in `bytes(bins)` of `memory`, where zero bytes are sums of zero. Throws `argument_error`
  /// unless it is aligned to 16, and `limit` is positive and finite.
  CUPRIM_HOST_DEVICE fixed_sums_view(void* memory, std::size_t bins, double limit)
      : fixed_sums_view::basic_sums_view(memory, bins, detail::fixed_sums_of<T>(limit)) {}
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
