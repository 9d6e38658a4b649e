// Exact derivatives of the standard models for the peers, at the cost of hand-written ones: each partial
// derivative is inlined with its column known, so that only the terms that are not zero remain.
#pragma once

#include <taut/problems/grids.hpp>
#include <taut/problems/kinetics.hpp>

#include <utility>

namespace peers {

using Dual = taut::ad::Dual<double>;
using Numbers = taut::View<const double>;

template <class M>
concept OnGrid = requires(const M& model) { model.site(0); };

template <class M>
concept ByRows = taut::member::ByRows<M, taut::member::Rhs>;

template <class M, class Sink, int... Column>
TAUT_FLATTEN void columns(const M& model, double t, const double* y, Numbers p, Sink sink,
                          std::integer_sequence<int, Column...> /*columns*/) {
  double point[M::size];
  for (int i = 0; i < M::size; ++i) point[i] = y[i];
  const auto column = [&](int j) {
    Dual dy[M::size];
    model.rhs(Dual(t), taut::ad::Seeded<double>{point, j, M::size}, taut::ad::constants<Dual>(p),
              taut::View<Dual>(dy, M::size));
    TAUT_UNROLL
    for (int i = 0; i < M::size; ++i) {
      if (dy[i].varies) sink(i, j, dy[i].slope);
    }
  };
  (column(Column), ...);
}

/// Calls `sink(i, j, df[i] / dy[j])` for each entry that is not always zero.
template <class M, class Sink>
TAUT_INLINE void for_each_partial(const M& model, double t, const double* y, Numbers p, Sink sink) {
  columns(model, t, y, p, sink, std::make_integer_sequence<int, M::size>{});
}

template <OnGrid M>
TAUT_INLINE double partial(const M& model, int i, int j, double t, const double* y, Numbers p) {
  return model.row(i, Dual(t), taut::ad::Seeded<double>{y, j, model.size}, taut::ad::constants<Dual>(p))
      .slope;
}

/// By hand, since dual numbers would take N operations for each entry.
template <int N>
TAUT_INLINE double partial(const taut::problems::Coagulation<N>& /*model*/, int i, int j, double /*t*/,
                           const double* c, Numbers p) {
  const double split = p[1] * (1.0 / (N * N));
  double sum = i + j < N - 1 ? -p[0] * c[i] * (i + j + 2) : 0.0;
  if (j < i) return sum + p[0] * (i + 1) * c[i - 1 - j];
  if (j > i) return sum + split * (j + 1) * (j + 1);
  for (int k = 0; k < N - 1 - i; ++k) sum -= p[0] * (i + k + 2) * c[k];
  return sum - 0.5 * split * i * (i + 1) * (i + 1);
}

template <int N, class Sink>
TAUT_INLINE void for_each_partial(const taut::problems::Coagulation<N>& model, double t, const double* y,
                                  Numbers p, Sink sink) {
  for (int j = 0; j < N; ++j) {
    for (int i = 0; i < N; ++i) sink(i, j, partial(model, i, j, t, y, p));
  }
}

/// A component of J v.
template <OnGrid M>
TAUT_INLINE double directional(const M& model, taut::problems::Site s, double t, const double* y,
                               const double* v, Numbers p) {
  return model.rate(s, Dual(t), taut::ad::Moving<double>{y, v, model.size}, taut::ad::constants<Dual>(p))
      .slope;
}

}  // namespace peers
