// The arguments on which a model's dual numbers give one column of J, or of M.
#pragma once

#include <taut/solver/model/evaluate.hpp>
#include <taut/solver/newton/newton_system.hpp>

namespace taut::member {

template <class M, bool of_mass, class Real, class P>
TAUT_FN Arguments<ad::Dual<Real>, ad::Seeded<Real>, ad::Constants<ad::Dual<Real>, P>> seeded(
    const Point<Real>& at, const P& p, int column, int size) {
  constexpr bool by_slope = of_mass && FullyImplicit<M>;
  return {
      ad::Dual<Real>(at.t), {at.y, by_slope ? -1 : column, size}, {p}, {at.yp, by_slope ? column : -1, size}};
}

/// J is minus the derivative of a residual.
template <class M, bool of_mass>
inline constexpr int sign_of_slope = FullyImplicit<M> && !of_mass ? -1 : 1;

}  // namespace taut::member
