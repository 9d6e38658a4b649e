// Radau IIA of order 5. Its three coupled stages split into one real and one complex linear system.
#pragma once

#include <taut/solver/methods/corrector.hpp>
#include <taut/solver/methods/tableaus.hpp>
#include <taut/solver/newton/complex_by_iteration.hpp>

TAUT_SHARED_BEGIN
namespace taut {
namespace pass {

/// out = matrix in, or out += matrix in, for three vectors. They may be the same three.
template <class Real, bool add>
struct Mix {
  Terms<Real, 3> rows[3];
  Real* out[3];

  /// Returns the largest of the three results, or NaN.
  TAUT_INLINE Real operator()(int i) const {
    const Real mixed[] = {rows[0](i), rows[1](i), rows[2](i)};
    TAUT_UNROLL
    for (int j = 0; j < 3; ++j) out[j][i] = add ? out[j][i] + mixed[j] : mixed[j];
    return std::max({std::abs(mixed[0]), std::abs(mixed[1]), std::abs(mixed[2])}) +
           (mixed[0] + mixed[1] + mixed[2]) * 0;
  }
};

template <class Real>
struct RadauStage {
  static constexpr bool elementwise = true;
  const Real* y0;
  const Real* increment;
  Terms<Real, 3> slope;
  Real* y;
  Real* z;
  TAUT_INLINE void operator()(int i) const {
    y[i] = y0[i] + increment[i];
    z[i] = slope(i);
  }
};

}  // namespace pass

template <class Sys>
class Radau : public OneStep<Sys, 4> {
  using Base = OneStep<Sys, 4>;
  using Real = typename Sys::Real;
  using Array = typename Sys::Array;
  using Base::h_;
  using Base::y0_;
  using Base::y1_;
  static constexpr bool native_complex =
      requires(typename Sys::Newton& n, Real* b) { n.solve_complex(b, b); };

  static constexpr Real stiff_leniency = 11;

  struct Nothing {
    TAUT_INLINE explicit Nothing(const Sys& /*system*/) {}
  };

 public:
  static constexpr bool implicit = true;
  static constexpr bool takes_higher_index = true;

  TAUT_INLINE explicit Radau(const Sys& system)
      : Base(system), z_(system.allocate()), corrector_(system, 0.03, 7), complex_(system) {
    allocate_all(system, increment_);
    allocate_all(system, previous_);
    allocate_all(system, residual_);
    // The estimate is of order 3 and the method of order 5, so the error is far below a small estimate.
    leniency_ =
        std::max(Real(1), Real(0.1) * rough_power(std::max(system.tolerances.rtol, Real(1e-12)), -1.0F / 3));
    if (system.tolerances.rtol == 0 || system.equations.has_indices()) leniency_ = 1;
  }

  TAUT_INLINE void start(Sys& system, const Real* y, const Real* yp) {
    Base::begin(system, y);
    // A straight line through y stands in for the step before.
    constexpr auto table = tableau::Radau::get();
    TAUT_UNROLL
    for (int j = 0; j < 3; ++j)
      system.space().for_each(pass::Scale<Real>{Real(table.c[j]), yp, previous_[j].data()});
    previous_h_ = 0;
    corrector_.forget();
  }

  TAUT_INLINE Trial<Real> attempt(Sys& system, const Clock<Real>& clock, Real h) {
    constexpr auto table = tableau::Radau::get();
    const Real last_h = h_;
    if (Base::advance(h)) {
      previous_h_ = last_h;
      TAUT_UNROLL
      for (int j = 0; j < 3; ++j) take(previous_[j], increment_[j]);
    }
    if (system.equations.has_indices()) {
      system.weigh(y0_.data());
      system.equations.weigh_by_index(std::min(std::abs(h), Real(1)), system.weight.data());
    }
    predict(system);
    stage(system, 1, 1 / Real(table.real));
    if (!corrector_.prepare(system, clock.at(Real(table.c[1]) * h), gamma(), y1_.data(), z_.data(), true,
                            [&, this] { return factor_complex(system); })) {
      return {Outcome::singular};
    }
    const Outcome outcome = corrector_.iterate(system, 0, [&, this] { return newton_step(system, clock); });
    // A residual that is not linear in y' needs the slope of the guess, however short the step.
    extrapolates_ = outcome == Outcome::done || system.equations.fully_implicit();
    if (outcome != Outcome::done) return {outcome};
    return estimate_error(system, clock.at(0));
  }

