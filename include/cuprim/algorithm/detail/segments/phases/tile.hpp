// A warp's tile of shared memory, open on some consecutive rows, for a statistic. Whatever fits it
// is read once for all the phases. More passes through it again for each.
//
// The tile has one strip of the columns, padded to a power of two, and numbers its elements row
// by row. Element i is therefore always in the column of lane `i % 32`.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/columns.hpp>
#include <cuprim/algorithm/detail/segments/phases/job.hpp>
#include <cuprim/bits/shuffle.hpp>

namespace cuprim::detail {

/// A word of the tile, which holds a value, and may later hold that item's output.
template <class Statistic, class Cell>
using tile_word = unsigned_of_size<detail::greatest(
    sizeof(typename Statistic::value), Statistic::sets_items ? sizeof(Cell) : 0, std::size_t{4})>;

template <class Word>
inline constexpr unsigned tile_elements = 8192 / sizeof(Word);

/// How many columns of aligned rows one load takes.
template <class Values>
inline constexpr int tile_columns = !is_rows<Values>                           ? 1
                                    : sizeof(typename Values::value_type) <= 4 ? 4
                                                                               : 2;

#ifdef __CUDACC__

/// The whole warp calls every member that is not const.
template <class Job>
class warp_tile {
  using values = typename Job::values_type;

 public:
  using word = tile_word<typename Job::statistic_type, typename Job::cell>;
  static constexpr unsigned tile_size = tile_elements<word>;

  /// One word of padding for each 32 spreads segments of any even length over the banks.
  using storage = array<word, int{tile_size + tile_size / warp_lanes}>;

  __device__ warp_tile(storage& shared, const Job& job, std::size_t strip)
      : shared_(shared), job_(job), first_column_(is_rows<values> ? strip * warp_lanes : 0) {}

  /// Moves to other rows, and reports an item among them that is absent.
  __device__ void open(std::size_t first, unsigned rows) {
    first_ = first;
    size_ = rows << row_bits();
    held_ = no_key;
    if constexpr (is_masked<typename Job::mask_type>) {
      unsigned absent = no_key;
#pragma unroll 4
      for (unsigned row = lane(); row < rows; row += warp_lanes)
        absent = job_.mask.holds(first + row) ? absent : row;
      const unsigned offenders = __ballot_sync(full_warp, absent != no_key);
      // Reports cross the bus, so only one lane sends one, and only once.
      if (!has_gaps_ && static_cast<int>(lane()) == __ffs(static_cast<int>(offenders)) - 1)
        detail::report(job_.reporter, job_.mask.fault(first + absent));
      has_gaps_ = has_gaps_ || offenders != 0;
    }
  }

  [[nodiscard]] __device__ static unsigned lane() { return threadIdx.x % warp_lanes; }
  /// A row has 2^this elements.
  [[nodiscard]] __device__ unsigned row_bits() const {
    return is_rows<values> ? job_.plan.lane_bits : 0;
  }
  [[nodiscard]] __device__ unsigned size() const { return size_; }

  /// Lanes in the padding have no items, and take the last column for theirs.
  [[nodiscard]] __device__ bool has_column() const {
    return !is_rows<values> || column_of(lane()) < job_.width();
  }
  [[nodiscard]] __device__ std::size_t column() const {
    return is_rows<values> ? detail::lesser(column_of(lane()), job_.width() - 1) : 0;
  }

  [[nodiscard]] __device__ bool has_gaps() const {
    return is_masked<typename Job::mask_type> && has_gaps_;
  }
  [[nodiscard]] __device__ bool is_present(unsigned i) const {
    return !has_gaps() || job_.mask.holds(item_of(i));
  }

  /// Element `tile + i`, once the tile holds it.
  __device__ word& operator[](unsigned i) const { return shared_[i + i / warp_lanes]; }

  /// Makes the tile hold the elements from number `tile`.
  __device__ void hold(unsigned tile) {
    if (held_ == tile) return;
    held_ = tile;
    __syncwarp();
    if constexpr (is_stored_view<values>) {
      read_array();
    } else {
      read_any(*this);
    }
    __syncwarp();
  }

