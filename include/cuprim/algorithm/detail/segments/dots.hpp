// Dot products of pairs of rows. The columns of one are dealt out in fours to a team of lanes, each
// lane adds its products in turn, and the lanes' sums are added as a tree. The length alone sets
// the size of the team, and the host follows the same steps, so the order is the same everywhere.
#pragma once

#include <cstddef>
#include <cuprim/algorithm/detail/elementwise/gpu.hpp>
#include <cuprim/algorithm/detail/input/columns.hpp>
#include <cuprim/algorithm/detail/input/faults.hpp>
#include <cuprim/atomic/detail/exact/round.hpp>
#include <cuprim/runtime/detail/parallel.hpp>
#include <type_traits>

namespace cuprim::detail {

template <class Left, class Right, class Mask, class Out, class Reporter>
struct dots_job {
  using cell = typename Out::value_type;
  using real = std::conditional_t<
      is_one_of<double, typename Left::value_type, typename Right::value_type, cell>, double,
      float>;

  Left left;
  Right right;
  Mask mask;
  Out out;
  Reporter reporter;
  std::size_t length = left.width / detail::width_of(out);
  /// 2^this lanes share a dot. Each has two reads of both rows in flight, or more.
  unsigned team_bits =
      as_unsigned(detail::lesser(detail::bit_length(std::uint64_t{length / 8 | 1U}) - 1, 5));

  /// The sum of one lane of a team. Its reads are packs if the columns are known to be aligned.
  template <alignment Alignment>
  [[nodiscard]] CUPRIM_HOST_DEVICE real lane_sum(std::size_t i, std::size_t part,
                                                 unsigned lane) const {
    real sum = 0;
    const auto add = [&](auto a, auto b) { sum = detail::add_nearest(sum, product<real>{}(a, b)); };
    const std::size_t end = (part + 1) * length;
    const std::size_t step = std::size_t{4} << team_bits;
    std::size_t j = part * length + 4 * lane;
    if constexpr (Alignment == alignment::known) {
      const auto fetch = [&](const auto& rows, std::size_t column) {
        return detail::fetch_columns<4, reading::cached, Alignment>(rows, i, column);
      };
      CUPRIM_DETAIL_NO_UNROLL
      for (; j + step < end; j += 2 * step) {
        const decltype(fetch(left, j)) a[] = {fetch(left, j), fetch(left, j + step)};
        const decltype(fetch(right, j)) b[] = {fetch(right, j), fetch(right, j + step)};
        CUPRIM_DETAIL_UNROLL
        for (int c = 0; c < 8; ++c) add(a[c / 4][c % 4], b[c / 4][c % 4]);
      }
    }
    CUPRIM_DETAIL_NO_UNROLL
    for (; j < end; j += step) {
      CUPRIM_DETAIL_UNROLL
      for (unsigned c = 0; c < 4; ++c) {
        if (j + c < end) add(left.at(i, j + c), right.at(i, j + c));
      }
    }
    return sum;
  }

  /// Processors differ in the NaNs that they make.
  CUPRIM_HOST_DEVICE void finish(std::size_t i, std::size_t part, real sum) const {
    if (!mask.holds(i)) return detail::report_fault(reporter, mask.fault(i));
    cell& result = detail::cell_at(out, i, part);
    if (detail::is_nan(sum)) return detail::set_bits(result, float_format<cell>::quiet_nan);
    result = detail::is_finite(sum) ? detail::narrowed<cell>(sum) : detail::convert<cell>(sum);
  }
};

template <class Left, class Right, class Mask, class Out, class Reporter>
dots_job(Left, Right, Mask, Out, Reporter) -> dots_job<Left, Right, Mask, Out, Reporter>;

inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDACC__
template <alignment Alignment, class Job>
__global__ void __launch_bounds__(elementwise_threads)
    dots_kernel(const __grid_constant__ Job job) {
  const unsigned team = 1U << job.team_bits;
  const unsigned each = elementwise_threads >> job.team_bits;
  const std::size_t count = job.out.size();
  for (std::size_t first = std::size_t{blockIdx.x} * each; first < count;
       first += std::size_t{gridDim.x} * each) {
    const std::size_t i = first + (threadIdx.x >> job.team_bits);
    CUPRIM_DETAIL_NO_UNROLL
    for (std::size_t part = blockIdx.y; part < detail::width_of(job.out); part += gridDim.y) {
      auto sum = i < count ? job.template lane_sum<Alignment>(i, part, threadIdx.x % team) : 0;
      CUPRIM_DETAIL_NO_UNROLL
      for (unsigned distance = team / 2; distance != 0; distance /= 2)
        sum = detail::add_nearest(sum, cuprim::shuffle_down(sum, distance));
      if (i < count && threadIdx.x % team == 0) job.finish(i, part, sum);
    }
  }
}
#endif

template <class Job>
void run_dots([[maybe_unused]] const gpu& executor, [[maybe_unused]] const Job& job) {
  detail::require_cuda_compiler<Job>();
#ifdef __CUDACC__
  const std::size_t blocks = detail::lesser(
      detail::ceil_div(job.out.size(), elementwise_threads >> job.team_bits), INT32_MAX);
  // A team takes all the parts of its rows, unless there are too few rows to fill the GPU.
  const std::size_t layers =
      detail::lesser(detail::width_of(job.out),
                     ceil_div(std::size_t{16} * as_unsigned(executor.multiprocessors()), blocks));
  const bool is_aligned = job.length % 4 == 0 && detail::has_aligned_columns<4>(job.left) &&
                          detail::has_aligned_columns<4>(job.right);
  detail::launch_own(
      executor,
      {dim3(static_cast<unsigned>(blocks), static_cast<unsigned>(layers)), elementwise_threads},
      is_aligned ? dots_kernel<alignment::known, Job> : dots_kernel<alignment::unknown, Job>, job);
#endif
}

template <class Job>
void run_dots(const cpu& executor, const Job& job) {
  const unsigned workers = detail::workers_for(executor, job.out.size() * job.left.width);
  const unsigned team = 1U << job.team_bits;
  detail::run_workers(workers, [&](unsigned worker) {
    const slice mine = detail::slice_of(job.out.size(), workers, worker);
    array<typename Job::real, 32> sums{};
    for (std::size_t i = mine.begin; i < mine.end; ++i) {
      for (std::size_t part = 0; part < detail::width_of(job.out); ++part) {
        for (unsigned lane = 0; lane < team; ++lane)
          sums[lane] = job.template lane_sum<alignment::unknown>(i, part, lane);
        for (unsigned distance = team / 2; distance != 0; distance /= 2) {
          for (unsigned lane = 0; lane < distance; ++lane)
            sums[lane] = detail::add_nearest(sums[lane], sums[lane + distance]);
        }
        job.finish(i, part, sums[0]);
      }
    }
  });
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
