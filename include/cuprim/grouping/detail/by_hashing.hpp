// Ranks keys by collecting the distinct ones in a hash set, and sorting only those.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/elementwise.hpp>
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

/// Gives the i-th distinct key its rank: in a table, or else in an array by slot.
template <class Key>
struct assign_rank {
  using word = key_word<Key>;

  const std::uint32_t* places;
  key_set<word> set;
  rank_table<word> table;
  std::uint32_t* by_slot;
  Key* distinct;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const word key = set.key_at(places[i]);
    distinct[i] = static_cast<Key>(key);
    if (table.entries != nullptr) {
      table.insert(key, static_cast<std::uint32_t>(i));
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
  const unsigned workers = detail::workers_for(executor, insert.keys.size());
  detail::run_workers(workers, [&](unsigned worker) {
    const slice mine = detail::slice_of(insert.packs(), workers, worker);
    insert(mine.begin, mine.end, 1);
  });
}

#ifdef __CUDACC__
template <class Word>
pair_sorter<Word, std::uint32_t> sorter_for(const gpu& executor, std::size_t count) {
  return {executor, count};
}

/// Samples go first. Otherwise every thread would start by trying to insert the same hot keys, and
/// the L1 caches would keep their slots as empty. They also show early that a set is far too small.
template <class Insert>
void run_insert(const gpu& executor, const Insert& insert) {
  const std::size_t packs = insert.packs();
  for (const std::size_t samples : {2048U, 32768U}) {
    if (packs > 4 * samples)
      detail::run_for_each(executor, samples,
                           insert_strided<Insert>{insert, packs / samples, packs});
  }
  const std::size_t threads =
      lesser(packs, std::size_t{16384} * as_unsigned(executor.multiprocessors()));
  detail::run_for_each(executor, threads, insert_strided<Insert>{insert, 1, threads});
}
#endif

/// How one set is to be filled.
struct set_plan {
  unsigned bits;
  std::uint32_t max_keys;
  std::uint32_t max_probes;
  bool stores_ranks;     // for each position, in place of a table of them
  unsigned sample_bits;  // only one distinct key in 2^this is inserted
};

/// One try at collecting keys. It waits, to learn how that went.
template <class Executor, class Keys>
class hashed_keys {
  using key = typename Keys::value_type;
  using word = key_word<key>;

 public:
  hashed_keys(const Executor& executor, const Keys& keys, const set_plan& plan)
      : plan_(plan),
        set_{nullptr, plan.bits},
        words_(executor, set_.size()),
        slot_of_(executor,
                 plan.stores_ranks ? detail::round_up(keys.size(), insert_keys<Keys>::pack) : 0),
        census_(executor, 1) {
    set_.words = words_.data();
    cuprim::fill(executor, words_, key_set<word>::blank);
    cuprim::fill(executor, census_, {});
    detail::run_insert(
        executor, insert_keys<Keys>{keys, set_, plan.max_keys, plan.max_probes,
                                    UINT32_MAX >> plan.sample_bits,
                                    plan.stores_ranks ? slot_of_.data() : nullptr, census_.data()});
    found_ = detail::read_back(executor, census_.data());
  }

  [[nodiscard]] std::size_t size() const { return found_.keys; }
  [[nodiscard]] const key_census& census() const { return found_; }
  [[nodiscard]] bool is_whole() const { return size() <= plan_.max_keys; }

  key_ranks<key, Executor> rank(const Executor& executor) && {
    auto pairs = detail::sorter_for<word>(executor, size());
    const auto differ = static_cast<word>(found_.differing_bits());
    const list_keys<key> list{set_, census_.data(), differ, pairs.keys.data(), pairs.values.data()};
    detail::run_for_each(executor, list.threads(), list);
    if (differ != 0) pairs.sort(0, detail::bit_length(detail::squeezed(differ, differ)));

    using table_type = rank_table<word>;
    const auto bits = static_cast<unsigned>(detail::bit_length(size() | 1U) + 3);
    key_ranks<key, Executor> ranks{{executor, size()},
                                   {executor, plan_.stores_ranks ? 0 : std::size_t{1} << bits},
                                   {},
                                   std::move(slot_of_)};
    scratch<std::uint32_t, Executor> by_slot(executor, plan_.stores_ranks ? set_.size() : 0);
    if (!plan_.stores_ranks) ranks.table = {ranks.entries.data(), bits};
    cuprim::fill(executor, ranks.entries, {0, table_type::no_rank});
    detail::run_for_each(executor, size(),
                         assign_rank<key>{pairs.values.data(), set_, ranks.table, by_slot.data(),
                                          ranks.keys.data()});
    cuprim::transform(executor, ranks.ranks, ranks.ranks, rank_in_slot{by_slot.data()});
    return ranks;
  }

 private:
  set_plan plan_;
  key_set<word> set_;
  scratch<word, Executor> words_;
  scratch<std::uint32_t, Executor> slot_of_;
  scratch<key_census, Executor> census_;
  key_census found_{};
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
