// Runs aggregates on segments: each takes its scratch memory, and then one pass of its own.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/call/aggregate.hpp>
#include <cuprim/algorithm/detail/call/tasks/extreme.hpp>
#include <cuprim/algorithm/detail/call/tasks/fold.hpp>
#include <cuprim/algorithm/detail/reduction/count.hpp>
#include <cuprim/algorithm/detail/segments/fold/pass.hpp>
#include <cuprim/algorithm/detail/segments/phases/pass.hpp>
#include <type_traits>

namespace cuprim::detail {

template <class Offsets, class Count>
struct add_length {
  checked_offsets<Offsets> offsets;
  Count* counts;

  CUPRIM_HOST_DEVICE void operator()(std::size_t bin) const {
    count_statistic::finish(counts[bin], offsets.good().items_of(bin).size());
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

template <class Executor, class Kind, class Values, class Out, class Mask>
auto pass_for([[maybe_unused]] const Executor& executor, [[maybe_unused]] std::size_t bins,
              const request<Kind, Values, Out, Mask>& each) {
  using value = typename Values::value_type;
  if constexpr (std::is_same_v<Kind, count_kind>) {
    return length_pass<Out>{each.out};
  } else if constexpr (is_a<Kind, fold_kind>) {
    const auto accumulator =
        detail::choose_accumulator<Executor, typename Out::value_type, value>(each.kind.op);
    return fold_pass<Executor, std::decay_t<decltype(accumulator)>, Values, Mask, Out>(
        executor, accumulator, each.values, each.mask, each.out);
  } else if constexpr (is_statistic<Kind>) {
    return statistic_of_segments(executor,
                                 each.kind.template statistic<value, typename Out::value_type>(),
                                 each.values, each.mask, each.out, bins);
  } else {
    return segment_pass(executor, extreme_reducer<value, typename Kind::op_type>{}, each.values,
                        each.mask, each.out);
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
