// Exact sums as the output of a scatter; the counterpart of `reduce_target`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/atomic/access.hpp>
#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/atomic/detail/accumulator/exact_term.hpp>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <cuprim/atomic/detail/table/block_tools.hpp>

namespace cuprim::detail {

#ifdef __CUDACC__
/// Whole-range sums in shared memory. Its atomics are native only at 32 bits, so a word has no
/// spare bits here: the thread that sees one overflow carries into the next.
template <class T>
class exact_slots {
 public:
  static constexpr int digits = exact_format<T>::limbs + 1;
  static constexpr unsigned stride = digits | 1U;  // odd, so that slots start in different banks
  static constexpr unsigned slot_bytes = stride * sizeof(std::int32_t);
  static constexpr unsigned spill_bytes = 0;
  static constexpr unsigned max_replicas = warp_lanes;

  __device__ exact_slots(void* storage, table_shape shape)
      : words_(static_cast<std::int32_t*>(storage)), count_(shape.slot_count()) {}

  __device__ void clear(block_team team) { team.fill(words_, count_ * stride, 0); }

  __device__ bool add(unsigned slot, const exact_term<T>& term) {
    if (!term.is_finite()) return false;
    std::int32_t* const words = words_ + slot * stride;
    term.for_each_digit([words](int limb, std::int32_t digit) {
      const std::int32_t old = shared_memory::add(words + limb, digit);
      const std::int32_t sum = op::add{}(old, digit);
      return ((old ^ sum) & (digit ^ sum)) >= 0 ? 0 : digit < 0 ? -1 : 1;
    });
    return true;
  }

  __device__ void settle(block_team /*team*/) {}
  [[nodiscard]] __device__ std::int32_t read(unsigned slot, int digit) const {
    return words_[slot * stride + digit];
  }

 private:
  std::int32_t* words_;
  unsigned count_;
};
#endif

/// `Bins` finds a bin's lowest limb. Its other words follow at steps of
/// `stride`, so that the limbs that the data never reaches stay out of the cache. Values that `T`
/// might not hold are taken as `Term`s.
template <class T, class Bins = dense_bins<std::int64_t>, class Term = T>
struct exact_target {
  using value_type = Term;
  using partial = exact_term<T>;
  static constexpr int limbs = exact_format<T>::limbs;
  static constexpr std::size_t atomics_per_update = sizeof(T) == 8 ? 3 : 2;
  static constexpr std::size_t bytes_per_bin = atomics_per_update * sizeof(std::int64_t);
  static constexpr bool may_refuse = true;
  static constexpr bool screens = false;
  static constexpr bool sums_floats = false;

  Bins bins;
  std::size_t stride;

  template <class Value>
  CUPRIM_HOST_DEVICE static partial lift(const Value& value) {
    if constexpr (holds_float<T, Value>) {
      return partial::of(value);
    } else {
      return partial::of(detail::convert<Term>(value));
    }
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE partial identity() const { return partial::zero(); }
  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_identity(const partial& term) const {
    return term.whole == 0;
  }
  CUPRIM_HOST_DEVICE bool absorb(partial& sum, const partial& term) const {
    return sum.absorb(term);
  }

  CUPRIM_HOST_DEVICE void commit(std::size_t bin, const partial& term) const {
    deposit<true>(bins(bin), term);
  }
  CUPRIM_HOST_DEVICE void apply(std::size_t bin, const partial& term) const {
    deposit<false>(bins(bin), term);
  }

#ifdef __CUDACC__
  using cells = exact_slots<T>;

  __device__ cells make_slots(void* storage, table_shape shape) const { return {storage, shape}; }

  /// Member by member, which leaves out the padding.
  __device__ static partial shuffle_down(const partial& term, unsigned lanes) {
    return {cuprim::shuffle_down(term.whole, lanes), cuprim::shuffle_down(term.shift, lanes)};
  }

  __device__ void drain(const cells& table, unsigned first, unsigned replicas,
                        std::size_t bin) const {
    std::int64_t* words = nullptr;  // looked up late, since most slots of a sparse table are empty
    CUPRIM_DETAIL_NO_UNROLL
    for (int digit = 0; digit < cells::digits; ++digit) {
      std::int64_t sum = 0;
      detail::for_each_replica(replicas,
                               [&](unsigned each) { sum += table.read(first + each, digit); });
      if (sum == 0) continue;
      if (words == nullptr) words = bins(bin);
      if (words == nullptr) return;
      add_digit<true>(words, digit, sum);
    }
  }
#endif

 private:
  template <bool Atomic>
  CUPRIM_HOST_DEVICE void add_digit(std::int64_t* words, int limb, std::int64_t digit) const {
    if (limb == limbs) {  // a sum can outgrow the format; the top limb has room for it
      digit *= std::int64_t{1} << 32U;
      --limb;
    }
    std::int64_t* const word = words + limb * stride;
    if constexpr (Atomic) {
      cuprim::atomic_add(word, digit);
    } else {
      *word = op::add{}(*word, digit);
    }
  }

  template <bool Atomic>
  CUPRIM_HOST_DEVICE void deposit(std::int64_t* words, const partial& term) const {
    if (Bins::may_drop && words == nullptr) return;
    if (term.is_finite()) {
      term.for_each_digit([&](int limb, std::int32_t digit) {
        if (digit != 0) add_digit<Atomic>(words, limb, digit);
        return 0;
      });
      return;
    }
    std::int64_t* const infinities = words + limbs * stride;
    const auto seen = term.infinities();
    if constexpr (Atomic) {
      if ((cuprim::atomic_load(infinities) & seen) != seen) cuprim::atomic_or(infinities, seen);
    } else {
      *infinities |= seen;
    }
  }
};

}  // namespace cuprim::detail
