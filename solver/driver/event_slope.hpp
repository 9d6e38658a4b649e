// The slope of the solution as it meets an event, which tells how the event's time moves with the parameters.
#pragma once

#include <taut/solver/driver/step_control.hpp>

TAUT_SHARED_BEGIN
namespace taut {

/// Equations whose state may hold derivatives too, as those of `TangentEquations` do.
template <class E>
concept MayHaveTangents = requires(const E& equations) { equations.has_tangents(); };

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
  // Far enough back for f to be on the near side, and too little to matter otherwise.
  const Real rounding = 256 * epsilon<Real> * (1 + std::abs(clock.at(theta * h) / h));
  theta -= std::min(Real(1e-3) / system.norm(yp), Real(1e-4)) + std::min(rounding, Real(0.5));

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
