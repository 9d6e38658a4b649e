// The stepper: a method takes one step, estimates its error and interpolates inside it.
//
//   start(system, y, yp)              forgets the past
//   attempt(system, clock, h)         tries a step from the last accepted state; `proposal` is its end
//   close(system, clock, h, lands)    false if no later step could start from the proposal
//   accept(system, error)             returns the factor for the next step, as does reject(error)
//   interpolate(system, theta, ...)   y and scale dy/dtheta, for theta in [0, 1] of the last step
//   copy_state(system, out)           the last accepted state
//
// A stepper knows no absolute time, and keeps `system.weight` at its last accepted state.
#pragma once

#include <taut/solver/system.hpp>

#include <algorithm>
#include <type_traits>
#include <utility>

TAUT_SHARED_BEGIN
namespace taut {

/// Time as an offset from the last restart, so that steps below the spacing of doubles at t still count.
template <class Real>
struct Clock {
  double origin;
  double elapsed;
  Real earliest;  ///< with `latest`, keeps the model on its own side of a jump
  Real latest;

  /// The time that the model sees, `dt` from now.
  TAUT_FN Real at(Real dt) const {
    const auto t = static_cast<Real>(origin + (elapsed + dt));
    return t < earliest ? earliest : (t > latest ? latest : t);
  }
};

enum class Outcome {
  done,
  retry,  ///< with the same step and a fresh Jacobian
  diverged,
  singular,
  not_finite,
};

template <class Real>
struct Trial {
  Outcome outcome;
  Real error = 0;  ///< in tolerances
};

template <class Real>
TAUT_FN Real clamped(Real x, double low, double high) {
  return x >= Real(low) ? (x <= Real(high) ? x : Real(high)) : Real(low);
}

/// x^exponent, in single precision: a step size needs no more, and a GPU is far quicker at it.
template <class Real>
TAUT_INLINE Real rough_power(Real x, float exponent) {
  const float bounded = clamped(static_cast<float>(x), 1e-30, 1e30);
#ifdef __CUDA_ARCH__
  // __powf, less its care for subnormal numbers
  float logarithm;
  float power;
  asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(logarithm) : "f"(bounded));
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent * logarithm));
  return power;
#else
  return std::pow(bounded, exponent);
#endif
}

/// Tolerances below `loosest` take many steps, whose errors add up. So each step is held to this many times
/// less, short of rounding.
template <class Real>
TAUT_INLINE Real strictness(Real rtol, double loosest, float exponent) {
  const Real room = rtol / (4500 * epsilon<Real>);
  return std::max(Real(1), std::min(rough_power(rtol / Real(loosest), -exponent), room));
}

/// Calls f(integral_constant<int, k>) for k = 0, 1, ..., count - 1, until it returns false.
template <int count, class F>
TAUT_INLINE bool all_of_stages(const F& f) {
  if constexpr (count == 0) {
    return true;
  } else {
    return all_of_stages<count - 1>(f) && f(std::integral_constant<int, count - 1>{});
  }
}

/// Calls f(integral_constant<int, i>), for an int or an integral constant below `count`.
template <int count, class Index, class F>
TAUT_INLINE void as_constant([[maybe_unused]] Index i, [[maybe_unused]] const F& f) {
  if constexpr (!std::is_integral_v<Index>) {
    f(i);
  } else if constexpr (count > 0) {
    if (i == count - 1) return f(std::integral_constant<int, count - 1>{});
    as_constant<count - 1>(i, f);
  }
}

namespace pass {

/// The sum of K vectors times their coefficients.
template <class Real, int K>
struct Terms {
  static constexpr bool elementwise = true;
  const Real* vector[K];
  Real coefficient[K];

  TAUT_INLINE Real operator()(int i) const { return first<K>(i); }

  template <int count>
  TAUT_INLINE Real first(int i) const {
    Real sum = coefficient[0] * vector[0][i];
    TAUT_UNROLL
    for (int j = 1; j < count; ++j) sum += coefficient[j] * vector[j][i];
    return sum;
  }
};

/// out = f
template <class Real, class F>
struct Evaluate {
  static constexpr bool elementwise = true;
  F f;
  Real* out;
  TAUT_INLINE void operator()(int i) const { out[i] = f(i); }
};

/// out = base + f
template <class Real, class F>
struct Advance {
  static constexpr bool elementwise = true;
  const Real* base;
  F f;
  Real* out;
  TAUT_INLINE void operator()(int i) const { out[i] = base[i] + f(i); }
};

}  // namespace pass

/// The first K of `arrays`, each times `scale` and its coefficient.
template <int K, class Real, class Array>
TAUT_INLINE pass::Terms<Real, K> terms(const Array* arrays, const double* coefficients, Real scale) {
  pass::Terms<Real, K> sum{};
  TAUT_UNROLL
  for (int j = 0; j < K; ++j) {
    sum.vector[j] = arrays[j].data();
    sum.coefficient[j] = scale * static_cast<Real>(coefficients[j]);
  }
  return sum;
}

template <class Sys, int count>
TAUT_INLINE void allocate_all(const Sys& system, typename Sys::Array (&arrays)[count]) {
  TAUT_UNROLL
  for (int j = 0; j < count; ++j) allocate_on<typename Sys::Real>(system.space(), arrays[j]);
}

/// Gives `to` the elements of `from`, which are then unset.
template <class Array>
TAUT_INLINE void take(Array& to, Array& from) {
  if constexpr (requires { to.elements; }) {
    to = from;
  } else {
    std::swap(to, from);
  }
}

}  // namespace taut
TAUT_SHARED_END
