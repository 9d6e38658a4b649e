// Sensitivities and adjoints by CVODES, with exact derivatives of a small ODE.
#pragma once

#include <peers/equations.hpp>

#include <functional>

namespace peers {

class Parametric {
 public:
  virtual ~Parametric() = default;
  virtual const Equations& equations() const = 0;
  /// out[j] = J s[j] + df/dp[j], for each parameter.
  virtual void tangents(const Equations::Point& at, const double* const* s, double* const* out) const = 0;
  /// Writes minus the product of the transpose of J, or of df/dp, with v.
  virtual void by_state(const Equations::Point& at, const double* v, double* out) const = 0;
  virtual void by_parameters(const Equations::Point& at, const double* v, double* out) const = 0;
};

template <class M, int parameters>
class ParametricOf final : public Parametric {
 public:
  const Equations& equations() const override { return equations_; }

  [[gnu::flatten]] void tangents(const Equations::Point& at, const double* const* s,
                                 double* const* out) const override {
    double entries[n * n];
    int count = 0;
    for_each_partial(M{}, at.t, at.y, p(at), [&](int, int, double value) { entries[count++] = value; });
    for (int k = 0; k < parameters; ++k) {
      double sum[n] = {};
      count = 0;
      // Only the pattern is used here, so the values compile to nothing.
      for_each_partial(M{}, at.t, at.y, p(at),
                       [&](int i, int j, double) { sum[i] += entries[count++] * s[k][j]; });
      std::copy_n(sum, n, out[k]);
    }
    for_each_partial(Swapped{at.y}, at.t, at.p, {}, [&](int i, int j, double value) { out[j][i] += value; });
  }

  void by_state(const Equations::Point& at, const double* v, double* __restrict out) const override {
    std::fill_n(out, n, 0);
    for_each_partial(M{}, at.t, at.y, p(at), [&](int i, int j, double value) { out[j] -= value * v[i]; });
  }

  void by_parameters(const Equations::Point& at, const double* v, double* __restrict out) const override {
    std::fill_n(out, parameters, 0);
    for_each_partial(Swapped{at.y}, at.t, at.p, {},
                     [&](int i, int j, double value) { out[j] -= value * v[i]; });
  }

 private:
  static constexpr int n = M::size;
  static_assert(n <= parameters);

  /// f as a function of p.
  struct Swapped {
    static constexpr int size = parameters;
    const double* y;
    void rhs(Dual t, auto rates, auto /*none*/, taut::View<Dual> dy) const {
      M{}.rhs(t, taut::ad::constants<Dual>(Numbers(y, n)), rates, dy);
    }
  };

  static Numbers p(const Equations::Point& at) { return {at.p, parameters}; }

  SmallEquations<M> equations_{M{}, parameters};
};

enum class Corrector { simultaneous, staggered };

/// Each row holds y, and then its derivatives by each parameter in turn. All are under error control.
Trajectory cvodes_sensitivities(const Parametric& model, const Task& task, Corrector corrector);

/// Writes J s + df/dp, for a model with one parameter.
using RateTangent = std::function<void(const Equations::Point& at, const double* s, double* out)>;

/// dy/dp at the last saved time, under error control, with any linear solver. Empty if the solve fails.
std::vector<double> cvodes_by_rate(const Equations& equations, const RateTangent& tangent, const Task& task,
                                   const Setup& setup);

enum class Interpolation { hermite, polynomial };

/// One row: the integral of a component up to the last saved time, and its gradient by p and then by y0.
/// CVODES allocates room for `held_steps` at the start, and solves forwards twice if it takes more.
Trajectory cvodes_adjoint(const Parametric& model, const Task& task, int component,
                          Interpolation interpolation, long long held_steps);

}  // namespace peers
