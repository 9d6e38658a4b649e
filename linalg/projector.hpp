// Stores a matrix-vector product and, in the same pass, takes the inner products that a Krylov method needs.
#pragma once

#include <taut/linalg/space.hpp>

TAUT_SHARED_BEGIN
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

/// Where a product goes. With `shadow` set, `shadow_out` is found; with `residual` and `weight` too, all of
/// the projections.
struct Projector {
  double* out;
  const double* shadow = nullptr;
  const double* residual = nullptr;
  const double* weight = nullptr;
};

/// The pass that stores and projects a product whose component i is `component(i)`.
template <class F>
struct Projected {
  static constexpr bool elementwise = Elementwise<F>;
  F component;
  Projector to;

  TAUT_INLINE Projections operator()(int i) const {
    // These are asked for first, so that on a GPU they arrive while the component is computed.
    const double shadow = to.shadow != nullptr ? to.shadow[i] : 0;
    const double residual = to.residual != nullptr ? to.residual[i] : 0;
    const double weight = to.residual != nullptr ? to.weight[i] : 0;
    const double out = component(i);
    to.out[i] = out;
    return {shadow * out, shadow * residual, (out * weight) * (out * weight),
            (out * weight) * (residual * weight), (residual * weight) * (residual * weight)};
  }

  template <class Run>
  auto cases(const Run& run) const {
    if (to.shadow != nullptr && to.residual != nullptr) return run(*this);
    if (to.shadow != nullptr) return run(Projected{component, {to.out, to.shadow}});
    return run(Projected{component, {to.out}});
  }
};

template <Space S, class F>
Projections project(const S& space, const F& component, const Projector& projector) {
  return space.reduce(Projections{}, Merge{}, Projected<F>{component, projector});
}

}  // namespace taut
TAUT_SHARED_END
