// A softmax finds each bin's peak and sum as a logsumexp does, and then takes one more pass to set
// the items.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/aggregate/logsumexp.hpp>
#include <cuprim/algorithm/detail/segments/run.hpp>
#include <cuprim/algorithm/detail/source/columns.hpp>

namespace cuprim::detail {

/// For segments. Its output is the peaks, and the sums lie as those do.
template <class Real, class Sum>
struct softmax_reducer : exponential_reducer<Real, Sum> {
  const Real* peaks;
  Sum* sums;

  template <class State>
  CUPRIM_HOST_DEVICE void finish(const State& all, Real& cell,
                                 const cell_origin<Real>& origin) const {
    cell = all.peak;
    sums[origin.home - peaks] = all.sum;
  }
};

/// Sets `Width` columns of one item. The peak and the sum stay apart, since a large logsumexp would
/// have too few digits after its point.
template <int Width, class Slots, class Values, class Out, class Real, class Sum>
struct set_softmax {
  using cell = typename Out::value_type;

  Slots of_items;
  Values values;
  Out out;
  const Real* peaks;
  const Sum* sums;

  CUPRIM_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t lanes = out.width / Width;
    const std::size_t row = lanes == 1 ? i : i / lanes;
    const std::size_t column = (i - row * lanes) * Width;
    const auto given = detail::fetch_columns<Width, reading::streaming>(values, row, column);
    const std::size_t slot = detail::element(of_items, row);
    if (slot == no_bin) return;
    const auto peak = fetch(peaks, slot * out.width + column);
    const auto sum = fetch(sums, slot * out.width + column);
    array<cell, Width> shares;
    CUPRIM_DETAIL_UNROLL
    for (int c = 0; c < Width; ++c) {
      shares[c] = detail::convert<cell>(
          detail::exponential(detail::convert<Real>(given[c]) - peak[c]) / sum[c]);
    }
    cell* const first = out.elements.items + (row * out.stride + column);
#ifdef __CUDA_ARCH__
    detail::store_pack(first, shares);
#else
    for (int c = 0; c < Width; ++c) first[c] = shares[c];
#endif
  }

 private:
  template <class T>
  CUPRIM_HOST_DEVICE static auto fetch(const T* totals, std::size_t first) {
    return detail::fetch_pack<Width, reading::cached, margins::absent>(
        view<T, const T*, space::universal>{totals, 0}, first);
  }
};

inline namespace CUPRIM_DETAIL_COMPILER {

/// `of_items` gives each item's row of the peaks and sums, or `no_bin`.
template <class Executor, class Slots, class Values, class Out, class Real, class Sum>
void set_softmaxes(const Executor& executor, const Slots& of_items, const Values& values,
                   const Out& out, const Real* peaks, const Sum* sums) {
  const auto set = [&](auto width, const auto& rows) {
    using step =
        set_softmax<decltype(width)::value, Slots, Values, std::decay_t<decltype(rows)>, Real, Sum>;
    detail::run_for_each(executor, rows.size() * (rows.width / width),
                         step{of_items, values, rows, peaks, sums});
  };
  if constexpr (is_rows<Out>) {
    if (detail::has_aligned_columns<4>(out)) return set(std::integral_constant<int, 4>{}, out);
    set(std::integral_constant<int, 1>{}, out);
  } else {
    set(std::integral_constant<int, 1>{}, rows_view<Out>{{}, out, out.size(), 1, 1});
  }
}

template <class Executor, class Where, class Reporter, class Request>
void run_softmax(const Executor& executor, const Where& where, std::size_t bins,
                 const Reporter& reporter, const Request& each) {
  using values = decltype(each.values);
  using real = exponent_type<typename values::value_type, typename decltype(each.out)::value_type>;
  detail::with_indices(executor, where, each.values.size(), [&](const auto& indices) {
    if constexpr (is_segments<Where>) {
      using sum = exponential_sum<real, Executor>;
      const std::size_t width = detail::width_of(each.values);
      scratch<real, Executor> peaks(executor, detail::checked_product(bins, width));
      scratch<sum, Executor> sums(executor, peaks.size());
      const auto all = detail::output_of<Executor>(peaks);
      segment_pass(executor, softmax_reducer<real, sum>{{}, peaks.data(), sums.data()}, each.values,
                   each.presence,
                   rows_view<std::decay_t<decltype(all)>>{{}, all, bins, width, width})
          .run(executor, indices.items, reporter);
      detail::set_softmaxes(executor, detail::masked(indices, each.presence), each.values, each.out,
                            peaks.data(), sums.data());
    } else {
      exponential_passes<real, Executor, values> totals(executor, each.values, bins);
      const auto input =
          detail::place_items<Where>(executor, indices, bins, each.presence, reporter);
      totals.run(executor, input);
      detail::set_softmaxes(executor,
                            detail::mapped<std::size_t>(input.indices, totals.passes.map()),
                            each.values, each.out, totals.peaks.data(), totals.sums.data());
    }
  });
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
