// The offsets of segments. They are checked once, and from the first bad one on they read as the
// last good one. Whatever uses them can therefore rely on their order, and stays inside its arrays.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/atomic/arithmetic.hpp>

namespace cuprim::detail {

template <class Offsets>
struct good_offsets {
  const Offsets& offsets;
  std::size_t last;
  std::size_t usable;  // 0 if even the first is bad

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t bins() const { return offsets.size() - 1; }

  CUPRIM_HOST_DEVICE std::size_t operator[](std::size_t i) const {
    return static_cast<std::size_t>(detail::element(offsets, lesser(i, last))) & usable;
  }

  [[nodiscard]] CUPRIM_HOST_DEVICE slice items_of(std::size_t bin) const {
    return {(*this)[bin], (*this)[bin + 1]};
  }
};

/// What a kernel is given.
template <class Offsets>
struct checked_offsets {
  Offsets offsets;
  const std::size_t* dropped;  // how many there are from the first bad or unused one, or null

  [[nodiscard]] CUPRIM_HOST_DEVICE good_offsets<Offsets> good() const {
    const std::size_t count = offsets.size() - (dropped != nullptr ? *dropped : 0);
    return {offsets, greater(count, 1) - 1, count != 0 ? SIZE_MAX : 0};
  }

  /// The bin of item i, or `no_bin`, which makes this a source of indices.
  CUPRIM_HOST_DEVICE std::size_t operator[](std::size_t i) const {
    const good_offsets<Offsets> all = good();
    if (i < all[0] || i >= all[all.last]) return no_bin;
    std::size_t bin = 0;
    for (std::size_t count = all.last; count > 1; count -= count / 2) {
      if (all[bin + count / 2] <= i) bin += count / 2;
    }
    return bin;
  }
};

/// Thread t checks a pack of offsets.
template <class Offsets, class Reporter>
struct check_offsets {
  using offset = typename Offsets::value_type;
  static constexpr int each = 8;

  Offsets offsets;
  std::size_t items;
  std::size_t* dropped;
  Reporter reporter;

  CUPRIM_HOST_DEVICE void operator()(std::size_t t) const {
    const std::size_t first = each * t;
    offset before = detail::element(offsets, greater(first, 1) - 1);
    if (first + each <= offsets.size()) {
      const auto pack = detail::fetch_pack<each, reading::cached, margins::absent>(offsets, first);
      bool all_good = true;
      CUPRIM_DETAIL_UNROLL
      for (int k = 0; k < each; ++k) all_good &= is_good(k == 0 ? before : pack[k - 1], pack[k]);
      if (all_good) return;
    }
    for (std::size_t i = first; i < detail::lesser(first + each, offsets.size()); ++i) {
      const offset here = detail::element(offsets, i);
      if (!is_good(before, here)) return drop_from(i, here);
      before = here;
    }
  }

 private:
  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_inside(offset given) const {
    return detail::is_below(given, items + 1);
  }

  /// An offset is not blamed for falling from one that is outside.
  [[nodiscard]] CUPRIM_HOST_DEVICE bool is_good(offset before, offset here) const {
    return is_inside(here) && (before <= here || !is_inside(before));
  }

  CUPRIM_HOST_DEVICE void drop_from(std::size_t i, offset here) const {
    const std::size_t count = offsets.size() - i;
    if (cuprim::atomic_max(dropped, count) >= count) return;
    using cause = bad_index::cause;
    detail::report_fault(
        reporter, bad_index::of(i, here, items,
                                is_inside(here) ? cause::offset_falls : cause::offset_outside));
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// Checks the offsets of segments of `items` items, unless they are known to end by `known_end`.
template <class Executor, class Offsets>
class owned_offsets {
 public:
  /// A bad offset is reported whatever the call's policy, which excuses only indices.
  owned_offsets(const Executor& executor, const Offsets& offsets, std::size_t known_end,
                std::size_t items, fault_check<Executor>& faults)
      : dropped_(executor, items >= known_end ? 0 : 1), checked_{offsets, nullptr} {
    if (items >= known_end) return;
    const auto reporter = faults.reporter(report_invalid_t{});
    using checker = check_offsets<Offsets, std::decay_t<decltype(reporter)>>;
    detail::fill_scratch(executor, dropped_, 0);
    detail::run_for_each(executor, detail::ceil_div(offsets.size(), checker::each),
                         checker{offsets, items, dropped_.data(), reporter});
    checked_.dropped = dropped_.data();
  }

  [[nodiscard]] const checked_offsets<Offsets>& checked() const { return checked_; }

 private:
  scratch<std::size_t, Executor> dropped_;
  checked_offsets<Offsets> checked_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
