// Exact sums in shared memory. Its atomics are native only at 32 bits, so a limb has no spare bits
// here: it is one signed digit, and the thread that sees it overflow carries into the next.
#pragma once

#include <cuprim/atomic/detail/exact/limbs.hpp>
#include <cuprim/atomic/detail/table/block_tools.hpp>

namespace cuprim::detail {

/// The planes that a table needs beyond one for each limb in which a term may start: for the rest
/// of the term's digits, for carries, and for infinities.
template <class Wide>
inline constexpr int extra_planes = std::is_same_v<Wide, double_product> ? 6
                                    : sizeof(Wide) == 8                  ? 4
                                                                         : 3;

/// The limbs in which a term may start.
template <class Wide>
inline constexpr int term_limbs = exact_format<Wide>::words + 1 - extra_planes<Wide>;

#ifdef __CUDACC__

/// A sum in each slot. Each limb has a plane of its own, so a slot's digits are all in one bank.
template <class Wide>
class limb_table {
 public:
  /// The way into one slot; see limbs.hpp. It is safe from any thread.
  struct sink {
    using wide = Wide;

    const limb_table& table;
    unsigned slot;

    template <class Integer>
    __device__ void add(Integer whole, int shift) const {
      table.template add<Integer, 1>({{slot}}, {{{whole, shift}}});
    }

    __device__ void add_infinities(std::int64_t seen) const {
      ::atomicOr(table.word(slot, table.end_), static_cast<unsigned>(seen | seen >> 31U) & 3U);
    }
  };

  /// For terms that start in the limbs of `held`. It takes `slot_count` words for each plane.
  __device__ limb_table(void* storage, unsigned slot_count, word_range held = {0, term_limbs<Wide>})
      : words_(static_cast<unsigned*>(storage)),
        stride_(slot_count),
        first_(held.first),
        end_(held.end + extra_planes<Wide> - 1) {}

  __device__ void clear(block_team team) const {
    team.fill(words_, as_unsigned(end_ - first_ + 1) * stride_, 0U);
  }

  [[nodiscard]] __device__ sink operator[](unsigned slot) const { return {*this, slot}; }

