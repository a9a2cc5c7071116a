// Runs aggregates on segments: each takes its scratch memory, and then one pass of its own.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/aggregate/extreme.hpp>
#include <cuprim/algorithm/detail/aggregate/fold.hpp>
#include <cuprim/algorithm/detail/aggregate/mean.hpp>
#include <cuprim/algorithm/detail/aggregate/request.hpp>
#include <cuprim/algorithm/detail/aggregate/variance.hpp>
#include <cuprim/algorithm/detail/segments/pass.hpp>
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
  } else if constexpr (is_a<Kind, fold_kind>) {
    const auto accumulator =
        detail::choose_accumulator<Executor, typename Out::value_type, typename Values::value_type>(
            each.kind.op);
    return fold_pass<Executor, std::decay_t<decltype(accumulator)>, Values, Presence, Out>(
        executor, accumulator, each.values, each.presence, each.out);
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
