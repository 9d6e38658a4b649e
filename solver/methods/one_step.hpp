// What the Runge-Kutta and Rosenbrock steppers share: the ends of a step, its control and its interpolant.
#pragma once

#include <taut/solver/methods/stepper.hpp>

TAUT_SHARED_BEGIN
namespace taut {
namespace pass {

template <class Real, int K>
struct Interpolate {
  static constexpr bool elementwise = true;
  const Real* y0;
  const Real* y1;
  Real theta;
  Real scale;
  Terms<Real, K> bulge;
  Terms<Real, K> bulge_slope;
  Real* y;
  Real* slope;  ///< may be null

  TAUT_INLINE void operator()(int i) const {
    y[i] = (1 - theta) * y0[i] + theta * y1[i] + bulge(i);
    if (slope != nullptr) slope[i] = scale * (y1[i] - y0[i]) + bulge_slope(i);
  }

  template <class Run>
  void cases(const Run& run) const {
    if (slope != nullptr) return run(*this);
    run(Interpolate{y0, y1, theta, scale, bulge, bulge_slope, y, nullptr});
  }
};

}  // namespace pass

/// The coefficients of 1, theta and theta^2.
using Quadratic = double[3];

/// `error_order` is the power of h in the error estimate.
template <class Sys, int error_order>
class OneStep {
  using Real = typename Sys::Real;

 public:
  static constexpr bool multistep = false;
  static constexpr int starting_order = error_order - 1;

  TAUT_INLINE explicit OneStep(const Sys& system) : y0_(system.allocate()), y1_(system.allocate()) {}

  TAUT_INLINE Real* proposal(Sys& /*system*/) { return y1_.data(); }

  /// The smaller of the classical factor and the predictive one of Gustafsson, ACM TOMS 20 (1994) 496-517.
  TAUT_INLINE Real accept(Sys& system, Real error) {
    const float classical = rough_power(static_cast<float>(error), exponent);
    const bool first = last_scale_ == 0;
    const float trend = classical * static_cast<float>(h_ * rough_reciprocal(last_scale_));
    const float unbounded = safety * classical * (first ? 1 : std::min(1.0F, trend));
    const float factor = std::min(std::max(0.2F, unbounded), rejected_ ? 1.0F : (first ? 100.0F : 8.0F));
    last_scale_ = h_ * std::min(classical, 2.5F);  // a tiny error foretells nothing
    rejected_ = false;
    accepted_ = true;
    system.weigh(y1_.data());
    return factor;
  }

  TAUT_INLINE Real reject(Real error) {
    const Real factor =
        clamped(safety * rough_power(error, exponent), rejected_ ? 1e-6 : 0.1, rejected_ ? 0.5 : 0.9);
    rejected_ = true;
    return factor;
  }

  TAUT_INLINE void copy_state(const Sys& system, Real* out) const {
    if (accepted_) {
      system.copy(y1_.data(), out);
    } else {
      system.copy(y0_.data(), out);
    }
  }

 protected:
  TAUT_INLINE bool rejected() const { return rejected_; }

  TAUT_INLINE void begin(const Sys& system, const Real* y) {
    system.copy(y, y0_.data());
    last_scale_ = 0;
    accepted_ = rejected_ = false;
  }

  /// Starts an attempt, and says whether the last one was accepted. Until now its interpolant was valid.
  TAUT_INLINE bool advance(Real h) {
    const bool moved = accepted_;
    if (moved) take(y0_, y1_);
    accepted_ = false;
    h_ = h;
    return moved;
  }

  /// Every interpolant is the chord plus theta (1 - theta) times a sum of vectors times quadratics.
  template <int K>
  TAUT_INLINE void interpolate_with(const Sys& system, const pass::Terms<Real, K>& vectors,
                                    const Quadratic (&shapes)[K], Real theta, Real* y, Real* slope,
                                    Real scale) const {
    pass::Interpolate<Real, K> blend{y0_.data(), y1_.data(), theta, scale, vectors, vectors, y, slope};
    const Real arch = theta * (1 - theta);
    TAUT_UNROLL
    for (int j = 0; j < K; ++j) {
      const auto c1 = Real(shapes[j][1]);
      const auto c2 = Real(shapes[j][2]);
      const Real q = Real(shapes[j][0]) + theta * (c1 + theta * c2);
      blend.bulge.coefficient[j] *= arch * q;
      blend.bulge_slope.coefficient[j] *= scale * ((1 - 2 * theta) * q + arch * (c1 + 2 * theta * c2));
    }
    system.space().for_each(blend);
  }

  /// The first K of `arrays`, each times `scale`.
  template <int K>
  TAUT_INLINE static pass::Terms<Real, K> each_of(const typename Sys::Array* arrays, Real scale) {
    pass::Terms<Real, K> all{};
    TAUT_UNROLL
    for (int j = 0; j < K; ++j) {
      all.vector[j] = arrays[j].data();
      all.coefficient[j] = scale;
    }
    return all;
  }

  typename Sys::Array y0_;
  typename Sys::Array y1_;
  Real h_ = 0;

 private:
  static constexpr float exponent = -1.0F / error_order;
  static constexpr float safety = 0.9F;

  Real last_scale_ = 0;  // the step that would just have met the tolerance
  bool accepted_ = false;
  bool rejected_ = false;
};

}  // namespace taut
TAUT_SHARED_END
