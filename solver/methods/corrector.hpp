// The simplified Newton iteration of every implicit method, and its economy of Jacobians and factorizations.
#pragma once

#include <taut/solver/methods/stepper.hpp>

TAUT_SHARED_BEGIN
namespace taut {
namespace pass {

/// Applies Newton's change, and leaves the previous iterate in its place.
template <class Real>
struct Correct {
  static constexpr bool elementwise = true;
  Real scale;
  Real* delta;
  Real* y;
  Real* z;
  TAUT_INLINE Real operator()(int i) const {
    const Real change = scale * delta[i];
    const Real previous = y[i];
    delta[i] = previous;
    y[i] = previous + change;
    z[i] += change;
    return change;
  }
};

}  // namespace pass

template <class Sys>
class Corrector {
  using Real = typename Sys::Real;
  /// A linear solver that has measured its solution leaves no need for a pass here.
  static constexpr bool may_owe = requires(const Sys& system) { system.newton.solution_norm(); };

 public:
  /// What one iteration returns in place of its size when a linear solve did not converge.
  static constexpr Real stalled = -1;

  /// `tolerance` bounds the error that the iteration may leave, in units of the step's tolerance.
  TAUT_INLINE Corrector(const Sys& system, double tolerance, int max_iterations)
      : work_(system.allocate()), tolerance_(static_cast<Real>(tolerance)), max_iterations_(max_iterations) {}

  /// Discards the Jacobian, its factors, and what is known of how well they served.
  TAUT_INLINE void forget() {
    stale_ = true;
    measured_rate_ = 1;
  }

  /// The gamma of the live factorization.
  TAUT_INLINE Real gamma() const { return gamma_; }
  TAUT_INLINE Real linear_tolerance() const { return Real(0.7) * tolerance_; }
  /// The size of the whole correction, if one iteration made it, and otherwise negative.
  TAUT_INLINE Real sole_change() const { return sole_change_; }
  /// Free between calls. Once `solve` is settled it holds the last iterate at which f was evaluated.
  TAUT_INLINE Real* work() { return work_.data(); }
  TAUT_INLINE void hand_over(typename Sys::Array& iterate) { take(iterate, work_); }

  /// Makes sure, once for each attempt at a step, that the factors suit `gamma` at y, with z = gamma y'.
  /// `factor_more` follows each factorization. With `exact`, the factors are of this very gamma and y.
  template <class FactorMore>
  TAUT_INLINE bool prepare(Sys& system, Real t, Real gamma, const Real* y, const Real* z, bool exact,
                           const FactorMore& factor_more) {
    const Reuse reuse = system.newton.reuse();
    const Real usual_slack = StaticSpace<typename Sys::StateSpace> ? Real(0.02) : Real(0.3);
    const Real slack = exact || reuse == Reuse::matrix ? 0 : usual_slack;
    ++age_;
    fresh_ = false;
    const bool due = stale_ || reuse == Reuse::nothing || age_ > (reuse == Reuse::factors ? 20 : 50);
    if (!due && std::abs(gamma - gamma_) <= slack * std::abs(gamma_)) return true;

    // A step far from the one that J was made for means that the solution has changed its character.
    const bool far = std::abs(gamma) > 30 * linearized_gamma_ || 30 * std::abs(gamma) < linearized_gamma_;
    if (due || reuse == Reuse::factors || far) {
      if (system.equations.fully_implicit()) system.space().for_each(pass::Scale<Real>{1 / gamma, z, work()});
      system.linearize(t, y, work(), reuse == Reuse::nothing && !exact);
      linearized_gamma_ = std::abs(gamma);
      age_ = 0;
      fresh_ = true;
      stale_ = false;
      rate_ = measured_rate_;
    }
    // Nonlinearity grows with the step, so what was measured on a much shorter one no longer holds.
    if (std::abs(gamma) > 2 * std::abs(gamma_)) rate_ = measured_rate_ = 1;
    gamma_ = gamma;
    if (system.factor(gamma) && factor_more()) return true;
    forget();
    return false;
  }

