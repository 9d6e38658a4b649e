// The arguments on which a model's dual numbers give one column of J, or of M.
#pragma once

#include <taut/solver/model/evaluate.hpp>
#include <taut/solver/newton/newton_system.hpp>

namespace taut::member {

/// `Index` is an int or an integral constant.
template <class M, bool of_mass, class Real, class P, class Index>
TAUT_FN Arguments<ad::Dual<Real>, ad::Seeded<Real, Index>, ad::Constants<ad::Dual<Real>, P>> seeded(
    const Point<Real>& at, const P& p, Index column, int size) {
  constexpr bool by_slope = of_mass && FullyImplicit<M>;
  return {ad::Dual<Real>(at.t), {at.y, column, size, !by_slope}, {p}, {at.yp, column, size, by_slope}};
}

/// J is minus the derivative of a residual.
template <class M, bool of_mass>
inline constexpr int sign_of_slope = FullyImplicit<M> && !of_mass ? -1 : 1;

}  // namespace taut::member
