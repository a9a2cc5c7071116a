// Runs aggregates on segments: each takes its scratch memory, and then one pass of its own.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/aggregate/extreme.hpp>
#include <cuprim/algorithm/detail/aggregate/fold.hpp>
#include <cuprim/algorithm/detail/aggregate/mean.hpp>
#include <cuprim/algorithm/detail/aggregate/request.hpp>
#include <cuprim/algorithm/detail/aggregate/variance.hpp>
#include <cuprim/algorithm/detail/segments/cpu.hpp>
#include <cuprim/algorithm/detail/segments/exact.hpp>
#include <cuprim/algorithm/detail/segments/gpu/kernels.hpp>
#include <type_traits>

namespace cuprim::detail {

template <class Offsets, class Count>
struct add_length {
  checked_offsets<Offsets> offsets;
  Count* counts;

  CUPRIM_HOST_DEVICE void operator()(std::size_t bin) const {
    const std::size_t length = offsets.good().items_of(bin).size();
    if (length == 0) return;
    if constexpr (is_float<Count>) {
      counts[bin] = static_cast<Count>(counts[bin] + static_cast<double>(length));
    } else {
      counts[bin] = op::add{}(counts[bin], static_cast<Count>(length));
    }
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// Owns the memory for one pass of a `Reducer`.
template <class Executor, class Reducer, class Values, class Presence, class Out>
class segment_pass {
  using state = typename Reducer::state;

 public:
  segment_pass(const Executor& executor, const Reducer& reducer, const Values& values,
               const Presence& presence, const Out& out)
      : reducer_(reducer),
        values_(values),
        presence_(presence),
        out_(out),
        plan_(detail::cell_count(out) != 0 ? detail::plan_segments<state>(executor, values, out)
                                           : segment_plan{}),
        memory_(executor, 2 * state_units() +
                              ceil_div(plan_.shares * sizeof(share_head), sizeof(scratch_unit))) {}

  [[nodiscard]] const Reducer& reducer() const { return reducer_; }

  template <class Offsets, class Reporter>
  void run(const Executor& executor, const checked_offsets<Offsets>& offsets,
           const Reporter& reporter) {
    if (plan_.shares == 0) return;
    scratch_unit* const units = memory_.data();
    const segment_carries<state> carries{reinterpret_cast<state*>(units),
                                         reinterpret_cast<state*>(units + state_units()),
                                         reinterpret_cast<share_head*>(units + 2 * state_units())};
    detail::run_segments(executor, plan_,
                         segment_job<Reducer, Offsets, Values, Presence, Out, Reporter>{
                             reducer_, offsets, values_, presence_, out_, reporter, carries});
  }

 private:
  [[nodiscard]] std::size_t state_units() const {
    const std::size_t states = detail::checked_product(plan_.shares, detail::width_of(values_));
    return ceil_div(detail::checked_product(states, sizeof(state)), sizeof(scratch_unit));
  }

  Reducer reducer_;
  Values values_;
  Presence presence_;
  Out out_;
  segment_plan plan_;
  scratch<scratch_unit, Executor> memory_;
};

template <class Executor, class Values, class Presence, class Out>
class exact_segment_pass {
  using cell = typename Out::value_type;
  using accumulator = decltype(detail::choose_exact<cell, typename Values::value_type>());
  using reducer = exact_reducer<exact_state<Executor, cell>, accumulator, Values, Presence, cell>;

 public:
  exact_segment_pass(const Executor& executor, const Values& values, const Presence& presence,
                     const Out& out)
      : deferred_(executor, values.size(), out.size(), detail::width_of(values)),
        pass_(executor, reducer{{}, values, presence, deferred_.sums()}, values, presence, out) {}

  template <class Offsets, class Reporter>
  void run(const Executor& executor, const Offsets& offsets, const Reporter& reporter) {
    pass_.run(executor, offsets, reporter);
    deferred_.redo(executor, pass_.reducer());
  }

 private:
  deferred_memory<Executor, accumulator, cell> deferred_;
  segment_pass<Executor, reducer, Values, Presence, Out> pass_;
};

/// A count reads only the offsets.
template <class Out>
struct length_pass {
  Out out;

  template <class Executor, class Offsets, class Reporter>
  void run(const Executor& executor, const checked_offsets<Offsets>& offsets,
           const Reporter& /*reporter*/) const {
    detail::run_for_each(executor, out.size(),
                         add_length<Offsets, typename Out::value_type>{offsets, out.items});
  }
};

template <class Executor, class Value, class Cell, bool Counts, class Op>
auto reducer_for(const fold_kind<Op>& kind) {
  auto accumulator = detail::choose_accumulator<Executor, Cell, Value>(kind.op);
  return fold_reducer<decltype(accumulator)>{{}, accumulator};
}

template <class Executor, class Value, class Cell, bool Counts>
auto reducer_for(const mean_kind& /*kind*/) {
  return mean_reducer<mean_accumulator<Value, Executor>, Counts>{};
}

template <class Executor, class Value, class Cell, bool Counts, class Op>
auto reducer_for(const extreme_kind<Op>& /*kind*/) {
  return extreme_reducer<Value, Op>{};
}

template <class Executor, class Value, class Cell, bool Counts>
auto reducer_for(const variance_kind& kind) {
  return variance_reducer{{}, kind.ddof};
}

template <class Executor, class Value, class Cell, bool Counts>
auto reducer_for(const logsumexp_kind& /*kind*/) {
  using real = exponent_type<Value, Cell>;
  return logsumexp_reducer<real, exponential_sum<real, Executor>>{};
}

template <class Executor, class Kind, class Values, class Out, class Presence>
auto pass_for([[maybe_unused]] const Executor& executor,
              const request<Kind, Values, Out, Presence>& each) {
  if constexpr (std::is_same_v<Kind, count_kind>) {
    return length_pass<Out>{each.out};
  } else if constexpr (std::is_same_v<Kind, fold_kind<exact_add>>) {
    return exact_segment_pass(executor, each.values, each.presence, each.out);
  } else {
    const auto reducer =
        detail::reducer_for<Executor, typename Values::value_type, typename Out::value_type,
                            may_be_absent<Presence>>(each.kind);
    return segment_pass(executor, reducer, each.values, each.presence, each.out);
  }
}

template <class Executor, class Segments, class Reporter, class... Passes>
void run_segment_passes(const Executor& executor, const Segments& segments, std::size_t count,
                        const Reporter& reporter, Passes&&... passes) {
  detail::with_checked_offsets(executor, segments, count, [&](const auto& offsets) {
    (passes.run(executor, offsets, reporter), ...);
  });
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
