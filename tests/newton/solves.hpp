// Whole solves with each linear solver, on the CPU or the GPU.
#pragma once

#include <taut/taut.hpp>

#include <numbers>

#include "suite.hpp"

/// u_t = laplacian(u) on the unit square, zero on its edge.
struct Heat {
  int points;
  int size = points * points;

  TAUT_FN auto row(int i, auto /*t*/, auto u, auto /*p*/) const {
    const int x = i % points;
    const int y = i / points;
    auto sum = -4 * u[i];
    if (x > 0) sum += u[i - 1];
    if (x < points - 1) sum += u[i + 1];
    if (y > 0) sum += u[i - points];
    if (y < points - 1) sum += u[i + points];
    return (points + 1) * (points + 1) * sum;
  }

  double wave(int mode, int i) const { return std::sin(std::numbers::pi * mode * (i + 1) / (points + 1)); }

  /// The exact solution on the grid, from a start that is the product of one profile along each side.
  std::vector<double> evolve(const std::vector<double>& profile, double t) const {
    std::vector<double> line(points);
    for (int mode = 1; mode <= points; ++mode) {
      double amplitude = 0;
      for (int i = 0; i < points; ++i) amplitude += 2 * profile[i] * wave(mode, i) / (points + 1);
      const double rate =
          std::pow(2 * (points + 1) * std::sin(std::numbers::pi * mode / (2 * (points + 1))), 2);
      for (int i = 0; i < points; ++i) line[i] += amplitude * std::exp(-rate * t) * wave(mode, i);
    }
    std::vector<double> u(size);
    for (int i = 0; i < size; ++i) u[i] = line[i % points] * line[i / points];
    return u;
  }

  /// The sum of the modes (1, 1) and (7, 7).
  std::vector<double> two_modes(double t) const {
    std::vector<double> u(size);
    for (const int mode : {1, 7}) {
      std::vector<double> profile(points);
      for (int i = 0; i < points; ++i) profile[i] = wave(mode, i);
      const std::vector<double> part = evolve(profile, t);
      for (int i = 0; i < size; ++i) u[i] += part[i];
    }
    return u;
  }

  /// From u = 1, which holds every odd mode.
  std::vector<double> many_modes(double t) const { return evolve(std::vector<double>(points, 1), t); }
};

/// Heat on the left half, and on the right a copy of it that diffuses at once: 0 = laplacian(v - u).
struct HeatDae {
  Heat heat;
  int size = 2 * heat.size;

  TAUT_FN auto row(int i, auto t, auto u, auto p) const {
    const int n = heat.size;
    if (i < n) return heat.row(i, t, u, p);
    return heat.row(i - n, t, Shifted<decltype(u)>{u, n}, p) - heat.row(i - n, t, u, p);
  }
  TAUT_FN auto mass_row(int i, auto /*t*/, auto v, auto /*p*/) const {
    return (i < heat.size ? 1.0 : 0.0) * v[i];
  }

  template <class Y>
  struct Shifted {
    Y y;
    int by;
    TAUT_FN auto operator[](int i) const { return y[i + by]; }
  };
};

template <class M, class Device>
double final_error(const M& model, const std::vector<double>& start, const std::vector<double>& end,
                   const taut::LinearOptions& linear, Device device) {
  const auto s = taut::solve(taut::Problem(model, start, {0, 0.05}), taut::bdf,
                             {.save_at = {0.05}, .linear = linear}, device);
  // Chebyshev's iteration takes turns with BiCGStab.
  if (linear.solver != taut::LinearSolver::automatic && linear.solver != taut::LinearSolver::chebyshev)
    CHECK(s.stats.linear_solver == linear.solver);
  double error = 0;
  for (int i = 0; i < model.size; ++i)
    error = taut::Larger{}(error, std::fabs(s.y(0, i) - end[i % end.size()]));
  return error;
}

template <class Device>
void check_solves_with_every_choice(Device device, bool on_device) {
  const Heat heat{6};
  std::vector<double> guess = heat.many_modes(0);
  guess.resize(2 * guess.size());
  for (const taut::LinearOptions& linear : choices(on_device)) {
    INFO("solver ", static_cast<int>(linear.solver), ", preconditioner ",
         static_cast<int>(linear.preconditioner), ", products ", static_cast<int>(linear.products));
    CHECK(final_error(heat, heat.many_modes(0), heat.many_modes(0.05), linear, device) < 1e-5);
    CHECK(final_error(HeatDae{heat}, guess, heat.many_modes(0.05), linear, device) < 1e-5);
  }
}
