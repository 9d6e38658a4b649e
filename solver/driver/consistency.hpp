// Consistent values for a DAE, from nothing but its Newton system.
//
// For an index-1 system and a tiny gamma, P = inverse(M - gamma J) M is nearly a projector along the null
// space of M. So a Newton step u of implicit Euler splits into u - P u, which moves the algebraic part of y
// and leaves M y alone, and P u, which corrects gamma y'. For a higher index P is no projector, which is how
// that is told.
#pragma once

#include <taut/solver/methods/stepper.hpp>
#include <taut/solver/newton/probe.hpp>
#include <taut/solver/status.hpp>

TAUT_SHARED_BEGIN
namespace taut {
namespace pass {

template <class Real>
struct MassShape {
  Real rate;  ///< the fastest among the rows that hold a derivative
  int off_diagonal;
  TAUT_FN static MassShape merge(const MassShape& a, const MassShape& b) {
    return {a.rate < b.rate ? b.rate : a.rate, a.off_diagonal | b.off_diagonal};
  }
};

/// Compares M v with J v, and with M w for another direction w.
template <class Real>
struct SurveyMass {
  Probe<Real> v;
  Probe<Real> w;
  const Real* mass_v;
  const Real* mass_w;
  const Real* defect;
  const Real* moved_defect;
  TAUT_INLINE MassShape<Real> operator()(int i) const {
    const Real by_v = mass_v[i] / v(i);
    const Real by_w = mass_w[i] / w(i);
    const Real rate = std::abs((moved_defect[i] - defect[i]) / mass_v[i]);
    return {is_finite(rate) ? rate : 0, std::abs(by_v - by_w) > 64 * epsilon<Real> * std::abs(by_v) ? 1 : 0};
  }
};

/// Turns u into its algebraic part. With `diagonal`, M v for a diagonal M, the rest is exactly zero.
template <class Real>
struct AlgebraicPart {
  const Real* projected;
  const Real* diagonal;
  bool exact;
  Real* u;
  TAUT_FN Real operator()(int i) const { return u[i] = exact && diagonal[i] != 0 ? 0 : u[i] - projected[i]; }
};

/// A move, of a tenth of their size or more, of the components whose rows of M are zero.
template <class Real>
struct Nudge {
  const Real* y;
  const Real* mass_v;
  long long salt;
  TAUT_INLINE Real operator()(int i) const {
    return mass_v[i] != 0 ? 0
                          : std::abs(scattered<Real>(salt + i)) * (y[i] == 0 ? Real(0.1) : Real(0.1) * y[i]);
  }
};

}  // namespace pass

template <class Sys>
class Consistency {
  using Real = typename Sys::Real;
  using Array = typename Sys::Array;

 public:
  TAUT_INLINE explicit Consistency(const Sys& system) {
    if (system.equations.implicit()) allocate_all(system, work_);
  }

  /// Changes the algebraic part of y, and the guess yp, to satisfy the equations at t. `nearby` is a time a
  /// little later and `span` the length of the interval. Returns `running` on success.
  TAUT_INLINE Status restore(Sys& system, Real t, Real nearby, Real span, Real* y, Real* yp) {
    Status status = Status::running;
    for (int round = 0; round < 3; ++round) {
      // A guess often sits where the constraints are flat, as z = 0 does for z^2 = x.
      if (round > 0 && !nudge(system, t, span, y, yp, round)) break;
      system.weigh(y);
      Status result = survey(system, t, span, y, yp);
      if (result == Status::running) result = choose_gamma(system, t, y, yp);
      if (result == Status::running) result = iterate(system, t, y, yp);
      if (result == Status::running) return complete_slope(system, t, nearby, y, yp);
      if (round == 0 || result == Status::inconsistent) status = result;
    }
    return status;
  }

 private:
  static constexpr bool single = sizeof(Real) < sizeof(double);
  static constexpr auto linear_accuracy = Real(single ? 1e-4 : 1e-8);

