#pragma once

#include <cuprim/atomic/detail/dispatch.hpp>
#include <cuprim/bits/shuffle.hpp>

#ifdef __CUDACC__
namespace cuprim {
namespace detail {

template <class... Tags, class Cell, class T, class Op>
__device__ T modify_by_warp(Cell* p, T value, Op op) {
  const auto join = [&](T a, T b) {
    if constexpr (std::is_same_v<Op, op::sub>) {
      return op::add{}(a, b);
    } else {
      return detail::convert<T>(op(a, b));
    }
  };

  const unsigned active = __activemask();
  const unsigned peers = __match_any_sync(active, reinterpret_cast<std::uintptr_t>(p));
  const unsigned lane = detail::lane_id();
  const int previous = 31 - __clz(static_cast<int>(peers & ((1U << lane) - 1)));  // or -1
  const int last = 31 - __clz(static_cast<int>(peers));

  // An inclusive scan along each group's chain of lanes, doubling the reach of every link a step.
  for (int link = previous; __any_sync(active, link >= 0);) {
    const int source = link >= 0 ? link : static_cast<int>(lane);
    const T earlier = cuprim::shuffle(value, source, active);
    if (link >= 0) value = join(earlier, value);
    link = __shfl_sync(active, link, source);
  }

  T old = value;
  if (static_cast<int>(lane) == last) old = detail::modify<Tags...>(p, value, op);
  const T before = cuprim::shuffle(value, previous >= 0 ? previous : last, active);
  old = cuprim::shuffle(old, last, active);
  return previous >= 0 ? detail::convert<T>(op(old, before)) : old;
}

}  // namespace detail

/// Does `*p = op(*p, value)` atomically, with one atomic for all the lanes that pass the same
/// address together. Each lane gets the old value it would have seen had the lanes gone one by
/// one; for floats, up to reassociation. Any set of lanes may call, from any branch.
///
/// `op` is a reduction from `cuprim::op`, `op::sub`, or your own associative, commutative function.
/// The order is relaxed; a `scope::` tag may follow.
template <class Cell, class Op, class... Tags>
__device__ detail::cell_value<Cell> warp_atomic(Cell* p, detail::cell_value<Cell> value, Op op,
                                                Tags...) {
  using detail::misuse;
  using T = detail::cell_value<Cell>;
  using asked = detail::semantics<Tags...>;
  if constexpr (detail::passes < detail::check_writable<Cell>, detail::check_atomic<Op, T>,
                std::is_same_v<Op, op::sub> ? misuse::none : detail::check_lanes<Op, T>,
                asked::check,
                detail::unless(asked::order == detail::ordering::relaxed,
                               misuse::ordered_warp_atomic) >) {
    return detail::modify_by_warp<Tags...>(p, value, op);
  } else {
    return value;
  }
}

}  // namespace cuprim
#endif
