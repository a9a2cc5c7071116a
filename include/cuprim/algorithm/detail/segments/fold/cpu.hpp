// Segments on host threads. The shares do not depend on the number of threads, so neither does the
// result.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/plan/segments.hpp>
#include <cuprim/algorithm/detail/segments/fold/job.hpp>
#include <cuprim/runtime/detail/parallel.hpp>

namespace cuprim::detail {

template <class Job>
class host_segments {
  using state = typename Job::state;
  /// The columns that are totalled together.
  static constexpr std::size_t strip = is_rows<typename Job::values_type> ? 128 : 1;

 public:
  host_segments(const Job& job, const segment_plan& plan) : job_(job), path_(job_, plan) {}

  void reduce(std::size_t share) const {
    const path_point first = cut(share);
    const path_point last = cut(share + 1);
    job_.carries.about[share] = path_.head_of(first, last);
    const auto keep_in = [&](state* carries) {
      return
          [row = carries + share * job_.width()](std::size_t j, const state& sum) { row[j] = sum; };
    };
    std::size_t item = first.item;
    for (std::size_t bin = first.bin; bin < last.bin; ++bin) {
      const slice items{item, path_.offsets[bin + 1]};
      if (bin == first.bin) {
        total(items, keep_in(job_.carries.heads));
      } else if (Job::must_finish(items)) {
        total(items, [&](std::size_t j, const state& sum) { finish(sum, bin, j, items); });
      }
      item = items.end;
    }
    total({item, last.item}, keep_in(job_.carries.tails));
  }

  /// Finishes the bin that a share's head belongs to, if it has one.
  void join(std::size_t share) const {
    const share_head head = job_.carries.about[share];
    if (!head.ends || !Job::must_finish(head.items)) return;
    state* const sums = job_.carries.heads + share * job_.width();
    for (std::size_t other = head.first_share; other < share; ++other) {
      for (std::size_t j = 0; j < job_.width(); ++j)
        job_.reducer.merge(sums[j], job_.carries.tails[other * job_.width() + j]);
    }
    for (std::size_t j = 0; j < job_.width(); ++j) finish(sums[j], head.bin, j, head.items);
  }

 private:
  [[nodiscard]] path_point cut(std::size_t share) const {
    const std::size_t step = path_.start_of(share);
    slice bins = path_.candidates(step);
    while (bins.size() != 0) {
      const std::size_t middle = bins.begin + bins.size() / 2;
      bins =
          path_.ends_before(middle, step) ? slice{middle + 1, bins.end} : slice{bins.begin, middle};
    }
    return path_.point(step, bins.begin);
  }

  /// Calls `take(column, state)` for each column of some items.
  template <class Take>
  void total(slice items, const Take& take) const {
    for (std::size_t first = 0; first < job_.width(); first += strip) {
      const std::size_t columns = detail::lesser(job_.width() - first, strip);
      uninitialized<state> sums[strip];
      for (std::size_t j = 0; j < columns; ++j) sums[j].value = job_.reducer.identity();
      for (std::size_t i = items.begin; i < items.end; ++i) {
        if (!job_.mask.holds(i)) {
          detail::report(job_.reporter, job_.mask.fault(i));
          continue;
        }
        for (std::size_t j = 0; j < columns; ++j)
          job_.reducer.add(sums[j].value, detail::element(job_.values, i, first + j), i);
      }
      for (std::size_t j = 0; j < columns; ++j) take(first + j, sums[j].value);
    }
  }

  void finish(const state& sum, std::size_t bin, std::size_t column, slice items) const {
    auto* const home = job_.cell_at(bin, column);
    job_.reducer.finish(sum, *home, cell_origin<typename Job::cell>{items, column, home});
  }

  Job job_;
  segment_path<typename Job::offsets_type> path_;
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Reducer, class Values, class Out>
segment_plan plan_segments(const cpu& /*executor*/, const Values& values, const Out& /*out*/,
                           std::size_t segments) {
  return detail::plan_host_segments(values.size() + segments, detail::width_of(values),
                                    sizeof(typename Reducer::state));
}

template <class Job>
void run_segments(const cpu& executor, const segment_plan& plan, const Job& job) {
  const auto workers = static_cast<unsigned>(lesser(plan.shares, executor.threads()));
  for (const auto step : {&host_segments<Job>::reduce, &host_segments<Job>::join}) {
    detail::run_workers(workers, [&](unsigned worker) {
      const host_segments<Job> segments(job, plan);
      const slice mine = detail::slice_of(plan.shares, workers, worker);
      for (std::size_t share = mine.begin; share < mine.end; ++share) (segments.*step)(share);
    });
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
