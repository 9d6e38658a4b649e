#include <taut/mpi/mpi.hpp>

/// y' = -y, with one component on each rank.
struct Decay {
  int size = 1;
  auto row(int i, auto /*t*/, auto y, auto /*p*/) const { return -y[i]; }
};

int main(int argc, char** argv) {
  taut::mpi::check(MPI_Init(&argc, &argv));
  const auto s = taut::mpi::solve(MPI_COMM_WORLD, taut::Problem(Decay{}, {1.0}, {0, 1}), {.save_at = {1}});
  taut::mpi::check(MPI_Finalize());
  return s.share.total == 2 && std::abs(s.y(0, 0) - std::exp(-1)) < 1e-5 ? 0 : 1;
}