  /// Adds each term to its slot. With no branch between them, their atomics overlap. The digits of
  /// a value that is not finite do no harm, as long as its infinities are added too.
  template <class Integer, int Count>
  __device__ void add(const array<unsigned, Count>& places,
                      const array<scaled_integer<Integer>, Count>& terms) const {
    array<unsigned*, Count> at;
    array<std::conditional_t<sizeof(Integer) == 4, std::int64_t, Integer>, Count> rest;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      const auto [whole, shift] = terms[i];
      const unsigned offset = detail::as_unsigned(shift) % 32;
      at[i] = word(places[i], static_cast<int>(detail::as_unsigned(shift) / 32));
      if constexpr (sizeof(Integer) == 4) {
        rest[i] =
            add_digit(at[i], detail::scaled_up<std::int64_t>(whole, static_cast<int>(offset)));
      } else {
        const std::int64_t lowest = static_cast<std::uint32_t>(whole) << offset;
        rest[i] = (whole >> 1U >> (31 - offset)) + add_digit(at[i], lowest);
      }
    }
    // Testing a value's digits for zero would cost more than adding them. The last digit of a
    // sum of values may have no plane, so that is left as a carry.
    constexpr int whole_digits = sizeof(Integer) / 4;
    constexpr int more_digits =
        whole_digits <= extra_planes<Wide> - 2 ? whole_digits : whole_digits - 1;
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < more_digits; ++k) {
      CUPRIM_DETAIL_UNROLL
      for (int i = 0; i < Count; ++i) rest[i] = add_digit(at[i] += stride_, rest[i]);
    }
    // At most 32 bits are left, and nearly always none.
    int any = 0;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) any |= static_cast<int>(rest[i]);
    if (any == 0) return;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) carry(at[i] + stride_, static_cast<int>(rest[i]));
  }

  /// Adds the sum in each slot from `first` up to `end` to the one in `home_of(slot)`, if that is
  /// another. The whole block calls it, between barriers.
  template <class Home>
  __device__ void gather(block_team team, unsigned first, unsigned end, Home home_of) const {
    // A few slots leave threads to share out the planes too.
    const unsigned side = end - first <= 4 * warp_lanes ? warp_lanes : team.size;
    for (unsigned slot = first + team.rank % side; slot < end; slot += side) {
      const sink home = (*this)[home_of(slot)];
      if (home.slot == slot) continue;
      if (team.rank < side && infinities(slot) != 0) home.add_infinities(infinities(slot));
      for (int k = first_ + static_cast<int>(team.rank / side); k < end_;
           k += static_cast<int>(team.size / side)) {
        carry(word(home.slot, k), digit(slot, k));
      }
    }
  }

  /// Adds the sums in `replicas` to the `limb_sink` that `find()` gives. That is asked for only if
  /// there is something to add, since most slots of a sparse table are empty, and its total may be
  /// null. A `team` shares out the planes.
  ///
  /// A total that `IsFresh` began this call at zero and takes only tables. Their digits are too
  /// short to overflow it, so its adds need not wait to see.
  template <bool IsFresh, class Find>
  __device__ void commit(replica_slots replicas, Find find, block_team team = {0, 1}) const {
    decltype(find()) to{};
    CUPRIM_DETAIL_NO_UNROLL
    for (int k = first_ + static_cast<int>(team.rank); k <= end_;
         k += static_cast<int>(team.size)) {
      std::int64_t sum = 0;
      replicas.for_each(
          [&](unsigned slot) { sum += k < end_ ? digit(slot, k) : infinities(slot); });
      if (sum == 0) continue;
      if (to.total.first == nullptr) to = find();
      if (to.total.first == nullptr) return;
      if (k == end_) return to.add_infinities(infinities_in(sum));
      [[maybe_unused]] const limb_add add = to.start(to.within({k, sum}));
      if constexpr (!IsFresh) to.finish(add);
    }
  }

  /// For rounding to a `T`.
  template <class T>
  [[nodiscard]] __device__ leading_digits<T, Wide> lead(unsigned slot) const {
    leading_digits<T, Wide> leading;
    [[maybe_unused]] constexpr int together = term_limbs<Wide> <= 8 ? 10 : 4;
#pragma unroll together
    for (int k = first_; k < end_; ++k) leading.push(k, digit(slot, k));
    return leading;
  }

  /// As `infinities_in` gives them.
  [[nodiscard]] __device__ std::int64_t infinities(unsigned slot) const {
    const unsigned seen = *word(slot, end_);
    return (seen & 1U) * plus_infinity + (seen >> 1U) * minus_infinity;
  }

 private:
  /// Adds the lowest 32 bits of `rest`, and returns what is left for the next limb.
  template <class Integer>
  __device__ static Integer add_digit(unsigned* word, Integer rest) {
    const unsigned before = shared_memory::add(word, static_cast<unsigned>(rest));
    // Counted from its least value, a signed digit overflows as an unsigned one does.
    return (rest + (before ^ 0x80000000U)) >> 32U;
  }

  /// The usual step comes before the loop, in which the lanes would drift apart for good.
  __device__ void carry(unsigned* to, int rest) const {
    if (rest != 0) rest = static_cast<int>(add_digit(to, std::int64_t{rest}));
    CUPRIM_DETAIL_NO_UNROLL
    while (rest != 0) rest = static_cast<int>(add_digit(to += stride_, std::int64_t{rest}));
  }

  [[nodiscard]] __device__ unsigned* word(unsigned slot, int limb) const {
    return words_ + (as_unsigned(limb - first_) * stride_ + slot);
  }

  [[nodiscard]] __device__ std::int32_t digit(unsigned slot, int limb) const {
    return static_cast<std::int32_t>(*word(slot, limb));
  }

  unsigned* words_;
  unsigned stride_;
  int first_;
  int end_;  // of the limbs; this is the plane for infinities
};

#endif

}  // namespace cuprim::detail
