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
  static constexpr unsigned atomics_per_update = sizeof(T) == 8 ? 3 : 2;
  static constexpr bool may_refuse = true;
  /// A quarter of a limb's room; `exact_sums` has other uses for the rest.
  static constexpr std::size_t max_terms = max_exact_adds / 4;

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

  /// Brings every limb but the top back to one digit.
  CUPRIM_HOST_DEVICE void normalize(total_ref<word> total) const {
    carry_chain chain;
    for (int k = 0; k < limbs - 1; ++k) total[k] = chain.next(total[k]);
    total[limbs - 1] += chain.carry;
    total[limbs] = infinities_in(total[limbs]);
  }

  template <class Out>
  CUPRIM_HOST_DEVICE void finish(total_ref<word> total, Out&& out) const {
    detail::add_rounded<T>(total.first, total.stride, out, {0, words});
  }

  template <class Out>
  CUPRIM_HOST_DEVICE void round(total_ref<word> total, Out& out,
                                word_range used = {0, words}) const {
    detail::set_rounded<T>(total.first, total.stride, out, used);
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE word merged(bool is_last, word mine, word theirs,
                                               bool subtracts) const {
    if (!subtracts) return op::add{}(mine, theirs);
    if (!is_last) return op::sub{}(mine, theirs);
    // The two counts of infinities change places.
    return mine + theirs / minus_infinity + theirs % minus_infinity * minus_infinity;
  }

#ifdef __CUDACC__
  using shared_slots = exact_slots<T>;

  __device__ shared_slots make_slots(void* storage, table_shape shape) const {
    return {storage, shape.slot_count()};
  }

  template <class Destination>
  __device__ void flush(const shared_slots& table, replica_slots replicas, const Destination& to,
                        std::size_t bin) const {
    table.commit(replicas, [&] { return to.bins(bin); });
  }

  /// Member by member, which leaves out the padding.
  __device__ static partial shuffle_down(const partial& value, unsigned lanes) {
    return {cuprim::shuffle_down(value.whole, lanes), cuprim::shuffle_down(value.shift, lanes)};
  }
#endif
};

/// An exact sum that one thread keeps to itself. It holds 2^31 terms between merges.
template <class Accumulator>
class own_limbs {
  static constexpr int words = Accumulator::words;

 public:
  template <class Value>
  CUPRIM_HOST_DEVICE void add(const Value& value) {
    const auto term = Accumulator::lift(value);
    if (term.whole == 0) return;
    Accumulator{}.apply(total(), term);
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
    for (int k = other.used_.first; k < other.used_.end; ++k) words_[k] += other.words_[k];
    Accumulator{}.normalize(total());
    used_ = {0, words};
  }

#ifdef __CUDACC__
  /// Adds the sum of the lane whose number is this one's xor `flip`. The whole warp calls it.
  __device__ void merge_lane(int flip) {
    CUPRIM_DETAIL_NO_UNROLL
    for (std::int64_t& word : words_.items) word += cuprim::shuffle_xor(word, flip);
    used_ = {0, words};
  }
#endif

  /// Adds the sum to a total that other threads are adding to. It takes the room of two terms
  /// there.
  CUPRIM_HOST_DEVICE void commit(total_ref<std::int64_t> shared) const {
    const limb_sink<typename Accumulator::wide, true> sink{shared};
    CUPRIM_DETAIL_NO_UNROLL
    for (int k = used_.first; k < lesser(used_.end, words - 1); ++k) {
      const auto digit = static_cast<std::int32_t>(words_[k]);
      sink(k, digit);
      sink(k + 1, (words_[k] - digit) >> 32U);
    }
    if (words_[words - 1] != 0) sink.add_infinities(words_[words - 1]);
  }

  template <class Out>
  CUPRIM_HOST_DEVICE void add_to(Out&& out) const {
    if (used_.end != 0)
      detail::add_rounded<typename Accumulator::wide>(words_.items, 1, out, used_);
  }

 private:
  CUPRIM_HOST_DEVICE total_ref<std::int64_t> total() { return {words_.items, 1}; }

  array<std::int64_t, words> words_{};
  word_range used_{words, 0};
};

}  // namespace cuprim::detail
