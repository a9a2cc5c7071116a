// How a warp lies over rows, in both kernels for segments. Neighbouring lanes take neighbouring
// columns, `Columns` each, and form a group. The groups take different rows. An element is a row of
// one column, so there each lane is a group.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/plan/segments.hpp>
#include <cuprim/algorithm/detail/segments/fold/job.hpp>
#include <cuprim/bits/shuffle.hpp>
#include <utility>

#ifdef __CUDACC__
namespace cuprim::detail {

/// Values that move with as few instructions as their size allows.
template <class T, int Count, std::size_t Bytes = sizeof(T) * Count>
struct alignas(Count > 1 && (Bytes & (Bytes - 1)) == 0 ? lesser(Bytes, 16) : alignof(T)) lane_pack
    : array<T, Count> {};

template <int Columns, class Job>
struct segment_lanes {
  using states = lane_pack<typename Job::state, Columns>;
  static constexpr bool has_rows = is_rows<typename Job::values_type>;

  const Job& job;
  unsigned bits;
  unsigned lane;
  std::size_t column;  // this lane's first

  __device__ segment_lanes(const Job& all, const segment_plan& plan, std::size_t strip)
      : job(all), bits(has_rows ? plan.lane_bits : 0) {
    lane = lane_id();
    column = has_rows ? (strip * warp_lanes + member()) * Columns : 0;
  }

  [[nodiscard]] __device__ unsigned groups() const { return warp_lanes >> bits; }
  [[nodiscard]] __device__ unsigned group() const { return lane >> bits; }
  [[nodiscard]] __device__ unsigned member() const { return lane & ((1U << bits) - 1); }
  [[nodiscard]] __device__ bool works() const { return !has_rows || column < job.width(); }

  [[nodiscard]] __device__ states identity() const {
    return identities(std::make_integer_sequence<int, Columns>{});
  }

  __device__ void merge(states& sums, const states& others) const {
    CUPRIM_DETAIL_UNROLL
    for (int c = 0; c < Columns; ++c) job.reducer.merge(sums[c], others[c]);
  }

  /// Moves the states of all the groups into the first. The whole warp calls it.
  __device__ void collect(states& sums) const {
    CUPRIM_DETAIL_NO_UNROLL
    for (unsigned distance = warp_lanes / 2; distance >> bits != 0; distance /= 2)
      merge(sums, cuprim::shuffle_down(sums, distance));
    if (group() != 0) sums = identity();
  }

  /// This lane's part of a share's heads or tails.
  [[nodiscard]] __device__ states& carry(typename Job::state* carries, std::size_t share) const {
    return *reinterpret_cast<states*>(carries + (share * job.width() + column));
  }

  __device__ void finish(const states& sums, std::size_t bin, slice items) const {
    using cell = typename Job::cell;
    cell* const home = job.cell_at(bin, column);
    auto cells = *reinterpret_cast<lane_pack<cell, Columns>*>(home);
    CUPRIM_DETAIL_UNROLL
    for (int c = 0; c < Columns; ++c)
      job.reducer.finish(sums[c], cells[c],
                         cell_origin<cell>{items, column + as_unsigned(c), home + c});
    *reinterpret_cast<lane_pack<cell, Columns>*>(home) = cells;
  }

 private:
  template <int... Column>
  [[nodiscard]] __device__ states identities(std::integer_sequence<int, Column...> /*all*/) const {
    return {{{(static_cast<void>(Column), job.reducer.identity())...}}};
  }
};

}  // namespace cuprim::detail
#endif
