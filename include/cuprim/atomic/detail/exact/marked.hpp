// Exact sums that are kept from call to call, as a view sees them; see sums/view.hpp.
//
// Each word of the sums has a plane of its own, and most data reaches only two or three planes.
// Before the planes lies a mark for each, so that rounding can skip the rest.
#pragma once

#include <cuprim/atomic/detail/exact/accumulator.hpp>
#include <cuprim/atomic/detail/exact/window.hpp>
#include <cuprim/atomic/detail/sums/addition.hpp>

namespace cuprim::detail {

template <class T>
struct marked_accumulator : exact_accumulator<T> {
  using unmarked = exact_accumulator<T>;
  using total = total_ref<std::int64_t>;
  using unmarked::limbs;
  using unmarked::words;
  /// A whole cache line, so that the planes keep their alignment. It is the same for any type and
  /// number of bins, so marks that one view leaves are never another's sums.
  static constexpr int mark_words = 16;

  std::uint64_t* marks;  // a byte for each plane

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): views know the exact type

  CUPRIM_HOST_DEVICE static T addend(T term) { return term; }

  template <class Addend, int Count>
  CUPRIM_HOST_DEVICE void add(const dense_bins<std::int64_t>& bins,
                              const array<addition<Addend>, Count>& all) const {
    constexpr int parts = sizeof(parts_of(all[0].addend)) / sizeof(limb_part);
    array<limb_add, Count * parts> adds;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count * parts; ++i) {
      const auto& [bin, addend] = all[i / parts];
      adds[i] = sink(bins(bin)).start(parts_of(addend)[i % parts]);
    }
    std::int32_t unsettled = 0;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count * parts; ++i) {
      unsettled |= adds[i].unsettled();
      if constexpr (is_float<Addend>)
        unsettled |= float_format<T>::bias - detail::exponent_of(all[i / parts].addend);
    }
    if (unsettled >= 0) return;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < Count * parts; ++i) {
      const auto& [bin, addend] = all[i / parts];
      settle(*this, bins, bin, addend, i % parts, adds[i].before);
    }
  }

  template <class Out>
  CUPRIM_HOST_DEVICE void round(total sum, Out& out) const {
    const marked_words marked = words_of(sum);
    detail::set_rounded<T>(marked, out, marked.range());
  }

  template <class Out>
  CUPRIM_HOST_DEVICE void drain(total sum, Out& out) const {
    const marked_words marked = words_of(sum);
    const word_range range = marked.range();
    if constexpr (holds_float<T, Out>) {
      detail::add_rounded<T>(marked, out, range);
    } else {
      add_in_wider_limbs(marked, range, out);
    }
    CUPRIM_DETAIL_NO_UNROLL
    for (int k = range.first; k < range.end; ++k) {
      if (marked[k] != 0) sum[k] = 0;
    }
  }

  CUPRIM_HOST_DEVICE void merge(total sum, total theirs, bool subtracts) const {
    limb_sink<T, false, true>{sum, bytes()}.merge([&](int k) { return theirs[k]; }, {0, words},
                                                  subtracts);
  }

  /// Brings every limb but the top back to one digit, so that words can be added as they are.
  CUPRIM_HOST_DEVICE static void normalize(total sum) {
    carry_chain chain;
    for (int k = 0; k < limbs - 1; ++k) sum[k] = chain.next(sum[k]);
    sum[limbs] = detail::infinities_in(sum[limbs]);
    limb_sink<T, false>{sum}.add({limbs - 1, chain.carry});
  }

#ifdef __CUDACC__
  using window = limb_window<T>;

  __device__ static void store(exact_slots<T>& table, unsigned slot, T& term) {
    detail::add_float(table[slot], term);
    term = detail::from_bits<T>(0);
  }

  __device__ static void store(exact_slots<T>& table, unsigned slot, limb_part& part) {
    table[slot].add(part.amount, 32 * part.limb);
    part.amount = 0;
  }

  template <class Destination>
  __device__ void flush(const exact_slots<T>& table, replica_slots replicas, const Destination& to,
                        std::size_t bin) const {
    table.template commit<false>(replicas, [&] { return sink(to.bins(bin)); });
  }
