#include <taut/linalg/host_space.hpp>

#include "suite.hpp"

using taut::HostSpace;

TEST_CASE_TEMPLATE("every solver solves every form of model", M, ring::Rows, ring::Whole, ring::Mass,
                   ring::Residual, ring::Legacy, ring::LegacyMass, ring::LegacyResidual,
                   ring::WithJacobian<ring::Legacy>, ring::WithJacobian<ring::Mass>) {
  check_every_choice<HostSpace, M>(taut::Differentiable<M>);
  Fixture<HostSpace> small(ring_of<M>(10), {});
  CHECK(small.ring_error(taut::Implicit<M>, 0.5, 0.1) < (taut::Differentiable<M> ? 1e-12 : 1e-5));
}

TEST_CASE("a tiny gamma does not hide algebraic rows") { check_tiny_gamma<HostSpace>(); }
TEST_CASE("strong diffusion does not hide the error") { check_strong_diffusion<HostSpace>(); }
TEST_CASE("a stalled iteration fails, unless taut may try something stronger") {
  check_stalling<HostSpace>();
}
TEST_CASE("a copy is independent, and gives the same bits") { check_copies<HostSpace>(); }

TEST_CASE_TEMPLATE("a model's own preconditioner is used", M, ring::PreconditionedRows, ring::Prepared) {
  check_own_preconditioner<HostSpace, M>();
}

TEST_CASE("small dense systems of every size are solved, with pivoting") {
  for (int size = 1; size < 35; ++size) {
    Fixture<HostSpace> system(ring_of<ring::Mass>(size), {taut::LinearSolver::dense}, -0.3);
    CHECK(system.ring_error(true, 0, 2) < 1e-11);
  }
}

TEST_CASE("Chebyshev's iteration is refused where it cannot work") {
  using Host = Fixture<HostSpace>;
  constexpr auto chebyshev = taut::LinearSolver::chebyshev;
  CHECK_THROWS_AS(Host(ring_of<ring::Mass>(50), {chebyshev}), taut::InputError);
  CHECK_THROWS_AS(Host(ring_of<ring::Legacy>(50), {chebyshev}), taut::InputError);
  CHECK_THROWS_AS(Host(ring_of<ring::Rows>(50), {chebyshev, taut::Preconditioner::ilu}), taut::InputError);
  CHECK_THROWS_AS(Host(ring_of<ring::Rows>(50), {.solver = chebyshev, .products = taut::Products::assembled}),
                  taut::InputError);
}
