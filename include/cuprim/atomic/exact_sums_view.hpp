#pragma once

#include <cuprim/atomic/detail/exact/marked.hpp>
#include <cuprim/atomic/detail/sums/combiner.hpp>

namespace cuprim {
namespace detail {

template <class T>
using exact_sums_of = marked_accumulator<checked_float<T>>;

}  // namespace detail

/// Exact sums that kernels, or host threads, add to. It stands where a `T*` would, takes any number
/// of adds, and does not own its memory. It has `bytes`, `size`, `add`, `value`, `subspan` and `+`.
template <class T>
class exact_sums_view
    : public detail::basic_sums_view<exact_sums_view<T>, detail::exact_sums_of<T>> {
 public:
  exact_sums_view() = default;

  /// Sums in `bytes(bins)` of `memory`, where zero bytes are sums of zero. Throws `argument_error`
  /// unless it is aligned to 16.
  CUPRIM_HOST_DEVICE exact_sums_view(void* memory, std::size_t bins)
      : exact_sums_view::basic_sums_view(memory, bins, {}) {}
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
