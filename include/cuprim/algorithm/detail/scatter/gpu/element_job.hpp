#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/scatter/job.hpp>
#include <cuprim/runtime/detail/error_slot.hpp>

namespace cuprim::detail {

/// A `scatter_job` that has one field, whose values are a view, as the kernels for elements take
/// it.
template <class Destination, class Indices, class Values>
struct element_job {
  using destination_type = Destination;
  using indices_type = Indices;
  using values_type = Values;

  Destination to;
  Indices indices;
  Values values;
  std::size_t bins;
  slice window;
  index_reporter reporter;

  [[nodiscard]] std::size_t size() const { return indices.size(); }

  [[nodiscard]] auto part(std::size_t first, std::size_t count) const {
    auto keys = detail::part_of(indices, first, count);
    auto terms = detail::part_of(values, first, count);
    return element_job<Destination, decltype(keys), decltype(terms)>{
        to, keys, terms, bins, window, detail::from_position(reporter, first)};
  }
};

template <class Job, class Destination, class Values>
element_job<Destination, typename Job::indices_type, Values> elements_of(const Job& job,
                                                                         const Destination& to,
                                                                         const Values& values) {
  return {to, job.indices, values, job.bins, job.window, job.reporter};
}

}  // namespace cuprim::detail
