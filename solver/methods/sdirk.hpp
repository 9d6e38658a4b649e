// Diagonally implicit Runge-Kutta methods, alone or as the implicit half of an IMEX pair.
#pragma once

#include <taut/solver/methods/corrector.hpp>
#include <taut/solver/methods/tableaus.hpp>

TAUT_SHARED_BEGIN
namespace taut {
namespace pass {

/// A stage's first guess: z from the stages before it, and the y that goes with it.
template <class Real, class Known, class Guess>
struct PredictStage {
  static constexpr bool elementwise = true;
  const Real* y0;
  Known known;
  Guess guess;
  Real* y;
  Real* z;
  TAUT_INLINE void operator()(int i) const {
    const Real slope = guess(i);
    y[i] = y0[i] + (known(i) + slope);
    z[i] = slope;
  }
};

template <class Part>
struct Both {
  Part a;
  Part b;
  TAUT_INLINE auto operator()(int i) const { return a(i) + b(i); }
};

}  // namespace pass

template <class Sys, class Method>
class Sdirk : public OneStep<Sys, Method::get().error_order> {
  using Base = OneStep<Sys, Method::get().error_order>;
  using Real = typename Sys::Real;
  using Array = typename Sys::Array;
  using Base::h_;
  using Base::y0_;
  using Base::y1_;
  static constexpr int stages = decltype(Method::get())::stages;
  static constexpr int last = stages - 1;
  static constexpr bool split = Method::split;
  static constexpr double diagonal = Method::get().a[1][1];
  static constexpr bool second_order = Method::get().error_order == 3;
  // These low orders take many steps, whose errors add up, so each aims well below the tolerance.
  static constexpr Real caution = 3;

 public:
  static constexpr bool implicit = true;

  TAUT_INLINE explicit Sdirk(const Sys& system)
      : Base(system),
        slope0_(system.allocate()),
        slope1_(system.allocate()),
        strictness_(second_order ? strictness(system.tolerances.rtol, 1e-3, 0.5F) : 1),
        corrector_(system, 0.04 / strictness_, 5) {
    allocate_all(system, z_);
    if constexpr (split) allocate_all(system, minus_nonstiff_);
  }

  TAUT_INLINE void start(Sys& system, const Real* y, const Real* yp) {
    Base::begin(system, y);
    system.copy(yp, slope0_.data());
    corrector_.forget();
  }

  TAUT_INLINE Trial<Real> attempt(Sys& system, const Clock<Real>& clock, Real h) {
    if (Base::advance(h)) take(slope0_, slope1_);
    const Real gamma = Real(diagonal) * h;
    system.space().for_each(pass::Scale<Real>{gamma, slope0_.data(), z_[0].data()});
    if constexpr (split) {
      system.equations.stiff_defect(clock.at(0), y0_.data(), z_[0].data(), gamma, minus_nonstiff_[0].data());
      system.space().for_each(
          pass::Combine<Real>{1, z_[0].data(), 1, minus_nonstiff_[0].data(), z_[0].data()});
    }
    Outcome outcome = Outcome::done;
    all_of_stages<last>([&](auto k) {
      outcome = this->template solve_stage<k + 1>(system, clock, gamma);
      return outcome == Outcome::done;
    });
    if (outcome != Outcome::done) return {outcome};
    if constexpr (split) {
      return conclude_split(system, clock.at(h));
    } else {
      return conclude(system, clock.at(h), gamma);
    }
  }

  TAUT_INLINE bool close(Sys& system, const Clock<Real>& clock, Real h, bool /*lands*/) {
    if constexpr (split) {
      return system.finite(slope1_.data());
    } else {
      system.defect(clock.at(h), y1_.data(), z_[last].data(), Real(diagonal) * h, corrector_.work());
      return system.finite(corrector_.work());
    }
  }

  /// Cubic Hermite. The slopes come from the stage equations, so stiffness does not magnify their errors.
  TAUT_INLINE void interpolate(const Sys& system, Real theta, Real* y, Real* slope, Real scale) const {
    constexpr Quadratic shapes[] = {{1, -2}, {-1, 2}, {1, -1}, {0, -1}};
    const pass::Terms<Real, 4> ends{{y0_.data(), y1_.data(), slope0_.data(), slope1_.data()}, {1, 1, h_, h_}};
    Base::interpolate_with(system, ends, shapes, theta, y, slope, scale);
  }

  TAUT_INLINE Real gamma() const { return corrector_.gamma(); }
  TAUT_INLINE void forget_factors() { corrector_.forget(); }

 private:
  /// The sum over the first K stages, with weights `a` for the implicit part and `b` for the explicit one.
  template <int K>
  TAUT_INLINE auto weighted(const double* a, [[maybe_unused]] const double* b) const {
    constexpr auto scale = Real(1 / diagonal);
    if constexpr (split) {
      return pass::Both<pass::Terms<Real, K>>{terms<K>(z_, a, scale), terms<K>(minus_nonstiff_, b, -scale)};
    } else {
      return terms<K>(z_, a, scale);
    }
  }

