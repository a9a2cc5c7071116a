// The rank of each key among the distinct ones, as a source of indices.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/algorithm/detail/input/mapped.hpp>
#include <cuprim/grouping/detail/key_set.hpp>

namespace cuprim::detail {

/// The ranks, if they are stored, and otherwise the keys.
template <class Keys>
struct ranks_or_keys {
  using word = key_word<typename Keys::value_type>;

  Keys keys;
  const std::uint32_t* ranks;

  CUPRIM_HOST_DEVICE word operator[](std::size_t i) const {
    return ranks != nullptr ? ranks[i] : detail::word_of(detail::element(keys, i));
  }
};

template <class Word, class Keys>
struct source<Word, ranks_or_keys<Keys>> : basic_source<Word> {
  static constexpr std::size_t bytes_read = sizeof(Word);

  template <int Width, reading Reading, margins Margins, class View>
  CUPRIM_HOST_DEVICE static auto fetch(const View& range, std::size_t first) {
    detail::array<Word, Width> words;
    const auto take = [&](const auto& from) {
      const auto pack = detail::fetch_pack<Width, Reading, margins::absent>(from, first);
      CUPRIM_DETAIL_UNROLL
      for (int k = 0; k < Width; ++k) words[k] = detail::word_of(pack[k]);
    };
    if (range.items.ranks != nullptr) {
      take(view<std::uint32_t, const std::uint32_t*, space::universal>{range.items.ranks, 0});
    } else {
      take(range.items.keys);
    }
    return words;
  }

  template <class View>
  static auto part(const View& all, std::size_t first, std::size_t count) {
    auto keys = detail::part_of(all.items.keys, first, count);
    const std::uint32_t* const ranks = all.items.ranks;
    return view<Word, ranks_or_keys<decltype(keys)>, View::memory_space>{
        {keys, ranks != nullptr ? ranks + first : nullptr}, count};
  }
};

/// A hash table from keys to their ranks. It is so empty that a warp seldom takes a second step. A
/// rank of all ones marks an empty slot.
template <class Word>
struct rank_table {
  static constexpr bool gives_near_bins = true;
  static constexpr std::uint32_t no_rank = UINT32_MAX;

  struct alignas(2 * sizeof(Word)) entry {
    Word key;
    std::uint32_t rank;
  };

  entry* entries;  // null if the ranks are stored, and so need no finding
  unsigned bits;

  /// For a key that is not yet there. Safe from any thread.
  CUPRIM_HOST_DEVICE void insert(Word key, std::uint32_t rank) const {
    std::uint32_t slot = home(key);
    while (cuprim::atomic_cas(&entries[slot].rank, no_rank, rank) != no_rank) slot = next(slot);
    entries[slot].key = key;
  }

  /// -1 for a key that is not there.
  CUPRIM_HOST_DEVICE std::int64_t operator()(Word key) const {
    if (entries == nullptr) return static_cast<std::int64_t>(key);
    for (std::uint32_t slot = home(key);; slot = next(slot)) {
      const entry found = entries[slot];
      if (found.key == key || found.rank == no_rank) return static_cast<std::int32_t>(found.rank);
    }
  }

 private:
  [[nodiscard]] CUPRIM_HOST_DEVICE std::uint32_t home(Word key) const {
    return detail::slot_for(detail::mix_key(key, 0), bits);
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE std::uint32_t next(std::uint32_t slot) const {
    return (slot + 1) & ((1U << bits) - 1);
  }
};

/// The distinct keys in order, and either a table of their ranks, or a rank for each position.
template <class Key, class Executor>
struct key_ranks {
  using word = key_word<Key>;

  scratch<Key, Executor> keys;
  scratch<typename rank_table<word>::entry, Executor> entries;
  rank_table<word> table;
  scratch<std::uint32_t, Executor> ranks;

  template <class Keys>
  [[nodiscard]] auto of(const Keys& all) const {
    const view<word, ranks_or_keys<Keys>, Keys::memory_space> either{
        {all, table.entries == nullptr ? ranks.data() : nullptr}, all.size()};
    return detail::mapped<std::int64_t>(either, table);
  }
};

}  // namespace cuprim::detail
