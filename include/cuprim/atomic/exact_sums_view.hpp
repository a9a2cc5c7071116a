#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/atomic/block_combiner.hpp>
#include <cuprim/atomic/detail/accumulator/exact.hpp>
#include <cuprim/core/detail/index.hpp>

namespace cuprim {

template <class T>
class exact_sums;

/// Lets kernels, or host threads, add to an `exact_sums`. Trivially copyable.
template <class T>
class exact_sums_view {
 public:
  /// How many adds one bin holds between calls of `exact_sums::normalize`.
  static constexpr std::size_t max_adds = detail::max_exact_adds / 2;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t size() const { return to_.bins.count; }

  /// Adds `value` to a bin, atomically and exactly. Returns false, and does nothing, if there is no
  /// such bin.
  template <class Index>
  CUPRIM_HOST_DEVICE bool add(Index bin, T value) const {
    if (!detail::is_below(bin, size())) return false;
    to_.commit(static_cast<std::size_t>(bin), detail::exact_term<T>::of(value));
    return true;
  }

 private:
  friend class exact_sums<T>;
#ifdef __CUDACC__
  template <class, class, std::size_t>
  friend class block_combiner;
  friend class warp_group;
#endif

  using destination = detail::destination<detail::exact_accumulator<T>>;

  explicit exact_sums_view(const destination& to) : to_(to) {}

  destination to_;
};

#ifdef __CUDACC__
/// A `block_combiner` in front of exact sums.
template <class T, std::size_t Bytes>
class block_combiner<exact_sums_view<T>, op::add, Bytes>
    : public detail::basic_block_combiner<detail::destination<detail::exact_accumulator<T>>,
                                          Bytes> {
  using base =
      detail::basic_block_combiner<detail::destination<detail::exact_accumulator<T>>, Bytes>;

 public:
  __device__ block_combiner(typename base::storage& shared, const exact_sums_view<T>& sums)
      : base({shared.bytes, Bytes}, sums.to_) {}
  __device__ block_combiner(void* shared, std::size_t bytes, const exact_sums_view<T>& sums)
      : base(detail::table_memory::within(shared, bytes), sums.to_) {}
};
#endif

}  // namespace cuprim
