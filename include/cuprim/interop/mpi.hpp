// Exact and fixed sums across MPI ranks. Link MPI yourself; it need not be CUDA-aware.
#pragma once

#include <cuprim/core/detail/compiler/host_only.hpp>

#include <mpi.h>

#include <climits>
#include <cstddef>
#include <cstdint>
#include <cuprim/algorithm/exact_sums.hpp>
#include <cuprim/algorithm/fixed_sums.hpp>
#include <cuprim/interop/detail/wide_totals.hpp>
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

template <class Word>
void mpi_reduce(Word* words, std::size_t count, MPI_Op op, MPI_Comm ranks) {
  for (std::size_t first = 0; first < count; first += INT_MAX) {
    const auto part = static_cast<int>(lesser(count - first, INT_MAX));
    detail::check_mpi(::MPI_Allreduce(MPI_IN_PLACE, words + first, part, MPI_UINT64_T, op, ranks));
  }
}

/// Throws on every rank unless they agree. Exact sums have a limit of 0.
inline void require_same_sums(std::size_t bins, int precision, double limit, MPI_Comm ranks) {
  const std::uint64_t shape = bins * 64 + static_cast<unsigned>(precision);
  std::uint64_t bits[] = {shape, ~shape, detail::to_bits(limit), ~detail::to_bits(limit)};
  detail::mpi_reduce(bits, 4, MPI_BOR, ranks);
  if (bits[0] != ~bits[1])
    throw argument_error("mpi::all_reduce: the ranks' sums differ in type or number of bins");
  if (bits[2] != ~bits[3]) throw argument_error("mpi::all_reduce: the ranks' limits differ");
}

inline namespace CUPRIM_DETAIL_COMPILER {

/// Calls `reduce(words, count)` on the words of `sums`, in host memory.
template <class Sums, class Reduce>
void reduce_on_host(Sums& sums, const Reduce& reduce) {
  const auto words = sums_internals::words<this_compiler>(sums);
  const gpu* const executor = sums_internals::gpu_of(sums);
  if (executor == nullptr) {
    reduce(words.data(), words.size());
  } else if constexpr (this_compiler::launches) {
    std::vector<std::int64_t> host(words.size());
    cuprim::copy(*executor, words, host);
    gpu_internals::wait(*executor);
    reduce(host.data(), host.size());
    cuprim::copy(*executor, host, words);
  }
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::detail

namespace cuprim::mpi {
inline namespace CUPRIM_DETAIL_COMPILER {

/// Replaces every rank's sums with the total over `ranks`: the same bits however the terms were
/// shared out. Every rank calls it, and it waits. Sums on a GPU travel through host memory. If the
/// ranks' types, sizes or limits differ, all of them throw `argument_error`.
template <class T>
void all_reduce(exact_sums<T>& sums, MPI_Comm ranks) {
  CUPRIM_DETAIL_CALL_RANGE("mpi::all_reduce");
  detail::require_same_sums(sums.size(), detail::exact_format<T>::precision, 0, ranks);
  detail::reduce_on_host(sums, [&](std::int64_t* words, std::size_t count) {
    detail::mpi_reduce(words, count, MPI_SUM, ranks);
  });
}

template <class T>
void all_reduce(fixed_sums<T>& sums, MPI_Comm ranks) {
  CUPRIM_DETAIL_CALL_RANGE("mpi::all_reduce");
  detail::require_same_sums(sums.size(), detail::exact_format<T>::precision, sums.limit(), ranks);
  detail::reduce_on_host(sums, [&](std::int64_t* words, std::size_t count) {
    std::vector<std::int64_t> parts(detail::wide_totals::words_each * count);
    const detail::wide_totals wide{words, parts.data()};
    for (std::size_t bin = 0; bin < count; ++bin) wide.spread(bin);
    detail::mpi_reduce(parts.data(), parts.size(), MPI_SUM, ranks);
    for (std::size_t bin = 0; bin < count; ++bin) wide.collect(bin);
  });
}

}  // namespace CUPRIM_DETAIL_COMPILER
}  // namespace cuprim::mpi
