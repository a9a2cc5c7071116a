// Ways into the limbs of an exact sum. A sink is anything that takes its terms, and offers:
//
//   wide                        the type whose `exact_format` the limbs have
//   add(whole, shift)           adds `whole` times 2^`shift` subnormals
//   add_infinities(word)        notes what `exact_term::infinities` gives
#pragma once

#include <cuprim/atomic/access.hpp>
#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/atomic/detail/bin_map.hpp>
#include <cuprim/atomic/detail/exact/round.hpp>

namespace cuprim::detail {

/// Stands for a type that holds the product of any two doubles.
struct double_product {};

template <>
struct exact_format<double_product> {
  static constexpr int point = 2 * exact_format<double>::point;
  static constexpr int limbs = 2 * exact_format<double>::limbs;
  static constexpr int words = limbs + 1;
};

/// An add to a limb that is under way.
struct limb_add {
  limb_part part;
  std::int64_t before;
  std::int32_t mark;  // of its limb

  /// Negative if something is left to do, which is rare.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::int32_t unsettled() const {
    return overflow_sign(before, part.amount) | (mark - 1);
  }
};

/// The sink for a total in memory. A limb may hold any value: the add that overflows it sees so,
/// and carries into the next. So there is no limit to the number of adds.
template <class Wide, bool Atomic, bool Marks = false>
struct limb_sink {
  using wide = Wide;
  static constexpr int limbs = exact_format<Wide>::limbs;

  total_ref<std::int64_t> total;
  /// With `Marks`, a byte for each word, which is set once that word is used; see marked.hpp.
  unsigned char* marks = nullptr;

  template <class Integer>
  CUPRIM_HOST_DEVICE void add(Integer whole, int shift) const {
    auto parts = detail::limb_parts(whole, shift);
    constexpr int count = sizeof(Integer) / 4;
    if constexpr (count == 4) parts[3] = within(parts[3]);
    array<limb_add, count> adds;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < count; ++i) adds[i] = start(parts[i]);
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < count; ++i) finish(adds[i]);
  }

  CUPRIM_HOST_DEVICE void add(limb_part part) const { finish(start(part)); }

  CUPRIM_HOST_DEVICE void add_infinities(std::int64_t seen) const {
    if (seen == 0) return;
    std::int64_t* const word = &total[limbs];
    if constexpr (Atomic) {
      if ((cuprim::atomic_load(word) & seen) == seen) return;
      cuprim::atomic_or(word, seen);
    } else {
      *word |= seen;
    }
    mark(limbs);
  }

  /// Adds or subtracts the total whose words `theirs(k)` gives. That may read this total, since
  /// carries go only to limbs that have been read.
  CUPRIM_DETAIL_CALLS_USER
  template <class Read>
  CUPRIM_HOST_DEVICE void merge(Read theirs, word_range used, bool subtracts = false) const {
    CUPRIM_DETAIL_NO_UNROLL
    for (int k = used.end - 1; k >= used.first; --k) {
      const std::int64_t word = theirs(k);
      if (k == limbs) {
        const std::int64_t seen = infinities_in(word);
        add_infinities(subtracts ? seen / minus_infinity + seen % 2 * minus_infinity : seen);
      } else if (word != 0) {
        add({k, subtracts ? ~word : word});
        if (subtracts) add({k, 1});  // apart, since the least word has no negative
      }
    }
  }

  // An add has two halves, so that several can be under way before any is waited for.

  [[nodiscard]] CUPRIM_HOST_DEVICE limb_add start(limb_part part) const {
    limb_add add{part, 0, 1};
    if (part.amount == 0) return add;
    std::int64_t* const word = &total[part.limb];
    if constexpr (Atomic) {
      add.before = cuprim::atomic_add(word, part.amount);
    } else {
      add.before = *word;
      *word = op::add{}(add.before, part.amount);
    }
    if constexpr (Marks) add.mark = mark_of(part.limb);
    return add;
  }

  CUPRIM_HOST_DEVICE void finish(const limb_add& add) const {
    if (add.unsettled() < 0) settle_out_of_line(*this, add);
  }

  /// Sets the limb's mark, and carries. A total that outgrows its top limb, which takes 2^41 of the
  /// greatest terms, becomes NaN.
  CUPRIM_HOST_DEVICE void settle(limb_add add) const {
    const std::int64_t carry = (add.part.amount < 0 ? -1 : 1) * (std::int64_t{1} << 32U);
    CUPRIM_DETAIL_NO_UNROLL
    for (int limb = add.part.limb; limb < limbs;) {
      if (add.mark == 0) mark(limb);
      if (overflow_sign(add.before, add.part.amount) >= 0) return;
      if (++limb < limbs) add = start({limb, carry});
    }
    add_infinities(plus_infinity + minus_infinity);
  }

  /// It stays in the multiprocessor's cache. If it is stale, the mark is only set again.
  [[nodiscard]] CUPRIM_HOST_DEVICE unsigned char mark_of(int limb) const {
    return cuprim::atomic_load(marks + as_unsigned(limb), scope::block);
  }

  /// A sum can outgrow the format, and the top limb has room for that.
  CUPRIM_HOST_DEVICE static limb_part within(limb_part part) {
    return part.limb < limbs ? part : limb_part{limbs - 1, detail::scaled_up(part.amount, 32)};
  }

 private:
  CUPRIM_DETAIL_NO_INLINE CUPRIM_HOST_DEVICE static void settle_out_of_line(limb_sink sink,
                                                                            limb_add add) {
    sink.settle(add);
  }

  CUPRIM_HOST_DEVICE void mark([[maybe_unused]] int word) const {
    if constexpr (Marks) cuprim::atomic_store(marks + word, 1);
  }
};

