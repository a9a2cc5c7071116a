// A statistic of segments on host threads, each of which is a team.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/reduction/fold.hpp>
#include <cuprim/algorithm/detail/segments/phases/job.hpp>
#include <cuprim/runtime/detail/parallel.hpp>

namespace cuprim::detail {

template <class Job>
class host_team {
 public:
  host_team(const Job& job, slice items, std::size_t column)
      : job_(job), items_(items), column_(column) {}

  [[nodiscard]] std::size_t column() const { return column_; }
  [[nodiscard]] static bool leads() { return true; }
  [[nodiscard]] static bool any(bool holds) { return holds; }

  [[nodiscard]] std::uint64_t count() const {
    std::uint64_t present = 0;
    for_each([&](std::size_t /*i*/) { ++present; });
    return present;
  }

  template <class Phase, class... Earlier>
  [[nodiscard]] auto total(std::uint64_t count, bool /*needed*/, Earlier... earlier) const {
    auto result = Phase::start();
    const auto sum = partial<Phase>(earlier...);
    if constexpr (is_exact<typename Phase::accumulator>) {
      sum.add_to(detail::output_for<Phase>(result, count));
    } else {
      typename Phase::accumulator{}.finish_partial(sum, detail::output_for<Phase>(result, count));
    }
    return result;
  }

  template <class Phase, class Total, class... Earlier>
  void commit(Total total, Earlier... earlier) const {
    const auto sum = partial<Phase>(earlier...);
    if constexpr (is_exact<typename Phase::accumulator>) {
      sum.commit(total);
    } else if (const typename Phase::accumulator into{}; !into.is_identity(sum)) {
      into.commit(total, sum);
    }
  }

  template <class Function>
  void set_items(Function function) const {
    for_each([&](std::size_t i) {
      function(job_.output_of_item(i, column_), job_.value_at(i, column_));
    });
  }

 private:
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t i = items_.begin; i < items_.end; ++i)
      job_.mask.holds(i) ? visit(i) : detail::report(job_.reporter, job_.mask.fault(i));
  }

  template <class Phase, class... Earlier>
  [[nodiscard]] auto partial(Earlier... earlier) const {
    using accumulator = typename Phase::accumulator;
    const auto term = [&](std::size_t i) {
      return Phase::term(job_.value_at(i, column_), earlier...);
    };
    if constexpr (is_exact<accumulator>) {
      own_limbs<accumulator> sum;
      for_each([&](std::size_t i) { sum.add(term(i)); });
      return sum;
    } else {
      auto sum = accumulator{}.identity();
      for_each([&](std::size_t i) { accumulator{}.combine(sum, accumulator::lift(term(i))); });
      return sum;
    }
  }

  const Job& job_;
  slice items_;
  std::size_t column_;
};

inline namespace CUPRIM_DETAIL_COMPILER {

template <class Statistic, class Values, class Out>
statistic_plan plan_statistic(const cpu& /*executor*/, const Values& values, std::size_t bins) {
  return detail::plan_host_statistic(values.size(), bins, detail::width_of(values));
}

template <class Job>
void run_statistic(const cpu& executor, const Job& job, bool may_be_long) {
  const auto offsets = job.offsets.good();
  const unsigned workers = detail::workers_for(executor, job.values.size() * job.width());
  // Segments differ in length, so each thread takes its next task when it is ready.
  const auto share_out = [&](std::size_t tasks, const auto& run) {
    std::atomic<std::size_t> next{0};
    detail::run_workers(workers, [&](unsigned /*worker*/) {
      for (std::size_t task = next++; task < tasks; task = next++) run(task);
    });
  };

  share_out(detail::ceil_div(offsets.bins(), job.plan.batch), [&](std::size_t batch) {
    const std::size_t end = detail::lesser((batch + 1) * job.plan.batch, offsets.bins());
    for (std::size_t bin = batch * job.plan.batch; bin < end; ++bin) {
      const slice items = offsets.items_of(bin);
      if (items.size() > job.plan.longest) {
        const std::size_t entry = job.long_segments.add({items, bin});
        for (std::size_t j = 0; j < job.width(); ++j) job.totals_of(entry, j).clear();
      } else if (items.size() != 0) {
        for (std::size_t j = 0; j < job.width(); ++j) {
          host_team<Job> team(job, items, j);
          job.run_whole(team, bin, items.size());
        }
      }
    }
  });
  for (unsigned step = 0; may_be_long && step < Job::totals::steps; ++step) {
    share_out(job.long_segments.pieces(), [&](std::size_t piece) {
      const auto [owner, items] = job.long_segments[piece];
      if (!job.takes_step(step, owner, piece)) return;
      for (std::size_t j = 0; j < job.width(); ++j) {
        host_team<Job> team(job, items, j);
        job.run_step(team, step, owner);
      }
    });
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
