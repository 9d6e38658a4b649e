// Models whose derivatives are known in closed form.
#pragma once

#include <taut/taut.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <vector>

namespace gradients {

/// Within 100 default tolerances of a derivative whose natural size is 1 or `exact`.
inline bool close(double got, double exact, double rtol = 1e-6) {
  if (std::abs(got - exact) <= 100 * rtol * (1e-2 + std::abs(exact))) return true;
  MESSAGE("got ", got, ", which is off by ", got - exact);
  return false;
}

/// y' = -p0 y. Where y falls to p1 it is reset to p2, or the solve stops.
struct Reset {
  static constexpr int size = 1;
  static constexpr int events = 1;
  static constexpr int outputs = 1;
  bool stops = false;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const { dy[0] = -p[0] * y[0]; }
  TAUT_FN void event(auto /*t*/, auto y, auto p, auto g) const { g[0] = y[0] - p[1]; }
  TAUT_FN taut::Action on_event(int /*k*/, auto /*t*/, auto y, auto p) const {
    if (stops) return taut::stop;
    y[0] = p[2];
    return taut::resume;
  }
  TAUT_FN void output(auto t, auto y, auto /*p*/, auto out) const { out[0] = t + y[0]; }
};

/// y' = -y + p cos 10t
struct Forced {
  static constexpr int size = 1;
  TAUT_FN void rhs(auto t, auto y, auto p, auto dy) const { dy[0] = -y[0] + p[0] * cos(10 * t); }
};

inline const double forced_slope = (std::cos(30) + 10 * std::sin(30) - std::exp(-3)) / 101;

/// (1 + q) x' = -z, 0 = z - p x. A jump adds 1 to x.
struct Constrained {
  static constexpr int size = 2;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    dy[0] = -y[1];
    dy[1] = y[1] - p[0] * y[0];
  }
  TAUT_FN void mass(auto /*t*/, auto v, auto p, auto out) const {
    out[0] = (1 + p[1]) * v[0];
    out[1] = 0;
  }
  TAUT_FN void on_jump(int /*k*/, auto /*t*/, auto y, auto /*p*/) const { y[0] += y[1]; }
};

/// (1 + q t) x' = -z and 0 = tanh(z - p x), as a residual whose rows are mixed.
struct Residual {
  static constexpr int size = 2;
  TAUT_FN void residual(auto t, auto y, auto yp, auto p, auto out) const {
    out[0] = (1 + p[1] * t) * yp[0] + y[1];
    out[1] = 2 * out[0] + tanh(y[1] - p[0] * y[0]);
  }
};

/// y' = p0 - p1 y, from its steady state. Each jump adds p2, and the jump with index 3 doubles p1.
struct Dosed {
  static constexpr int size = 1;
  static constexpr int integrals = 1;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const { dy[0] = p[0] - p[1] * y[0]; }
  TAUT_FN void initial(auto p, auto y) const { y[0] = p[0] / p[1]; }
  TAUT_FN void on_jump(int k, auto /*t*/, auto y, auto p) const {
    y[0] += p[2];
    if (k == 3) p[1] *= 2;
  }
  TAUT_FN void integrand(auto /*t*/, auto y, auto p, auto q) const { q[0] = p[1] * y[0]; }
};

/// Diffusion along a rod, with a rate of second-order decay in each cell. The last parameter is the
/// diffusion.
struct Rod {
  int size;
  TAUT_FN auto row(int i, auto /*t*/, auto u, auto p) const {
    const auto left = u[i > 0 ? i - 1 : i];
    const auto right = u[i + 1 < size ? i + 1 : i];
    return p[size] * size * size * (left - 2 * u[i] + right) - p[i] * u[i] * u[i];
  }
};

inline taut::Problem<Rod> rod(int size) {
  std::vector<double> u;
  std::vector<double> p;
  for (int i = 0; i < size; ++i) {
    const double x = (i + 0.5) / size;
    u.push_back(1 + 0.5 * std::cos(std::numbers::pi * x));
    p.push_back(1 + 3 * x * x);
  }
  p.push_back(0.05);
  return {Rod{size}, u, {0.0, 1.0}, p};
}

/// The derivative of `value(problem)` by the number that `variable` points to, by central differences.
template <class M, class Variable, class Value>
double differenced(taut::Problem<M> problem, const Variable& variable, const Value& value) {
  double& x = variable(problem);
  const double step = 1e-4 * (std::abs(x) + 1e-2);
  x += step;
  const double above = value(problem);
  x -= 2 * step;
  return (above - value(problem)) / (2 * step);
}

}  // namespace gradients
