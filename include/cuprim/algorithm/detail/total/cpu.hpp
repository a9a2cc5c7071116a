// One exact total on host threads, in integers only, so that no compiler flag can change it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/total/terms.hpp>
#include <cuprim/atomic/detail/accumulator/exact.hpp>
#include <cuprim/runtime/detail/parallel.hpp>
#include <utility>

namespace cuprim::detail {

/// A sum of mantissas for each head, which is a sign and an exponent. A term takes one add and no
/// shift.
template <class T>
class exponent_sums {
  using format = exact_format<T>;
  static constexpr std::uint64_t top_bit = std::uint64_t{1} << 63U;

 public:
  static constexpr std::size_t size = 2 * (format::max_exponent + 1);

  explicit exponent_sums(const limb_sink<T, false>& sink) : sink_(sink) {
    for (std::uint64_t head = 0; head < size; ++head) {
      const std::uint64_t exponent = head & format::max_exponent;
      flips_[head] = (head ^ (exponent != 0 ? 1 : 0)) << format::fraction_bits;
      if (exponent == format::max_exponent) flips_[head] ^= top_bit;
    }
  }

  void add(T value) {
    const std::uint64_t bits = detail::to_bits(value);
    const std::uint64_t head = bits >> format::fraction_bits;
    const std::uint64_t sum = sums_[head] + (bits ^ flips_[head]);
    if (sum < top_bit) {
      sums_[head] = sum;
    } else {
      make_room(head, value);
    }
  }

  void flush_all() {
    for (std::uint64_t head = 0; head < size; ++head) {
      if (sums_[head] != 0) flush(head);
    }
  }

 private:
  CUPRIM_DETAIL_NO_INLINE void make_room(std::uint64_t head, T value) {
    flush(head);
    detail::add_float(sink_, value);
  }

  void flush(std::uint64_t head) {
    const int128 sum = std::exchange(sums_[head], 0);
    const auto exponent = static_cast<int>(head & format::max_exponent);
    if (sum != 0) sink_.add(head > format::max_exponent ? -sum : sum, greater(exponent - 1, 0));
  }

  limb_sink<T, false> sink_;
  /// Padded, since a load that lies a multiple of 4 KiB from a recent store waits for it.
  std::uint64_t sums_[size + 40] = {};
  /// These turn a term's bits into its mantissa. One that is not finite gets a top bit too, so one
  /// test catches both that and a sum that is full.
  std::uint64_t flips_[size];
};

template <class Terms, class Sink>
void add_on_host(const Terms terms, slice part, const Sink& sink,
                 [[maybe_unused]] const host_reporter& reporter) {
  using traits = term_traits<typename Terms::value_type>;
  if constexpr (traits::is_product) {
    for (std::size_t i = part.begin; i < part.end; ++i) {
      const auto [a, b] = detail::element(terms, i);
      detail::add_product(sink, detail::convert<double>(a), detail::convert<double>(b));
    }
  } else {
    [[maybe_unused]] std::size_t invalid = part.end;
    const auto read = [&](std::size_t i) {
      const auto term = detail::element(terms, i);
      if constexpr (traits::is_checked) {
        if (!term.is_valid) invalid = lesser(invalid, i);
        return term.value;
      } else {
        return term;
      }
    };
    using table = exponent_sums<typename traits::wide>;
    if (part.size() < table::size / 8) {  // too few to repay clearing it
      for (std::size_t i = part.begin; i < part.end; ++i) detail::add_float(sink, read(i));
    } else {
      table sums(sink);
      std::size_t i = part.begin;
      for (; i + 4 <= part.end; i += 4) {
        sums.add(read(i));
        sums.add(read(i + 1));
        sums.add(read(i + 2));
        sums.add(read(i + 3));
      }
      for (; i < part.end; ++i) sums.add(read(i));
      sums.flush_all();
    }
    if constexpr (traits::is_checked) {
      if (invalid != part.end) detail::checked_bin(terms.items.left, invalid, 1, reporter);
    }
  }
}

inline namespace CUPRIM_DETAIL_COMPILER {

/// Adds `terms` to `total`.
template <class Terms>
void add_to_total(const cpu& executor, const Terms& terms, total_ref<std::int64_t> total,
                  const host_reporter& reporter) {
  using wide = wide_of<Terms>;
  constexpr std::size_t batch = exact_accumulator<wide>::max_terms;
  constexpr int limbs = exact_format<wide>::limbs;
  const unsigned workers = detail::workers_for(executor, terms.size());
  detail::run_workers(workers, [&](unsigned worker) {
    const slice mine = detail::slice_of(terms.size(), workers, worker);
    array<std::int64_t, limbs + 1> words{};
    const limb_sink<wide, false> own{{words.items, 1}};
    for (std::size_t first = mine.begin; first < mine.end; first += batch) {
      detail::add_on_host(terms, {first, lesser(first + batch, mine.end)}, own, reporter);
      exact_accumulator<wide>{}.normalize(own.total);
    }
    const limb_sink<wide, true> shared{total};
    for (int k = 0; k < limbs; ++k) shared(k, words[k]);
    shared.add_infinities(words[limbs]);
  });
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
