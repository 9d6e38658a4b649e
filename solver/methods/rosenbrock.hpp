// Rosenbrock methods: one exact Jacobian and one factorization for each step, and no iteration.
#pragma once

#include <taut/solver/methods/tableaus.hpp>

TAUT_SHARED_BEGIN
namespace taut {
namespace pass {

template <class Real, int J, int K>
struct RosenbrockStage {
  static constexpr bool elementwise = true;
  const Real* y0;
  Terms<Real, J> step;
  Terms<Real, K> coupling;
  Real* y;
  Real* z;
  TAUT_INLINE void operator()(int i) const {
    // The newest stage comes last, so that only one operation waits for it.
    Real moved = y0[i];
    if constexpr (J > 1) moved += step.template first<J - 1>(i);
    moved += step.coefficient[J - 1] * step.vector[J - 1][i];
    const Real slope = coupling(i);
    y[i] = moved;
    z[i] = slope;
  }
};

/// Nonzero wherever BadLanding may be, and free of branches.
template <class Real>
struct Leap {
  const Real* y0;
  const Real* y1;
  const Real* f1;
  TAUT_INLINE int operator()(int i) const {
    return (std::abs(y1[i] - y0[i]) > std::abs(y0[i]) ? 1 : 0) + (is_finite(f1[i]) ? 0 : 1);
  }
};

/// Nonzero where f is not finite, or where one linearization has misled the whole step, error estimate
/// included.
template <class Real>
struct BadLanding {
  const Real* y0;
  const Real* y1;
  Real h;
  const Real* f0;
  const Real* f1;
  const Real* weight;
  TAUT_INLINE Real operator()(int i) const {
    const Real from = y0[i];
    const Real to = y1[i];
    if (!(std::abs(to - from) > std::abs(from))) return f1[i] * 0;
    const Real expected = h * f0[i];
    // A growing component lands beyond zero, with f still pointing the old way.
    const bool crossed_pole = from * to < 0 && from * expected > 0 && h * from * f1[i] > 0 &&
                              std::min(std::abs(from), std::abs(to)) * weight[i] > 1;
    // f is steady, but a huge slope at the start (of a root, near zero) held the component back.
    const bool frozen = std::abs(f1[i] - f0[i]) < Real(1e-3) * std::abs(f0[i]) &&
                        std::abs(expected) > 10 * std::abs(to - from) && std::abs(expected) * weight[i] > 1;
    return crossed_pole || frozen ? 1 : f1[i] * 0;
  }
};

}  // namespace pass

template <class Sys, class Method>
class Rosenbrock : public OneStep<Sys, Method::get().error_order> {
  using Base = OneStep<Sys, Method::get().error_order>;
  using Real = typename Sys::Real;
  using Array = typename Sys::Array;
  using Base::h_;
  using Base::y0_;
  using Base::y1_;
  static constexpr int stages = decltype(Method::get())::stages;
  static constexpr bool shelved = requires(const Sys& system) { system.space().shelf; };
  /// A CPU then passes each stage on to the next in registers. Larger stages lose by it.
  static constexpr bool tiny = requires { requires Sys::StateSpace::extent <= 8; };
  static constexpr double diagonal = Method::get().gamma;

 public:
  static constexpr bool implicit = true;

  TAUT_INLINE explicit Rosenbrock(const Sys& system)
      : Base(system),
        f0_(system.allocate()),
        z_(system.allocate()),
        strictness_(static_cast<float>(strictness(system.tolerances.rtol, 1e-7, 0.3F))) {
    if constexpr (shelved) {
      k_ = system.space().shelf;
    } else {
      allocate_all(system, k_);
    }
  }

  TAUT_INLINE void start(Sys& system, const Real* y, const Real* yp) {
    Base::begin(system, y);
    system.copy(yp, f0_.data());
    has_f0_ = false;
  }

  TAUT_INLINE Trial<Real> attempt(Sys& system, const Clock<Real>& clock, Real h) {
    const Real t = clock.at(0);
    Base::advance(h);
    if (system.equations.implicit() && !has_f0_) system.rhs(t, y0_.data(), f0_.data());
    has_f0_ = true;
    system.linearize(t, y0_.data(), nullptr);
    if (!system.factor(gamma())) return {Outcome::singular};
    const Real nearby = std::min(std::abs(h), std::sqrt(epsilon<Real>) * (std::abs(t) + 100 * std::abs(h)));
    system.equations.time_derivative(t, clock.at(h < 0 ? -nearby : nearby), y0_.data(), nullptr,
                                     k_[0].data());

    if (!solve_stages(system, clock)) return {Outcome::diverged};
    const Real* error = k_[stages - 1].data();
    system.space().for_each(pass::Combine<Real>{1, y1_.data(), 1, error, y1_.data()});
    return {Outcome::done, strictness_ * system.norm(error)};
  }

