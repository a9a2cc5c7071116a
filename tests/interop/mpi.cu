#include <cuprim/interop/mpi.hpp>

#include "shares.hpp"

namespace {

struct world {
  world() {
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  }
  ~world() { MPI_Finalize(); }

  int rank = 0;
  int ranks = 0;
};

const world& mpi() {
  static const world only;
  return only;
}

}  // namespace

EXECUTOR_TEST("any number of ranks gives the reference's bits") {
  const auto all_reduce = [](auto& sums) { cuprim::mpi::all_reduce(sums, MPI_COMM_WORLD); };
  test::check_all_reduce(ex, mpi().rank, mpi().ranks, all_reduce);

  cuprim::exact_sums<double> uneven(ex, 1 + mpi().rank);
  if (mpi().ranks > 1) CHECK_THROWS_AS(all_reduce(uneven), cuprim::argument_error);
  cuprim::fixed_sums<double> unlike(ex, 1, 1 + mpi().rank);
  if (mpi().ranks > 1) CHECK_THROWS_AS(all_reduce(unlike), cuprim::argument_error);
}
