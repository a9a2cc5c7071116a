// A hash set of integer keys, and the steps that fill and list it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/source.hpp>
#include <cuprim/atomic/access.hpp>
#include <cuprim/atomic/arithmetic.hpp>
#include <cuprim/atomic/detail/exact/round.hpp>
#include <cuprim/atomic/warp_atomic.hpp>
#include <cuprim/bits/ordered_bits.hpp>

namespace cuprim::detail {

template <class Key>
using key_word = unsigned_of_size<greater(sizeof(Key), 4)>;

template <class Key>
CUPRIM_HOST_DEVICE key_word<Key> word_of(Key key) {
  return static_cast<bits_of<Key>>(key);
}

/// A key in 32 bits, which every one of its own reaches. Each hash of it is the high bits of a
/// multiple of those.
CUPRIM_HOST_DEVICE inline std::uint32_t mix_key(std::uint64_t key, std::uint64_t seed) {
  const std::uint64_t sum = (key & UINT32_MAX) * 0xd6e8feb9U + (key >> 32U) * 0x85ebca6bU + seed;
  const auto folded = static_cast<std::uint32_t>(sum ^ sum >> 32U) * 0xc2b2ae35U;
  return folded ^ folded >> 16U;
}

CUPRIM_HOST_DEVICE inline std::uint32_t slot_for(std::uint32_t mixed, unsigned bits) {
  return mixed * 0x9e3779b1U >> (32 - bits);
}

/// Linear probing, by buckets that take one load each. An empty slot has every bit set. The key
/// that looks like that has one more bucket to itself, after the others, and is stored there as 0.
template <class Word>
struct key_set {
  static constexpr Word blank = ~Word{0};
  static constexpr std::uint32_t width = 16 / sizeof(Word);  // of a bucket
  using bucket = array<Word, width>;

  Word* words;
  unsigned bits;  // of the number of slots

  [[nodiscard]] CUPRIM_HOST_DEVICE std::uint32_t last_bucket() const { return 1U << bits; }
  [[nodiscard]] CUPRIM_HOST_DEVICE std::uint32_t size() const { return last_bucket() + width; }

  /// Each size has its own, so that keys which crowd one set do not crowd the next.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::uint32_t mix(Word key) const {
    return detail::mix_key(key, bits * 0x2545f4914f6cdd1dU);
  }

  /// The first slot of a key's first bucket.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::uint32_t home(Word key) const {
    return key == blank ? last_bucket() : detail::slot_for(mix(key), bits) & ~(width - 1);
  }
  [[nodiscard]] CUPRIM_HOST_DEVICE std::uint32_t next(std::uint32_t slot) const {
    return (slot + width) & (last_bucket() - 1);
  }

  CUPRIM_HOST_DEVICE static Word stored(Word key) { return key == blank ? 0 : key; }
  [[nodiscard]] CUPRIM_HOST_DEVICE Word key_at(std::uint32_t slot) const {
    return slot >= last_bucket() ? blank : words[slot];
  }

  /// The L1 cache may answer. A slot is written only once, so a stale one can only look empty.
  [[nodiscard]] CUPRIM_HOST_DEVICE bucket peek(std::uint32_t first) const {
#ifdef __CUDA_ARCH__
    ulonglong2 seen;  // in PTX, since clang lacks __ldca and __stcs
    asm volatile("ld.ca.v2.u64 {%0, %1}, [%2];" : "=l"(seen.x), "=l"(seen.y) : "l"(words + first));
    return cuprim::bit_cast<bucket>(seen);
#else
    bucket seen;
    for (std::uint32_t i = 0; i < width; ++i) seen[i] = cuprim::atomic_load(words + first + i);
    return seen;
#endif
  }
};

/// What filling a set finds. Each member only grows, from zero.
struct key_census {
  std::uint64_t keys;   // or far more, if some found no slot
  std::uint64_t ones;   // the bits that are set in some key
  std::uint64_t zeros;  // and those that are clear in some
  std::uint64_t listed;

  [[nodiscard]] std::uint64_t differing_bits() const { return ones & zeros; }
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

/// Inserts packs of keys. A thread gives up if a key takes too many probes, and does not start if
/// the set is known to be too small.
template <class Keys>
struct insert_keys {
  using word = key_word<typename Keys::value_type>;
  static constexpr int pack = 4;

  Keys keys;
  key_set<word> set;
  std::uint32_t max_keys;
  std::uint32_t max_probes;
  std::uint32_t sampled;   // keys whose hashes are above this are left out
  std::uint32_t* slot_of;  // for each position, or null
  key_census* census;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t packs() const {
    return detail::ceil_div(keys.size(), pack);
  }

  CUPRIM_HOST_DEVICE void operator()(std::size_t first, std::size_t end, std::size_t step) const {
    if (cuprim::atomic_load(&census->keys, scope::block) > max_keys) return;
    key_census found{};
    for (std::size_t p = first; p < end && found.keys <= max_keys; p += step) insert_pack(p, found);
    if (found.keys != 0) detail::update_counter(census->keys, found.keys, op::add{});
    if ((found.ones & ~cuprim::atomic_load(&census->ones, scope::block)) != 0)
      detail::update_counter(census->ones, found.ones, op::bit_or{});
    if ((found.zeros & ~cuprim::atomic_load(&census->zeros, scope::block)) != 0)
      detail::update_counter(census->zeros, found.zeros, op::bit_or{});
  }