  TAUT_INLINE bool close(Sys& system, const Clock<Real>& clock, Real h, bool /*lands*/) {
    return !TAUT_RARELY(suspects_landing(system, clock, h)) || lands_well(system, h);
  }

  /// The quick half of `close`, which evaluates f. If it is true, `lands_well` decides.
  TAUT_INLINE bool suspects_landing(Sys& system, const Clock<Real>& clock, Real h) {
    system.rhs(clock.at(h), y1_.data(), z_.data());
    if constexpr (StaticSpace<typename Sys::StateSpace>)
      return system.space().reduce(0, Sum{}, pass::Leap<Real>{y0_.data(), y1_.data(), z_.data()}) != 0;
    return true;
  }

  TAUT_INLINE bool lands_well(const Sys& system, Real h) const {
    if (system.equations.implicit()) return system.finite(z_.data());
    const pass::BadLanding<Real> bad{y0_.data(), y1_.data(), h, f0_.data(), z_.data(), system.weight.data()};
    return system.space().reduce(Real(0), Sum{}, bad) == 0;
  }

  TAUT_INLINE Real accept(Sys& system, Real error) {
    take(f0_, z_);
    return Base::accept(system, error);
  }

  TAUT_INLINE void interpolate(const Sys& system, Real theta, Real* y, Real* slope, Real scale) const {
    constexpr auto table = tableau::beyond_first_stage(Method::get());
    Base::interpolate_with(system, Base::template each_of<stages>(k_, 1), table.dense, theta, y, slope,
                           scale);
  }

  TAUT_INLINE Real gamma() const { return Real(diagonal) * h_; }
  TAUT_INLINE static void forget_factors() {}

 private:
  TAUT_INLINE bool solve_stages(Sys& system, const Clock<Real>& clock) {
    if constexpr (shelved) {
      // A copy of the model and of the solve for each stage would outgrow a GPU's cache of instructions.
      TAUT_NO_UNROLL
      for (int i = 0; i < stages; ++i) {
        if (!solve_stage(system, clock, i)) return false;
      }
      return true;
    } else {
      const auto all = [&, this] {
        return all_of_stages<stages>([&, this](auto i) { return this->solve_stage(system, clock, i); });
      };
      if constexpr (tiny)
        return flattened(all);
      else
        return all();
    }
  }

  template <class F>
  TAUT_FLATTEN static bool flattened(const F& f) {
    return f();
  }

  /// `i` is an int or an integral constant.
  template <class Index>
  TAUT_INLINE bool solve_stage(Sys& system, const Clock<Real>& clock, Index i) {
    [[maybe_unused]] std::conditional_t<shelved, Array, char> held{};  // in registers until it is solved for
    Real* k = k_[i].data();
    if constexpr (shelved) k = held.data();
    if (i == 0) {
      system.space().for_each(pass::Combine<Real>{gamma(), f0_.data(), gamma() * gamma(), k_[0].data(), k});
    } else {
      Real c = 0;
      Real d = 0;
      as_constant<stages>(i, [&, this]<int s>(std::integral_constant<int, s> /*stage*/) {
        constexpr auto table = tableau::beyond_first_stage(Method::get());
        c = Real(table.c[s]);
        d = Real(table.d[s]);
        if constexpr (s > 0) {
          const auto coupling = terms<s>(k_, table.coupling[s], Real(-diagonal));
          Real* y = this->y1_.data();
          if constexpr (table.c[s - 1] == 1) {  // from there on, each stage adds the last to its state
            system.space().for_each(
                pass::RosenbrockStage<Real, 1, s>{y, {{k_[s - 1].data()}, {1}}, coupling, y, z_.data()});
          } else {
            system.space().for_each(pass::RosenbrockStage<Real, s, s>{
                this->y0_.data(), terms<s>(k_, table.a[s], Real(1)), coupling, y, z_.data()});
          }
          if (d != 0 && !system.equations.implicit())
            system.space().for_each(pass::Combine<Real>{1, z_.data(), this->h_ * d, f0_.data(), z_.data()});
        }
      });
      system.defect(clock.at(c * h_), y1_.data(), z_.data(), gamma(), k);
      if (d != 0 && system.equations.implicit())
        system.space().for_each(pass::Combine<Real>{1, k, -h_ * d, f0_.data(), k});
    }
    // No iteration follows, and the weights of the stages reach 10.
    const bool solved = system.solve(k, Real(0.002));
    if constexpr (shelved) k_[i] = held;
    return solved;
  }

  std::conditional_t<shelved, Array*, Array[stages]> k_;  // the first holds df/dt until it is solved for
  Array f0_;
  Array z_;  // a stage's gamma y', and then f at the end of the step
  float strictness_;
  bool has_f0_ = false;
};

}  // namespace taut
TAUT_SHARED_END
