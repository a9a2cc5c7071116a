#pragma once

#include <cstdint>
#include <cuprim/atomic/detail/dispatch.hpp>
#include <cuprim/bits/shuffle.hpp>
#include <type_traits>

#ifdef __CUDACC__
namespace cuprim {

/// Does `*p = op(*p, value)` atomically, with one atomic for all the lanes that pass the same
/// address together. Each lane gets the old value it would have seen had the lanes gone one by
/// one; for floats, up to reassociation. Any set of lanes may call, from any branch.
///
/// `op` is a reduction from `cuprim::op`, `op::sub`, or your own associative, commutative function.
/// The order is relaxed; a `scope::` tag may follow.
template <class Cell, class Op, class... Tags>
__device__ detail::cell_value<Cell> warp_atomic(Cell* p, detail::cell_value<Cell> value, Op op,
                                                Tags...) {
  using T = detail::cell_value<Cell>;
  static_assert(detail::semantics<Tags...>::order == detail::ordering::relaxed,
                "cuprim: warp_atomic is relaxed, because one lane acts for the others");
  static_assert(
      detail::is_user_op<Op> || detail::has_typed_identity<Op, T> || std::is_same_v<Op, op::sub>,
      "cuprim: warp_atomic needs an associative, commutative operation");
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

}  // namespace cuprim
#endif
