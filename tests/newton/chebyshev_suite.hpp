// Whole solves on the rung that hands its work to Chebyshev's iteration, on the CPU or the GPU.
#pragma once

#include <taut/taut.hpp>

#include <array>
#include <complex>
#include <numbers>
#include <optional>

#include "fixture.hpp"

/// Diffusion, which grows with time, and upwind transport around a ring.
struct Drift {
  int size;
  double diffusion;
  double growth;
  double wind;

  TAUT_FN auto row(int i, auto t, auto u, auto /*p*/) const {
    const auto left = u[(i + size - 1) % size];
    return diffusion * (1 + growth * t) * (left - 2 * u[i] + u[(i + 1) % size]) + wind * (left - u[i]);
  }

  /// A solution with waves from the longest to the shortest.
  std::vector<double> exact(double t) const {
    std::vector<double> u(size, 1);
    for (int wave = 1; wave <= size / 2; wave *= 2) {
      const double angle = 2 * std::numbers::pi * wave / size;
      const std::complex<double> back = std::polar(1.0, -angle) - 1.0;
      const std::complex<double> factor =
          std::exp(2 * diffusion * (t + growth * t * t / 2) * back.real() + wind * t * back);
      for (int i = 0; i < size; ++i) u[i] += 0.1 * (factor * std::polar(1.0, angle * i)).real();
    }
    return u;
  }

  taut::Problem<Drift> problem() const { return {*this, exact(0), {0, 1}}; }
};

inline constexpr taut::LinearOptions by_chebyshev{taut::LinearSolver::chebyshev};

struct DriftRun {
  double error = 0;
  long long products = 0;
};

template <class Device>
DriftRun run_drift(const Drift& model, taut::Method method, taut::LinearSolver solver, Device device) {
  const taut::Options options{.save_at = {1}, .linear = {solver, taut::Preconditioner::none}};
  const auto s = taut::solve(model.problem(), method, options, device);
  const std::vector<double> exact = model.exact(1);
  DriftRun run{0, s.stats.linear_iterations};
  for (int i = 0; i < model.size; ++i) run.error = taut::Larger{}(run.error, std::fabs(s.y(0, i) - exact[i]));
  return run;
}

template <class Device>
void check_chebyshev_takes_diffusion(const taut::LinearOptions& linear, Device device) {
  const Drift model{512, 500, 0, 0};
  taut::Integrator integrator(model.problem(), taut::bdf, {.linear = linear}, device);
  int steps = 0;
  int taken = 0;
  for (; integrator.t() < 1; ++steps) {
    integrator.step();
    taken += integrator.stats().linear_solver == taut::LinearSolver::chebyshev ? 1 : 0;
  }
  CHECK(3 * taken > steps);
}

/// Eigenvalues far from real, and a bound that goes out of date, cost neither accuracy nor many products.
template <class Device>
void check_chebyshev_on_any_spectrum(Device device) {
  using enum taut::Method;
  std::mt19937 generator(7);
  const auto decades = [&](double low, double high) {
    return std::pow(10.0, std::uniform_real_distribution(low, high)(generator));
  };
  for (int trial = 0; trial < 24; ++trial) {
    const double diffusion = decades(0, 3);
    const double growth = decades(-1, 1.5);
    const Drift model{256, diffusion, growth, trial % 3 == 0 ? 0 : decades(0, 3)};
    const taut::Method method = std::array{bdf, esdirk4, rodas5p, radau5}[trial % 4];
    INFO("trial ", trial);
    const DriftRun run = run_drift(model, method, taut::LinearSolver::chebyshev, device);
    const DriftRun rival = run_drift(model, method, taut::LinearSolver::bicgstab, device);
    CHECK(run.error < 3e-5);
    CHECK(run.error < 1e-6 + 3 * rival.error);
    // It is chosen up to five times the products, since its own cost that much less.
    CHECK(run.products < 3 * rival.products);
  }
}

/// The products read the stepper's own state, so a copy must not read that of its original.
template <class Device>
void check_chebyshev_copies(Device device) {
  const Drift model{256, 300, 1, 10};
  std::optional original(taut::Integrator(model.problem(), taut::bdf, {.linear = by_chebyshev}, device));
  original->advance_to(0.3);
  auto copy = *original;
  original->advance_to(1);
  const std::vector<double> expected = original->y();
  original.reset();
  copy.advance_to(1);
  CHECK(copy.y() == expected);
}
