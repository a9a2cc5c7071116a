// Chooses how to rank keys, when nothing is known of their number. A small set is tried first, and
// gives up early if they are many. A sample by hash then counts them, which a skew cannot mislead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/grouping/detail/by_hashing.hpp>
#include <cuprim/grouping/detail/by_sorting.hpp>
#include <type_traits>

namespace cuprim::detail {

namespace tuning {
inline constexpr unsigned first_set_bits = 17;
/// A lookup in a larger set is slow enough that ranks are better stored, once, for every position.
inline constexpr unsigned max_kept_set_bits = 19;
inline constexpr unsigned max_set_bits = 31;
/// Fewer keys than this fit the L2 cache, where hashing beats sorting even if none repeats.
inline constexpr std::size_t min_sorted_keys = std::size_t{1} << 20U;
}  // namespace tuning

/// A set that `keys` keys fill to at most 60%.
inline set_plan plan_set(std::size_t keys) {
  const auto bits = static_cast<unsigned>(detail::bit_length(keys + keys / 3 * 2 + 2));
  return {bits, 1024, bits > tuning::max_kept_set_bits, 0};
}

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Executor, class Keys>
std::size_t estimate_distinct(const Executor& executor, const Keys& keys) {
  const int excess = detail::bit_length(keys.size()) - static_cast<int>(tuning::first_set_bits - 2);
  const auto sample_bits = static_cast<unsigned>(lesser(greater(excess, 0), 31));
  const set_plan plan{tuning::first_set_bits, 1024, false, sample_bits};
  return hashed_keys(executor, keys, plan).size() << sample_bits;
}

template <class Executor, class Keys>
key_ranks<typename Keys::value_type, Executor> rank_keys(const Executor& executor,
                                                         const Keys& keys) {
  set_plan plan = plan_set(keys.size());
  if (plan.bits > tuning::first_set_bits) plan = {tuning::first_set_bits, 32, false, 0};
  for (std::size_t expected = 0;; plan = plan_set(expected)) {
    if (plan.bits > tuning::max_set_bits)
      detail::throw_argument_error({"distinct_keys: there are more than 2^30 distinct keys"});
    if (hashed_keys tried(executor, keys, plan); tried.is_whole())
      return std::move(tried).rank(executor);
    // Each set is larger than the last, and so has another hash function.
    const std::size_t least = std::size_t{1} << plan.bits;
    expected = expected != 0 ? least : greater(detail::estimate_distinct(executor, keys), least);
#ifdef __CUDACC__
    if constexpr (std::is_same_v<Executor, gpu>) {
      if (expected > greater(keys.size() / XP(3, 4), tuning::min_sorted_keys) &&
          keys.size() <= UINT32_MAX) {
        return detail::rank_by_sorting(executor, keys);
      }
    }
#endif
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