/// `whole` times 2^`shift` subnormals.
template <class Integer>
struct scaled_integer {
  Integer whole;
  int shift;
};

/// A finite float, in the subnormals of its own type.
template <class T>
CUPRIM_HOST_DEVICE auto scaled(T value) {
  const auto term = single_term<T>::split(value);
  return scaled_integer<decltype(term.whole)>{term.whole, term.shift};
}

/// The product of two, in the subnormals of a `double_product`.
template <class A, class B>
CUPRIM_HOST_DEVICE auto scaled(A a, B b) {
  using product = std::conditional_t<sizeof(A) == 8 || sizeof(B) == 8, int128, std::int64_t>;
  const auto x = detail::scaled(a);
  const auto y = detail::scaled(b);
  return scaled_integer<product>{
      product{x.whole} * y.whole,
      x.shift + y.shift + subnormal_shift<A, double> + subnormal_shift<B, double>};
}

/// The word for infinities of a float, which is 0 if that is finite.
template <class T>
CUPRIM_HOST_DEVICE std::int64_t infinities_of(T value) {
  return detail::is_finite(value) ? 0 : single_term<T>::split(value).infinities();
}

/// The same for a product. An infinity times zero is NaN.
template <class A, class B>
CUPRIM_HOST_DEVICE std::int64_t infinities_of(A a, B b) {
  if (detail::is_finite(a) && detail::is_finite(b)) return 0;
  if (detail::is_nan(a) || detail::is_nan(b) || detail::is_zero(a) || detail::is_zero(b))
    return plus_infinity + minus_infinity;
  return detail::has_sign(a) != detail::has_sign(b) ? minus_infinity : plus_infinity;
}

/// Adds a float that is not finite, or is a whole number of the sink's subnormals.
template <class Sink, class T>
CUPRIM_HOST_DEVICE void add_float(const Sink& sink, T value) {
  if (!detail::is_finite(value)) return sink.add_infinities(detail::infinities_of(value));
  const auto term = detail::scaled(value);
  const int shift = term.shift + subnormal_shift<T, typename Sink::wide>;
  if (term.whole != 0) sink.add(term.whole >> greater(-shift, 0), greater(shift, 0));
}

}  // namespace cuprim::detail
