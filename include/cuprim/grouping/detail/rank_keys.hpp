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
inline constexpr unsigned first_set_bits = 18;
/// A scatter into more bins than this reads its indices several times, so their ranks are better
/// stored than looked up.
inline constexpr std::uint32_t max_looked_up_keys = 45'000;
inline constexpr unsigned max_roomy_set_bits = 20;
inline constexpr unsigned max_set_bits = 31;
/// Fewer keys than this fit the L2 cache, where hashing beats sorting even if none repeats.
inline constexpr std::size_t min_sorted_keys = std::size_t{1} << 20U;
}  // namespace tuning

/// A set that `keys` keys fill to at most 55%, and that takes them up to 75%. A warp waits for the
/// longest search of its lanes, so a set that fits the L2 cache anyway is kept emptier.
inline set_plan plan_set(std::size_t keys) {
  auto bits = static_cast<unsigned>(detail::bit_length(keys + keys / 5 * 4 + 16));
  bits = greater(bits, lesser(bits + 2, tuning::max_roomy_set_bits));
  if (bits > tuning::max_set_bits)
    throw_argument_error({"distinct_keys: there are more than 2^30 distinct keys"});
  return {bits, 3U << (bits - 2), 256, keys > tuning::max_looked_up_keys, 0};
}

/// The set that `count` keys are first tried in.
inline set_plan plan_first_set(std::size_t count) {
  if (count <= tuning::max_looked_up_keys) return plan_set(count);
  return {tuning::first_set_bits, tuning::max_looked_up_keys, 16, false, 0};
}

inline namespace CUPRIM_DETAIL_COMPILER {

/// A census whose number of keys is an estimate.
template <class Executor, class Keys>
key_census estimate_keys(const Executor& executor, const Keys& keys) {
  constexpr unsigned bits = tuning::first_set_bits;
  const int excess = detail::bit_length(keys.size() | 1U) - static_cast<int>(bits - 1);
  const auto sample_bits = static_cast<unsigned>(lesser(greater(excess, 0), 31));
  key_census census =
      hashed_keys(executor, keys, {bits, 1U << bits, 256, false, sample_bits}).census();
  // If the sample overflowed, some keys went unread.
  if (census.keys > 1U << bits)
    return {keys.size(), ~0ULL >> (64 - 8 * sizeof(typename Keys::value_type)), ~0ULL, 0};
  census.keys <<= sample_bits;
  return census;
}

template <class Executor, class Keys>
key_ranks<typename Keys::value_type, Executor> rank_keys(const Executor& executor,
                                                         const Keys& keys) {
  key_census expected{};
  for (set_plan plan = detail::plan_first_set(keys.size());; plan = plan_set(expected.keys)) {
    if (hashed_keys tried(executor, keys, plan); tried.is_whole())
      return std::move(tried).rank(executor);
    if (expected.keys == 0) expected = detail::estimate_keys(executor, keys);
    expected.keys = greater(expected.keys, std::uint64_t{2} * plan.max_keys);
#ifdef __CUDACC__
    if constexpr (std::is_same_v<Executor, gpu>) {
      if (expected.keys > detail::greater(keys.size() / 6, tuning::min_sorted_keys) &&
          keys.size() <= UINT32_MAX) {
        return detail::rank_by_sorting(executor, keys, expected.differing_bits());
      }
    }
#endif
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
