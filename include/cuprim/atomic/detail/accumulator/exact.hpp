// The accumulator for exact sums. exact_term.hpp has the arithmetic, and exact_round.hpp the
// rounding.
#pragma once

#include <cuprim/atomic/detail/accumulator/accumulator.hpp>
#include <cuprim/atomic/detail/accumulator/exact_limbs.hpp>
#include <cuprim/atomic/detail/accumulator/exact_round.hpp>
#include <cuprim/atomic/detail/accumulator/exact_term.hpp>

namespace cuprim::detail {

#ifdef __CUDACC__
/// Whole-range sums in shared memory. Its atomics are native only at 32 bits, so a word has no
/// spare bits here: the thread that sees one overflow carries into the next.
template <class T>
class exact_slots {
 public:
  static constexpr int digits = exact_format<T>::limbs + 1;
  static constexpr unsigned stride = digits | 1U;  // odd, so that slots start in different banks
  static constexpr slot_sizes sizes{stride * sizeof(std::int32_t), 0, warp_lanes};

  __device__ exact_slots(void* storage, table_shape shape)
      : words_(static_cast<std::int32_t*>(storage)), count_(shape.slot_count()) {}

  __device__ void clear(block_team team) { team.fill(words_, count_ * stride, 0); }

  __device__ bool add(unsigned slot, const exact_term<T>& term) {
    if (!term.is_finite()) return false;
    term.for_each_digit(adder_for(slot));
    return true;
  }

  /// For `add_digits`.
  __device__ auto adder_for(unsigned slot) const {
    return [words = words_ + slot * stride](int limb, std::int32_t digit) {
      const std::int32_t old = shared_memory::add(words + limb, digit);
      const std::int32_t sum = op::add{}(old, digit);
      return ((old ^ sum) & (digit ^ sum)) >= 0 ? 0 : digit < 0 ? -1 : 1;
    };
  }

  __device__ void settle(block_team /*team*/) {}
  [[nodiscard]] __device__ std::int32_t read(unsigned slot, int digit) const {
    return words_[slot * stride + as_unsigned(digit)];
  }

 private:
  std::int32_t* words_;
  unsigned count_;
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
    deposit<true>(total, value);
  }
  CUPRIM_HOST_DEVICE void apply(total_ref<word> total, const partial& value) const {
    deposit<false>(total, value);
  }

  /// Brings every limb but the top back to one digit.
  CUPRIM_HOST_DEVICE void normalize(total_ref<word> total) const {
    carry_chain chain;
    for (int k = 0; k < limbs - 1; ++k) total[k] = chain.next(total[k]);
    total[limbs - 1] += chain.carry;
    total[limbs] = infinities_in(total[limbs]);
  }

  /// Words outside `used` count as zero, and are not read.
  template <class Out>
  CUPRIM_HOST_DEVICE void finish(total_ref<word> total, Out& out,
                                 word_range used = {0, words}) const {
    detail::add_rounded<T>(total.first, total.stride, out, used);
  }

  template <class Out>
  CUPRIM_HOST_DEVICE bool finish_partial(partial sum, Out& out) const {
    if (sum.whole == 0) return true;
    if (!sum.absorb(partial::of(out))) return false;
    detail::set_bits(out, detail::nearest<Out>(sum));
    return true;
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
    return {storage, shape};
  }

  template <class Destination>
  __device__ void flush(const shared_slots& table, replica_slots replicas, const Destination& to,
                        std::size_t bin) const {
    total_ref<word> total{};  // looked up late, since most slots of a sparse table are empty
    CUPRIM_DETAIL_NO_UNROLL
    for (int digit = 0; digit < shared_slots::digits; ++digit) {
      std::int64_t sum = 0;
      replicas.for_each([&](unsigned slot) { sum += table.read(slot, digit); });
      if (sum == 0) continue;
      if (total.first == nullptr) total = to.bins(bin);
      if (total.first == nullptr) return;
      limb_sink<T, true>{total}(digit, sum);
    }
  }

  /// Member by member, which leaves out the padding.
  __device__ static partial shuffle_down(const partial& value, unsigned lanes) {
    return {cuprim::shuffle_down(value.whole, lanes), cuprim::shuffle_down(value.shift, lanes)};
  }
#endif

 private:
  template <bool Atomic>
  CUPRIM_HOST_DEVICE static void deposit(total_ref<word> total, const partial& value) {
    const limb_sink<T, Atomic> sink{total};
    if (value.is_finite()) {
      value.for_each_digit(sink);
    } else {
      sink.add_infinities(value.infinities());
    }
  }
};

}  // namespace cuprim::detail
