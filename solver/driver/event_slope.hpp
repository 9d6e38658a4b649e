// The slope of the solution as it meets an event, which tells how the event's time moves with the parameters.
#pragma once

#include <taut/solver/driver/step_control.hpp>

TAUT_SHARED_BEGIN
namespace taut {

/// Equations whose state may hold derivatives too, as those of `TangentEquations` do.
template <class E>
concept MayHaveTangents = requires(const E& equations) { equations.has_tangents(); };

/// A part of the step h that takes f clear of an event at t, and is too little to matter otherwise. `change`
/// is the norm of h y'.
template <class Real>
TAUT_INLINE Real clearance(Real t, Real h, Real change) {
  const Real rounding = 256 * epsilon<Real> * (1 + std::abs(t / h));
  return std::min(Real(1e-3) / change, Real(1e-4)) + std::min(rounding, Real(0.5));
}

/// Leaves y' just before theta in `work.yp`, and overwrites the rest of `work` and the Newton system.
///
/// f would be far off in a stiff component, and the interpolant's slope where f jumps at the event. One
/// Newton step from the second towards the first takes the better of each.
template <class Sys, class Stepper, class Real>
TAUT_INLINE void slope_before_event(Sys& system, const Stepper& stepper, const Clock<Real>& clock, Real theta,
                                    Real h, Workspace<Sys>& work) {
  Real* y = work.y.data();
  Real* yp = work.yp.data();
  Real* change = work.spare.data();
  stepper.interpolate(system, theta, y, yp, 1);
  theta -= clearance(clock.at(theta * h), h, system.norm(yp));

  const Real t = clock.at(theta * h);
  const Real gamma = Real(0.3) * h;
  stepper.interpolate(system, theta, y, yp, 1 / h);
  bool solved = true;
  if constexpr (Stepper::implicit) {
    system.linearize(t, y, yp);
    solved = system.factor(gamma);
  }
  system.defect(t, y, yp, 1, change);
  if constexpr (Stepper::implicit) solved = solved && system.solve(change, Real(0.01) / std::abs(h));
  if (solved && system.finite(change)) system.space().for_each(pass::Combine<Real>{1, yp, 1, change, yp});
}

}  // namespace taut
TAUT_SHARED_END
