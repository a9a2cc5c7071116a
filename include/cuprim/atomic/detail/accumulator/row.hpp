// The accumulator for a row whose width is known at compile time, as users' kernels give them.
// Column j of bin b has total `b * Width + j` of the accumulator for one column.
#pragma once

#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <cuprim/atomic/detail/bin_map.hpp>

#ifdef __CUDACC__
namespace cuprim::detail {

template <class Accumulator>
inline constexpr bool sums_in_halves = is_one_of<Accumulator, reduce_accumulator<__half, op::add>,
                                                 reduce_accumulator<__nv_bfloat16, op::add>>;

/// Commits whole `Vector`s from column `Begin`, and the values around them by themselves.
template <class Vector, int Begin, int Width, class Accumulator, class Partial>
__device__ void commit_vectors(const Accumulator& accumulator, typename Accumulator::word* first,
                               const Partial* values) {
  constexpr int count = component_count<Vector>;
  CUPRIM_DETAIL_UNROLL
  for (int j = 0; j < Width; ++j) {
    if (j < Begin || j - (j - Begin) % count + count > Width) {
      accumulator.commit({first + j, 1}, values[j]);
    } else if ((j - Begin) % count == 0) {
      std::conditional_t<count == 4, float4, float2> floats;
      ::memcpy(&floats, values + j, sizeof(floats));
      detail::modify(reinterpret_cast<Vector*>(first + j), detail::convert<Vector>(floats),
                     op::add{});
    }
  }
}

/// Commits `Width` values to neighbouring totals. Floats that are aligned for it go several to an
/// atomic. Halves go in pairs, since the atomic for one is a loop.
template <int Width, class Accumulator, class Partial, class Word>
__device__ void commit_row(const Accumulator& accumulator, Word* first, const Partial* values) {
  [[maybe_unused]] const auto address = reinterpret_cast<std::uintptr_t>(first);
  if constexpr (sums_in_halves<Accumulator>) {
    using pair = std::conditional_t<std::is_same_v<Word, __half>, __half2, __nv_bfloat162>;
    address % sizeof(pair) == 0
        ? detail::commit_vectors<pair, 0, Width>(accumulator, first, values)
        : detail::commit_vectors<pair, 1, Width>(accumulator, first, values);
  } else {
    if constexpr (sums_in_floats<Accumulator> && Width % 2 == 0 && target_sm >= 90) {
      using vector = std::conditional_t<Width % 4 == 0, float4, float2>;
      if (address % sizeof(vector) == 0)
        return detail::commit_vectors<vector, 0, Width>(accumulator, first, values);
    }
    CUPRIM_DETAIL_UNROLL
    for (int j = 0; j < Width; ++j) accumulator.commit({first + j, 1}, values[j]);
  }
}

template <class Accumulator, class Value, int... Column>
__device__ array<typename Accumulator::partial, sizeof...(Column)> lift_row(
    const Accumulator& accumulator, const Value* values,
    std::integer_sequence<int, Column...> /*columns*/) {
  return {{accumulator.lift(values[Column])...}};
}

/// Rows of `Width` totals, one after another.
template <class Word, int Width>
struct dense_rows {
  using word = Word;
  static constexpr bool may_drop = false;

  Word* words;
  std::size_t count;  // of rows

  CUPRIM_HOST_DEVICE total_ref<Word> operator()(std::size_t bin) const {
    return {words + bin * Width, count * Width};
  }
};

/// A plane of `Inner` slots for each column.
template <class Inner, class Partial, int Width>
class row_slots {
 public:
  static constexpr slot_sizes sizes{Width * Inner::sizes.bytes, Inner::sizes.spill_bytes,
                                    Inner::sizes.max_replicas};

  template <class Accumulator>
  __device__ row_slots(const Accumulator& column, void* storage, table_shape shape)
      : plane_(shape.slot_count()),
        inner_(column.make_slots(storage, {Width * plane_, 1, 0, 0, shape.spill_slots, 0})),
        identity_(column.identity()) {}

  __device__ void clear(block_team team) { inner_.clear(team); }
  __device__ bool add(unsigned slot, array<Partial, Width>& row) {
    bool done = true;
    CUPRIM_DETAIL_UNROLL
    for (int j = 0; j < Width; ++j) {
      if (inner_.add(as_unsigned(j) * plane_ + slot, row[j])) {
        row[j] = identity_;
      } else {
        done = false;
      }
    }
    return done;
  }
  __device__ void settle(block_team team) { inner_.settle(team); }
  [[nodiscard]] __device__ Partial read(unsigned slot, int column) const {
    return inner_.read(as_unsigned(column) * plane_ + slot);
  }

 private:
  unsigned plane_;
  Inner inner_;
  Partial identity_;
};

/// `Column` is an accumulator that never refuses, and keeps its totals in the output.
template <class Column, int Width>
struct row_accumulator : accumulator_defaults {
  using term = array<typename Column::term, Width>;
  using partial = array<typename Column::partial, Width>;
  using word = typename Column::word;
  using all_columns = std::make_integer_sequence<int, Width>;

  Column column;

  template <class Value>
  [[nodiscard]] __device__ partial lift(const Value (&values)[as_unsigned(Width)]) const {
    return detail::lift_row(column, values, all_columns{});
  }
  [[nodiscard]] __device__ partial lift(const term& values) const { return lift(values.items); }

  [[nodiscard]] __device__ partial identity() const { return identities(all_columns{}); }

  [[nodiscard]] __device__ bool is_identity(const partial& row) const {
    bool all = true;
    CUPRIM_DETAIL_UNROLL
    for (int j = 0; j < Width; ++j) all = all && column.is_identity(row[j]);
    return all;
  }

  __device__ bool combine(partial& sum, const partial& row) const {
    CUPRIM_DETAIL_UNROLL
    for (int j = 0; j < Width; ++j) column.combine(sum[j], row[j]);
    return true;
  }

  __device__ void commit(total_ref<word> total, const partial& row) const {
    if constexpr (Column::screens) {
      // The identity of an extremum is no value, and must not reach the output.
      CUPRIM_DETAIL_UNROLL
      for (int j = 0; j < Width; ++j) {
        if (!column.is_identity(row[j])) column.commit({total.first + j, total.stride}, row[j]);
      }
    } else {
      detail::commit_row<Width>(column, total.first, row.items);
    }
  }

  using shared_slots = row_slots<typename Column::shared_slots, typename Column::partial, Width>;

  __device__ shared_slots make_slots(void* storage, table_shape shape) const {
    return {column, storage, shape};
  }

  template <class Destination>
  __device__ void flush(const shared_slots& table, replica_slots replicas, const Destination& to,
                        std::size_t bin) const {
    partial sum = identity();
    replicas.for_each([&](unsigned slot) {
      CUPRIM_DETAIL_UNROLL
      for (int j = 0; j < Width; ++j) column.combine(sum[j], table.read(slot, j));
    });
    if (!is_identity(sum)) to.commit(bin, sum);
  }

 private:
  template <int... Each>
  [[nodiscard]] __device__ partial
  identities(std::integer_sequence<int, Each...> /*columns*/) const {
    return {{(static_cast<void>(Each), column.identity())...}};
  }
};

/// It serves only `block_combiner`, which finishes no totals, so it offers what its columns do less
/// the members for those.
template <class Column, int Width>
inline constexpr bool is_accumulator<row_accumulator<Column, Width>> = is_accumulator<Column>;

}  // namespace cuprim::detail
#endif
