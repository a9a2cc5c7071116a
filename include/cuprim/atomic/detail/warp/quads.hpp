// There is no vector atomic for words of 8 bytes, but four lanes whose words share a sector cost
// the L2 cache as much as one. So four lanes trade their rows, and send one row at a time together.
#pragma once

#include <cuprim/atomic/detail/bin_map.hpp>
#include <cuprim/bits/shuffle.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// Element j of the quad's lane i becomes element i of its lane j. The whole warp calls it.
template <class T>
__device__ void transpose_quad(array<T, 4>& items) {
  CUPRIM_DETAIL_UNROLL
  for (int flip = 1; flip <= 2; ++flip) {
    const bool is_upper = (lane_id() & as_unsigned(flip)) != 0;
    CUPRIM_DETAIL_UNROLL
    for (int j = 0; j < 4; ++j) {
      if ((j & flip) != 0) continue;
      const T lower = items[j];
      const T upper = items[j + flip];
      const T theirs = cuprim::shuffle_xor(is_upper ? T{lower} : T{upper}, flip);
      items[j] = is_upper ? T{theirs} : T{lower};
      items[j + flip] = is_upper ? T{upper} : T{theirs};
    }
  }
}

/// Commits each lane's row to the one-word totals from `first`, unless that is null. The whole warp
/// calls it.
template <class Accumulator, class Partial, int Width>
__device__ void commit_by_quads(const Accumulator& accumulator, typename Accumulator::word* first,
                                const array<Partial, Width>& row) {
  const int member = static_cast<int>(lane_id() % 4);
  CUPRIM_DETAIL_UNROLL
  for (int column = 0; column < Width; column += 4) {
    const auto at = [&](int j) { return row[lesser(column + j, Width - 1)]; };
    array<Partial, 4> items{{at(0), at(1), at(2), at(3)}};
    detail::transpose_quad(items);
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < 4; ++i) {
      auto* const theirs = cuprim::shuffle(first, static_cast<int>(lane_id()) - member + i);
      if (theirs != nullptr && column + member < Width)
        accumulator.commit({theirs + column + member, 1}, items[i]);
    }
  }
}

}  // namespace cuprim::detail
#endif
