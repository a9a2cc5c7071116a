// A table for each host thread, with a partial result for every total of one field.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/algorithm/detail/scatter/job.hpp>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <memory>
#include <type_traits>
#include <utility>

namespace cuprim::detail {

template <class Field>
class host_copies {
  using accumulator = typename Field::accumulator;
  using sum = typename accumulator::partial;

 public:
  /// One thread's table. It holds a copy of the field, which its sums therefore cannot alias.
  struct table {
    Field field;
    sum* sums;

    /// Adds item i to a bin.
    void add(std::size_t bin, std::size_t i) const {
      for (std::size_t j = 0; j < field.width(); ++j)
        combine(bin, j, field.to.accumulator.lift(detail::element(field.values, i, j)));
    }

    void combine(std::size_t bin, std::size_t column, const sum& value) const {
      const auto& into = field.to;
      sum& mine = sums[bin * field.width() + column];
      [[maybe_unused]] const bool combined = into.accumulator.combine(mine, value);
      if constexpr (accumulator::may_refuse) {
        if (!combined) into.commit(field.total_of(bin, column), std::exchange(mine, value));
      }
    }
  };

  host_copies(const cpu& executor, const Field& field, std::size_t bins, unsigned workers)
      : field_(field),
        used_(bins * field.width()),
        stride_(round_up(used_, 128)),  // no two share a cache line
        sums_(executor, stride_ * workers) {}

  [[nodiscard]] std::size_t size() const { return sums_.size(); }

  /// A worker's table, empty.
  [[nodiscard]] table open(unsigned worker) const {
    sum* const sums = sums_.data() + worker * stride_;
    std::uninitialized_fill_n(sums, used_, field_.to.accumulator.identity());
    return {field_, sums};
  }

  /// Applies what all the tables hold for `bins`.
  void merge(slice bins) const {
    const std::size_t width = field_.width();
    const table first{field_, sums_.data()};
    const auto for_each_total = [&](auto visit) {
      for (std::size_t bin = bins.begin; bin < bins.end; ++bin) {
        for (std::size_t j = 0; j < width; ++j) visit(bin, j, bin * width + j);
      }
    };
    for (std::size_t other = stride_; other != sums_.size(); other += stride_) {
      for_each_total([&](std::size_t bin, std::size_t j, std::size_t k) {
        first.combine(bin, j, first.sums[other + k]);
      });
    }
    const auto& into = field_.to;
    for_each_total([&](std::size_t bin, std::size_t j, std::size_t k) {
      if (!into.accumulator.is_identity(first.sums[k]))
        into.apply(field_.total_of(bin, j), first.sums[k]);
    });
  }

 private:
  Field field_;
  std::size_t used_;
  std::size_t stride_;
  host_buffer<sum> sums_;
};

}  // namespace cuprim::detail
