// The accumulator for exact sums. This folder has one grid of integer limbs, in term.hpp, and one
// rounding, in round.hpp. The limbs lie in memory, as limbs.hpp and table.hpp say.
#pragma once

#include <cuprim/atomic/detail/accumulator/accumulator.hpp>
#include <cuprim/atomic/detail/exact/quotient.hpp>
#include <cuprim/atomic/detail/exact/table.hpp>

namespace cuprim::detail {

#ifdef __CUDACC__
/// A `limb_table`, as a combiner's slots.
template <class T>
struct exact_slots : limb_table<T> {
  static constexpr slot_sizes sizes{(term_limbs<T> + extra_planes<T>)*sizeof(unsigned), 0,
                                    warp_lanes};

  using limb_table<T>::limb_table;

  __device__ bool add(unsigned slot, const exact_term<T>& term) const {
    term.send((*this)[slot]);
    return true;
  }

  __device__ void settle(block_team /*team*/) {}
};

#endif

/// Sums in the range and precision of `T`. Values that `T` might not hold are taken as `Term`s.
template <class T, class Term = T>
struct exact_accumulator : accumulator_defaults {
  using wide = T;
  using term = Term;
  using partial = exact_term<T>;
  using word = std::int64_t;
  static constexpr int limbs = exact_format<T>::limbs;
  static constexpr int words = exact_format<T>::words;
  /// A term takes one fewer, but the terms of a bin spread over so many limbs.
  static constexpr unsigned atomics_per_update = sizeof(T) == 8 ? 3 : 2;
  static constexpr bool may_refuse = true;

  template <class Value>
  CUPRIM_HOST_DEVICE static partial lift(const Value& value) {
    if constexpr (holds_float<T, Value>) {
      return partial::of(value);
    } else {
      return partial::of(detail::convert<Term>(value));
    }
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE partial identity() const { return partial::zero(); }
  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_identity(const partial& value) const {
    return value.whole == 0;
  }
  CUPRIM_HOST_DEVICE bool combine(partial& sum, const partial& value) const {
    return sum.absorb(value);
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE word blank() const { return 0; }
  CUPRIM_HOST_DEVICE void commit(total_ref<word> total, const partial& value) const {
    value.send(limb_sink<T, true>{total});
  }
  CUPRIM_HOST_DEVICE void apply(total_ref<word> total, const partial& value) const {
    value.send(limb_sink<T, false>{total});
  }

  template <class Out>
  CUPRIM_HOST_DEVICE void finish(total_ref<word> total, Out&& out) const {
    detail::add_rounded<T>(total, out, {0, words});
  }

  template <class Out>
  CUPRIM_HOST_DEVICE void round(total_ref<word> total, Out& out,
                                word_range used = {0, words}) const {
    detail::set_rounded<T>(total, out, used);
  }

#ifdef __CUDACC__
  using shared_slots = exact_slots<T>;

  __device__ shared_slots make_slots(void* storage, table_shape shape) const {
    return {storage, shape.slot_count()};
  }

  template <class Destination>
  __device__ void flush(const shared_slots& table, replica_slots replicas, const Destination& to,
                        std::size_t bin) const {
    table.template commit<false>(replicas, [&] { return limb_sink<T, true>{to.bins(bin)}; });
  }

  /// Member by member, which leaves out the padding.
  __device__ static partial shuffle_down(const partial& value, unsigned lanes) {
    return {cuprim::shuffle_down(value.whole, lanes), cuprim::shuffle_down(value.shift, lanes)};
  }
#endif
};

/// An exact sum that one thread keeps to itself.
template <class Accumulator>
class own_limbs {
  using wide = typename Accumulator::wide;
  static constexpr int words = Accumulator::words;

 public:
  template <class Value>
  CUPRIM_HOST_DEVICE void add(const Value& value) {
    const auto term = Accumulator::lift(value);
    if (term.whole == 0) return;
    term.send(sink());
    const int limb = term.is_finite() ? term.shift / 32 : words - 1;
    used_ = {lesser(used_.first, limb), greater(used_.end, lesser(limb + 4, words))};
  }

  /// Adds `value_at(i)` for each i below `count`, with a few reads in flight.
  CUPRIM_DETAIL_CALLS_USER
  template <class Read>
  CUPRIM_HOST_DEVICE void add_all(unsigned count, Read value_at) {
    CUPRIM_DETAIL_NO_UNROLL
    for (unsigned first = 0; first < count; first += 4) {
      const auto at = [&](unsigned i) { return value_at(lesser(first + i, count - 1)); };
      const decltype(at(0)) values[] = {at(0), at(1), at(2), at(3)};
      CUPRIM_DETAIL_UNROLL
      for (unsigned i = 0; i < 4; ++i) {
        if (first + i < count) add(values[i]);
      }
    }
  }

  CUPRIM_HOST_DEVICE void merge(const own_limbs& other) {
    sink().merge([&](int k) { return other.words_[k]; }, other.used_);
    used_ = {0, words};
  }

#ifdef __CUDACC__
  /// Adds the sum of the lane whose number is this one's xor `flip`. The whole warp calls it.
  __device__ void merge_lane(int flip) {
    sink().merge([&](int k) { return cuprim::shuffle_xor(words_[k], flip); }, {0, words});
    used_ = {0, words};
  }
#endif

  /// Adds the sum to a total that other threads are adding to.
  CUPRIM_HOST_DEVICE void commit(total_ref<std::int64_t> shared) const {
    limb_sink<wide, true>{shared}.merge([&](int k) { return words_[k]; }, used_);
  }

  template <class Out>
  CUPRIM_HOST_DEVICE void add_to(Out&& out) const {
    if (used_.end != 0) detail::add_rounded<wide>(words_, out, used_);
  }

 private:
  CUPRIM_HOST_DEVICE limb_sink<wide, false> sink() { return {{words_.items, 1}}; }

  array<std::int64_t, words> words_{};
  word_range used_{words, 0};
};

}  // namespace cuprim::detail
