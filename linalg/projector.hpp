// Stores a matrix-vector product and, in the same pass, takes the inner products that a Krylov method needs.
#pragma once

#include <taut/linalg/portability.hpp>

namespace taut {

/// Inner products of a product `out`, a `shadow` vector and a `residual`.
struct Projections {
  double shadow_out = 0;
  double shadow_residual = 0;
  double out_out = 0;            ///< weighted
  double out_residual = 0;       ///< weighted
  double residual_residual = 0;  ///< weighted

  TAUT_FN static Projections merge(const Projections& a, const Projections& b) {
    return {a.shadow_out + b.shadow_out, a.shadow_residual + b.shadow_residual, a.out_out + b.out_out,
            a.out_residual + b.out_residual, a.residual_residual + b.residual_residual};
  }
};

/// With `shadow` set it finds `shadow_out`; with `residual` and `weight` too, all the projections.
struct Projector {
  double* out;
  const double* shadow = nullptr;
  const double* residual = nullptr;
  const double* weight = nullptr;

  TAUT_FN Projections operator()(int i, double product) const {
    Projections sums;
    if (shadow != nullptr) sums.shadow_out = shadow[i] * product;
    if (residual != nullptr) {
      const double weighted_out = product * weight[i];
      const double weighted_residual = residual[i] * weight[i];
      sums.shadow_residual = shadow[i] * residual[i];
      sums.out_out = weighted_out * weighted_out;
      sums.out_residual = weighted_out * weighted_residual;
      sums.residual_residual = weighted_residual * weighted_residual;
    }
    out[i] = product;
    return sums;
  }
};

}  // namespace taut