  TAUT_INLINE Real* u() { return work_[0].data(); }
  TAUT_INLINE Real* projected() { return work_[1].data(); }
  TAUT_INLINE Real* trial() { return work_[2].data(); }
  TAUT_INLINE Real* trial_slope() { return work_[3].data(); }
  TAUT_INLINE Real* mass_probe() { return work_[4].data(); }
  TAUT_INLINE Real* spare() { return work_[5].data(); }

  template <class F>
  TAUT_INLINE static void assign(const Sys& system, const F& f, Real* out) {
    system.space().for_each(pass::Evaluate<Real, F>{f, out});
  }

  TAUT_INLINE static pass::Probe<Real> probe(const Sys& system, long long salt) {
    return {system.weight.data(), system.space().offset() + salt};
  }

  /// out = P in
  TAUT_INLINE static bool project(Sys& system, Real t, const Real* y, const Real* yp, const Real* in,
                                  Real* out) {
    system.equations.mass(t, y, yp, in, out);
    return system.solve(out, 0, linear_accuracy);
  }

  /// Finds whether M is diagonal, and a gamma far below the time scale of the fastest equation.
  TAUT_INLINE Status survey(Sys& system, Real t, Real span, const Real* y, const Real* yp) {
    const pass::Probe<Real> v = probe(system, 0);
    const pass::Probe<Real> w = probe(system, 7919);
    assign(system, w, trial());
    system.equations.mass(t, y, yp, trial(), spare());
    assign(system, v, trial());
    system.equations.mass(t, y, yp, trial(), mass_probe());
    system.space().for_each(pass::Combine<Real>{1, y, 1, trial(), trial()});
    system.defect(t, trial(), yp, 1, projected());
    system.defect(t, y, yp, 1, u());
    if (!system.finite(u())) return Status::not_finite;
    const auto shape =
        system.space().reduce(pass::MassShape<Real>{}, Merge{},
                              pass::SurveyMass<Real>{v, w, mass_probe(), spare(), u(), projected()});
    diagonal_ = shape.off_diagonal == 0;
    // Rounding in M - gamma J costs epsilon / small, and the projector is wrong by small.
    const auto small = Real(single ? 1e-3 : 1e-7);
    gamma_ = small / std::max(shape.rate, span > 0 ? 1 / span : 1);
    return Status::running;
  }

  /// Shrinks gamma until P is a projector, since constraints can hide a faster time scale. But the rounding
  /// of an M that is not diagonal can swallow the slow rows of J, so there larger ones are tried first.
  TAUT_INLINE Status choose_gamma(Sys& system, Real t, const Real* y, const Real* yp) {
    Status status = Status::singular_matrix;
    const Real first = gamma_;
    const int larger = diagonal_ ? 0 : (single ? 1 : 7);
    Real best = first;
    auto least = Real(0.02);
    auto shrink = Real(1e-4);
    for (int k = 0; k < larger + (single ? 3 : 7); ++k) {
      // If a larger one came close, no smaller one will do better.
      const bool settles = k == larger + 1 && best != first;
      if (k > 0) gamma_ = k <= larger ? 10 * gamma_ : shrink * (k == larger + 1 ? first : gamma_);
      if (settles) gamma_ = best;
      system.linearize(t, y, yp);
      if (!system.factor(gamma_)) continue;
      system.copy(mass_probe(), u());
      if (!system.solve(u(), 0, linear_accuracy) || !project(system, t, y, yp, u(), projected())) continue;
      const Real miss = system.norm_of(pass::Terms<Real, 2>{{u(), projected()}, {1, -1}});
      if (!is_finite(miss)) continue;
      const Real size = system.norm(u());
      if (miss <= Real(single ? 0.02 : 1e-4) * size || settles) return Status::running;
      if (k == 0) status = Status::high_index;
      // A near miss falls with gamma, and a long leap would land in the rounding.
      if (k == 0 || k > larger) shrink = std::max(Real(1e-4), Real(1e-5) * size / miss);
      if (miss < least * size) {
        least = miss / size;
        best = gamma_;
      }
    }
    return status;
  }

