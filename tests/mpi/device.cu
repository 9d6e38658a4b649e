// Ranks with their vectors or members on a GPU, against the same on the CPU.
#include <examples/mpi/strip.hpp>
#include <taut/mpi/gpu.cuh>

#include <doctest/doctest.h>

#include <cstdio>

namespace {

bool took_a_gpu() {
  if (!taut::gpu_available()) {
    std::puts("skipped: no GPU");
    return false;
  }
  taut::mpi::use_own_gpu(MPI_COMM_WORLD);
  return true;
}

struct Decay {
  static constexpr int size = 1;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const { dy[0] = -p[0] * y[0]; }
};

}  // namespace

TEST_CASE("strips on GPUs agree with strips on cores, also where a rank has none") {
  using enum taut::Preconditioner;
  if (!took_a_gpu()) return;
  for (const int points : {2, 32}) {
    const auto problem = strip_problem(MPI_COMM_WORLD, points, 0.02);
    const auto on_cores = taut::mpi::solve(MPI_COMM_WORLD, problem, {.rtol = 1e-9, .save_at = {1}});
    for (const taut::Preconditioner preconditioner : {automatic, block_jacobi, multigrid}) {
      const taut::Options options{.rtol = 1e-7, .save_at = {1}, .linear = {.preconditioner = preconditioner}};
      const auto on_gpus = taut::mpi::solve(MPI_COMM_WORLD, problem, options, taut::gpu);
      for (int i = 0; i < problem.model.size; ++i) CHECK(std::abs(on_gpus.y(0, i) - on_cores.y(0, i)) < 1e-4);
    }
  }
}

TEST_CASE("each rank's members are solved on its GPU") {
  if (!took_a_gpu()) return;
  const taut::mpi::Share share = taut::mpi::split(MPI_COMM_WORLD, 100);
  taut::Ensemble mine(taut::Problem(Decay{}, {1.0}, {0, 1}, {0}), share.count);
  for (int m = 0; m < share.count; ++m) mine.p(m, 0) = 0.01 * (share.first + m);
  const auto solved = taut::mpi::solve(MPI_COMM_WORLD, mine, taut::tsit5, {}, taut::gpu);
  const auto all = taut::mpi::gather(MPI_COMM_WORLD, solved, taut::mpi::everyone);
  for (int m = 0; m < 100; ++m) CHECK(all.last_y(m, 0) == doctest::Approx(std::exp(-0.01 * m)));
}
