// The accumulator for fixed-point sums. A total is a whole number of steps, held doubled. That
// leaves its lowest bit free for a mark, which no add can disturb. A term that is out of range sets
// the mark for good, and so does any add that overflows.
#pragma once

#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/atomic/detail/accumulator/accumulator.hpp>
#include <cuprim/atomic/detail/exact/round.hpp>
#include <cuprim/atomic/detail/sums/addition.hpp>
#include <cuprim/bits/detail/strict.hpp>
#include <cuprim/core/span.hpp>

namespace cuprim::detail {

CUPRIM_HOST_DEVICE inline bool is_marked(std::int64_t word) { return (word & 1) != 0; }

/// The mark for `a + b`, which is 1 if `b` has one or the sum overflows.
CUPRIM_HOST_DEVICE inline std::uint32_t mark_of_sum(std::int64_t a, std::int64_t b) {
  return static_cast<std::uint32_t>(overflow_sign(a, b & ~std::int64_t{1})) >> 31U | (b & 1);
}

#ifdef __CUDACC__
/// Atomics on shared memory are native only at 32 bits, so a slot is two words, a plane apart.
class fixed_slots {
 public:
  static constexpr slot_sizes sizes{sizeof(std::int64_t), 0, warp_lanes};

  __device__ fixed_slots(void* storage, table_shape shape)
      : words_(static_cast<std::uint32_t*>(storage)), count_(shape.slot_count()) {}

  __device__ void clear(block_team team) { team.fill(words_, 2 * count_, 0U); }

  /// A slot holds no mark. If it overflows, the mark is what is left to commit.
  __device__ bool add(unsigned slot, std::int64_t& value) {
    if (is_marked(value)) return false;
    const auto low = static_cast<std::uint32_t>(value);
    const auto high = static_cast<std::uint32_t>(value >> 32U);
    const std::uint32_t carried =
        high + (shared_memory::add(words_ + slot, low) + low < low ? 1 : 0);
    const std::uint32_t before = shared_memory::add(words_ + count_ + slot, carried);
    value = 1;
    const std::uint32_t sum = before + carried;
    return ((before ^ sum) & (high ^ sum)) >> 31U == 0;
  }

  __device__ void settle(block_team /*team*/) {}

  [[nodiscard]] __device__ std::int64_t read(unsigned slot) const {
    return static_cast<std::int64_t>(std::uint64_t{words_[count_ + slot]} << 32U | words_[slot]);
  }

 private:
  std::uint32_t* words_;
  unsigned count_;
};
#endif

template <class T>
class fixed_accumulator : public accumulator_defaults {
  using format = exact_format<T>;
  using real = std::conditional_t<sizeof(T) == 8, double, float>;
  using wide_term = exact_term<double, std::int64_t>;

 public:
  using term = T;
  using partial = std::int64_t;
  using word = std::int64_t;

  using unmarked = fixed_accumulator;
  static constexpr int mark_words = 0;

  fixed_accumulator() = default;

  /// `limit` is under 2^47 steps, so a total of 63 bits shows 2^15 times as much. A step below the
  /// least `T` would round nothing, so it is raised to that.
  CUPRIM_HOST_DEVICE explicit fixed_accumulator(double limit) {
    if (detail::has_sign(limit) || detail::is_zero(limit) || !detail::is_finite(limit))
      detail::refuse("fixed_sums: the limit must be positive and finite");
    const wide_term given = wide_term::of(limit);
    const auto size = static_cast<std::uint64_t>(given.whole);
    const int exponent = given.shift - exact_format<double>::point;
    step_ = detail::greater(exponent + detail::bit_length(size) - 47, -format::point);
    constexpr int top = exact_format<real>::max_exponent / 2;
    const int first = greater(lesser(-step_, top), 1 - top);
    per_step_ = detail::power_of_two<real>(first);
    boost_ = detail::power_of_two<real>(greater(-step_ - first, 1 - top));
    most_term_ = static_cast<bits_of<T>>(detail::nearest<T>(false, size, exponent + format::point));
    const auto nearest_term = exact_term<double>::of(detail::from_bits<T>(most_term_));
    if (!nearest_term.is_finite() || detail::nearest<double>(nearest_term) > detail::to_bits(limit))
      --most_term_;
  }

