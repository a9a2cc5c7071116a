// A statistic of segments, with its scratch memory.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/input/computed.hpp>
#include <cuprim/algorithm/detail/segments/phases/cpu.hpp>
#include <cuprim/algorithm/detail/segments/phases/kernels.hpp>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

template <class Executor, class Statistic, class Values, class Mask, class Out>
class phases_pass {
 public:
  phases_pass(const Executor& executor, const Statistic& statistic, const Values& values,
              const Mask& mask, const Out& out, std::size_t segments)
      : statistic_(statistic),
        values_(values),
        mask_(mask),
        out_(out),
        plan_(values.size() == 0 || detail::width_of(values) == 0 || segments == 0
                  ? statistic_plan{values.size(), 0, 0}
                  : detail::plan_statistic<Statistic, Values, Out>(executor, values, segments)),
        long_(executor, detail::lesser(values.size() / (plan_.longest + 1), segments), plan_.piece),
        totals_(executor, detail::checked_product(long_.most(), detail::width_of(values))) {}

  /// Segment i goes to row `bins[i]` of the output.
  template <class Offsets, class Reporter, class Bins = positions>
  void run(const Executor& executor, const checked_offsets<Offsets>& offsets,
           const Reporter& reporter, Bins bins = {}) {
    if (plan_.batch == 0) return;
    const statistic_job<Statistic, Offsets, Values, Mask, Out, Bins, Reporter> job{
        statistic_, offsets,  values_, mask_,        out_,
        bins,       reporter, plan_,   long_.list(), totals_.data()};
    detail::run_statistic(executor, job, long_.most() != 0);
  }

 private:
  Statistic statistic_;
  Values values_;
  Mask mask_;
  Out out_;
  statistic_plan plan_;
  piece_memory<long_segment, Executor> long_;
  scratch<phase_totals<typename Statistic::phases>, Executor> totals_;
};

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
