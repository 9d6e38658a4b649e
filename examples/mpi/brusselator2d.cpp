// One grid over several ranks: mpirun -n 2 example_mpi_brusselator2d [POINTS]
#include "strip.hpp"

#include <taut/mpi/solve.hpp>

#include <cstdio>
#include <string>

int main(int argc, char** argv) {
  taut::mpi::check(MPI_Init(&argc, &argv));
  int rank = 0;
  taut::mpi::check(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
  int status = 0;
  try {
    const auto problem = strip_problem(MPI_COMM_WORLD, argc > 1 ? std::stoi(argv[1]) : 64, 0.002);
    const auto s = taut::mpi::solve(MPI_COMM_WORLD, problem, {.rtol = 1e-6, .atol = 1e-8, .save_at = {1.0}});
    const std::vector<double> field = taut::mpi::gather(MPI_COMM_WORLD, s.state(0));
    if (rank == 0) {
      std::printf("u = %.4f and v = %.4f at the origin\n", field[0], field[1]);
      std::printf("%lld steps, %lld products, %lld reductions, %lld exchanges, %lld bytes sent\n",
                  s.stats.steps, s.stats.linear_iterations, s.traffic.reductions, s.traffic.exchanges,
                  s.traffic.bytes_sent);
    }
  } catch (const std::exception& error) {  // Every rank gets here, with the same message.
    if (rank == 0) std::fprintf(stderr, "%s\n", error.what());
    status = 1;
  }
  taut::mpi::check(MPI_Finalize());
  return status;
}