#endif
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  using plane_set = std::conditional_t<words <= 32, std::uint32_t, uint128>;

  /// Planes that have no mark are not read.
  struct marked_words {
    total sum;
    plane_set planes;

    CUPRIM_HOST_DEVICE std::int64_t operator[](int k) const {
      return (planes >> k & 1U) != 0 ? sum[k] : 0;
    }

    /// From the first plane that has a mark to the last.
    [[nodiscard]] CUPRIM_HOST_DEVICE word_range range() const {
      if (planes == 0) return {0, 0};
      return {detail::bit_length(planes ^ (planes - 1)) - 1, detail::bit_length(planes)};
    }
  };

  [[nodiscard]] CUPRIM_HOST_DEVICE unsigned char* bytes() const {
    return reinterpret_cast<unsigned char*>(marks);
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE limb_sink<T, true, true> sink(total sum) const {
    return {sum, bytes()};
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE marked_words words_of(total sum) const {
    plane_set planes = 0;
    CUPRIM_DETAIL_UNROLL
    for (int i = 0; i < detail::ceil_div(words, 8); ++i) {
      // The product gathers a bit from each of eight bytes into its top one.
      const std::uint64_t eight = (marks[i] & 0x0101010101010101U) * 0x0102040810204080U >> 56U;
      planes = planes | static_cast<plane_set>(eight) << 8 * i;
    }
    return {sum, planes & ((plane_set{1} << words) - 1)};
  }

  CUPRIM_HOST_DEVICE static auto parts_of(T term) {
    const auto [whole, shift] = detail::scaled(term);
    return detail::limb_parts(whole, shift);
  }

  CUPRIM_HOST_DEVICE static array<limb_part, 1> parts_of(limb_part part) { return {{part}}; }

  /// It is kept out of line, and works all that it can out again, so that it takes no registers
  /// from the usual path. The parts of a term that is not finite do no harm beside its infinities.
  template <class Addend>
  CUPRIM_DETAIL_NO_INLINE CUPRIM_HOST_DEVICE static void settle(marked_accumulator sums,
                                                                dense_bins<std::int64_t> bins,
                                                                std::size_t bin, Addend addend,
                                                                int part, std::int64_t before) {
    const auto to = sums.sink(bins(bin));
    const auto parts = parts_of(addend);
    limb_part own = parts[0];
    CUPRIM_DETAIL_UNROLL
    for (int i = 1; i < static_cast<int>(sizeof(parts) / sizeof(own)); ++i) {
      if (i == part) own = parts[i];  // indexing would move them to local memory
    }
    if (own.amount != 0) to.settle({own, before, to.mark_of(own.limb)});
    if constexpr (is_float<Addend>) to.add_infinities(detail::infinities_of(addend));
  }

  /// For an output with values that the limbs of a `T` cannot take.
  template <class Out>
  CUPRIM_HOST_DEVICE static void add_in_wider_limbs(marked_words sum, word_range used, Out& out) {
    using wide = std::conditional_t<sizeof(Out) == 8, double, float>;
    constexpr int count = exact_format<wide>::words;
    constexpr int shift = subnormal_shift<T, wide>;
    array<std::int64_t, count> wider{};
    const limb_sink<wide, false> sink{{wider.items, 1}};
    for (int k = used.first; k < used.end; ++k) {
      if (k == limbs) {
        sink.add_infinities(sum[k]);
      } else {
        const auto parts = detail::limb_parts(sum[k], 32 * k + shift);
        sink.add(parts[0]);
        sink.add(sink.within(parts[1]));
      }
    }
    detail::add_rounded<wide>(wider, out, {used.first + shift / 32, count});
  }
};

}  // namespace cuprim::detail
