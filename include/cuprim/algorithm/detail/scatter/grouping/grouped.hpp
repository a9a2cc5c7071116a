// The grouping strategy, for wide rows. The rows' positions are grouped by index, which makes them
// segments, and those are totalled in registers with no atomics.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/lookup.hpp>
#include <cuprim/algorithm/detail/scatter/sort_rows.hpp>
#include <cuprim/algorithm/detail/segments/fold/pass.hpp>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

/// Owns the memory for scattering `values` into `out`.
template <class Executor, class Accumulator, class Values, class Out>
class grouped_scatter {
 public:
  grouped_scatter(const Executor& executor, const Accumulator& accumulator, const Values& values,
                  const Out& out)
      : grouping_(executor, values.size(), out.size()),
        pass_(executor, accumulator, listed_rows<Values>{{}, grouping_.order(), values}, {},
              one_row_for_each_group(out)) {}

  template <class Indices, class Reporter>
  void run(const Executor& executor, const Indices& indices, const Reporter& reporter) {
    grouping_.run(executor, indices, reporter, pass_);
  }

 private:
  [[nodiscard]] Out one_row_for_each_group(Out out) const {
    out.resize(grouping_.max_groups());
    return out;
  }

  row_sorter<Executor> grouping_;
  fold_pass<Executor, Accumulator, listed_rows<Values>, no_mask, Out> pass_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