  template <class Value>
  [[nodiscard]] CUPRIM_HOST_DEVICE partial lift(const Value& value) const {
    const T given = detail::convert<T>(value);
#ifdef __CUDA_ARCH__
    return fits(given) ? 2 * nearest_whole(detail::convert<real>(given)) : 1;
#else
    if (!fits(given)) return 1;
    const auto whole =
        exact_term<T, std::int64_t>::of(detail::from_bits<T>(detail::magnitude_bits(given)));
    const word size =
        steps_in(static_cast<std::uint64_t>(whole.whole), whole.shift - format::point);
    return detail::has_sign(given) ? -2 * size : 2 * size;
#endif
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE partial identity() const { return 0; }
  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_identity(partial value) const { return value == 0; }
  [[nodiscard]] CUPRIM_HOST_DEVICE word blank() const { return 0; }

  CUPRIM_HOST_DEVICE bool combine(partial& sum, partial value) const {
    sum = op::add{}(sum, value & ~word{1}) | detail::mark_of_sum(sum, value);
    return true;
  }

  CUPRIM_HOST_DEVICE void commit(total_ref<word> total, partial value) const {
    add<1>({total.first, 1}, {{{0, value}}});
  }

  CUPRIM_HOST_DEVICE void apply(total_ref<word> total, partial value) const {
    combine(total[0], value);
  }

  // What a view needs; see sums/view.hpp.

  [[nodiscard]] CUPRIM_HOST_DEVICE partial addend(T value) const { return lift(value); }

  template <int Count>
  CUPRIM_HOST_DEVICE static void add(const dense_bins<word>& bins,
                                     const array<addition<partial>, Count>& all) {
    array<word, Count> before{};
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      const word steps = all[i].addend & ~word{1};
      if (steps != 0) before[i] = cuprim::atomic_add(bins(all[i].bin).first, steps);
    }
    std::uint32_t any_mark = 0;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) any_mark |= detail::mark_of_sum(before[i], all[i].addend);
    if (any_mark == 0) return;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (detail::mark_of_sum(before[i], all[i].addend) != 0)
        cuprim::atomic_or(bins(all[i].bin).first, 1);
    }
  }

  template <class Out>
  CUPRIM_HOST_DEVICE void round(total_ref<word> total, Out& out) const {
    const word steps = total[0] >> 1U;
    const auto size = static_cast<std::uint64_t>(steps < 0 ? -steps : steps);
    set(out, unrounded<std::uint64_t>{steps < 0, size, step_}, !is_marked(total[0]));
  }

  template <class Out>
  CUPRIM_HOST_DEVICE void drain(total_ref<word> total, Out& out) const {
    const word doubled = total[0];
    const Out before = out;
    if (doubled == 0) return;
    if (is_marked(doubled) || detail::is_zero(before)) {
      round(total, out);
    } else if (detail::is_finite(before)) {
      const auto own = single_term<Out>::split(before);
      set(out,
          detail::sum_of_two(doubled, step_ - 1, own.whole, own.shift - exact_format<Out>::point),
          true);
    }
    total[0] = 0;
  }

  CUPRIM_HOST_DEVICE void merge(total_ref<word> total, total_ref<word> other,
                                bool subtracts) const {
    const word theirs = other[0];
    // The one total that has no negative is as good as an overflow.
    const word negated = op::sub{}(word{0}, theirs & ~word{1}) | (theirs & 1) |
                         (detail::to_bits(theirs) == sign_bit<word> ? 1 : 0);
    combine(total[0], subtracts ? negated : theirs);
  }

