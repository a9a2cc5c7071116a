// The output of a scatter, as combiners and the cpu executor see it.
#pragma once

#include <cstddef>
#include <cuprim/atomic/detail/accumulator/partial_form.hpp>
#include <cuprim/atomic/detail/dispatch.hpp>
#include <cuprim/atomic/detail/table/shared_slots.hpp>
#include <utility>

namespace cuprim::detail {

/// Bins that are the elements of an array.
template <class T>
struct dense_bins {
  using stored = T;
  static constexpr bool may_drop = false;  // whether a bin can have a null cell
  T* cells;

  CUPRIM_HOST_DEVICE T* operator()(std::size_t bin) const { return cells + bin; }
};

/// Adds to a 128-bit integer as two 64-bit atomics, which every chip has.
template <class T>
CUPRIM_HOST_DEVICE void add_with_carry(T* cell, T value) {
  auto* const words = reinterpret_cast<std::uint64_t*>(cell);
  const auto low = static_cast<std::uint64_t>(value);
  const bool carries = modify(words, low, op::add{}) + low < low;
  const std::uint64_t high =
      static_cast<std::uint64_t>(detail::to_bits(value) >> 64U) + (carries ? 1 : 0);
  if (high != 0) modify(words + 1, high, op::add{});
}

/// What a reduction of `T`s takes its values as. Sums and products of halves take them as floats,
/// so that nothing is rounded to a half before it reaches the output.
template <class T, class Op>
using term_for = std::conditional_t<is_half<component_of<T>> && is_one_of<Op, op::add, op::mul>,
                                    typename form_for<T, Op>::type, T>;

/// Values are combined by `Op` as `T`s, and end in the cells that `Bins` finds.
template <class T, class Op, class Bins = dense_bins<T>>
struct reduce_target {
  using value_type = term_for<T, Op>;
  using form = form_for<T, Op>;
  using partial = typename form::type;
  using stored = typename Bins::stored;
  static constexpr std::size_t atomics_per_update = 1;
  static constexpr std::size_t bytes_per_bin = sizeof(stored);
  static constexpr bool may_refuse = false;  // whether `absorb` can fail
  static constexpr bool sums_floats =
      std::is_same_v<Op, op::add> && std::is_same_v<component_of<partial>, float>;
  static_assert(rule_of<Op>::template accepts<T>,
                "cuprim: this operation does not apply to the output's type");
  static_assert(is_plain_data<T> && sizeof(T) == sizeof(bits_of<T>),
                "cuprim: a scatter needs a trivially copyable type of 1, 2, 4, 8 or 16 bytes");

  Bins bins;
  Op op;

  template <class Value>
  CUPRIM_HOST_DEVICE static partial lift(const Value& value) {
    if constexpr (is_integer<T> && is_number<Value> && is_one_of<Op, op::min, op::max>) {
      return form::encode(detail::saturated<T>(value));  // a value that wrapped could win
    } else {
      return form::encode(detail::convert<value_type>(value));
    }
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE partial identity() const {
    return detail::identity_of<partial>(form::operation(op));
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_identity(const partial& value) const {
    return detail::to_bits(value) == detail::to_bits(identity());
  }

  /// Combines `value` into `sum`, and says whether it could.
  CUPRIM_DETAIL_CALLS_USER
  CUPRIM_HOST_DEVICE bool absorb(partial& sum, const partial& value) const {
    sum = detail::convert<partial>(form::operation(op)(sum, value));
    return true;
  }

  /// Updates a bin atomically.
  CUPRIM_HOST_DEVICE void commit(std::size_t bin, const partial& value) const {
    stored* const cell = bins(bin);
    if (Bins::may_drop && cell == nullptr) return;
    if constexpr (is_integer<stored> && sizeof(stored) == 16 && std::is_same_v<Op, op::add>) {
      detail::add_with_carry(cell, form::template decode<stored>(value));
    } else {
      detail::modify(cell, form::template decode<stored>(value), op);
    }
  }

  /// Updates a bin that no other thread is updating.
  CUPRIM_DETAIL_CALLS_USER
  CUPRIM_HOST_DEVICE void apply(std::size_t bin, const partial& value) const {
    stored* const cell = bins(bin);
    if (Bins::may_drop && cell == nullptr) return;
    *cell = detail::convert<stored>(op(*cell, form::template decode<stored>(value)));
  }

#ifdef __CUDACC__
  using cells = slots_for<partial, decltype(form::operation(std::declval<Op>()))>;

  __device__ cells make_slots(void* storage, table_shape shape) const {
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
    detail::for_each_replica(replicas,
                             [&](unsigned replica) { absorb(sum, table.read(first + replica)); });
    if (!is_identity(sum)) commit(bin, sum);
  }
#endif
};

}  // namespace cuprim::detail
