// The tasks that fold unsorted values into the output, as an accumulator does.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/call/tasks/segments.hpp>
#include <cuprim/algorithm/detail/call/tasks/task.hpp>
#include <cuprim/algorithm/detail/plan/engine.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/owners/launcher.hpp>
#include <cuprim/algorithm/detail/scatter/totals.hpp>
#include <exception>
#include <optional>
#include <type_traits>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

template <class Executor, class Accumulator, class Values>
inline constexpr bool may_own =
    std::is_same_v<Executor, gpu> && is_exact<Accumulator> && is_float<typename Values::value_type>;

/// Describes a reduction of `values` into `bins` to the planner.
template <class Accumulator, class Executor, class Values>
engine_plan engine_for([[maybe_unused]] const Executor& executor, const Values& values,
                       std::size_t bins, unsigned total_bytes, std::size_t phases = 1) {
  engine_request request{values.size(), bins,        detail::width_of(values),
                         phases,        total_bytes, may_sort<Executor, Values>};
#ifdef __CUDACC__
  if constexpr (std::is_base_of_v<gpu, Executor>) {
    if constexpr (may_own<Executor, Accumulator, Values>)
      request.planes =
          term_limbs<typename Accumulator::wide> + extra_planes<typename Accumulator::wide>;
    using rows = field<destination<Accumulator>, Values>;
    request.row_threads = row_threads<rows>;
    request.field = detail::field_request_for<rows>(request.width);
    const plan_overrides planning = gpu_internals::planning(executor);
    return detail::plan_engine(planning.limits, request,
                               static_cast<strategy>(planning.forced_strategy));
  } else
#endif
  {
    return detail::plan_host_engine(request);
  }
}

/// By passes of the scatter engine.
template <class Executor, class Input, class Accumulator, class Values, class Out>
class scatter_task {
 public:
  scatter_task(const Executor& executor, const Input& items, const Accumulator& accumulator,
               const Values& values, const Out& out)
      : input(items),
        values_(values),
        totals_(executor, accumulator, detail::cell_count(values), out) {}

  [[nodiscard]] bool can_share() const { return totals_.parts() == 1; }
  [[nodiscard]] auto start(const Executor& executor) const {
    return totals_.start(executor, 0, values_);
  }
  void finish(const Executor& executor) const { totals_.finish(executor, 0); }

  void run(const Executor& executor) const {
    for (std::size_t part = 0; part < totals_.parts(); ++part) {
      detail::scatter_fields(executor, input, totals_.bins_in(part),
                             totals_.start(executor, part, values_));
      totals_.finish(executor, part);
    }
  }

  Input input;

 private:
  Values values_;
  totals_for<Executor, Accumulator, Out> totals_;
};

/// The same, unless the rows are better sorted.
template <class Executor, class Input, class Accumulator, class Values, class Out>
class wide_rows_task {
 public:
  wide_rows_task(const Executor& executor, const Input& items, const Accumulator& accumulator,
                 const Values& values, const Out& out)
      : input(items) {
    if (detail::engine_for<Accumulator>(executor, values, out.size(),
                                        scratch_total_bytes<Accumulator, Out>)
            .sorts_rows) {
      sorting_.emplace(executor, items, accumulator, values, out);
    } else {
      scatter_.emplace(executor, items, accumulator, values, out);
    }
  }

  [[nodiscard]] bool can_share() const { return scatter_ && scatter_->can_share(); }
  [[nodiscard]] auto start(const Executor& executor) const { return scatter_->start(executor); }
  void finish(const Executor& executor) const { scatter_->finish(executor); }
  void run(const Executor& executor) {
    scatter_ ? scatter_->run(executor) : sorting_->run(executor);
  }

  Input input;

 private:
  std::optional<scatter_task<Executor, Input, Accumulator, Values, Out>> scatter_;
  std::optional<sorting_task<Executor, Input, Accumulator, Values, Out>> sorting_;
};

/// An exact sum by blocks that own their bins, or with no plan or no memory for that, by
/// `Otherwise`.
template <class Input, class Accumulator, class Values, class Out, class Otherwise>
class owners_task {
 public:
  owners_task(const gpu& executor, const Input& input, const Accumulator& accumulator,
              const Values& values, const Out& out)
      : input_(input) {
    const auto plan = detail::engine_for<Accumulator>(executor, values, out.size(),
                                                      scratch_total_bytes<Accumulator, Out>)
                          .owners;
    try {
      if (plan) owners_.emplace(executor, *plan, values, out);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // A resource may refuse with any exception, and the other way needs less memory.
    }
    if (!owners_) otherwise_.emplace(executor, input, accumulator, values, out);
  }

  void run(const gpu& executor) {
    owners_ ? owners_->run(executor, input_.indices, input_.reporter) : otherwise_->run(executor);
  }

 private:
  Input input_;
  std::optional<owned_scatter<typename Accumulator::wide, Values, Out>> owners_;
  std::optional<Otherwise> otherwise_;
};

/// Only what the types can choose is instantiated.
template <bool MaySort = true, class Executor, class Input, class Accumulator, class Values,
          class Out>
auto make_fold_task(const Executor& executor, const Input& input, const Accumulator& accumulator,
                    const Values& values, const Out& out) {
  using general = std::conditional_t<MaySort && may_sort<Executor, Values>,
                                     wide_rows_task<Executor, Input, Accumulator, Values, Out>,
                                     scatter_task<Executor, Input, Accumulator, Values, Out>>;
  using task = std::conditional_t<may_own<Executor, Accumulator, Values>,
                                  owners_task<Input, Accumulator, Values, Out, general>, general>;
  return task(executor, input, accumulator, values, out);
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
