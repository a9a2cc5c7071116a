// The output of a scatter, as combiners and the cpu executor see it.
#pragma once

#include <cstddef>
#include <cuprim/atomic/detail/dispatch.hpp>
#include <cuprim/atomic/detail/partial_form.hpp>
#include <cuprim/atomic/detail/shared_cells.hpp>
#include <utility>

namespace cuprim::detail {

/// Bins that are the elements of an array.
template <class T>
struct array_bins {
  using stored = T;
  static constexpr bool may_drop = false;  // whether a bin can have a null cell
  T* cells;

  CUPRIM_HOST_DEVICE T* operator()(std::size_t bin) const { return cells + bin; }
};

/// Values become `T`s, are combined by `Op`, and end in the cells that `Bins` finds.
template <class T, class Op, class Bins = array_bins<T>, class Form = form_for<T, Op>>
struct reduce_target {
  using value_type = T;
  using form = Form;
  using partial = typename form::type;
  using stored = typename Bins::stored;
  static constexpr std::size_t atomics_per_update = 1;
  static constexpr std::size_t bytes_per_bin = sizeof(stored);
  static constexpr bool may_refuse = false;  // whether `absorb` can fail
  static_assert(rule_of<Op>::template accepts<T>,
                "cuprim: this operation does not apply to the output's type");
  static_assert(is_plain_data<T> && sizeof(T) == sizeof(bits_of<T>),
                "cuprim: a scatter needs a trivially copyable type of 1, 2, 4, 8 or 16 bytes");

  Bins bins;
  Op op;

  template <class Value>
  CUPRIM_HOST_DEVICE static partial lift(const Value& value) {
    return form::encode(convert<T>(value));
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE partial identity() const {
    return identity_of<partial>(form::operation(op));
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_identity(const partial& value) const {
    return to_bits(value) == to_bits(identity());
  }

  /// Combines `value` into `sum`, and says whether it could.
  CUPRIM_DETAIL_CALLS_USER
  CUPRIM_HOST_DEVICE bool absorb(partial& sum, const partial& value) const {
    sum = convert<partial>(form::operation(op)(sum, value));
    return true;
  }

  /// Updates a bin atomically.
  CUPRIM_HOST_DEVICE void commit(std::size_t bin, const partial& value) const {
    stored* const cell = bins(bin);
    if (!Bins::may_drop || cell != nullptr) modify(cell, form::template decode<stored>(value), op);
  }

  /// Updates a bin that no other thread is updating.
  CUPRIM_DETAIL_CALLS_USER
  CUPRIM_HOST_DEVICE void apply(std::size_t bin, const partial& value) const {
    stored* const cell = bins(bin);
    if (Bins::may_drop && cell == nullptr) return;
    *cell = convert<stored>(op(*cell, form::template decode<stored>(value)));
  }

#ifdef __CUDACC__
  using cells = cells_for<partial, decltype(form::operation(std::declval<Op>()))>;

  __device__ cells make_cells(void* storage, table_shape shape) const {
    return cells(storage, shape, form::operation(op));
  }

  __device__ static partial shuffle_down(const partial& value, unsigned lanes) {
    return cuprim::shuffle_down(value, lanes);
  }

  /// Most updates of an extremum lose, and a read finds that out for less than an atomic costs.
  static constexpr bool screens =
      rule_of<Op>::may_skip_write && !is_vector<stored> && !Bins::may_drop;

  [[nodiscard]] __device__ stored look(std::size_t bin) const {
    return device_memory<reach::device>::load(bins(bin));
  }

  [[nodiscard]] __device__ bool changes(const stored& seen, const partial& value) const {
    return form::operation(op)(form::encode(seen), value) != form::encode(seen);
  }

  /// Commits what `replicas` slots from `first` hold.
  __device__ void drain(const cells& table, unsigned first, unsigned replicas,
                        std::size_t bin) const {
    partial sum = identity();
    for_each_replica(replicas, [&](unsigned replica) { absorb(sum, table.read(first + replica)); });
    if (!is_identity(sum)) commit(bin, sum);
  }
#endif
};

}  // namespace cuprim::detail
