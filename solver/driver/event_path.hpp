// The last step, as the event watch sees it.
#pragma once

#include <taut/solver/driver/event_passes.hpp>
#include <taut/solver/driver/step_control.hpp>

TAUT_SHARED_BEGIN
namespace taut {

template <class Sys, class Stepper>
struct EventPath {
  using Real = typename Sys::Real;

  Sys& system;
  const Stepper& stepper;
  const Clock<Real>& clock;
  Workspace<Sys>& work;
  Real h;
  Real resolution;  ///< of theta
  Real end;         ///< of theta

  /// The event functions at theta, and their slopes by it.
  TAUT_INLINE void sample(Real theta, Real* g, Real* slope) const { sample(theta, state(theta), g, slope); }

  /// Samples the end of `piece`, which is at theta, and judges it.
  TAUT_INLINE pass::Survey<Real> survey(Real theta, const pass::SurveyPiece<Real>& piece) const {
    const State at = state(theta);
    auto found = pass::Survey<Real>::none();
    if constexpr (requires { system.equations.survey_events(h, h, at.y, at.slope, piece, &found); }) {
      if (system.equations.survey_events(clock.at(theta * h), h, at.y, at.slope, piece, &found)) return found;
    }
    sample(theta, at, piece.g1, piece.slope1);
    return system.equations.event_space().reduce(found, Merge{}, piece);
  }

 private:
  struct State {
    const Real* y;
    const Real* slope;
  };

  TAUT_INLINE State state(Real theta) const {
    // A choice between arrays would take small ones out of their registers.
    if constexpr (Stepper::multistep && !StaticSpace<typename Sys::StateSpace>) {
      if (theta == 1) return {stepper.end_state(), stepper.end_slope()};
    }
    stepper.interpolate(system, theta, work.y.data(), work.yp.data(), 1);
    return {work.y.data(), work.yp.data()};
  }

  TAUT_INLINE void sample(Real theta, const State& at, Real* g, Real* slope) const {
    const Real inwards = theta < Real(0.5) ? Real(1e-6) : Real(-1e-6);
    system.equations.events(clock.at(theta * h), h, at.y, at.slope, inwards, g, slope);
  }
};

}  // namespace taut
TAUT_SHARED_END
