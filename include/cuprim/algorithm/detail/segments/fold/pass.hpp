// One pass of a reducer over segments, with its scratch memory.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/elementwise/scratch.hpp>
#include <cuprim/algorithm/detail/input/computed.hpp>
#include <cuprim/algorithm/detail/segments/fold/cpu.hpp>
#include <cuprim/algorithm/detail/segments/fold/exact.hpp>
#include <cuprim/algorithm/detail/segments/fold/kernels.hpp>
#include <type_traits>

namespace cuprim::detail {
inline namespace CUPRIM_DETAIL_COMPILER {

/// Owns the memory for one pass of a `Reducer`.
template <class Executor, class Reducer, class Values, class Mask, class Out>
class segment_pass {
  using state = typename Reducer::state;

 public:
  segment_pass(const Executor& executor, const Reducer& reducer, const Values& values,
               const Mask& mask, const Out& out, std::size_t segments)
      : reducer_(reducer),
        values_(values),
        mask_(mask),
        out_(out),
        plan_(segments != 0 && detail::width_of(out) != 0
                  ? detail::plan_segments<Reducer>(executor, values, out, segments)
                  : segment_plan{}),
        memory_(executor, 2 * state_units() +
                              ceil_div(plan_.shares * sizeof(share_head), sizeof(scratch_unit))) {}

  [[nodiscard]] const Reducer& reducer() const { return reducer_; }

  /// Segment i goes to row `bins[i]` of the output.
  template <class Offsets, class Reporter, class Bins = positions>
  void run(const Executor& executor, const checked_offsets<Offsets>& offsets,
           const Reporter& reporter, Bins bins = {}) {
    if (plan_.shares == 0) return;
    scratch_unit* const units = memory_.data();
    const segment_carries<state> carries{reinterpret_cast<state*>(units),
                                         reinterpret_cast<state*>(units + state_units()),
                                         reinterpret_cast<share_head*>(units + 2 * state_units())};
    detail::run_segments(executor, plan_,
                         segment_job<Reducer, Offsets, Values, Mask, Out, Bins, Reporter>{
                             reducer_, offsets, values_, mask_, out_, bins, reporter, carries});
  }

 private:
  [[nodiscard]] std::size_t state_units() const {
    const std::size_t states = detail::checked_product(plan_.shares, detail::width_of(values_));
    return ceil_div(detail::checked_product(states, sizeof(state)), sizeof(scratch_unit));
  }

  Reducer reducer_;
  Values values_;
  Mask mask_;
  Out out_;
  segment_plan plan_;
  scratch<scratch_unit, Executor> memory_;
};

/// The pass that folds values into the output as an `Accumulator` does.
template <class Executor, class Accumulator, class Values, class Mask, class Out,
          class Reducer = std::conditional_t<is_exact<Accumulator>, limbs_reducer<Accumulator>,
                                             fold_reducer<Accumulator>>>
struct fold_pass : segment_pass<Executor, Reducer, Values, Mask, Out> {
  fold_pass(const Executor& executor, const Accumulator& accumulator, const Values& values,
            const Mask& mask, const Out& out, std::size_t segments)
      : fold_pass::segment_pass(executor, Reducer{{}, accumulator}, values, mask, out, segments) {}
};

#ifdef __CUDACC__
/// An exact sum on the GPU, with the memory for the most segments that could be deferred. That is
/// seldom touched.
template <class Accumulator, class Values, class Mask, class Out>
class fold_pass<gpu, Accumulator, Values, Mask, Out, limbs_reducer<Accumulator>> {
  using cell = typename Out::value_type;
  using reducer = estimate_reducer<Accumulator, Values, Mask, cell>;

 public:
  fold_pass(const gpu& executor, const Accumulator& /*accumulator*/, const Values& values,
            const Mask& mask, const Out& out, std::size_t segments)
      : pieces_(checked_pieces(
            detail::checked_product(values.size() / deferred_piece, detail::width_of(values)))),
        deferred_(executor,
                  detail::lesser(values.size() / (deferred_piece + 1), segments) *
                      detail::width_of(values),
                  deferred_piece),
        words_(executor, deferred_.most() * Accumulator::words),
        pass_(executor, reducer{{}, values, mask, deferred_.list(), words_.data()}, values, mask,
              out, segments) {}

  template <class... Arguments>
  void run(const gpu& executor, const Arguments&... arguments) {
    pass_.run(executor, arguments...);
    if (deferred_.most() == 0) return;
    detail::run_for_each(executor, pieces_ + deferred_.most(),
                         redo_deferred<reducer>{pass_.reducer(), false});
    detail::run_for_each(executor, deferred_.most(), redo_deferred<reducer>{pass_.reducer(), true});
  }

 private:
  /// A total then gets fewer terms than its limbs have room for.
  static std::size_t checked_pieces(std::size_t pieces) {
    if (pieces <= INT32_MAX / 2) return pieces;
    throw_argument_error({"an exact sum of segments takes fewer than 2^39 elements"});
  }

  std::size_t pieces_;  // whole ones
  piece_memory<cell_origin<cell>, gpu> deferred_;
  device_buffer<std::int64_t> words_;
  segment_pass<gpu, reducer, Values, Mask, Out> pass_;
};
#endif

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
