// Sorts wide keys in fewer passes. The highest 40 bits tell nearly all hashes and random
// identifiers apart, so only those are sorted, and the few keys that share them are put in order
// afterwards.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/elementwise.hpp>
#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/grouping/detail/key_set.hpp>
#include <cuprim/grouping/detail/pair_sorter.hpp>
#include <cuprim/grouping/detail/read_back.hpp>

namespace cuprim::detail {

struct disorder {
  std::uint32_t short_runs;
  std::uint32_t has_long_run;
};

/// Pairs that are sorted by their keys' bits from `shift` up. A run is those alike in these bits.
struct prefix_runs {
  static constexpr std::size_t max_length = 64;

  std::uint64_t* keys;
  std::uint32_t* values;
  std::size_t count;
  int shift;
  disorder* found;
  std::uint32_t* firsts;  // of the short runs that are out of order

  [[nodiscard]] CUPRIM_HOST_DEVICE bool continues_run(std::size_t i) const {
    return i != 0 && i < count && keys[i] >> shift == keys[i - 1] >> shift;
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE bool falls(std::size_t i) const {
    return i != 0 && keys[i] < keys[i - 1];
  }
};

/// A run is listed by the first of its keys that falls.
struct list_disorder : prefix_runs {
  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    if (!falls(i)) return;
    std::size_t first = i - 1;
    std::size_t end = i + 1;
    for (; continues_run(first) && end - first <= max_length; --first) {
      if (falls(first)) return;
    }
    while (continues_run(end) && end - first <= max_length) ++end;
    if (end - first > max_length) {
      cuprim::atomic_or(&found->has_long_run, 1U);
    } else {
      firsts[cuprim::atomic_add(&found->short_runs, 1U)] = static_cast<std::uint32_t>(first);
    }
  }
};

/// An insertion sort of one listed run. It may read a key of the next run while that is moving, but
/// looks only at the bits that the whole run shares.
struct mend_run : prefix_runs {
  CUPRIM_HOST_DEVICE void operator()(std::size_t number) const {
    const std::size_t first = firsts[number];
    for (std::size_t next = first + 1; continues_run(next); ++next) {
      const std::uint64_t key = keys[next];
      const std::uint32_t value = values[next];
      std::size_t i = next;
      for (; i != first && key < keys[i - 1]; --i) {
        keys[i] = keys[i - 1];
        values[i] = values[i - 1];
      }
      keys[i] = key;
      values[i] = value;
    }
  }
};

/// Key `i` of a sample. It is taken at random, so that neighbours are as likely as any other two.
struct sampled_key {
  const std::uint64_t* keys;
  std::size_t count;

  CUPRIM_HOST_DEVICE std::uint64_t operator()(std::size_t i) const {
    return keys[detail::mix_key(i, 0) * count >> 32U];
  }
};

#ifdef __CUDACC__
inline namespace CUPRIM_DETAIL_COMPILER {

/// Sorts by the bits from `shift` up to `end_bit`, mends the short runs, and waits.
template <class Pairs>
disorder sort_by_prefix(Pairs& pairs, int shift, int end_bit) {
  const gpu executor = pairs.keys.executor();
  pairs.sort(shift, end_bit);
  device_buffer<disorder> found(executor, 1, disorder{});
  const prefix_runs runs{pairs.keys.data(), pairs.values.data(),      pairs.keys.size(), shift,
                         found.data(),      pairs.spare_values.data()};
  detail::run_for_each(executor, runs.count, list_disorder{runs});
  const disorder counted = detail::read_back(executor, found.data());
  detail::run_for_each(executor, counted.short_runs, mend_run{runs});
  return counted;
}

/// Sorts fewer than 2^32 pairs by their keys, which are alike in the bits outside those given.
template <class Key>
void sort_all_bits(pair_sorter<Key, std::uint32_t>& pairs, int first_bit, int end_bit) {
  if constexpr (sizeof(Key) == 8) {
    constexpr std::size_t samples = std::size_t{1} << 17U;
    const int shift = end_bit - 40;
    // The sample and the search for disorder must cost less than the passes that they save.
    if (shift - first_bit > 8 && pairs.keys.size() >= 64 * samples) {
      const gpu executor = pairs.keys.executor();
      pair_sorter<Key, std::uint32_t> sample(executor, samples);
      cuprim::generate(executor, sample.keys, sampled_key{pairs.keys.data(), pairs.keys.size()});
      cuprim::iota(executor, sample.values, 0);
      const disorder foreseen = detail::sort_by_prefix(sample, shift, end_bit);
      if (foreseen.short_runs == 0 && foreseen.has_long_run == 0 &&
          detail::sort_by_prefix(pairs, shift, end_bit).has_long_run == 0) {
        return;
      }
    }
  }
  pairs.sort(first_bit, end_bit);
}

}  // namespace CUPRIM_DETAIL_COMPILER
#endif

}  // namespace cuprim::detail
