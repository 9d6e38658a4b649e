#pragma once

#include <taut/solver/model/members.hpp>

TAUT_SHARED_BEGIN
namespace taut::mpi {

/// A rank's model with an equation of zero for each ghost. That is an ordinary model, whose Jacobian holds
/// the rank's rows of the whole one, and is traced, coloured and checked without a message.
template <class M>
struct Squared {
  M model;
  int size;
  int scratch = scratch_of(model);
  int jacobian_scratch = jacobian_scratch_of(model);

#define TAUT_SQUARED_ROW(name)                                         \
  template <class T, class... A>                                       \
    requires requires(const M& m, T t, A... a) { m.name(0, t, a...); } \
  TAUT_FN T name(int i, T t, A... a) const {                           \
    return i < size_of(model) ? T(model.name(i, t, a...)) : T(0);      \
  }
  TAUT_SQUARED_ROW(row)
  TAUT_SQUARED_ROW(mass_row)
  TAUT_SQUARED_ROW(residual_row)
#undef TAUT_SQUARED_ROW

  template <class T, class Y, class P, class... Rest>
    requires requires(const M& m, T t, Y y, P p, View<T> out, Rest... rest) { m.rhs(t, y, p, out, rest...); }
  TAUT_FN void rhs(T t, Y y, P p, View<T> out, Rest... rest) const {
    model.rhs(t, y, p, own_rows(out), rest...);
  }

  template <class T, class Y, class P, class... Rest>
    requires requires(const M& m, T t, Y v, P p, View<T> out, Rest... rest) { m.mass(t, v, p, out, rest...); }
  TAUT_FN void mass(T t, Y v, P p, View<T> out, Rest... rest) const {
    model.mass(t, v, p, own_rows(out), rest...);
  }

  template <class T, class Y, class Yp, class P, class... Rest>
    requires requires(const M& m, T t, Y y, Yp yp, P p, View<T> out, Rest... rest) {
      m.residual(t, y, yp, p, out, rest...);
    }
  TAUT_FN void residual(T t, Y y, Yp yp, P p, View<T> out, Rest... rest) const {
    model.residual(t, y, yp, p, own_rows(out), rest...);
  }

  template <class... A>
    requires requires(const M& m, A... a) { m.jacobian(a...); }
  void jacobian(A... a) const {
    model.jacobian(a...);
  }

  /// Sets the ghosts' rows, and returns the others.
  template <class T>
  TAUT_FN View<T> own_rows(View<T> out) const {
    for (int i = size_of(model); i < size; ++i) out[i] = 0;
    return {out.data(), size_of(model)};
  }
};

}  // namespace taut::mpi
TAUT_SHARED_END
