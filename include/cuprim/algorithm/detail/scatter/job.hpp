#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/index_check.hpp>
#include <cuprim/algorithm/detail/source/source.hpp>
#include <cuprim/atomic/detail/destination.hpp>
#include <cuprim/core/detail/index.hpp>

namespace cuprim::detail {

/// One pass of a scatter, as each executor's `run_scatter` takes it: combine `values[i]` into bin
/// `indices[i]` of the destination, for every index in `window`.
template <class Destination, class Indices, class Values, class Reporter>
struct scatter_job {
  static_assert(is_source<Indices> && is_source<Values>, "see source.hpp for what a source offers");
  using destination_type = Destination;
  using accumulator = typename Destination::accumulator_type;
  using indices_type = Indices;
  using values_type = Values;

  Destination to;
  Indices indices;
  Values values;
  std::size_t bins;  // an index from here up is invalid, and is reported
  slice window;      // valid indices outside it are left to another job
  Reporter reporter;

  [[nodiscard]] std::size_t size() const { return indices.size(); }

  /// The same job on other sources, which hold the input from position `first`.
  template <class OtherIndices, class OtherValues>
  [[nodiscard]] auto on(const OtherIndices& keys, const OtherValues& terms,
                        std::size_t first) const {
    return scatter_job<Destination, OtherIndices, OtherValues, Reporter>{
        to, keys, terms, bins, window, detail::from_position(reporter, first)};
  }

  [[nodiscard]] auto part(std::size_t first, std::size_t count) const {
    return on(detail::part_of(indices, first, count), detail::part_of(values, first, count), first);
  }
};

/// By default the window has all `bins`. It always leaves out those that no index of this type can
/// name.
template <class Destination, class Indices, class Values, class Reporter>
auto make_job(const Destination& to, const Indices& indices, const Values& values, std::size_t bins,
              const Reporter& reporter, slice window = {0, SIZE_MAX}) {
  const std::size_t end = detail::reachable<typename Indices::value_type>(lesser(window.end, bins));
  return scatter_job<Destination, Indices, Values, Reporter>{
      to, indices, values, bins, {lesser(window.begin, end), end}, reporter};
}

}  // namespace cuprim::detail