  TAUT_INLINE bool prepare(Sys& system, Real t, Real gamma, const Real* y, const Real* z) {
    return prepare(system, t, gamma, y, z, false, [] { return true; });
  }

  /// Repeats `iteration`, which returns the size of its change, until the error left is within the tolerance.
  /// `mismatch` is the rate that factors of another gamma allow at best.
  template <class Iteration>
  TAUT_INLINE Outcome iterate(Sys& system, Real mismatch, const Iteration& iteration) {
    // A remembered rate spares the second iteration. It is trusted less each time, until it is measured
    // again.
    // What Newton leaves in a constraint, no shorter step can mend, so a DAE trusts it less.
    rate_ = system.equations.implicit() ? clamped(2 * rate_, 0.01, 1) : clamped(Real(1.4) * rate_, 0.003, 1);
    Real rate = std::max(rate_, mismatch);
    Real previous = 0;
    for (int k = 0; k < max_iterations_; ++k) {
      ++system.stats.newton_iterations;
      const Real size = iteration();
      if (size == stalled) break;
      if (!is_finite(size)) return fail(system, Outcome::not_finite);
      if (k > 0) {
        rate = k == 1 ? size / previous : std::max(Real(0.3) * rate, size / previous);
        rate_ = measured_rate_ = rate;
      }
      if (size * rate <= tolerance_ * (1 - rate) || size <= tolerance_) {
        sole_change_ = k == 0 ? size : -1;
        const Reuse reuse = system.newton.reuse();
        const bool renews_early = reuse == Reuse::factors || reuse == Reuse::matrix;
        if (k > 0 && rate > Real(0.1) + mismatch && renews_early) stale_ = true;
        return Outcome::done;
      }
      if (k > 0 && rate >= Real(0.9)) break;
      previous = size;
    }
    return fail(system, Outcome::diverged);
  }

  /// Solves defect(y, z, out) = 0, where y and z = gamma y' hold a prediction and change by the same amount.
  /// A sole change may still be `owed`: call `settle`, or add it in a pass that comes anyway.
  template <class Defect>
  TAUT_INLINE Outcome solve(Sys& system, Real gamma, Real* y, Real* z, const Defect& defect) {
    // Factors of another gamma are right for slow components and off by the ratio for fast ones: share it
    // out.
    const Real scale = gamma == gamma_ ? 1 : 2 * gamma_ / (gamma + gamma_);
    owed_ = 0;
    const Outcome outcome = iterate(system, std::abs(1 - scale), [&, this]() -> Real {
      settle(system, y, z);
      defect(y, z, work());
      if (!system.solve(work(), linear_tolerance())) return stalled;
      if constexpr (may_owe) {
        if (const Real size = system.newton.solution_norm(); size >= 0) {
          owed_ = scale;
          return scale * size;
        }
      }
      return system.norm_of(pass::Correct<Real>{scale, work(), y, z});
    });
    if (sole_change_ < 0) settle(system, y, z);
    return outcome;
  }

  /// The multiple of `work` that y and z still lack.
  TAUT_INLINE Real owed() const { return may_owe ? owed_ : 0; }

  TAUT_INLINE void settle([[maybe_unused]] Sys& system, [[maybe_unused]] Real* y, [[maybe_unused]] Real* z) {
    if constexpr (may_owe) {
      if (owed_ != 0) system.space().for_each(pass::Correct<Real>{owed_, work(), y, z});
      owed_ = 0;
    }
  }

 private:
  TAUT_INLINE Outcome fail(Sys& system, Outcome cause) {
    ++system.stats.newton_failures;
    forget();
    return fresh_ || cause == Outcome::not_finite ? cause : Outcome::retry;
  }

  typename Sys::Array work_;
  Real tolerance_;
  int max_iterations_;
  Real gamma_ = 0;
  Real linearized_gamma_ = 1;
  Real rate_ = 1;
  Real measured_rate_ = 1;
  Real sole_change_ = -1;
  Real owed_ = 0;
  int age_ = 0;
  bool stale_ = true;
  bool fresh_ = false;
};

}  // namespace taut
TAUT_SHARED_END
