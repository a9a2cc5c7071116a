// Rows of floats, as rows of `float2` or `float4`. A lane then loads, merges and adds several
// columns with each instruction, and sends them in one vector atomic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/detail/input/columns.hpp>
#include <cuprim/algorithm/detail/scatter/gpu/rows/kernel.hpp>
#include <cuprim/algorithm/detail/scatter/job.hpp>
#include <cuprim/atomic/detail/accumulator/reduce.hpp>
#include <type_traits>

#ifdef __CUDACC__
namespace cuprim::detail {

/// For rows that are not stored. It offers as much of a source as the row kernel uses.
template <class Vector, class Rows>
struct vector_rows : basic_rows<Vector, Rows::memory_space> {
  Rows rows;
  std::size_t width;

  [[nodiscard]] __host__ __device__ Vector at(std::size_t i, std::size_t j) const {
    constexpr int n = component_count<Vector>;
    const auto fetched =
        detail::fetch_columns<n, reading::cached, alignment::known>(rows, i, n * j);
    components_of<Vector> parts;
    CUPRIM_DETAIL_UNROLL
    for (int k = 0; k < n; ++k) parts[k] = detail::convert<float>(fetched[k]);
    return cuprim::bit_cast<Vector>(parts);
  }
};

template <class Vector, class Rows>
auto as_vectors(const Rows& rows) {
  constexpr std::size_t n = component_count<Vector>;
  if constexpr (is_stored_rows<Rows>) {
    using vectors = view<Vector, const Vector*, space::device>;
    const vectors all{reinterpret_cast<const Vector*>(rows.elements.items),
                      rows.elements.size() / n};
    return rows_view<vectors>{{}, all, rows.size(), rows.width / n, rows.stride / n};
  } else {
    return vector_rows<Vector, Rows>{{}, rows, rows.width / n};
  }
}

template <class Vector, class Field, class Rows = typename Field::values_type>
inline constexpr bool may_be_vectors =
    std::is_same_v<typename Field::destination_type,
                   destination<reduce_accumulator<float, op::add>>> &&
    Rows::fixed_width % component_count<Vector> == 0 &&
    (!is_stored_rows<Rows> || std::is_same_v<typename Rows::value_type, float>);

/// Calls `work` with `field` in vectors, and returns true, if its rows and totals are aligned to
/// them.
template <class Vector, class Field, class Work>
bool with_vectors([[maybe_unused]] const Field& field, [[maybe_unused]] const Work& work) {
  if constexpr (may_be_vectors<Vector, Field>) {
    constexpr std::size_t n = component_count<Vector>;
    if (!detail::has_aligned_columns<n>(field.values) || field.pitch() % n != 0 ||
        reinterpret_cast<std::uintptr_t>(field.to.bins.words) % sizeof(Vector) != 0) {
      return false;
    }
    using adder = reduce_accumulator<Vector, op::add>;
    const destination<adder> to{
        adder{}, {reinterpret_cast<Vector*>(field.to.bins.words), field.to.bins.count / n}};
    work(detail::make_field(to, detail::as_vectors<Vector>(field.values), field.pitch() / n));
    return true;
  } else {
    return false;
  }
}

inline namespace CUPRIM_DETAIL_COMPILER {

#ifdef __CUDA_ARCH_LIST__
inline constexpr int newest_chip = detail::greatest(__CUDA_ARCH_LIST__);
#else
inline constexpr int newest_chip = 900;  // clang does not say
#endif

/// Without vector atomics, a lane would send a request for each of its columns, none of which
/// coalesce. Vectors then pay only if a table takes every update.
template <class Job, class Field, class Work>
void with_widest_vectors(const gpu& executor, const Job& job, const Field& field,
                         const Work& work) {
  const device_limits chip = gpu_internals::planning(executor).limits;
  const bool pay = (chip.has_vector_atomics && newest_chip >= 900) ||
                   detail::plan_dense_rows(chip, detail::row_request_for(job.only(field)));
  if (!pay ||
      (!detail::with_vectors<float4>(field, work) && !detail::with_vectors<float2>(field, work)))
    work(field);
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail
#endif
