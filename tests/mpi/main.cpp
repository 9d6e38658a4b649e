// Every rank runs every test. They use CHECK and never REQUIRE, which would take one rank out of step.
#define DOCTEST_CONFIG_IMPLEMENT
#include <taut/linalg/error.hpp>
#include <taut/mpi/shares.hpp>

#include <doctest/doctest.h>

#include <cstdio>

int main(int argc, char** argv) {
  try {
    taut::mpi::split(MPI_COMM_WORLD, 1);
    std::puts("a call before MPI_Init was not refused");
    return 1;
  } catch (const taut::InputError&) {
    taut::mpi::check(MPI_Init(&argc, &argv));
  }
  int rank = 0;
  taut::mpi::check(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
  doctest::Context context(argc, argv);
  context.setOption("minimal", rank > 0);
  const int failed = context.run();
  taut::mpi::check(MPI_Finalize());
  return failed;
}
