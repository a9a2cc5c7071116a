// A hash set of integer keys, with linear probing, and the steps that fill and list it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/source/source.hpp>
#include <cuprim/atomic/access.hpp>
#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/atomic/warp_atomic.hpp>
#include <cuprim/bits/ordered_bits.hpp>

namespace cuprim::detail {

template <class Key>
using key_word = unsigned_of_size<greater(sizeof(Key), 4)>;

template <class Key>
CUPRIM_HOST_DEVICE key_word<Key> word_of(Key key) {
  return static_cast<bits_of<Key>>(key);
}

/// An empty slot has every bit set. The key that looks like that has one more slot to itself, after
/// the others, and is stored there as 0.
template <class Word>
struct key_set {
  static constexpr Word blank = ~Word{0};

  Word* words;
  unsigned bits;
  unsigned stride;  // 2 if each key has its rank beside it, and otherwise 1
  std::uint64_t seed;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::uint32_t size() const { return (1U << bits) + 1; }
  [[nodiscard]] CUPRIM_HOST_DEVICE Word* at(std::uint32_t slot) const {
    return words + std::size_t{slot} * stride;
  }

  /// Every bit of the key reaches the high bits, which choose the slot.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::uint64_t hash(Word key) const {
    std::uint64_t x = key ^ seed;
    x = (x ^ x >> 32U) * 0xd6e8feb86659fd93U;
    return (x ^ x >> 32U) * 0x9e3779b97f4a7c15U;
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE std::uint32_t home(Word key) const {
    return key == blank ? size() - 1 : static_cast<std::uint32_t>(hash(key) >> (64 - bits));
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE std::uint32_t next(std::uint32_t slot) const {
    return (slot + 1) & (size() - 2);
  }
  CUPRIM_HOST_DEVICE static Word stored(Word key) { return key == blank ? 0 : key; }
};

/// What filling a set finds. Each member only grows, from zero.
struct key_census {
  std::uint64_t keys;
  std::uint64_t overflows;
  std::uint64_t ones;   // the bits that are set in some key
  std::uint64_t zeros;  // and those that are clear in some
  std::uint64_t listed;
};

template <class Op>
CUPRIM_HOST_DEVICE std::uint64_t update_counter(std::uint64_t& counter, std::uint64_t value,
                                                Op op) {
#ifdef __CUDA_ARCH__
  return cuprim::warp_atomic(&counter, value, op);
#else
  return detail::modify(&counter, value, op);
#endif
}

/// Inserts packs of keys. A thread gives up if a key takes too many probes.
template <class Keys>
struct insert_keys {
  using word = key_word<typename Keys::value_type>;
  static constexpr int pack = 4;

  Keys keys;
  key_set<word> set;
  std::uint32_t max_probes;
  std::uint32_t unsampled;  // keys whose hashes have any of these bits are left out
  std::uint32_t* slot_of;   // for each position, or null
  key_census* census;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t packs() const { return ceil_div(keys.size(), pack); }

  CUPRIM_HOST_DEVICE void operator()(std::size_t first, std::size_t end, std::size_t step) const {
    key_census found{};
    for (std::size_t p = first; p < end && found.overflows == 0; p += step) insert_pack(p, found);
    if (found.overflows != 0) cuprim::atomic_store(&census->overflows, 1);
    if (found.keys == 0) return;
    detail::update_counter(census->keys, found.keys, op::add{});
    detail::update_counter(census->ones, found.ones, op::bit_or{});
    detail::update_counter(census->zeros, found.zeros, op::bit_or{});
  }

 private:
  /// The L1 cache may answer. A slot is written only once, so a stale one can only look empty.
  [[nodiscard]] CUPRIM_HOST_DEVICE word peek(std::uint32_t slot) const {
    return cuprim::atomic_load(set.at(slot), scope::block);
  }

