#pragma once

#include <taut/solver/methods/stepper.hpp>

TAUT_SHARED_BEGIN
namespace taut {
namespace pass {

template <class Real>
struct WeightedMagnitude {
  const Real* x;
  const Real* weight;
  TAUT_INLINE Real operator()(int i) const { return std::abs(x[i]) * weight[i]; }
};

}  // namespace pass

/// The size of a first step for a method of this order, after Hairer, Norsett & Wanner, Solving ODEs I, II.4,
/// but free of any unit of time. `span` is the whole interval and `room` what is left of this segment,
/// signed. It overwrites y, yp and `work`.
template <class Sys, class Real>
TAUT_INLINE Real first_step(Sys& system, const Clock<Real>& clock, int order, Real span, Real room, Real* y,
                            Real* yp, Real* work) {
  const auto largest = [&](const Real* x) {
    return system.space().reduce(Real(0), Larger{}, pass::WeightedMagnitude<Real>{x, system.weight.data()});
  };
  // An odd fraction, so that a forcing with a round period is not sampled at its zeros.
  Real probe = std::min(Real(0.00313) * std::abs(span), std::abs(room));
  const Real speed = largest(yp);
  if (speed > 0) probe = std::min(probe, std::max(Real(0.01) * largest(y), Real(1)) / speed);
  if (system.equations.implicit()) return order == 1 ? Real(0.03) * probe : Real(0.3) * probe;

  const Real h = room < 0 ? -probe : probe;
  system.space().for_each(pass::Scale<Real>{h, yp, yp});
  system.space().for_each(pass::Combine<Real>{1, y, 1, yp, y});
  system.defect(clock.at(h), y, yp, h, work);
  const Real bend = largest(work);  // probe^2 y''
  if (!is_finite(bend)) return Real(0.01) * probe;

  const Real longest = std::min(1000 * probe, Real(0.0917) * std::abs(span));
  if (bend == 0) return longest;
  const Real euler = Real(0.7) * probe / std::sqrt(bend);
  const Real time_scale = std::max(speed * probe * (probe / bend), euler);
  const Real step =
      euler * rough_power(time_scale / euler, static_cast<float>(order - 1) / static_cast<float>(order + 1));
  return step < longest ? step : longest;
}

}  // namespace taut
TAUT_SHARED_END