 private:
  using bucket = typename key_set<word>::bucket;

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
        words[k] = detail::word_of(
            detail::element(keys, detail::lesser(first + as_unsigned(k), keys.size() - 1)));
    }
    return words;
  }

  CUPRIM_HOST_DEVICE void insert_pack(std::size_t number, key_census& found) const {
    const array<word, pack> words = read(number * pack);
    array<std::uint32_t, pack> places;
    array<bucket, pack> seen;
    unsigned pending = 0;
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < pack; ++k) {
      found.ones |= words[k];
      found.zeros |= static_cast<word>(~words[k]);
      places[k] = set.home(words[k]);
      if (set.mix(words[k]) * 0x27d4eb2fU > sampled) continue;
      pending |= 1U << k;
      seen[k] = set.peek(places[k]);
    }
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < pack; ++k) {
      if ((pending >> k & 1U) != 0 && find(words[k], places[k], seen[k])) pending ^= 1U << k;
    }
    // The keys take their steps together, so that they wait for memory together.
    for (std::uint32_t probes = 0; pending != 0; ++probes) {
      if (probes == max_probes) {
        found.keys += std::uint64_t{max_keys} + 1;
        return;
      }
      CUPRIM_DETAIL_UNROLL
      for (int k = 0; k < pack; ++k) {
        if ((pending >> k & 1U) == 0) continue;
        if (k != 0 && words[k] == words[k - 1] && (pending >> (k - 1) & 1U) == 0) {
          places[k] = places[k - 1];
        } else if (!find(words[k], places[k], seen[k]) &&
                   !claim(words[k], places[k], seen[k], found)) {
          places[k] = set.next(places[k]);
          seen[k] = set.peek(places[k]);
          continue;
        }
        pending ^= 1U << k;
      }
    }
    if (slot_of == nullptr) return;
    // The array is padded to whole packs.
#ifdef __CUDA_ARCH__
    asm volatile("st.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(slot_of + number * pack),
                 "r"(places[0]), "r"(places[1]), "r"(places[2]), "r"(places[3]));
#else
    for (int k = 0; k < pack; ++k) slot_of[number * pack + as_unsigned(k)] = places[k];
#endif
  }

  /// If a key is in the bucket at `slot`, moves that to it.
  CUPRIM_HOST_DEVICE bool find(word key, std::uint32_t& slot, const bucket& seen) const {
    bool is_there = false;
    CUPRIM_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < set.width; ++i) {
      if (seen[i] != set.stored(key)) continue;
      slot += i;
      is_there = true;
    }
    return is_there;
  }

  /// The same for a key that was not seen there, which takes the first empty slot.
  CUPRIM_HOST_DEVICE bool claim(word key, std::uint32_t& slot, const bucket& seen,
                                key_census& found) const {
    CUPRIM_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < set.width; ++i) {
      if (seen[i] != set.blank) continue;
      const word old = cuprim::atomic_cas(set.words + slot + i, set.blank, set.stored(key));
      if (old != set.blank && old != set.stored(key)) continue;
      found.keys += old == set.blank ? 1 : 0;
      slot += i;
      return true;
    }
    return false;
  }
};

/// The bits of `word` that are set in `mask`, moved down next to each other.
template <class Word>
CUPRIM_HOST_DEVICE Word squeezed(Word word, Word mask) {
  Word result = 0;
  for (int filled = 0; mask != 0;) {
    const Word lowest = mask & (0 - mask);
    const Word run = mask & ~(mask + lowest);
    const int start = detail::bit_length(lowest) - 1;
    result |= (word & run) >> start << filled;
    filled += detail::bit_length(run) - start;
    mask ^= run;
  }
  return result;
}

/// Lists the slots of a set's keys, in no particular order. Beside each go those of its ordered
/// bits that `differ` among the keys, so that a sort has no others to pass over.
template <class Key>
struct list_keys {
  using word = key_word<Key>;
  /// Slots for each thread, a warp's width apart. Their keys take their places in one step.
  static constexpr unsigned each = 8;
  static constexpr unsigned lanes = 32;

  key_set<word> set;
  key_census* census;
  word differ;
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
      seen[k] = first + k * lanes < set.size() ? set.words[first + k * lanes] : set.blank;
      count += seen[k] != set.blank ? 1 : 0;
    }
    if (count == 0) return;
    std::size_t i = detail::update_counter(census->listed, count, op::add{});
    CUPRIM_DETAIL_UNROLL
    for (unsigned k = 0; k < each; ++k) {
      if (seen[k] == set.blank) continue;
      places[i] = first + k * lanes;
      const auto key = static_cast<Key>(places[i] >= set.last_bucket() ? set.blank : seen[k]);
      keys[i] = detail::squeezed<word>(cuprim::to_ordered_bits(key), differ);
      ++i;
    }
  }
};

}  // namespace cuprim::detail
