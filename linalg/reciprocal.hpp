// Reciprocals and roots without a GPU's long division, whose care for subnormal numbers costs a call in each
// place.
#pragma once

#include <taut/linalg/portability.hpp>

#include <cmath>
#include <type_traits>

namespace taut {

/// 1 / x to six digits. A GPU takes subnormal arguments and results for zero.
template <class Real>
TAUT_INLINE Real rough_reciprocal(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, double>) {
    double result;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(result) : "d"(x));
    return result;
  }
#endif
  return 1 / x;
}

/// The square root, likewise.
template <class Real>
TAUT_INLINE Real rough_root(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, double>) {
    double inverse;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
    return rough_reciprocal(inverse);
  }
#endif
  return std::sqrt(x);
}

/// 1 / x to rounding. On a GPU it may be NaN unless both are normal numbers.
template <class Real>
TAUT_INLINE Real reciprocal_of_normal(Real x) {
  const Real rough = rough_reciprocal(x);
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, double>) {
    const double error = fma(-x, rough, 1.0);
    return fma(rough, fma(error, error, error), rough);
  }
#endif
  return rough;
}

}  // namespace taut
