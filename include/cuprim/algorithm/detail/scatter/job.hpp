// What each executor's `run_scatter` is given.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/algorithm/detail/input/rows.hpp>
#include <cuprim/algorithm/detail/input/source.hpp>
#include <cuprim/atomic/detail/destination.hpp>
#include <cuprim/core/detail/index.hpp>
#include <cuprim/core/detail/tuple.hpp>

namespace cuprim::detail {

/// Values, which are a view or rows, and where they go. Each column of each bin has a total of its
/// own in the destination.
template <class Destination, class Values>
struct field {
  static_assert(is_source<Values> || is_rows<Values>, "see source.hpp for what a source offers");
  using destination_type = Destination;
  using accumulator = typename Destination::accumulator_type;
  using values_type = Values;
  static constexpr bool has_rows = is_rows<Values>;

  Destination to;
  Values values;
  std::size_t row_pitch = 1;    // how far apart the totals of neighbouring bins are
  std::size_t first_total = 0;  // of the first bin

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t width() const { return detail::width_of(values); }
  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t pitch() const { return has_rows ? row_pitch : 1; }

  /// The destination's number for the total of a column of a bin.
  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t total_of(std::size_t bin, std::size_t column) const {
    return has_rows ? first_total + bin * row_pitch + column : bin;
  }

  template <class Other>
  [[nodiscard]] field<Destination, Other> on(const Other& other) const {
    return {to, other, row_pitch, first_total};
  }

  [[nodiscard]] auto columns(std::size_t first, std::size_t count) const {
    auto some = on(values.columns(first, count));
    some.first_total += first;
    return some;
  }
};

template <class Destination, class Values>
field<Destination, Values> make_field(const Destination& to, const Values& values,
                                      std::size_t pitch = 1) {
  return {to, values, pitch};
}

/// One pass of a scatter: for every `indices[i]` in `window`, combine item i of each field into
/// that bin of its destination.
template <class Indices, class Reporter, class... Fields>
struct scatter_job {
  using indices_type = Indices;
  static constexpr int field_count = sizeof...(Fields);

  Indices indices;
  std::size_t bins;  // an index from here up is invalid, and is reported
  slice window;      // valid indices outside it are left to another job
  Reporter reporter;
  tuple<Fields...> fields;

  [[nodiscard]] CUPRIM_HOST_DEVICE std::size_t size() const { return indices.size(); }

  /// The same job on other sources, which hold the input from position `first`.
  template <class OtherIndices, class... OtherFields>
  [[nodiscard]] scatter_job<OtherIndices, Reporter, OtherFields...> on(
      const OtherIndices& keys, std::size_t first, const OtherFields&... others) const {
    return {keys, bins, window, detail::from_position(reporter, first), {{others}...}};
  }

  /// The job with `other` as its one field.
  template <class Field>
  [[nodiscard]] auto only(const Field& other) const {
    return on(indices, 0, other);
  }

  [[nodiscard]] auto part(std::size_t first, std::size_t count) const {
    return fields.apply([&](const auto&... each) {
      return on(detail::part_of(indices, first, count), first,
                each.on(detail::some_rows(each.values, first, count))...);
    });
  }
};

/// The window leaves out the bins that no index of this type can name.
template <class Indices, class Reporter, class... Fields>
scatter_job<Indices, Reporter, Fields...> make_job(const Indices& indices, std::size_t bins,
                                                   slice window, const Reporter& reporter,
                                                   const Fields&... fields) {
  const std::size_t end = detail::reachable<typename Indices::value_type>(lesser(window.end, bins));
  return {indices, bins, {lesser(window.begin, end), end}, reporter, {{fields}...}};
}

inline constexpr slice all_bins{0, SIZE_MAX};

}  // namespace cuprim::detail
