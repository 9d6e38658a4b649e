#pragma once

#include <taut/linalg/krylov.hpp>
#include <taut/solver/newton/linearization.hpp>

namespace taut::newton {

/// What a stage factors.
template <Space S>
struct NewtonMatrix {
  Linearization<S>& model;
  double gamma;
  const CsrMatrix<double, S>* assembled;  ///< null unless the stage asked for it
};

/// One way to solve with M - gamma J.
template <Space S>
class Stage {
 public:
  virtual ~Stage() = default;
  virtual std::unique_ptr<Stage> clone() const = 0;

  /// The model has moved to a new point.
  virtual void moved() {}
  virtual bool needs_assembled(double gamma) const = 0;
  virtual bool factor(const NewtonMatrix<S>& matrix, Stats& stats) = 0;
  /// Leaves b as it was, unless it converges.
  virtual KrylovResult solve(const NewtonMatrix<S>& matrix, double* b, const Accuracy<double>& accuracy,
                             Stats& stats) = 0;
  /// Drops what was kept from an earlier matrix, and tells whether there was any.
  virtual bool expire() { return false; }
};

inline constexpr KrylovResult solved_directly{KrylovResult::converged, 0};

}  // namespace taut::newton