  /// Sends the tile's elements from `begin` to `end` to their items' outputs.
  __device__ void write(unsigned begin, unsigned end) {
    __syncwarp();
#pragma unroll 4
    for (unsigned i = begin + lane(); i < (has_column() ? end : 0); i += warp_lanes) {
      if (is_present(held_ + i))
        job_.output_of_item(item_of(held_ + i), column()) =
            detail::from_bits<typename Job::cell>((*this)[i]);
    }
  }

 private:
  [[nodiscard]] __device__ std::size_t item_of(unsigned i) const {
    return first_ + (i >> row_bits());
  }
  [[nodiscard]] __device__ std::size_t column_of(unsigned i) const {
    return first_column_ + (i & ((1U << row_bits()) - 1));
  }
  [[nodiscard]] __device__ unsigned held_size() const {
    return detail::lesser(size_ - held_, unsigned{tile_size});
  }

  template <class Value>
  __device__ static word word_of(const Value& given) {
    return detail::to_bits(detail::convert<typename Job::value>(given));
  }

  /// Each load has a constant offset, and needs no branch to be left out.
  __device__ void read_array() const {
    constexpr unsigned batch = 128 / sizeof(word);
    CUPRIM_DETAIL_NO_UNROLL
    for (unsigned start = 0; start < held_size(); start += batch * warp_lanes) {
      const auto* const mine = job_.values.items + (first_ + held_ + start + lane());
      const auto left = static_cast<int>(held_size() - start - lane());
      word* const to = &(*this)[start + lane()];
      array<word, batch> found;
      CUPRIM_DETAIL_UNROLL
      for (unsigned k = 0; k < batch; ++k)
        found[k] = static_cast<int>(k * warp_lanes) < left ? word_of(mine[k * warp_lanes]) : 0;
      CUPRIM_DETAIL_UNROLL
      for (unsigned k = 0; k < batch; ++k) to[k * (warp_lanes + 1)] = found[k];
    }
  }

  /// Kept out of line, since each phase would have a copy.
  CUPRIM_DETAIL_NO_INLINE __device__ static void read_any(warp_tile tile) {
    if constexpr (tile_columns<values> != 1) {
      if (tile.job_.plan.columns != 1)
        return tile.read_columns<tile_columns<values>, alignment::known>();
    }
    tile.read_columns<1, alignment::unknown>();
  }

  /// Elements past the end repeat the last, so that no load waits behind a branch.
  template <int Columns, alignment Alignment>
  __device__ void read_columns() const {
    constexpr unsigned step = Columns * warp_lanes;
    constexpr unsigned batch = lesser(tile_size / step, 8U);
    const unsigned mine = Columns * lane();
    const std::size_t column =
        is_rows<values> ? detail::lesser(column_of(mine), job_.width() - Columns) : 0;
    const auto fetch = [&](unsigned i) {
      return detail::fetch_columns<Columns, reading::cached, Alignment>(
          job_.values, item_of(detail::lesser(held_ + i, size_ - 1)), column);
    };
    CUPRIM_DETAIL_NO_UNROLL
    for (unsigned start = 0; start < held_size(); start += batch * step) {
      array<uninitialized<decltype(fetch(0))>, batch> found;
      CUPRIM_DETAIL_UNROLL
      for (unsigned k = 0; k < batch; ++k) found[k].value = fetch(start + k * step + mine);
      word* const to = &(*this)[start + mine];
      CUPRIM_DETAIL_UNROLL
      for (unsigned k = 0; k < batch; ++k) {
        CUPRIM_DETAIL_UNROLL
        for (int c = 0; c < Columns; ++c)
          to[k * (step + Columns) + as_unsigned(c)] = word_of(found[k].value[c]);
      }
    }
  }

  storage& shared_;
  const Job& job_;
  std::size_t first_column_;
  std::size_t first_ = 0;   // row
  unsigned size_ = 0;       // in elements
  unsigned held_ = no_key;  // the first of those in the tile
  bool has_gaps_ = false;   // here or in an earlier place
};

#endif

}  // namespace cuprim::detail