  /// The last pack repeats the last key.
  [[nodiscard]] CUPRIM_HOST_DEVICE array<word, pack> read(std::size_t first) const {
    array<word, pack> words;
    if (first + pack <= keys.size()) {
      const auto all = detail::fetch_pack<pack, reading::streaming, margins::absent>(keys, first);
      CUPRIM_DETAIL_UNROLL
      for (int k = 0; k < pack; ++k) words[k] = detail::word_of(all[k]);
    } else {
      CUPRIM_DETAIL_UNROLL
      for (int k = 0; k < pack; ++k)
        words[k] = detail::word_of(detail::element(keys, lesser(first + k, keys.size() - 1)));
    }
    return words;
  }

  CUPRIM_HOST_DEVICE void insert_pack(std::size_t number, key_census& found) const {
    const array<word, pack> words = read(number * pack);
    array<std::uint32_t, pack> places;
    array<word, pack> seen;
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < pack; ++k) {
      places[k] = set.home(words[k]);
      const bool is_sampled = (set.hash(words[k]) >> 12U & unsampled) == 0;
      seen[k] = is_sampled ? peek(places[k]) : set.stored(words[k]);
    }
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < pack; ++k) {
      if (seen[k] == set.stored(words[k])) continue;
      const bool repeats = k != 0 && words[k] == words[k - 1];
      places[k] = repeats ? places[k - 1] : probe(words[k], places[k], seen[k], found);
    }
    if (slot_of == nullptr) return;
    // The array is padded to whole packs.
#ifdef __CUDA_ARCH__
    __stcs(reinterpret_cast<uint4*>(slot_of) + number, cuprim::bit_cast<uint4>(places));
#else
    for (int k = 0; k < pack; ++k) slot_of[number * pack + k] = places[k];
#endif
  }

  CUPRIM_HOST_DEVICE std::uint32_t probe(word key, std::uint32_t slot, word seen,
                                         key_census& found) const {
    const word wanted = set.stored(key);
    for (std::uint32_t probes = 0; probes < max_probes; ++probes) {
      if (seen == set.blank) seen = cuprim::atomic_cas(set.at(slot), set.blank, wanted);
      if (seen == set.blank) {
        ++found.keys;
        found.ones |= key;
        found.zeros |= static_cast<word>(~key);
      }
      if (seen == set.blank || seen == wanted) return slot;
      slot = set.next(slot);
      seen = peek(slot);
    }
    found.overflows = 1;
    return slot;
  }
};

/// Lists the keys of a set as ordered bits, each beside its slot, in no particular order.
template <class Key>
struct list_keys {
  using word = key_word<Key>;
  /// Slots for each thread, a warp's width apart. Their keys take their places in one step.
  static constexpr unsigned each = 8;
  static constexpr unsigned lanes = 32;

  key_set<word> set;
  key_census* census;
  word* keys;
  std::uint32_t* places;

  [[nodiscard]] std::size_t threads() const {
    return detail::round_up(std::size_t{set.size()}, each * lanes) / each;
  }

  CUPRIM_HOST_DEVICE void operator()(std::size_t thread) const {
    const auto first = static_cast<std::uint32_t>(thread / lanes * each * lanes + thread % lanes);
    array<word, each> seen;
    unsigned count = 0;
    CUPRIM_DETAIL_UNROLL
    for (unsigned k = 0; k < each; ++k) {
      seen[k] = first + k * lanes < set.size() ? *set.at(first + k * lanes) : set.blank;
      count += seen[k] != set.blank ? 1 : 0;
    }
    if (count == 0) return;
    std::size_t i = detail::update_counter(census->listed, count, op::add{});
    CUPRIM_DETAIL_UNROLL
    for (unsigned k = 0; k < each; ++k) {
      if (seen[k] == set.blank) continue;
      places[i] = first + k * lanes;
      keys[i] = cuprim::to_ordered_bits(
          static_cast<Key>(first + k * lanes == set.size() - 1 ? set.blank : seen[k]));
      ++i;
    }
  }
};

}  // namespace cuprim::detail
