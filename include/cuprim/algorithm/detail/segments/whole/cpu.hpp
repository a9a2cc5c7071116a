// One exact total on host threads, in integers only, so that no compiler flag can change it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/algorithm/detail/segments/whole/exponent_sums.hpp>
#include <cuprim/algorithm/detail/segments/whole/terms.hpp>
#include <cuprim/atomic/detail/exact/accumulator.hpp>
#include <cuprim/runtime/detail/parallel.hpp>
#include <type_traits>

namespace cuprim::detail {

template <class Terms, class Sink>
void add_on_host(const Terms terms, slice part, const Sink& sink,
                 [[maybe_unused]] const host_reporter& reporter) {
  using traits = term_traits<typename Terms::value_type>;
  if constexpr (traits::is_product) {
    for (std::size_t i = part.begin; i < part.end; ++i) {
      const auto [a, b] = detail::element(terms, i);
      if (const std::int64_t seen = detail::infinities_of(a, b); seen != 0) {
        sink.add_infinities(seen);
      } else {
        const auto [whole, shift] = detail::scaled(a, b);
        sink.add(whole, shift);
      }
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
void add_whole(const cpu& executor, const Terms& terms, total_ref<std::int64_t> total,
               const host_reporter& reporter) {
  using wide = wide_of<Terms>;
  constexpr int count = exact_format<wide>::words;
  const unsigned workers = detail::workers_for(executor, terms.size());
  detail::run_workers(workers, [&](unsigned worker) {
    const slice mine = detail::slice_of(terms.size(), workers, worker);
    array<std::int64_t, count> words{};
    const limb_sink<wide, false> own{{words.items, 1}};
    // Only the table for floats can fill up.
    const std::size_t batch =
        std::is_same_v<wide, float> ? exponent_sums<float>::max_terms : mine.size();
    for (std::size_t first = mine.begin; first < mine.end; first += batch)
      detail::add_on_host(terms, {first, lesser(first + batch, mine.end)}, own, reporter);
    limb_sink<wide, true>{total}.merge([&](int k) { return words[k]; }, {0, count});
  });
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
