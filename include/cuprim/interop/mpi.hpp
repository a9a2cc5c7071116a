// Exact sums across MPI ranks. Link MPI yourself; it need not be CUDA-aware.
#pragma once

#include <mpi.h>

#include <climits>
#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/exact_sums.hpp>
#include <string>
#include <vector>

namespace cuprim::detail {

inline void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw error("MPI_Allreduce failed: " + std::string(text, static_cast<std::size_t>(length)));
}

inline void mpi_reduce_words(std::int64_t* words, std::size_t count, MPI_Op op, MPI_Comm ranks) {
  for (std::size_t first = 0; first < count; first += INT_MAX) {
    const auto part = static_cast<int>(lesser(count - first, INT_MAX));
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, words + first, part, MPI_INT64_T, op, ranks));
  }
}

}  // namespace cuprim::detail

namespace cuprim::mpi {
inline namespace CUPRIM_DETAIL_COMPILER {

/// Replaces every rank's sums with the total over `ranks`: the same bits however the terms were
/// shared out. Every rank calls it, and it waits. Sums on a GPU travel through host memory. If the
/// ranks' types or sizes differ, all of them throw `argument_error`.
template <class T>
void all_reduce(exact_sums<T>& sums, MPI_Comm ranks) {
  const auto shape =
      static_cast<std::int64_t>(sums.size() * 64 + detail::exact_format<T>::precision);
  std::int64_t extremes[] = {shape, -shape};
  detail::mpi_reduce_words(extremes, 2, MPI_MAX, ranks);
  if (extremes[0] != -extremes[1]) {
    throw argument_error("mpi::all_reduce: the ranks' sums differ in type or number of bins");
  }

  sums.normalize();  // from a .cpp file, throws for sums on a GPU
  const auto words = detail::exact_sums_internals::words(sums);
  const gpu* const executor = detail::exact_sums_internals::gpu_of(sums);
  if (executor == nullptr) {
    detail::mpi_reduce_words(words.data(), words.size(), MPI_SUM, ranks);
  } else if constexpr (detail::this_compiler::launches) {
    std::vector<std::int64_t> host(words.size());
    cuprim::copy(*executor, words, host);
    detail::gpu_internals::wait(*executor);
    detail::mpi_reduce_words(host.data(), host.size(), MPI_SUM, ranks);
    cuprim::copy(*executor, host, words);
  }
  sums.normalize();
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::mpi
