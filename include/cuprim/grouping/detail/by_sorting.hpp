// Ranks keys on the GPU by sorting them all, for when few of them repeat.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/elementwise.hpp>
#include <cuprim/atomic/detail/accumulator/exact_round.hpp>
#include <cuprim/grouping/detail/key_ranks.hpp>
#include <cuprim/grouping/detail/pair_sorter.hpp>
#include <cuprim/runtime/copy.hpp>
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

  CUPRIM_HOST_DEVICE std::uint32_t operator()(Word key, std::size_t i) const {
    return i != 0 && key != sorted[i - 1] ? 1 : 0;
  }
};

/// Keeps the first of each run of sorted keys, and readies the positions to be keys in their turn.
template <class Key>
struct take_distinct {
  const key_word<Key>* sorted;
  const std::uint32_t* ranks;
  Key* distinct;

  CUPRIM_HOST_DEVICE std::uint32_t operator()(std::uint32_t position, std::uint32_t rank,
                                              std::size_t i) const {
    if (i == 0 || rank != ranks[i - 1])
      distinct[rank] = cuprim::from_ordered_bits<Key>(static_cast<bits_of<Key>>(sorted[i]));
    return position;
  }
};

template <class Word>
struct place_rank {
  const Word* positions;
  const std::uint32_t* from;
  std::uint32_t* to;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const { to[positions[i]] = from[i]; }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// The value at `from`, once the executor's work is done. An `index_error` stays for the user's own
/// next check.
template <class T>
T read_back(const gpu& executor, const T* from) {
  T value{};
  cuprim::copy(executor, device_span<const T>{from, 1}, host_span<T>{&value, 1});
  gpu_internals::wait(executor);
  return value;
}

template <class T>
T read_back(const cpu& /*executor*/, const T* from) {
  return *from;
}

#ifdef __CUDACC__
/// For at least one key, and fewer than 2^32.
template <class Keys, class Key = typename Keys::value_type>
key_ranks<Key, gpu> rank_by_sorting(const gpu& executor, const Keys& keys) {
  using word = key_word<Key>;
  const std::size_t count = keys.size();
  pair_sorter<word, std::uint32_t> pairs(executor, count);
  cuprim::transform(executor, keys, pairs.keys, ordered_word{});
  cuprim::iota(executor, pairs.values, 0);
  pairs.sort(0, 8 * sizeof(Key));

  const auto numbers = detail::positions_below<space::device>(count);
  device_buffer<std::uint32_t>& ranks = pairs.spare_values;
  cuprim::transform(executor, pairs.keys, numbers, ranks,
                    differs_from_previous<word>{pairs.keys.data()});
  detail::sum_in_place(ranks);
  device_buffer<Key> distinct(executor,
                              std::size_t{detail::read_back(executor, ranks.end() - 1)} + 1);
  cuprim::transform(executor, pairs.values, ranks, numbers, pairs.spare_keys,
                    take_distinct<Key>{pairs.keys.data(), ranks.data(), distinct.data()});

  // The ranks go back to their positions. One more pass of the sort first brings together those
  // that are near each other, so that their writes meet in the L2 cache.
  std::swap(pairs.keys, pairs.spare_keys);
  std::swap(pairs.values, pairs.spare_values);
  const int bits = detail::bit_length(greater(count - 1, 1));
  if (count * sizeof(std::uint32_t) > gpu_internals::limits(executor).l2_bytes / 2 && XP(1, 1))
    pairs.sort(greater(bits - 8, 0), bits);
  // A launch of few elements for each thread keeps its threads near each other.
  constexpr std::size_t batch = std::size_t{1} << 23U;
  for (std::size_t first = 0; first < count; first += batch) {
    detail::run_for_each(executor, lesser(batch, count - first),
                         place_rank<word>{pairs.keys.data() + first, pairs.values.data() + first,
                                          pairs.spare_values.data()});
  }
  return {std::move(distinct), {executor, 0}, {}, std::move(pairs.spare_values)};
}
#endif

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
