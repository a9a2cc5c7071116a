#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cuprim/algorithm/detail/call/checks.hpp>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/grouping/detail/rank_keys.hpp>
#include <type_traits>
#include <utility>

namespace cuprim {
namespace detail {

/// What `distinct_keys` returns. Move-only.
template <class Executor, class Keys>
class key_groups {
  using key = typename Keys::value_type;

 public:
  key_groups(const Keys& all, key_ranks<key, Executor> ranks)
      : all_(all), ranks_(std::move(ranks)) {}

  /// The number of distinct keys.
  [[nodiscard]] std::size_t size() const noexcept { return ranks_.keys.size(); }

  /// The distinct keys, ascending.
  [[nodiscard]] span_in<const key, Executor> keys() const noexcept {
    return {ranks_.keys.data(), size()};
  }

  /// For each of the keys given, its position in `keys()` as a `std::int64_t`. It is an input for
  /// any algorithm, while this object lives and those keys stay as they were.
  [[nodiscard]] auto indices() const { return ranks_.of(all_); }

 private:
  Keys all_;
  key_ranks<key, Executor> ranks_;
};

}  // namespace detail

inline namespace CUPRIM_DETAIL_COMPILER {

/// Finds the distinct values among `keys`, which are any integers of up to 64 bits, so that a
/// reduction can have a bin for each. It waits, so it cannot be captured in a graph. Throws
/// `out_of_memory`. Not on `staged`.
template <class Executor, class Keys>
auto distinct_keys(const Executor& executor, const Keys& keys) {
  if constexpr (detail::passes_on<Executor, detail::check_staging<Executor>(false),
                                  detail::check_input<Executor, Keys>,
                                  detail::check_key<detail::value_of<const Keys>>>) {
    CUPRIM_DETAIL_CALL_RANGE("distinct_keys");
    auto all = detail::input_of<Executor>(keys);
    if (detail::is_capturing(executor))
      detail::throw_argument_error(
          {"distinct_keys: it waits, so it cannot be captured in a graph"});
    return detail::key_groups<Executor, decltype(all)>(all, detail::rank_keys(executor, all));
  } else {
    return detail::refused{};
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
