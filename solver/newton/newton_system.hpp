// The Newton system: what a method asks of linear algebra.
//
// For M y' = f, J is df/dy. For F(t, y, y') = 0, M is dF/dy' and J is -dF/dy. A plain ODE has M = I.
#pragma once

#include <taut/linalg/space.hpp>
#include <taut/solver/stats.hpp>

#include <concepts>
#include <memory>
#include <vector>

namespace taut {

/// Where to linearize. The arrays live on the space.
template <class Real>
struct Point {
  Real t;
  const Real* y;
  const Real* yp;      ///< read only for a fully implicit model
  const Real* weight;  ///< 1 / (atol + rtol |y|)
  /// The arrays outlast the solves, and J may follow y as it changes. Otherwise they last for the call.
  bool lasting = false;
};

/// An iterative solve is done when the error of x, in the norm of the error test, is below `absolute` or
/// below `relative` times x's own size. A direct solve ignores this.
template <class Real>
struct Accuracy {
  const Real* weight;
  Real absolute;
  Real relative = 0;
};

/// What may be kept from one step to the next.
enum class Reuse {
  factors,   ///< J costs little, or `factor` overwrites it: linearize before each factorization
  jacobian,  ///< J and its factors are both dear
  matrix,    ///< J is dear, and `factor` cheap (stored products): factor for each new gamma
  nothing,   ///< both cost next to nothing (matrix-free products): renew them for each Newton solve
};

/// `P` is the view of the parameters. `factor` and `solve` return false for a singular matrix and for an
/// iteration that did not converge.
template <class N, class Real, class M, class P>
concept NewtonSystem = requires(N& newton, const M& model, const P& p, Point<Real> at, Real gamma, Real* b,
                                Accuracy<Real> accuracy, Stats& stats) {
  newton.linearize(model, p, at, stats);
  { newton.factor(gamma, stats) } -> std::same_as<bool>;       // M - gamma J
  { newton.solve(b, accuracy, stats) } -> std::same_as<bool>;  // in place
  { newton.reuse() } -> std::same_as<Reuse>;
};

/// A Newton system of a size known at run time, which holds its own copy of the model. One indirect call
/// for a large operation costs nothing, and lets the integrators be compiled once.
template <Space S>
class ErasedNewton {
 public:
  virtual ~ErasedNewton() = default;
  virtual std::unique_ptr<ErasedNewton> clone() const = 0;

  /// `p` lives on the space, and stays valid and unchanged until the next call.
  virtual void linearize(const double* p, const Point<double>& at, Stats& stats) = 0;
  virtual bool factor(double gamma, Stats& stats) = 0;
  virtual bool solve(double* b, const Accuracy<double>& accuracy, Stats& stats) = 0;
  /// Solves for both, if it has a way that is quicker than one by one.
  virtual bool solve_two(double* /*first*/, double* /*second*/) { return false; }
  /// The norm of the last solution by its `Accuracy`'s weights, or a negative number if it was not measured.
  virtual double solution_norm() const { return -1; }
  virtual Reuse reuse() const = 0;
};

/// What is known, on the host, when a Newton system is made.
struct NewtonSetup {
  const std::vector<double>& p;
  LinearOptions options;
  bool needs_exact_jacobian;  ///< for a Rosenbrock method, which has no iteration to mend a wrong J
};

}  // namespace taut