  /// Newton's step at (y, yp), with the live factors. Returns its size.
  TAUT_INLINE Real newton_step(Sys& system, Real t, const Real* y, const Real* yp, Real* out) {
    system.space().for_each(pass::Scale<Real>{gamma_, yp, spare()});
    system.defect(t, y, spare(), gamma_, out);
    return system.solve(out, 0, linear_accuracy) ? system.norm(out) : std::numeric_limits<Real>::infinity();
  }

  /// Damped by the natural monotonicity test of Deuflhard, Newton Methods for Nonlinear Problems,
  /// section 3.3.
  TAUT_INLINE Status iterate(Sys& system, Real t, Real* y, Real* yp) {
    auto rounding = Real(1e-3);  // of the constraints, in tolerances
    for (int k = 0; k < 400; ++k) {
      ++system.stats.newton_iterations;
      if (k > 0) {
        system.weigh(y);
        system.linearize(t, y, yp);
        if (!system.factor(gamma_)) break;
      }
      const Real size = newton_step(system, t, y, yp, u());
      if (!is_finite(size) || !project(system, t, y, yp, u(), projected())) break;
      const Real move = system.norm_of(pass::AlgebraicPart<Real>{projected(), mass_probe(), diagonal_, u()});
      const Real noise = std::max(rounding, 50 * epsilon<Real> * system.norm(y));
      const bool done = move <= noise && (!system.equations.fully_implicit() ||
                                          system.norm(projected()) <=
                                              Real(1e-4) * gamma_ * system.norm(yp) + Real(1e-6) * noise);
      Real damping = 1;
      for (;; damping *= damping < Real(1e-3) ? Real(0.1) : Real(0.5)) {
        if (damping < Real(1e-30)) return Status::inconsistent;
        // A consistent y keeps its bits.
        system.space().for_each(pass::Combine<Real>{1, y, move > Real(1e-7) ? damping : 0, u(), trial()});
        system.space().for_each(pass::Combine<Real>{1, yp, damping / gamma_, projected(), trial_slope()});
        if (done) break;
        const Real next = newton_step(system, t, trial(), trial_slope(), work_[6].data());
        if (next < (1 - damping / 4) * size || next <= noise) break;
        // Well within the tolerance, a step that gains nothing has met the rounding of large terms.
        if (next <= Real(0.1) && size <= Real(0.1)) {
          rounding = 2 * next;
          break;
        }
      }
      system.copy(trial(), y);
      system.copy(trial_slope(), yp);
      if (done) return Status::running;
    }
    return Status::inconsistent;
  }

  /// One step of implicit Euler on the differentiated equations gives the algebraic slopes.
  TAUT_INLINE Status complete_slope(Sys& system, Real t, Real nearby, const Real* y, Real* yp) {
    system.equations.time_derivative(t, nearby, y, yp, spare());
    system.equations.mass(t, y, yp, yp, u());
    system.space().for_each(pass::Combine<Real>{1, u(), gamma_, spare(), u()});
    if (system.solve(u(), 0, linear_accuracy) && system.finite(u())) system.copy(u(), yp);
    return Status::running;
  }

  /// Moves the guess without changing M y, if that can be done by moving whole components.
  TAUT_INLINE bool nudge(Sys& system, Real t, Real span, Real* y, Real* yp, int round) {
    assign(system, pass::Nudge<Real>{y, mass_probe(), system.space().offset() + round}, u());
    if (system.equations.fully_implicit() && span > 0) {
      system.space().for_each(pass::Combine<Real>{1, yp, 1 / span, u(), yp});
    }
    system.equations.mass(t, y, yp, u(), projected());
    if (system.norm(projected()) != 0) return system.equations.fully_implicit();
    system.space().for_each(pass::Combine<Real>{1, y, 1, u(), y});
    return true;
  }

  Array work_[7];
  Real gamma_ = 0;
  bool diagonal_ = false;
};

}  // namespace taut
TAUT_SHARED_END
