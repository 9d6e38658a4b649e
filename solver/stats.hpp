#pragma once

namespace taut {

/// How Newton's linear systems are solved.
enum class LinearSolver {
  automatic,
  unrolled,  ///< straight-line LU of a small system, which `automatic` picks; not for Options
  dense,     ///< LU with partial pivoting
  dense_qr,
  dense_svd,
  band,
  sparse,  ///< KLU
  gmres,
  bicgstab,
  chebyshev,  ///< in turns with BiCGStab, for an ODE by rows with no preconditioner
  none,       ///< an explicit method; not for Options
};

enum class Preconditioner { automatic, none, block_jacobi, ilu, multigrid, user };

/// Whether Krylov methods multiply by a stored sparse Jacobian, or run the model on dual numbers.
enum class Products { automatic, assembled, matrix_free };

struct LinearOptions {
  LinearSolver solver = LinearSolver::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;
  Products products = Products::automatic;
};

/// The work that a solve took.
struct Stats {
  long long steps = 0;
  long long rejected_steps = 0;  ///< for any reason
  long long rhs_calls = 0;       ///< those of finite differences included
  long long jacobians = 0;
  long long factorizations = 0;
  long long newton_iterations = 0;
  long long newton_failures = 0;
  long long linear_iterations = 0;
  LinearSolver linear_solver = LinearSolver::none;  ///< the one last used
  Preconditioner preconditioner = Preconditioner::none;

  /// Adds the work of a later solve.
  Stats& operator+=(const Stats& later) {
    steps += later.steps;
    rejected_steps += later.rejected_steps;
    rhs_calls += later.rhs_calls;
    jacobians += later.jacobians;
    factorizations += later.factorizations;
    newton_iterations += later.newton_iterations;
    newton_failures += later.newton_failures;
    linear_iterations += later.linear_iterations;
    linear_solver = later.linear_solver;
    preconditioner = later.preconditioner;
    return *this;
  }
};

}  // namespace taut
