// Explicit Runge-Kutta methods, for problems that are not stiff.
#pragma once

#include <taut/solver/methods/tableaus.hpp>

TAUT_SHARED_BEGIN
namespace taut {

template <class Sys, class Method>
class ExplicitRungeKutta : public OneStep<Sys, Method::get().error_order> {
  using Base = OneStep<Sys, Method::get().error_order>;
  using Real = typename Sys::Real;
  using Base::h_;
  using Base::y0_;
  using Base::y1_;
  static constexpr int stages = decltype(Method::get())::stages;
  static constexpr int last = stages - 1;

 public:
  static constexpr bool implicit = false;

  TAUT_INLINE explicit ExplicitRungeKutta(const Sys& system) : Base(system) { allocate_all(system, k_); }

  TAUT_INLINE void start(Sys& system, const Real* y, const Real* yp) {
    Base::begin(system, y);
    system.copy(yp, k_[0].data());
    stiff_steps_ = 0;
  }

  TAUT_INLINE Trial<Real> attempt(Sys& system, const Clock<Real>& clock, Real h) {
    if (Base::advance(h)) take(k_[0], k_[last]);
    all_of_stages<last>([&](auto k) {
      this->template evaluate_stage<k + 1>(system, clock);
      return true;
    });
    constexpr auto weights = tableau::error_weights(Method::get());
    return {Outcome::done, system.norm_of(terms<stages>(k_, weights.data(), h))};
  }

  /// f at the end of the step is part of the error estimate.
  TAUT_INLINE static bool close(Sys& /*system*/, const Clock<Real>& /*clock*/, Real /*h*/, bool /*lands*/) {
    return true;
  }

  TAUT_INLINE Real accept(Sys& system, Real error) {
    if (stiff_steps_ > 0 || system.stats.steps % 64 == 63) watch_stiffness(system);
    return Base::accept(system, error);
  }

  /// Whether stability rather than accuracy has held the step for a while.
  TAUT_INLINE bool stiff() const { return stiff_steps_ > 30; }

  TAUT_INLINE void interpolate(const Sys& system, Real theta, Real* y, Real* slope, Real scale) const {
    constexpr auto table = Method::get();
    Quadratic shapes[stages] = {};
    TAUT_UNROLL
    for (int j = 0; j < stages; ++j) {
      shapes[j][2] = -table.dense[j][2];
      shapes[j][1] = shapes[j][2] - table.dense[j][1];
      shapes[j][0] = shapes[j][1] - table.dense[j][0];
    }
    Base::interpolate_with(system, Base::template each_of<stages>(k_, h_), shapes, theta, y, slope, scale);
  }

  TAUT_INLINE static void forget_factors() {}

 private:
  template <int i>
  TAUT_INLINE void evaluate_stage(Sys& system, const Clock<Real>& clock) {
    constexpr auto table = Method::get();
    system.space().for_each(
        pass::Advance<Real, pass::Terms<Real, i>>{y0_.data(), terms<i>(k_, table.a[i], h_), y1_.data()});
    system.rhs(clock.at(Real(table.c[i]) * h_), y1_.data(), k_[i].data());
  }

  /// The last two stages share their time, so their difference estimates the largest eigenvalue.
  /// Hairer & Wanner, Solving ODEs II, section IV.2.
  TAUT_INLINE void watch_stiffness(const Sys& system) {
    constexpr auto table = Method::get();
    double apart[last] = {};
    TAUT_UNROLL
    for (int j = 0; j < last; ++j) apart[j] = table.a[last][j] - table.a[last - 1][j];
    const pass::Terms<Real, 2> slopes{{k_[last].data(), k_[last - 1].data()}, {1, -1}};
    const bool held = system.norm_of(slopes) >
                      Real(0.8 * table.stability_limit) * system.norm_of(terms<last>(k_, apart, Real(1)));
    stiff_steps_ = held ? std::min(stiff_steps_ + 2, 40) : std::max(stiff_steps_ - 1, 0);
  }

  typename Sys::Array k_[stages];
  int stiff_steps_ = 0;
};

}  // namespace taut
TAUT_SHARED_END