  /// Extrapolates the slope to stage i through the first stage and the two before i.
  template <int i>
  TAUT_INLINE auto guess() const {
    constexpr auto table = Method::get();
    constexpr int count = i < 3 ? i : 3;
    constexpr int nodes[] = {0, i - 1, i - 2};
    pass::Terms<Real, count> sum{};
    TAUT_UNROLL
    for (int j = 0; j < count; ++j) {
      double lagrange = 1;
      TAUT_UNROLL
      for (int m = 0; m < count; ++m) {
        if (m != j) lagrange *= (table.c[i] - table.c[nodes[m]]) / (table.c[nodes[j]] - table.c[nodes[m]]);
      }
      sum.vector[j] = z_[nodes[j]].data();
      sum.coefficient[j] = Real(lagrange);
    }
    return sum;
  }

  template <int i>
  TAUT_INLINE Outcome solve_stage(Sys& system, const Clock<Real>& clock, Real gamma) {
    constexpr auto table = Method::get();
    const Real t = clock.at(Real(table.c[i]) * h_);
    Real* y = y1_.data();
    Real* z = z_[i].data();
    auto known = weighted<i>(table.a[i], table.explicit_a[i]);
    auto slope = guess<i>();
    system.space().for_each(
        pass::PredictStage<Real, decltype(known), decltype(slope)>{y0_.data(), known, slope, y, z});
    if (i == 1 && !corrector_.prepare(system, t, gamma, y, z)) return Outcome::singular;
    const Outcome outcome = correct(system, t, gamma, y, z);
    if constexpr (split) {
      // Both parts at one point, so that Newton's error cancels from their difference.
      Real* whole = corrector_.work();
      system.rhs(t, y, whole);
      system.space().for_each(pass::Scale<Real>{gamma, whole, whole});
      system.equations.stiff_defect(t, y, whole, gamma, minus_nonstiff_[i].data());
    }
    return outcome;
  }

  TAUT_INLINE Outcome correct(Sys& system, Real t, Real gamma, Real* y, Real* z) {
    const Outcome outcome =
        corrector_.solve(system, gamma, y, z, [&](const Real* at, const Real* slope, Real* out) {
          if constexpr (split) {
            system.equations.stiff_defect(t, at, slope, gamma, out);
          } else {
            system.defect(t, at, slope, gamma, out);
          }
        });
    corrector_.settle(system, y, z);
    return outcome;
  }

  TAUT_INLINE Trial<Real> conclude(Sys& system, Real t, Real gamma) {
    constexpr auto weights = tableau::error_weights(Method::get());
    system.space().for_each(pass::Scale<Real>{1 / gamma, z_[last].data(), slope1_.data()});

    // The embedded formula overstates the error of stiff components, so filter it (Hosea & Shampine).
    Real* error = corrector_.work();
    auto estimate = weighted<stages>(weights.data(), weights.data());
    using Estimate = pass::Evaluate<Real, decltype(estimate)>;
    if (system.equations.implicit()) {
      system.space().for_each(Estimate{estimate, z_[0].data()});
      system.equations.mass(t, y1_.data(), slope1_.data(), z_[0].data(), error);
    } else {
      system.space().for_each(Estimate{estimate, error});
    }
    if (!system.solve(error, Real(0.02) / strictness_, Real(0.1))) return {Outcome::diverged};
    return {Outcome::done, caution * strictness_ * system.norm(error)};
  }

  /// The explicit part moves y on from the last stage. In a stiff component, all of that move is error.
  TAUT_INLINE Trial<Real> conclude_split(Sys& system, Real t) {
    constexpr auto table = Method::get();
    constexpr auto weights = tableau::error_weights(table);
    double rest[stages] = {};
    TAUT_UNROLL
    for (int j = 0; j < stages; ++j) rest[j] = table.a[last][j] - table.explicit_a[last][j];
    Real* move = slope1_.data();
    Real* error = corrector_.work();
    system.space().for_each(pass::Evaluate<Real, pass::Terms<Real, stages>>{
        terms<stages>(minus_nonstiff_, rest, Real(-1 / diagonal)), move});
    system.space().for_each(pass::Combine<Real>{1, y1_.data(), 1, move, y1_.data()});
    auto estimate = weighted<stages>(weights.data(), weights.data());
    system.space().for_each(pass::Evaluate<Real, decltype(estimate)>{estimate, error});
    system.space().for_each(pass::Combine<Real>{1, error, -1, move, error});
    if (!system.solve(error, Real(0.02), Real(0.001))) return {Outcome::diverged};
    const Real size = system.norm_of(pass::Terms<Real, 2>{{error, move}, {1, 1}});
    system.rhs(t, y1_.data(), slope1_.data());  // the interpolant is judged before `close`
    return {Outcome::done, caution * size};
  }

  Array z_[stages];  // gamma y' at each stage, or its stiff part
  Array minus_nonstiff_[split ? stages : 1];
  Array slope0_;
  Array slope1_;
  Real strictness_;
  Corrector<Sys> corrector_;
};

}  // namespace taut
TAUT_SHARED_END
