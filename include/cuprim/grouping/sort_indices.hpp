#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/call/item_bins.hpp>
#include <cuprim/algorithm/segments.hpp>
#include <cuprim/grouping/detail/order_by_bin.hpp>
#include <type_traits>
#include <utility>

namespace cuprim {
namespace detail {

/// What `sort_indices` returns. Move-only. Its spans are valid while it lives.
template <class Position, class Executor>
class sorted_indices {
  using arrays = bin_order<bits_of<Position>, Executor>;

 public:
  explicit sorted_indices(arrays sorted) : sorted_(std::move(sorted)) {}

  /// The positions of bin 0 in rising order, then those of bin 1, and so on. It is as long as the
  /// indices: after the last offset there is a -1 for each that was invalid.
  [[nodiscard]] span_in<const Position, Executor> order() const noexcept {
    return as_positions(sorted_.order);
  }

  /// Where each bin starts in `order()`, and where the last one ends.
  [[nodiscard]] span_in<const Position, Executor> offsets() const noexcept {
    return as_positions(sorted_.offsets);
  }

  /// `segments(offsets())`, whose offsets need no checking.
  [[nodiscard]] auto segments() const {
    auto all = cuprim::segments(offsets());
    all.known_end = sorted_.order.size();
    return all;
  }

 private:
  template <class Words>
  static span_in<const Position, Executor> as_positions(const Words& words) {
    return {reinterpret_cast<const Position*>(words.data()), words.size()};
  }

  arrays sorted_;
};

}  // namespace detail

inline namespace CUPRIM_DETAIL_COMPILER {

/// Sorts the positions of `indices` by their bins, once, so that later reductions can run on
/// `segments()` with the values `gathered` by `order()`. An invalid index is left out, and reported
/// as by the scatter family. Throws `argument_error` if `Position` cannot count the indices. On
/// `gpu` it does not wait. Not on `staged`.
template <class Position = std::int64_t, class Executor, class Indices,
          class Policy = detail::report_invalid_t>
auto sort_indices(const Executor& executor, const Indices& indices, std::size_t bins,
                  Policy policy = {}) {
  constexpr bool has_words = detail::is_integer<Position> && detail::is_word_sized<Position>;
  if constexpr (detail::passes_on<Executor, detail::check_staging<Executor>(false),
                                  detail::check_indices<Executor, Indices>,
                                  detail::unless(!detail::is_segments<Indices>,
                                                 detail::misuse::index_type),
                                  detail::unless(has_words, detail::misuse::position_type),
                                  detail::check_policy<Policy>>) {
    CUPRIM_DETAIL_CALL_RANGE("sort_indices");
    const auto where = detail::where_of<Executor>(indices);
    const std::size_t count = where.size();
    detail::check_where("sort_indices", where, detail::checked_product(bins, 1), {});
    if (detail::reachable<Position>(count + 1) <= count) {
      detail::throw_argument_error({"sort_indices: the positions of ", count,
                                    " indices do not fit 32 bits; use std::int64_t"});
    }
    using word = detail::bits_of<Position>;
    detail::fault_check<Executor> faults(executor);
    const detail::item_bins placed(executor, where, count, faults);
    const auto input = detail::place_items<Indices>(executor, placed.indices, bins,
                                                    detail::no_mask{}, faults.reporter(policy));
    auto sorted = detail::order_by_bin<word>(executor, input.indices, bins, input.reporter);
    faults.finish();
    return detail::sorted_indices<Position, Executor>(std::move(sorted));
  } else {
    return detail::refused{};
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