  TAUT_INLINE bool close(Sys& system, const Clock<Real>& clock, Real h, bool /*lands*/) {
    system.defect(clock.at(h), y1_.data(), z_.data(), h, corrector_.work());
    return system.finite(corrector_.work());
  }

  /// Keeps a step that would grow only a little, and with it both factorizations.
  TAUT_INLINE Real accept(Sys& system, Real error) {
    const Real factor = Base::accept(system, error);
    return factor > 1 && factor < Real(1.2) ? 1 : factor;
  }

  /// The collocation polynomial.
  TAUT_INLINE void interpolate(const Sys& system, Real theta, Real* y, Real* slope, Real scale) const {
    constexpr Shapes shapes = collocation();
    Base::interpolate_with(system, Base::template each_of<3>(increment_, 1), shapes.of, theta, y, slope,
                           scale);
  }

  TAUT_INLINE Real gamma() const { return h_ / Real(tableau::Radau::get().real); }
  TAUT_INLINE void forget_factors() { corrector_.forget(); }

 private:
  struct Shapes {
    Quadratic of[3];
  };

  TAUT_FN static Shapes collocation() {
    constexpr auto table = tableau::Radau::get();
    Shapes shapes{};
    for (int j = 0; j < 2; ++j) {
      const double c = table.c[j];
      const double other = table.c[1 - j];
      shapes.of[j][1] = 1 / (c * (1 - c) * (c - other));
      shapes.of[j][0] = -other * shapes.of[j][1];
      for (int m = 0; m < 2; ++m) shapes.of[2][m] -= c * shapes.of[j][m];
    }
    return shapes;
  }

  template <bool add>
  TAUT_INLINE static pass::Mix<Real, add> mix(const double (&matrix)[3][3], const Array (&in)[3],
                                              Array (&out)[3]) {
    return {{terms<3>(in, matrix[0], Real(1)), terms<3>(in, matrix[1], Real(1)),
             terms<3>(in, matrix[2], Real(1))},
            {out[0].data(), out[1].data(), out[2].data()}};
  }

  /// Extrapolates the last step's collocation polynomial to the new stages.
  TAUT_INLINE void predict(const Sys& system) {
    constexpr auto table = tableau::Radau::get();
    constexpr Shapes shapes = collocation();
    auto extrapolation = mix<false>(table.basis, previous_, increment_);
    TAUT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Real beyond = !extrapolates_ ? 0 : Real(table.c[i]) * (previous_h_ == 0 ? h_ : h_ / previous_h_);
      const Real arch = previous_h_ == 0 ? 0 : -(1 + beyond) * beyond;
      TAUT_UNROLL
      for (int j = 0; j < 3; ++j) {
        extrapolation.rows[i].coefficient[j] =
            (j == 2 ? beyond : 0) + arch * (Real(shapes.of[j][0]) + Real(shapes.of[j][1]) * (1 + beyond));
      }
    }
    system.space().for_each(extrapolation);
  }

  /// Puts stage i in y1, and `scale` h y' there in z.
  TAUT_INLINE void stage(const Sys& system, int i, Real scale) {
    constexpr auto table = tableau::Radau::get();
    system.space().for_each(pass::RadauStage<Real>{y0_.data(), increment_[i].data(),
                                                   terms<3>(increment_, table.inverse_a[i], scale),
                                                   y1_.data(), z_.data()});
  }

  /// 1 / (re + i im), which times h is the complex gamma.
  TAUT_FN static double inverse(bool imaginary) {
    constexpr auto table = tableau::Radau::get();
    return (imaginary ? -table.im : table.re) / (table.re * table.re + table.im * table.im);
  }

  TAUT_INLINE bool factor_complex([[maybe_unused]] Sys& system) const {
    if constexpr (native_complex) {
      return system.newton.factor_complex(h_ * Real(inverse(false)), h_ * Real(inverse(true)));
    } else {
      return true;
    }
  }

