// Ranks keys on the GPU by sorting them all, for when few of them repeat.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/elementwise.hpp>
#include <cuprim/atomic/detail/exact/round.hpp>
#include <cuprim/grouping/detail/by_prefix.hpp>
#include <cuprim/grouping/detail/key_ranks.hpp>
#include <cuprim/grouping/detail/pair_sorter.hpp>
#include <cuprim/grouping/detail/read_back.hpp>
#include <utility>

namespace cuprim::detail {

struct ordered_word {
  template <class Key>
  CUPRIM_HOST_DEVICE key_word<Key> operator()(Key key) const {
    return cuprim::to_ordered_bits(key);
  }
};

template <class Word>
struct differs_from_previous {
  const Word* sorted;

  CUPRIM_HOST_DEVICE std::uint32_t operator()(std::uint32_t i) const {
    return sorted[i] != sorted[greater(i, 1U) - 1] ? 1 : 0;
  }
};

/// Keeps the first of each run of sorted keys.
template <class Key>
struct take_distinct {
  const key_word<Key>* sorted;
  const std::uint32_t* ranks;
  Key* distinct;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const auto key = static_cast<bits_of<Key>>(sorted[i]);
    if (i == 0 || ranks[i] != ranks[i - 1])
      distinct[ranks[i]] = cuprim::from_ordered_bits<Key>(key);
  }
};

struct place_rank {
  const std::uint32_t* positions;
  const std::uint32_t* from;
  std::uint32_t* to;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const { to[positions[i]] = from[i]; }
};

inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
/// For at least one key, and fewer than 2^32, which are alike in all bits but `differ`.
template <class Keys, class Key = typename Keys::value_type>
key_ranks<Key, gpu> rank_by_sorting(const gpu& executor, const Keys& keys, std::uint64_t differ) {
  using word = key_word<Key>;
  const std::size_t count = keys.size();
  pair_sorter<word, std::uint32_t> pairs(executor, count);
  cuprim::transform(executor, keys, pairs.keys, ordered_word{});
  cuprim::iota(executor, pairs.values, 0);
  detail::sort_all_bits(pairs, detail::bit_length(differ ^ (differ - 1)) - 1,
                        detail::bit_length(differ | 1U));

  pairs.spare_keys = {executor, 0};
  detail::running_sums(pairs.spare_values, differs_from_previous<word>{pairs.keys.data()});
  const std::size_t last_rank = detail::read_back(executor, pairs.spare_values.end() - 1);
  device_buffer<Key> distinct(executor, last_rank + 1);
  detail::run_for_each(
      executor, count,
      take_distinct<Key>{pairs.keys.data(), pairs.spare_values.data(), distinct.data()});
  pairs.keys = {executor, 0};

  // The ranks go back to their positions. One more pass of the sort first brings together those
  // that are near each other, so that their writes meet in the L2 cache.
  pair_sorter<std::uint32_t, std::uint32_t> placed(std::move(pairs.values),
                                                   std::move(pairs.spare_values));
  const int bits = detail::bit_length(greater(count - 1, 1));
  if (count * sizeof(std::uint32_t) > gpu_internals::limits(executor).l2_bytes / 2)
    placed.sort(greater(bits - 8, 0), bits);
  // A launch of few elements for each thread keeps its threads near each other.
  constexpr std::size_t batch = std::size_t{1} << 23U;
  for (std::size_t first = 0; first < count; first += batch) {
    detail::run_for_each(executor, lesser(batch, count - first),
                         place_rank{placed.keys.data() + first, placed.values.data() + first,
                                    placed.spare_values.data()});
  }
  return {std::move(distinct), {executor, 0}, {}, std::move(placed.spare_values)};
}
#endif

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
