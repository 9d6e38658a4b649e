// The cases for ensembles with derivatives, on any device.
#pragma once

#include "models.hpp"

namespace gradients {

/// `solve(ensemble, options)` gives their sensitivities.
template <class Solve>
void check_events_in_ensemble(const Solve& solve) {
  taut::Ensemble ensemble(taut::Problem(Reset{}, {1.0}, {0.0, 1.0}, {1.0, 0.5, 1.0}), 70);
  for (std::size_t m = 0; m < ensemble.size(); ++m) ensemble.p(m, 1) = 0.4 + 0.002 * static_cast<double>(m);
  ensemble.p(5, 0) = NAN;
  ensemble.set_model(6, Reset{true});
  const taut::EnsembleSensitivities r =
      solve(ensemble, taut::Options{.save_at = {1.0}, .by = {.initial = {0}}});
  for (std::size_t m = 0; m < ensemble.size(); ++m) {
    CAPTURE(m);
    CHECK(r.ok(m) == (m != 5));
    const double level = ensemble.p(m, 1);
    if (m == 5 || m == 6) {
      CHECK(std::isnan(r.dy_dp(m, 0, 0, 1)));
      continue;
    }
    const double y = 1 / (level * std::numbers::e);
    CHECK(close(r.y(m, 0, 0), y));
    CHECK(close(r.dy_dp(m, 0, 0, 0), -y));
    CHECK(close(r.dy_dp(m, 0, 0, 1), -y / level));
    CHECK(close(r.dout_dp(m, 0, 0, 2), y));
    CHECK(close(r.dy_dy0(m, 0, 0, 0), y));
  }
  CHECK(close(r.dlast_t_dp(6, 1), -1 / ensemble.p(6, 1)));
  CHECK(close(r.dlast_y_dp(6, 0, 1), 1));
}

template <class Solve>
void check_doses_in_ensemble(const Solve& solve) {
  taut::Ensemble ensemble(taut::Problem(Dosed{}, {0.0}, {0.0, 2.0}, {2.0, 1.0, 1.0}), 3);
  ensemble.set_jumps(1, {1.0});
  ensemble.p(2, 2) = 1e-13;
  const taut::EnsembleSensitivities r = solve(ensemble, taut::Options{.save_at = {2.0}, .jumps = {0, 1, 1}});
  for (std::size_t m = 0; m < 3; ++m) {
    CAPTURE(m);
    const double left = m == 1 ? std::exp(-1) : std::exp(-2) + 2 * std::exp(-1);
    CHECK(close(r.dy_dp(m, 0, 0, 0), 1));
    CHECK(close(r.dy_dp(m, 0, 0, 2), left));
    CHECK(close(r.dintegral_dp(m, 0, 0, 2), (m == 1 ? 1 : 3) - left));
  }
}

template <class Solve>
void check_dae_in_ensemble(const Solve& solve) {
  taut::Ensemble ensemble(taut::Problem(Constrained{}, {1.0, 0.0}, {0.0, 1.0}, {2.0, 0.0}), 2);
  ensemble.p(1, 0) = 3;
  const taut::EnsembleSensitivities r = solve(ensemble, taut::Options{});
  for (std::size_t m = 0; m < 2; ++m) {
    const double p = ensemble.p(m, 0);
    CHECK(close(r.dy_dp(m, 0, 1, 0), (1 - p) * std::exp(-p)));
    CHECK(close(r.dy_dp(m, 0, 0, 1), p * std::exp(-p)));
  }
}

}  // namespace gradients