  /// The change of basis, followed by the division by the eigenvalues of inverse(A).
  TAUT_FN static tableau::Radau divided() {
    auto table = tableau::Radau::get();
    for (int j = 0; j < 3; ++j) {
      const double re = table.inverse_basis[1][j];
      const double im = table.inverse_basis[2][j];
      table.inverse_basis[0][j] /= table.real;
      table.inverse_basis[1][j] = inverse(false) * re - inverse(true) * im;
      table.inverse_basis[2][j] = inverse(false) * im + inverse(true) * re;
    }
    return table;
  }

  TAUT_INLINE Real newton_step(Sys& system, const Clock<Real>& clock) {
    constexpr auto table = divided();
    TAUT_UNROLL
    for (int i = 0; i < 3; ++i) {
      stage(system, i, 1);
      system.defect(clock.at(Real(table.c[i]) * h_), y1_.data(), z_.data(), h_, residual_[i].data());
    }
    system.space().for_each(mix<false>(table.inverse_basis, residual_, residual_));
    const Real tolerance = corrector_.linear_tolerance();
    if (!system.solve(residual_[0].data(), tolerance)) return Corrector<Sys>::stalled;
    if constexpr (native_complex) {
      system.newton.solve_complex(residual_[1].data(), residual_[2].data());
    } else {
      if (system.equations.fully_implicit())
        system.space().for_each(pass::Scale<Real>{1 / h_, z_.data(), z_.data()});
      if (!complex_.solve(system, {clock.at(h_), y1_.data(), z_.data(), nullptr},
                          Real(table.real * inverse(false)), Real(table.real * inverse(true)),
                          residual_[1].data(), residual_[2].data(), tolerance)) {
        return Corrector<Sys>::stalled;
      }
    }
    return system.norm_of(mix<true>(table.basis, residual_, increment_));
  }

  /// The defect of the collocation polynomial at the start of the step, filtered.
  TAUT_INLINE Trial<Real> estimate_error(Sys& system, Real t) {
    constexpr auto table = tableau::Radau::get();
    Real* error = corrector_.work();
    Real* slope = residual_[0].data();
    Real* start = residual_[1].data();
    system.space().for_each(pass::Evaluate<Real, pass::Terms<Real, 3>>{
        terms<3>(increment_, table.estimate, Real(1 / table.real)), slope});
    system.copy(y0_.data(), start);
    Real size = 0;
    // A stiff component that starts off its slow solution is no error, and a second pass removes it.
    for (int round = 0; round < 2; ++round) {
      system.defect(t, start, slope, gamma(), error);
      if (!system.solve(error, Real(0.02), Real(0.1))) return {Outcome::diverged};
      size = system.norm(error) / leniency_;
      if (!(size > 1) || (previous_h_ != 0 && !Base::rejected())) break;
      system.space().for_each(pass::Combine<Real>{1, start, 1, error, start});
    }
    if (leniency_ > stiff_leniency && size <= 1 && size * leniency_ > stiff_leniency) {
      // Stiff components have the order of the stages, and there the estimate overstates nothing.
      Real* slow = start;
      if (system.equations.fully_implicit())
        system.space().for_each(pass::Scale<Real>{1 / gamma(), slope, slope});
      system.equations.mass(t, y0_.data(), slope, error, slow);
      if (!system.solve(slow, Real(0.02), Real(0.01))) return {Outcome::diverged};
      size = std::max(size, system.norm_of(pass::Terms<Real, 2>{{error, slow}, {1, -1}}) / stiff_leniency);
    }
    stage(system, 2, 1);
    return {Outcome::done, size};
  }

  Array increment_[3];  // each stage, less y0
  Array previous_[3];
  Array residual_[3];
  Array z_;
  Corrector<Sys> corrector_;
  std::conditional_t<native_complex, Nothing, ComplexByIteration<Sys>> complex_;
  Real previous_h_ = 0;
  Real leniency_ = 1;
  bool extrapolates_ = true;  // unless Newton has just failed from there
};

}  // namespace taut
TAUT_SHARED_END
