// The planner's first choice for unsorted items: which engine takes them. Like everything in this
// folder, it is a pure function of plain data. It calls no CUDA function and knows no types, so it
// can be tested for any chip with no GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/plan/owners.hpp>
#include <cuprim/algorithm/detail/plan/rows.hpp>
#include <optional>

namespace cuprim::detail {

/// Sorted rows are counted in 32 bits, which halves the random traffic.
inline constexpr std::size_t max_sorted_rows = UINT32_MAX - 1;

struct engine_request {
  std::size_t count;
  std::size_t bins;
  std::size_t width;
  std::size_t phases;    // that one sort would serve
  unsigned total_bytes;  // of the scratch memory that each cell takes, if its updates are atomics
  bool may_sort;
  // The rest is for the GPU.
  unsigned planes = 0;  // of a table of its limbs, if owners can take it
  unsigned row_threads = 0;
  field_request field{};
};

/// In order of preference, since owners may be refused their memory. With neither, the updates are
/// atomics, which elements.hpp or rows.hpp plans.
struct engine_plan {
  std::optional<owner_plan> owners;
  bool sorts_rows;  // into segments
};

/// Sorting costs the same for a row of any width.
inline bool sorting_pays(const device_limits& chip, const engine_request& request) {
  const std::size_t width = request.width * request.phases;
  const std::size_t rows_per_bin = request.count / greater(request.bins, 1);
  // Beyond the L2 cache, each atomic row is a read and a write of memory, which repeats can share.
  const bool saves_trips = width >= tuning::min_uncached_sorted_width &&
                           request.bins * width >= chip.l2_bytes &&
                           rows_per_bin >= tuning::min_uncached_rows_per_bin;
  const bool saves_work =
      width >= tuning::min_sorted_width(request.total_bytes) &&
      (request.total_bytes != 0 || rows_per_bin >= tuning::min_sorted_rows_per_bin);
  return (saves_trips || saves_work) &&
         request.count * width * greater(request.total_bytes / 8, 1) >=
             tuning::min_sorted_elements(chip) &&
         !plan_dense_rows(
             chip, {request.count, {0, request.bins}, request.row_threads, 1, {request.field}});
}

inline engine_plan plan_engine(const device_limits& chip, const engine_request& request,
                               strategy forced) {
  const bool is_free = forced == strategy::automatic;
  engine_plan plan{};
  plan.sorts_rows = request.may_sort && request.count <= max_sorted_rows && request.width != 0 &&
                    (is_free ? sorting_pays(chip, request) : forced == strategy::sort);
  if (request.planes != 0 && (is_free || forced == strategy::owners))
    plan.owners = plan_owners(
        chip, {request.count, request.bins, request.width, request.planes, request.total_bytes});
  // Owners would sort the rows again for each phase.
  if (plan.owners && plan.owners->sorts && plan.sorts_rows && request.phases > 1)
    plan.owners.reset();
  return plan;
}

/// On the host, sorting pays only by saving scratch totals.
inline engine_plan plan_host_engine(const engine_request& request) {
  return {{},
          request.may_sort && request.count <= max_sorted_rows && request.total_bytes != 0 &&
              request.width * request.phases >= tuning::min_sorted_host_width};
}

}  // namespace cuprim::detail
