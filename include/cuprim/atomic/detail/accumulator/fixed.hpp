// The accumulator for fixed-point sums. A total is a whole number of steps, held doubled. That
// leaves its lowest bit free for a mark, which no add can disturb. A term that is out of range sets
// the mark for good, and so does any add that overflows.
#pragma once

#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/atomic/detail/accumulator/accumulator.hpp>
#include <cuprim/atomic/detail/exact/round.hpp>
#include <cuprim/bits/detail/strict.hpp>

namespace cuprim::detail {

CUPRIM_HOST_DEVICE inline bool is_marked(std::int64_t word) { return (word & 1) != 0; }

/// 1 if two signed numbers overflowed as they were added, given the highest words of them and their
/// sum.
CUPRIM_HOST_DEVICE inline std::uint32_t overflow_bit(std::uint32_t a, std::uint32_t b,
                                                     std::uint32_t sum) {
  return ((a ^ sum) & (b ^ sum)) >> 31U;
}

/// The mark for `a + b`, which is 1 if `b` has one or the sum overflows.
CUPRIM_HOST_DEVICE inline std::uint32_t mark_of_sum(std::int64_t a, std::int64_t b) {
  const auto high = [](std::int64_t word) { return static_cast<std::uint32_t>(word >> 32U); };
  return detail::overflow_bit(high(a), high(b), high(op::add{}(a, b & ~std::int64_t{1}))) | (b & 1);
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
    return detail::overflow_bit(before, high, before + carried) == 0;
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

  static constexpr bool commits_wait = true;

  /// `limit` is positive and finite. It is under 2^47 steps, so a total of 63 bits shows 2^15 times
  /// as much. A step below the least `T` would round nothing, so it is raised to that.
  CUPRIM_HOST_DEVICE explicit fixed_accumulator(double limit) {
    const wide_term given = wide_term::of(limit);
    const auto size = static_cast<std::uint64_t>(given.whole);
    const int exponent = given.shift - exact_format<double>::point;
    step_ = detail::greater(exponent + detail::bit_length(size) - 47, -format::point);
    constexpr int top = exact_format<real>::max_exponent / 2;
    const int first = greater(lesser(-step_, top), 1 - top);
    per_step_ = power_of_two(first);
    boost_ = power_of_two(greater(-step_ - first, 1 - top));
    most_term_ = static_cast<bits_of<T>>(detail::nearest<T>(false, size, exponent + format::point));
    const auto nearest_term = exact_term<double>::of(detail::from_bits<T>(most_term_));
    if (!nearest_term.is_finite() || detail::nearest<double>(nearest_term) > detail::to_bits(limit))
      --most_term_;
  }

  template <class Value>
  [[nodiscard]] CUPRIM_HOST_DEVICE partial lift(const Value& value) const {
    const T given = detail::convert<T>(value);
    const bool fits = detail::magnitude_bits(given) <= most_term_;
#ifdef __CUDA_ARCH__
    return fits ? 2 * nearest_whole(detail::convert<real>(given)) : 1;
#else
    if (!fits) return 1;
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
    commit_side_by_side<1>(total, {{value}});
  }

  /// Commits to neighbouring totals. Every add is under way before any is waited for.
  template <int Width>
  CUPRIM_HOST_DEVICE void commit_side_by_side(total_ref<word> first,
                                              const array<partial, Width>& values) const {
    array<word, Width> before;
    CUPRIM_DETAIL_UNROLL
    for (int j = 0; j < Width; ++j)
      before[j] = cuprim::atomic_add(first.first + j, values[j] & ~word{1});
    CUPRIM_DETAIL_UNROLL
    for (int j = 0; j < Width; ++j) {
      if (detail::mark_of_sum(before[j], values[j]) != 0) cuprim::atomic_or(first.first + j, 1);
    }
  }

  CUPRIM_HOST_DEVICE void apply(total_ref<word> total, partial value) const {
    combine(total[0], value);
  }

  template <class Out>
  CUPRIM_HOST_DEVICE void round(total_ref<word> total, Out& out) const {
    using result = exact_format<Out>;
    const word steps = total[0] >> 1U;
    const auto size = static_cast<std::uint64_t>(steps < 0 ? -steps : steps);
    std::uint64_t bits = size != 0 ? detail::nearest<Out>(false, size, step_ + result::point) : 0;
    bool is_known = !detail::is_marked(total[0]);
    // The greatest doubles round up to a step at 2^1024, so a total that overflows may have a
    // finite true value. That step stands for the greatest double, and nothing can be said of those
    // beyond.
    if (sizeof(T) == 8 && sizeof(Out) == 8 && bits == result::infinity) {
      is_known = is_known && detail::bit_length(size - 1) + step_ <= 1024;
      --bits;
    }
    detail::set_bits(out, is_known ? bits | (steps < 0 ? result::sign : 0) : result::quiet_nan);
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE word merged(bool /*is_last*/, word mine, word theirs,
                                               bool subtracts) const {
    // The one total that has no negative is as good as an overflow.
    const word negated = op::sub{}(word{0}, theirs & ~word{1}) | (theirs & 1) |
                         (detail::to_bits(theirs) == sign_bit<word> ? 1 : 0);
    combine(mine, subtracts ? negated : theirs);
    return mine;
  }

#ifdef __CUDACC__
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
  CUPRIM_HOST_DEVICE static real power_of_two(int exponent) {
    using shape = exact_format<real>;
    return detail::from_bits<real>(static_cast<bits_of<real>>(exponent + shape::max_exponent / 2)
                                   << shape::fraction_bits);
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
