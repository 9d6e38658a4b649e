// What must hold of a Newton system on any space.
#pragma once

#include <taut/linalg/error.hpp>

#include "fixture.hpp"

template <class M>
M ring_of(int size) {
  M model{};
  model.size = size;
  return model;
}

/// Every combination of options that the space supports.
inline std::vector<taut::LinearOptions> choices(bool on_device) {
  using enum taut::LinearSolver;
  using taut::Preconditioner, taut::Products;
  std::vector<taut::LinearOptions> all{{automatic}, {dense}, {dense_qr}, {dense_svd}};
  if (!on_device) all.insert(all.end(), {{band}, {sparse}});
  for (const auto solver : {gmres, bicgstab}) {
    for (const auto preconditioner :
         {Preconditioner::automatic, Preconditioner::none, Preconditioner::block_jacobi, Preconditioner::ilu,
          Preconditioner::multigrid}) {
      if (on_device && preconditioner == Preconditioner::ilu) continue;
      for (const auto products : {Products::assembled, Products::matrix_free})
        all.push_back({solver, preconditioner, products});
    }
  }
  return all;
}

template <class S, class M>
void check_every_choice(bool exact) {
  for (const taut::LinearOptions& options : choices(taut::newton::Streamed<S>)) {
    INFO("solver ", static_cast<int>(options.solver), ", preconditioner ",
         static_cast<int>(options.preconditioner), ", products ", static_cast<int>(options.products));
    Fixture<S> system(ring_of<M>(75), options);
    const double allowed = exact ? 3e-9 : 2e-5;
    CHECK(system.ring_error(taut::Implicit<M>, 0.5, 0.1) < allowed);
    CHECK(system.ring_error(taut::Implicit<M>, 0.7, 0.12) < allowed);
    CHECK(system.ring_error(taut::Implicit<M>, 0.9, 3) < allowed);
    if (options.solver != taut::LinearSolver::automatic) CHECK(system.stats.linear_solver == options.solver);
    if (options.preconditioner != taut::Preconditioner::automatic) {
      CHECK(system.stats.preconditioner == options.preconditioner);
    }
    if (options.products != taut::Products::matrix_free || taut::Differentiable<M>) {
      CHECK((system.stats.rhs_calls == 0) == (taut::Differentiable<M> || taut::newton::OwnJacobian<M>));
    }
  }
}

/// As when a DAE is initialized: the algebraic rows are ten million times smaller than the others.
template <class S>
void check_tiny_gamma() {
  for (const int size : {9, 300, 6000}) {
    INFO("size ", size);
    Fixture<S> system(ring_of<ring::Mass>(size), {});
    CHECK(system.ring_error(true, 0, 1e-9, 0, 1e-8) < 1e-7);
  }
}

/// Diffusion strong enough that a small residual, once scaled by the diagonal, says little of the error.
template <class S>
void check_strong_diffusion() {
  using taut::Preconditioner;
  for (const auto preconditioner : {Preconditioner::automatic, Preconditioner::none,
                                    Preconditioner::block_jacobi, Preconditioner::multigrid}) {
    INFO("preconditioner ", static_cast<int>(preconditioner));
    Fixture<S> system(ring_of<ring::Rows>(5000), {.preconditioner = preconditioner}, 3e3);
    CHECK(system.ring_error(false, 0, 1, 1e4) < 4 * 1e4 * 1e-6);
  }
}

template <class S>
void check_stalling() {
  Fixture<S> fixed(ring_of<ring::Rows>(5000), {.preconditioner = taut::Preconditioner::none}, 1e9);
  fixed.linearize(0, random_vector(5000, 2));
  REQUIRE(fixed.newton->factor(1, fixed.stats));
  CHECK(fixed.solve(random_vector(5000, 3)).empty());

  Fixture<S> open(ring_of<ring::Rows>(5000), {}, 1e9);
  CHECK(open.ring_error(false, 0, 1, 1) < 4e-6);
  const taut::LinearSolver last = open.stats.linear_solver;
  CHECK(((last != taut::LinearSolver::bicgstab && last != taut::LinearSolver::chebyshev) ||
         open.stats.preconditioner != taut::Preconditioner::none));
}

template <class S>
void check_copies() {
  const int size = 40;
  const std::vector<double> b = random_vector(size, 4);
  for (const taut::LinearOptions& options : choices(taut::newton::Streamed<S>)) {
    Fixture<S> system(ring_of<ring::Mass>(size), options);
    system.ring_error(true, 0.5, 0.1);
    auto copy = system.newton->clone();
    const std::vector<double> expected = system.solve(b);
    system.ring_error(true, 5, 7);
    system.newton = std::move(copy);
    REQUIRE(!expected.empty());
    CHECK(system.solve(b) == expected);
  }
}

template <class S, class M>
void check_own_preconditioner() {
  Fixture<S> system(ring_of<M>(20), {});
  CHECK(system.ring_error(false, 0.5, 0.1) < (taut::Differentiable<M> ? 3e-9 : 2e-5));
  CHECK(system.stats.preconditioner == taut::Preconditioner::user);
  CHECK(system.stats.jacobians == 0);

  // With no diffusion the diagonal is nearly the matrix.
  Fixture<S> with(ring_of<M>(500), {}, 0);
  Fixture<S> without(ring_of<M>(500),
                     {.solver = taut::LinearSolver::gmres, .preconditioner = taut::Preconditioner::none}, 0);
  with.ring_error(false, 50, 10, 1);
  without.ring_error(false, 50, 10, 1);
  CHECK(2 * with.stats.linear_iterations < without.stats.linear_iterations);
}
