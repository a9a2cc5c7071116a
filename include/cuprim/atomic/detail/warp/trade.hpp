// There is no vector atomic for words of 8 bytes, but four lanes whose words share a sector cost
// the L2 cache as much as one. So a team of lanes trade their rows, and send each one together.
#pragma once

#include <cuprim/bits/shuffle.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

/// Element j of a team's lane i becomes element i of its lane j. The whole warp calls it.
template <class T, int Team>
__device__ void transpose_in_team(array<T, Team>& items) {
  CUPRIM_DETAIL_UNROLL
  for (int flip = 1; flip < Team; flip *= 2) {
    const bool is_upper = (lane_id() & as_unsigned(flip)) != 0;
    CUPRIM_DETAIL_UNROLL
    for (int j = 0; j < Team; ++j) {
      if ((j & flip) != 0) continue;
      const T lower = items[j];
      const T upper = items[j + flip];
      const T theirs = cuprim::shuffle_xor(detail::either(is_upper, lower, upper), flip);
      items[j] = detail::either(is_upper, theirs, lower);
      items[j + flip] = detail::either(is_upper, upper, theirs);
    }
  }
}

template <int Width>
inline constexpr int trading_lanes = Width <= 2 ? 2 : 4;

/// Calls `commit(places, column, items)` with the `place` that each lane of this one's team passed,
/// and one column of their rows. The whole warp calls it.
template <class Place, class T, int Width, class Commit>
__device__ void trade_rows(Place place, const array<T, Width>& row, Commit commit) {
  constexpr int team = trading_lanes<Width>;
  const int member = static_cast<int>(lane_id() % team);
  array<Place, team> places;
  CUPRIM_DETAIL_UNROLL
  for (int i = 0; i < team; ++i)
    places[i] = cuprim::shuffle(place, static_cast<int>(lane_id()) - member + i);
  CUPRIM_DETAIL_UNROLL
  for (int column = 0; column < Width; column += team) {
    const auto at = [&](int j) { return row[lesser(column + j, Width - 1)]; };
    auto items = [&] {
      if constexpr (team == 2) {
        return array<T, 2>{{at(0), at(1)}};
      } else {
        return array<T, 4>{{at(0), at(1), at(2), at(3)}};
      }
    }();
    detail::transpose_in_team(items);
    if (column + member < Width) commit(places, column + member, items);
  }
}

}  // namespace cuprim::detail
#endif
