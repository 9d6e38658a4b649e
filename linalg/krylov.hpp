// What GMRES and BiCGStab share: the operator, the norm, and when to stop.
#pragma once

#include <taut/linalg/projector.hpp>
#include <taut/linalg/space.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>

namespace taut {

/// `a(v, projector)` stores A v and returns its projections, as `project` does.
/// To precondition, pass the preconditioned operator and right-hand side.
template <class A>
concept LinearOperator = requires(A& a, const double* v, const Projector& projector) {
  { a(v, projector) } -> std::same_as<Projections>;
};

/// The parts of the norm max(RMS, max / 4), in which many quiet components cannot hide an active one.
struct Magnitude {
  double squares = 0;
  double largest_square = 0;

  TAUT_FN static Magnitude of(double weighted) { return {weighted * weighted, weighted * weighted}; }
  /// NaN travels in `squares`.
  TAUT_FN static Magnitude merge(const Magnitude& a, const Magnitude& b) {
    return {a.squares + b.squares, a.largest_square < b.largest_square ? b.largest_square : a.largest_square};
  }
  double norm(long long size) const {
    return std::sqrt(std::max(squares / static_cast<double>(size), largest_square / 16));
  }
};

/// The magnitudes of a residual and of its solution.
struct Progress {
  Magnitude residual;
  Magnitude solution;

  TAUT_FN static Progress merge(const Progress& a, const Progress& b) {
    return {Magnitude::merge(a.residual, b.residual), Magnitude::merge(a.solution, b.solution)};
  }
};

/// A solve is done when its error, in the weighted norm, is below `absolute` or `relative` times the
/// solution.
struct KrylovGoal {
  const double* weight;
  double absolute;
  double relative = 0;
  double amplification = 1;  ///< by how much the error may exceed the residual: the norm of the inverse
  int max_products = 500;

  /// The residual to reach, given the norms of b and of x so far. Their ratio bounds the inverse from below.
  double residual(double b, double x) const {
    // Below the rounding of b's largest components, the small ones still gain.
    constexpr double least = 1e-18;
    return std::max(std::max(absolute, relative * x) / std::max(amplification, x / b), least * b);
  }
};

struct KrylovResult {
  enum Outcome { converged, stalled, not_finite };
  Outcome outcome;
  int products;
  double growth = 0;  ///< the norm of x over that of b
  double b_norm = 0;
  double x_norm = -1;  ///< negative unless the final x was measured
};

}  // namespace taut
