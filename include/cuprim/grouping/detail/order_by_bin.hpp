// Lists positions by their bins, stably. Those with no bin go last, as -1.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/algorithm/elementwise.hpp>
#include <cuprim/atomic/detail/exact/round.hpp>
#include <cuprim/grouping/detail/pair_sorter.hpp>
#include <memory>
#include <utility>

namespace cuprim::detail {

/// `Word` is the unsigned form of the type of a position.
template <class Word, class Executor>
struct bin_order {
  scratch<Word, Executor> order;
  scratch<Word, Executor> offsets;
};

/// 32 bits of a position's bin, which is `bins` if it has none.
template <class Indices>
struct bin_digit {
  Indices indices;
  std::size_t bins;
  index_reporter reporter;
  int shift;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t whole(std::size_t position) const {
    return detail::lesser(detail::checked_bin(indices, position, bins, reporter), bins);
  }
  CUPRIM_HOST_DEVICE std::uint32_t operator()(std::size_t position) const {
    return static_cast<std::uint32_t>(whole(position) >> shift);
  }
};

/// How many of the sorted positions have lower bins than a given one.
template <class Word, class Indices>
struct count_below {
  bin_digit<Indices> bin_of;
  const std::uint32_t* sorted;  // their bins, if one digit holds those; otherwise null
  const Word* order;

  CUPRIM_HOST_DEVICE std::size_t operator()(std::size_t bin) const {
    slice range{0, bin_of.indices.size()};
    while (range.size() != 0) {
      const std::size_t middle = range.begin + range.size() / 2;
      const std::size_t found = sorted != nullptr ? sorted[middle] : bin_of.whole(order[middle]);
      range = found < bin ? slice{middle + 1, range.end} : slice{range.begin, middle};
    }
    return range.begin;
  }
};

template <class Word>
struct blank_beyond {
  const Word* end;
  Word* order;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    if (i >= *end) order[i] = ~Word{0};
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// A counting sort.
template <class Word, class Indices>
bin_order<Word, cpu> order_by_bin(const cpu& executor, const Indices& indices, std::size_t bins,
                                  const host_reporter& reporter) {
  bin_order<Word, cpu> sorted{{executor, indices.size()}, {executor, bins + 1}};
  Word* const offsets = sorted.offsets.data();
  std::uninitialized_fill_n(offsets, bins + 1, 0);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const std::size_t bin = detail::checked_bin(indices, i, bins, reporter);
    if (bin != no_bin) ++offsets[bin];
  }
  for (std::size_t bin = 1; bin <= bins; ++bin) offsets[bin] += offsets[bin - 1];
  // Each offset starts at its bin's end, and moves down to the start.
  for (std::size_t i = indices.size(); i-- > 0;) {
    const std::size_t bin = detail::checked_bin(indices, i, bins, host_reporter{});
    if (bin != no_bin) sorted.order.data()[--offsets[bin]] = static_cast<Word>(i);
  }
  std::uninitialized_fill_n(sorted.order.data() + offsets[bins], indices.size() - offsets[bins],
                            ~Word{0});
  return sorted;
}

/// A radix sort on as many bits as the bins need, 32 at a time.
template <class Word, class Indices>
bin_order<Word, gpu> order_by_bin(const gpu& executor, [[maybe_unused]] const Indices& indices,
                                  std::size_t bins,
                                  [[maybe_unused]] const index_reporter& reporter) {
  detail::require_cuda_compiler<Indices>();
  bin_order<Word, gpu> sorted{{executor, 0}, {executor, bins + 1}};
#ifdef __CUDACC__
  pair_sorter<std::uint32_t, Word> pairs(executor, indices.size());
  cuprim::iota(executor, pairs.values, 0);
  const int bits = detail::bit_length(bins | 1U);
  for (int shift = 0; shift < bits; shift += 32) {
    cuprim::transform(executor, pairs.values, pairs.keys,
                      bin_digit<Indices>{indices, bins, reporter, shift});
    pairs.sort(0, lesser(bits - shift, 32));
  }
  cuprim::generate(
      executor, sorted.offsets,
      count_below<Word, Indices>{
          {indices, bins, {}, 0}, bits <= 32 ? pairs.keys.data() : nullptr, pairs.values.data()});
  detail::run_for_each(executor, indices.size(),
                       blank_beyond<Word>{sorted.offsets.data() + bins, pairs.values.data()});
  sorted.order = std::move(pairs.values);
#endif
  return sorted;
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