#ifdef __CUDACC__
  /// Terms that are out of range stay outside it, so it has no marks to look after.
  struct window {
    using partial = std::int64_t;

    const fixed_accumulator& sums;

    template <class Row>
    __device__ window(const fixed_accumulator& of, const Row& /*row*/, unsigned /*lanes*/)
        : sums(of) {}

    __device__ partial take(T& value, bool may) const {
      const bool is_held = may && sums.fits(value);
      const real held = is_held ? detail::convert<real>(value) : 0;
      if (is_held) value = detail::from_bits<T>(0);
      return sums.nearest_whole(held);
    }
    __device__ static partial plus(partial a, partial b) { return op::add{}(a, b); }
    __device__ static array<partial, 1> addends(partial sum) {
      return {{ 2 * sum }};
    }
    __device__ auto take_addends(T& value, bool may) const { return addends(take(value, may)); }
  };

  __device__ static void store(fixed_slots& table, unsigned slot, partial& value) {
    if (table.add(slot, value)) value = 0;
  }

  using shared_slots = fixed_slots;

  __device__ shared_slots make_slots(void* storage, table_shape shape) const {
    return {storage, shape};
  }

  template <class Destination>
  __device__ void flush(const shared_slots& table, replica_slots replicas, const Destination& to,
                        std::size_t bin) const {
    partial sum = 0;
    replicas.for_each([&](unsigned slot) { combine(sum, table.read(slot)); });
    if (sum != 0) to.commit(bin, sum);
  }
#endif

 private:
  [[nodiscard]] CUPRIM_HOST_DEVICE bool fits(T value) const {
    return detail::magnitude_bits(value) <= most_term_;
  }

  /// Sets `out` to the nearest float to `sum`, or to NaN unless it `is_known`.
  template <class Out, class Unsigned>
  CUPRIM_HOST_DEVICE static void set(Out& out, const unrounded<Unsigned>& sum, bool is_known) {
    using result = exact_format<Out>;
    std::uint64_t bits =
        sum.size != 0 ? detail::nearest<Out>(false, sum.size, sum.exponent + result::point) : 0;
    // The greatest doubles round up to a step at 2^1024, so a total that overflows may have a
    // finite true value. That step stands for the greatest double, and nothing can be said of those
    // beyond.
    if (sizeof(T) == 8 && sizeof(Out) == 8 && bits == result::infinity) {
      is_known = is_known && detail::bit_length(sum.size - 1) + sum.exponent <= 1024;
      --bits;
    }
    detail::set_bits(out, is_known ? bits | (sum.negative ? result::sign : 0) : result::quiet_nan);
  }

#ifdef __CUDACC__
  // These give what `steps_in` does, in a few instructions.

  [[nodiscard]] __device__ word nearest_whole(double value) const {
    // The sum is rounded to a whole number, which its lowest bits then hold.
    const double rounded = __fma_rn(__dmul_rn(value, boost_), per_step_, 0x1.8p52);
    return static_cast<word>(detail::to_bits(rounded) - detail::to_bits(0x1.8p52));
  }

  [[nodiscard]] __device__ word nearest_whole(float value) const {
    return __float2ll_rn(__fmul_rn(detail::mul_nearest(value, per_step_), boost_));
  }
#endif

  /// The nearest number of steps to `size` times 2^`exponent`, with ties to even.
  [[nodiscard]] CUPRIM_HOST_DEVICE word steps_in(std::uint64_t size, int exponent) const {
    const int excess = step_ - exponent;
    if (size == 0 || excess > 60) return 0;
    if (excess <= 0) return static_cast<word>(size << -excess);
    const std::uint64_t just_below_half = (std::uint64_t{1} << (excess - 1)) - 1;
    return static_cast<word>((size + just_below_half + (size >> excess & 1U)) >> excess);
  }

  // One over the step is the product of these two, since it may lie beyond the range of one.
  real boost_;
  real per_step_;
  bits_of<T> most_term_;  // the greatest `T` that is not beyond the limit
  int step_;              // its exponent
};

}  // namespace cuprim::detail
