// An accumulator says what a bin keeps, and how values get there. A value is lifted to a partial
// result, partial results are combined in registers and in shared memory, and each ends in the
// bin's total, which is one or more words in memory. An accumulator offers:
//
//   term                       the type that values are taken as
//   partial                    some of a bin's values, combined
//   lift(value)                the partial of one value
//   identity(), is_identity(p) the partial of no values
//   combine(sum, p)            combines `p` into `sum`, and says whether it could
//
//   word, blank()              what a total is made of, and what each word starts as
//   commit(total, p)           combines `p` into a `total_ref`, atomically
//   apply(total, p)            the same, for a total that no other thread is updating
//
// One whose totals end in the output of a call offers:
//
//   finish(total, out)         folds a total into an element of the output
//   finish_partial(p, out)     the same for a bin's only partial, unless it `may_refuse`
//
// For kernels it also offers:
//
//   shared_slots, make_slots(storage, shape)   its table in shared memory; see shared_slots.hpp
//   flush(table, replicas, to, bin)            commits `replica_slots` to the `destination` `to`
//
// The rest has defaults, in `accumulator_defaults`.
#pragma once

#include <cuprim/atomic/detail/bin_map.hpp>
#include <cuprim/atomic/detail/table/shared_slots.hpp>

namespace cuprim::detail {

struct accumulator_defaults {
  /// In a total.
  static constexpr int words = 1;
  /// How many of those one update usually changes. Strategies are chosen by it.
  static constexpr unsigned atomics_per_update = 1;
  /// Whether `combine` can fail. The two partials are then committed apart.
  static constexpr bool may_refuse = false;
  /// Whether most updates change nothing, so that it pays to read a total first and ask
  /// `would_change(word, p)`.
  static constexpr bool screens = false;
  /// How many values a partial can take.
  static constexpr std::size_t max_terms = SIZE_MAX;

#ifdef __CUDACC__
  /// A partial that has padding can move in fewer words.
  template <class Partial>
  __device__ static Partial shuffle_down(const Partial& value, unsigned lanes) {
    return cuprim::shuffle_down(value, lanes);
  }
#endif
};

template <class A, class Partial = typename A::partial, class Total = total_ref<typename A::word>>
CUPRIM_DETAIL_HOST auto use_accumulator(const A& a, Partial& sum, const Partial& p, Total total,
                                        typename A::term& out)
    -> decltype(sum = a.lift(out), sum = a.identity(), bool{a.is_identity(p)},
                bool{a.combine(sum, p)}, total[0] = a.blank(), a.commit(total, p),
                a.apply(total, p),
#ifdef __CUDACC__
                a.make_slots(nullptr, table_shape{}).add(0U, sum), A::shared_slots::sizes,
#endif
                void());

template <class A, class = void>
inline constexpr bool is_accumulator = false;
template <class A>
inline constexpr bool
    is_accumulator<A, decltype(detail::use_accumulator(
                          std::declval<const A&>(), std::declval<typename A::partial&>(),
                          std::declval<typename A::partial&>(), total_ref<typename A::word>{},
                          std::declval<typename A::term&>()))> =
        std::is_base_of_v<accumulator_defaults, A>;

/// The part of an accumulator that stays on the chip, for partials that an operation combines.
template <class Partial, class Op>
struct combined_by : accumulator_defaults {
  using partial = Partial;

  Op op;

  CUPRIM_DETAIL_CALLS_USER
  CUPRIM_HOST_DEVICE explicit combined_by(Op operation = {}) : op(operation) {}

  [[nodiscard]] CUPRIM_HOST_DEVICE partial identity() const {
    return detail::identity_of<partial>(op);
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_identity(const partial& value) const {
    return detail::to_bits(value) == detail::to_bits(identity());
  }

  CUPRIM_DETAIL_CALLS_USER
  CUPRIM_HOST_DEVICE bool combine(partial& sum, const partial& value) const {
    sum = detail::convert<partial>(op(sum, value));
    return true;
  }

#ifdef __CUDACC__
  using shared_slots = slots_for<partial, Op>;

  __device__ shared_slots make_slots(void* storage, table_shape shape) const {
    return {storage, shape, op};
  }

  template <class Destination>
  __device__ void flush(const shared_slots& table, replica_slots replicas, const Destination& to,
                        std::size_t bin) const {
    partial sum = identity();
    replicas.for_each([&](unsigned slot) { combine(sum, table.read(slot)); });
    if (!is_identity(sum)) to.commit(bin, sum);
  }
#endif
};

}  // namespace cuprim::detail
