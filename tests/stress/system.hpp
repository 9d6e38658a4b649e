// A stiff system made of data, in each form that a model can take.
//
// Its equations are written in modes u of order one, on which they contract: no error grows, so the
// tolerance is a fair demand. The solver sees y = D Q u, for a scaling D and rotations Q.
#pragma once

#include <taut/solver/model/table.hpp>
#include <taut/taut.hpp>

#include <span>

namespace stress {

enum class Kind {
  forced,    ///< nonlinear, coupled modes, forced so that they follow a chosen path
  relaxing,  ///< autonomous: cubic decays and spirals
  network,   ///< linear kinetics that conserve their total
};

struct Mode {
  double scale = 1;      ///< of the component of y
  double row_scale = 1;  ///< of the equation, in an implicit form
  double inertia = 1;    ///< zero for an algebraic mode
  double rate = 1;
  double cubic = 0;
  int partner = 0;
  double coupling = 0;  ///< to the partner
  double centre = 0;
  double transient = 0;
  double wave = 0;
  double frequency = 0;
  double phase = 0;

  /// The path of a forced mode, and its slope.
  TAUT_FN auto path(auto s) const {
    return centre + wave * sin(frequency * s + phase) + transient * exp(-rate * s);
  }
  TAUT_FN auto path_slope(auto s) const {
    return wave * frequency * cos(frequency * s + phase) - transient * rate * exp(-rate * s);
  }
};

struct Rotation {
  int i;
  int j;
  double cosine;
  double sine;
};

struct Reaction {
  int from;
  int to;
  double forward;
  double backward;
};

struct System {
  Kind kind;
  double t0;
  double span;  ///< negative for a solve backwards
  taut::Table<Mode> modes;
  taut::Table<Rotation> rotations;
  taut::Table<Reaction> reactions;

  /// Turns modes into components of y, or into the rows of an implicit form.
  TAUT_FN void from_modes(auto& v, bool rows) const {
    for (const Rotation& r : rotations) rotate(v, r, r.sine);
    for (int i = 0; i < modes.size(); ++i) v[i] *= rows ? modes[i].row_scale : modes[i].scale;
  }

  TAUT_FN void to_modes(const auto& y, auto& u) const {
    for (int i = 0; i < modes.size(); ++i) u[i] = y[i] * (1 / modes[i].scale);
    for (int k = rotations.size() - 1; k >= 0; --k) rotate(u, rotations[k], -rotations[k].sine);
  }

  /// f, or only its terms with a rate above `slowest`. `work` holds two vectors.
  template <class T>
  TAUT_FN void evaluate(T t, const auto& y, auto& f, auto& work, bool implicit, double slowest = 0) const {
    to_modes(y, work);
    const T s = (t - t0) * (1 / span);
    if (kind == Kind::forced) force(s, work, f, slowest);
    if (kind == Kind::relaxing) relax(work, f, slowest);
    if (kind == Kind::network) react(work, f, slowest);
    for (int i = 0; i < modes.size(); ++i) f[i] *= (modes[i].inertia > 0 ? modes[i].inertia : 1) / span;
    from_modes(f, implicit);
  }

  TAUT_FN void multiply_mass(const auto& v, auto& out) const {
    to_modes(v, out);
    for (int i = 0; i < modes.size(); ++i) out[i] *= modes[i].inertia;
    from_modes(out, true);
  }

 private:
  TAUT_FN static void rotate(auto& v, const Rotation& r, double sine) {
    const auto first = v[r.i];
    v[r.i] = r.cosine * first - sine * v[r.j];
    v[r.j] = sine * first + r.cosine * v[r.j];
  }

  /// Each row of the Jacobian is dominated by its diagonal.
  TAUT_FN void force(auto s, auto& u, auto& f, double slowest) const {
    const int n = modes.size();
    for (int i = 0; i < n; ++i) u[n + i] = modes[i].path(s);
    for (int i = 0; i < n; ++i) {
      const Mode& m = modes[i];
      const auto pull = [&](int at) {
        const auto own = u[at + i];
        const auto other = u[at + m.partner];
        return own + m.cubic * own * own * own + m.coupling * (m.cubic > 0 ? sin(other) : other);
      };
      f[i] = m.rate * (pull(n) - pull(0));
      if (m.inertia > 0) f[i] += m.path_slope(s);
      if (m.rate < slowest) f[i] = 0;
    }
  }

  TAUT_FN void relax(const auto& u, auto& f, double slowest) const {
    for (int i = 0; i < modes.size(); ++i) {
      const Mode& m = modes[i];
      const auto own = u[i] - m.centre;
      const auto other = u[m.partner] - modes[m.partner].centre;
      const auto square = m.partner == i ? own * own : own * own + other * other;
      f[i] = (m.rate < slowest ? 0 : m.rate) * (m.coupling * other - (1 + m.cubic * square) * own);
    }
  }

  TAUT_FN void react(const auto& u, auto& f, double slowest) const {
    for (int i = 0; i < modes.size(); ++i) f[i] = 0;
    for (const Reaction& r : reactions) {
      if (r.forward + r.backward < slowest) continue;
      const auto flux = r.forward * u[r.from] - r.backward * u[r.to];
      f[r.from] -= flux;
      f[r.to] += flux;
    }
    if (modes[0].inertia > 0) return;
    f[0] = 1;
    for (int i = 0; i < modes.size(); ++i) f[0] -= u[i];
  }
};

struct RunTimeSize {
  int size;
  int scratch = 2 * size;
};

template <int N>
struct FixedSize {
  static constexpr int size = N;
  static constexpr int scratch = 2 * N;
  FixedSize(int /*size*/) {}
};

template <class Size>
struct Ode : Size {
  System system;
  TAUT_FN void rhs(auto t, auto y, auto /*p*/, auto dy, auto work) const {
    system.evaluate(t, y, dy, work, false);
  }
};

struct SplitOde : Ode<RunTimeSize> {
  TAUT_FN void stiff(auto t, auto y, auto /*p*/, auto dy, auto work) const {
    system.evaluate(t, y, dy, work, false, 10);
  }
};

/// Its Jacobian comes from finite differences.
struct LegacyOde : RunTimeSize {
  System system;
  void rhs(double t, std::span<const double> y, std::span<const double> /*p*/, std::span<double> dy,
           std::span<double> work) const {
    system.evaluate(t, y, dy, work, false);
  }
};

template <class Size>
struct WithMass : Size {
  System system;
  TAUT_FN void rhs(auto t, auto y, auto /*p*/, auto f, auto work) const {
    system.evaluate(t, y, f, work, true);
  }
  TAUT_FN void mass(auto /*t*/, auto v, auto /*p*/, auto out) const { system.multiply_mass(v, out); }
};

struct Residual : RunTimeSize {
  System system;
  TAUT_FN void residual(auto t, auto y, auto yp, auto /*p*/, auto r, auto work) const {
    system.evaluate(t, y, r, work, true);
    system.multiply_mass(yp, work);
    for (int i = 0; i < size; ++i) r[i] = work[i] - r[i];
  }
};

}  // namespace stress
