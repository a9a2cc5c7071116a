// Ranks keys by collecting the distinct ones in a hash set, and sorting only those.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cuprim/grouping/detail/by_sorting.hpp>
#include <cuprim/grouping/detail/key_ranks.hpp>
#include <memory>
#include <utility>

namespace cuprim::detail {

/// Thread t of `insert` takes every `step`th pack from `t * gap`.
template <class Insert>
struct insert_strided {
  Insert insert;
  std::size_t gap;
  std::size_t step;

  CUPRIM_HOST_DEVICE void operator()(std::size_t t) const { insert(t * gap, insert.packs(), step); }
};

/// Gives the i-th distinct key its rank: beside it in the set, or else in an array by slot.
template <class Key>
struct assign_rank {
  using word = key_word<Key>;

  const word* sorted;
  const std::uint32_t* places;
  key_set<word> set;
  std::uint32_t* by_slot;
  Key* distinct;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    distinct[i] = cuprim::from_ordered_bits<Key>(static_cast<bits_of<Key>>(sorted[i]));
    if (set.stride == 2) {
      set.at(places[i])[1] = static_cast<word>(i);
    } else {
      by_slot[places[i]] = static_cast<std::uint32_t>(i);
    }
  }
};

struct rank_in_slot {
  const std::uint32_t* by_slot;

  CUPRIM_HOST_DEVICE std::uint32_t operator()(std::uint32_t slot) const { return by_slot[slot]; }
};

/// As `pair_sorter`, for keys that are all different.
template <class Key>
struct host_pair_sorter {
  host_pair_sorter(const cpu& executor, std::size_t count)
      : keys(executor, count), values(executor, count), pairs_(executor, count) {}

  void sort(int /*first_bit*/, int /*end_bit*/) {
    pair* const all = pairs_.data();
    for (std::size_t i = 0; i < keys.size(); ++i) all[i] = {keys.data()[i], values.data()[i]};
    std::sort(all, all + keys.size(), [](const pair& a, const pair& b) { return a.key < b.key; });
    for (std::size_t i = 0; i < keys.size(); ++i) {
      keys.data()[i] = all[i].key;
      values.data()[i] = all[i].value;
    }
  }

  host_buffer<Key> keys;
  host_buffer<std::uint32_t> values;

 private:
  struct pair {
    Key key;
    std::uint32_t value;
  };

  host_buffer<pair> pairs_;
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Word>
host_pair_sorter<Word> sorter_for(const cpu& executor, std::size_t count) {
  return {executor, count};
}

template <class Insert>
void run_insert(const cpu& executor, const Insert& insert) {
  const unsigned workers = workers_for(executor, insert.keys.size());
  detail::run_workers(workers, [&](unsigned worker) {
    const slice mine = slice_of(insert.packs(), workers, worker);
    insert(mine.begin, mine.end, 1);
  });
}

#ifdef __CUDACC__
template <class Word>
pair_sorter<Word, std::uint32_t> sorter_for(const gpu& executor, std::size_t count) {
  return {executor, count};
}

/// A sample goes first. Otherwise every thread would start by trying to insert the same hot keys,
/// and the L1 caches would keep their slots as empty.
template <class Insert>
void run_insert(const gpu& executor, const Insert& insert) {
  constexpr std::size_t samples = 4096;
  const std::size_t packs = insert.packs();
  if (packs > 4 * samples)
    detail::run_for_each(executor, samples, insert_strided<Insert>{insert, packs / samples, packs});
  const std::size_t threads = lesser(packs, std::size_t{XP(2, 8192)} * executor.multiprocessors());
  detail::run_for_each(executor, threads, insert_strided<Insert>{insert, 1, threads});
}
#endif

/// How one set is to be filled.
struct set_plan {
  unsigned bits;
  std::uint32_t max_probes;
  bool stores_ranks;     // for each position, so that the set need not be kept
  unsigned sample_bits;  // only one distinct key in 2^this is inserted
};

/// One try at collecting keys. It waits, to learn how that went.
template <class Executor, class Keys>
class hashed_keys {
  using key = typename Keys::value_type;
  using word = key_word<key>;

 public:
  hashed_keys(const Executor& executor, const Keys& keys, const set_plan& plan)
      : set_{nullptr, plan.bits, plan.stores_ranks ? 1U : 2U, plan.bits * 0x2545f4914f6cdd1dU},
        words_(executor, std::size_t{set_.size()} * set_.stride),
        slot_of_(executor, plan.stores_ranks ? round_up(keys.size(), insert_keys<Keys>::pack) : 0),
        census_(executor, 1) {
    set_.words = words_.data();
    cuprim::fill(executor, words_, key_set<word>::blank);
    cuprim::fill(executor, census_, {});
    const auto unsampled = static_cast<std::uint32_t>((std::uint64_t{1} << plan.sample_bits) - 1);
    detail::run_insert(
        executor, insert_keys<Keys>{keys, set_, plan.max_probes, unsampled,
                                    plan.stores_ranks ? slot_of_.data() : nullptr, census_.data()});
    found_ = detail::read_back(executor, census_.data());
  }

  [[nodiscard]] std::size_t size() const { return found_.keys; }
  /// A search for a key that is not there needs an empty slot to stop at.
  [[nodiscard]] bool is_whole() const { return found_.overflows == 0 && size() + 1 < set_.size(); }

  key_ranks<key, Executor> rank(const Executor& executor) && {
    auto pairs = detail::sorter_for<word>(executor, size());
    const list_keys<key> list{set_, census_.data(), pairs.keys.data(), pairs.values.data()};
    detail::run_for_each(executor, list.threads(), list);
    if (const std::uint64_t differ = found_.ones & found_.zeros; differ != 0)
      pairs.sort(detail::bit_length(differ & (0 - differ)) - 1, detail::bit_length(differ));

    scratch<key, Executor> distinct(executor, size());
    scratch<std::uint32_t, Executor> by_slot(executor, set_.stride == 2 ? 0 : set_.size());
    detail::run_for_each(executor, size(),
                         assign_rank<key>{pairs.keys.data(), pairs.values.data(), set_,
                                          by_slot.data(), distinct.data()});
    if (set_.stride == 2) return {std::move(distinct), std::move(words_), set_, {executor, 0}};
    cuprim::transform(executor, slot_of_, slot_of_, rank_in_slot{by_slot.data()});
    return {std::move(distinct), {executor, 0}, {}, std::move(slot_of_)};
  }

 private:
  key_set<word> set_;
  scratch<word, Executor> words_;
  scratch<std::uint32_t, Executor> slot_of_;
  scratch<key_census, Executor> census_;
  key_census found_{};
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
