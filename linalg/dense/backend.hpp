// What the dense factorizations ask of a space. Users do not include this.
//
// Backend<T, S> is made from a space and a workspace. It works on whole batches, none of them empty, stored
// as MatrixShape says, and keeps LAPACK's conventions:
//
//   lu(shape, a, factors, pivots)                          getrf; `a` may be `factors`
//   solve_lu(shape, factors, pivots, b, columns)           getrs
//   qr(shape, a, factors, tau)                             geqrf; `a` may be `factors`
//   apply_q(shape, factors, tau, b, columns, adjoint)      unmqr from the left
//   solve_r(shape, factors, b, columns)                    trsm with R, on the top of B
//   svd(shape, a, scratch, u, s, v)                        thin; `a` may be `scratch`; NaN in s for a failure
//   product(shape, a, adjoint, b, columns, out)            out = A B, or A^H B
//   reserve<E>(count)                                      unset elements of the workspace, which `product`
//   leaves alone
#pragma once

#include <taut/linalg/dense/matrix.hpp>

#include <tuple>

namespace taut::dense {

template <DenseElement T, Space S>
class Backend;

/// Of a routine's four versions, in the order of their prefixes s, d, c and z, the one for T.
template <DenseElement T, class... Versions>
constexpr auto choose(Versions... versions) {
  constexpr int index = (element::is_complex<T> ? 2 : 0) + (std::same_as<element::Real<T>, double> ? 1 : 0);
  return std::get<index>(std::tuple(versions...));
}

}  // namespace taut::dense
