#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/call/checks.hpp>
#include <cuprim/algorithm/detail/input/components.hpp>
#include <cuprim/algorithm/detail/staged/output.hpp>
#include <cuprim/algorithm/elementwise.hpp>
#include <cuprim/atomic/exact_sums_view.hpp>
#include <cuprim/atomic/fixed_sums_view.hpp>
#include <type_traits>

namespace cuprim {
namespace detail {

template <class View>
inline constexpr bool is_sums_view = false;
template <class T>
inline constexpr bool is_sums_view<exact_sums_view<T>> = true;
template <class T>
inline constexpr bool is_sums_view<fixed_sums_view<T>> = true;

template <class Sums, class Cells>
struct drain_bin {
  destination<Sums> from;
  Cells out;

  CUPRIM_HOST_DEVICE void operator()(std::size_t bin) const {
    from.accumulator.drain(from.bins(bin), out[bin]);
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// A view has no type to say where its memory is, so CUDA is asked. A .cpp file on `cpu` may have
/// no CUDA library to ask.
template <class Executor>
void require_reachable([[maybe_unused]] const Executor& executor,
                       [[maybe_unused]] const void* memory) {
#ifdef __CUDACC__
  if constexpr (std::is_base_of_v<cpu, Executor>) {
    if (detail::attributes_of(memory).type == cudaMemoryTypeDevice)
      detail::throw_argument_error({"drain: the sums are in GPU memory; use the gpu executor"});
  } else if (!detail::is_capturing(executor)) {  // a graph's own memory does not exist yet
    const device_guard guard(executor.device());
    const cudaPointerAttributes found = detail::attributes_of(memory);
    if (found.type == cudaMemoryTypeUnregistered)
      detail::throw_argument_error(
          {"drain: the sums are in ordinary host memory; use the cpu executor"});
    if (found.devicePointer == nullptr) {
      detail::throw_argument_error({"drain: the sums are on GPU ", found.device, ", which GPU ",
                                    executor.device(), " cannot reach"});
    }
  }
#endif
}

template <class Runner, class Sums, class Out>
void drain_into(const Runner& runner, const destination<Sums>& from, std::size_t count,
                const Out& out) {
  detail::require_same_size("drain", "the view", count, "the output", detail::cell_count(out));
  if (count == 0) return;
  const auto begin = reinterpret_cast<std::uintptr_t>(from.bins.words);
  const std::size_t plane = 8 * from.bins.count;
  const footprint planes{begin, begin + (Sums::words - 1) * plane + 8 * count, 8 * count, plane};
  if (planes.overlaps(detail::footprint_of(out)))
    detail::throw_argument_error({"drain: the output overlaps the sums"});
  detail::require_reachable(runner, from.bins.words);

  auto output = detail::output_on(runner, out);
  const auto cells = detail::cells_of(output.cells());
  detail::run_for_each(runner, count, drain_bin<Sums, std::decay_t<decltype(cells)>>{from, cells});
  // The marks are those of all the sums, so a part of them must leave them set.
  if constexpr (Sums::mark_words != 0) {
    detail::run_transform(runner, from.accumulator.marks,
                          count == from.bins.count ? Sums::mark_words : 0,
                          constant<std::uint64_t>{0}, positions{});
  }
  output.bring_back(runner);
  if constexpr (std::is_same_v<Runner, fed_gpu>) runner.sync();
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace detail

inline namespace CUPRIM_DETAIL_COMPILER {

/// Adds each of a view's `sums` to its element of `out`, rounded once, and sets it to zero. `out`
/// is a range or `rows` of any type of float, or of vectors that take a sum for each component. An
/// element whose sum is zero keeps its bits.
///
/// Throws `argument_error` if the sizes disagree, if `out` overlaps the sums, or if the executor
/// cannot reach them. For `staged`, they are on the GPU and `out` is on the host.
template <class Executor, class View, class Out>
void drain(const Executor& executor, const View& sums, Out&& out) {
  using element = detail::element_type<std::remove_reference_t<Out>>;
  if constexpr (detail::passes_on<Executor,
                                  detail::unless(detail::is_sums_view<View>,
                                                 detail::misuse::not_a_view),
                                  detail::check_output_items<Executor, Out>(),
                                  detail::check_exact<detail::scalar_of<element>>>) {
    CUPRIM_DETAIL_CALL_RANGE("drain");
    const detail::runner_for<Executor> runner(executor);
    const auto cells = detail::output_items<Executor>(detail::items_of(out));
    detail::drain_into(runner, detail::view_internals::destination_of(sums.subspan(0)), sums.size(),
                       detail::components<element>(cells));
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim
