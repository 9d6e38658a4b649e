// The constants of the numerical differentiation formulas, and the passes over their history.
// Shampine & Reichelt, SIAM J. Sci. Comput. 18 (1997) 1-22.
//
// The history is a Nordsieck array: y(t + x h) = sum of z[j] x^j, for the step h just taken. Another step
// size only changes the coefficients of the next pass, so a rejected step costs no pass over the history.
#pragma once

#include <taut/solver/system.hpp>

TAUT_SHARED_BEGIN
namespace taut::ndf {

inline constexpr int max_order = 5;
inline constexpr int rows = max_order + 1;

struct Order {
  double gain;   ///< gamma / h
  double error;  ///< the error, over the correction
  double factorial;
  double update[rows];     ///< what a unit correction adds to each z[j]
  double vanishing[rows];  ///< the monic polynomial of this degree that is zero at the last steps
};

TAUT_FN Order order_constants(int k) {
  constexpr double kappa[rows] = {0, -0.185, -1.0 / 9, -0.0823, -0.0415, 0};
  Order c{0, 0, 1, {1}, {}};
  double harmonic = 0;
  for (int m = 1; m <= k; ++m) {
    for (int j = m; j > 0; --j) {
      c.vanishing[j] = c.factorial * c.update[j - 1];
      c.update[j] += c.update[j - 1] / m;  // the product of the (1 + x / m)
    }
    harmonic += 1.0 / m;
    c.factorial *= m;
  }
  c.gain = 1 / ((1 - kappa[k]) * harmonic);
  c.error = kappa[k] * harmonic + 1.0 / (k + 1);
  return c;
}

/// Picks a constant of order k without indexing an array, which a kernel could not keep in registers.
template <class Real, class F>
TAUT_INLINE Real constant(int k, const F& of) {
  constexpr Order c[] = {order_constants(1), order_constants(2), order_constants(3), order_constants(4),
                         order_constants(5)};
  return k == 5   ? Real(of(c[4]))
         : k == 4 ? Real(of(c[3]))
         : k == 3 ? Real(of(c[2]))
         : k == 2 ? Real(of(c[1]))
                  : Real(of(c[0]));
}

template <class Real>
struct History {
  Real* z[rows];
  int order;

  /// Component i of the rows from `first`. All are read before any is used, or a GPU would wait for each in
  /// turn.
  TAUT_INLINE void read(int i, int first, std::remove_const_t<Real> (&out)[rows]) const {
    TAUT_UNROLL
    for (int j = 0; j < rows; ++j) {
      if (j >= first && j <= order) out[j] = z[j][i];
    }
  }
};

template <class Real>
struct ValueAndSlope {
  Real value;
  Real slope;
};

template <class Real>
TAUT_INLINE ValueAndSlope<Real> horner(const Real (&z)[rows], int order, Real x) {
  ValueAndSlope<Real> at{0, 0};
  TAUT_UNROLL
  for (int j = max_order; j >= 0; --j) {
    if (j <= order) at = {at.value * x + z[j], at.slope * x + at.value};
  }
  return at;
}

/// Calls `run` on a copy of `pass` whose order the compiler knows.
template <class Pass, class Run>
auto by_order(Pass pass, const Run& run) {
  return with_constant<1, max_order>(pass.history.order, [&](int order) {
    pass.history.order = order;
    return run(pass);
  });
}

/// y and scale dy/dx at x. `copy` also gets the slope. Either may be null.
template <class Real>
struct Evaluate {
  static constexpr bool elementwise = true;
  static constexpr bool heavy = true;
  History<const Real> history;
  Real x;
  Real scale;
  Real* y;
  Real* slope;
  Real* copy;

  TAUT_INLINE void operator()(int i) const {
    Real z[rows] = {};
    history.read(i, 0, z);
    const auto [sum, derivative] = horner(z, history.order, x);
    y[i] = sum;
    if (slope != nullptr) slope[i] = scale * derivative;
    if (copy != nullptr) copy[i] = scale * derivative;
  }

  template <class Run>
  void cases(const Run& run) const {
    if (slope == nullptr) return by_order(Evaluate{history, x, scale, y, nullptr, nullptr}, run);
    if (copy == nullptr) return by_order(Evaluate{history, x, scale, y, slope, nullptr}, run);
    by_order(*this, run);
  }
};

template <class Real>
struct Correction {
  static constexpr bool elementwise = true;
  const Real* slope;
  const Real* predicted;
  TAUT_FN Real operator()(int i) const { return slope[i] - predicted[i]; }
};

/// The differences that give the errors of the next lower and higher orders.
template <class Real>
struct Neighbours {
  Squares<Real> lower;
  Squares<Real> higher;
  TAUT_FN static Neighbours merge(const Neighbours& a, const Neighbours& b) {
    return {Squares<Real>::merge(a.lower, b.lower), Squares<Real>::merge(a.higher, b.higher)};
  }
};

/// The correction of a step is d = of_u u + of_v v, and the step ends at y + lacks d.
template <class Real>
struct Landing {
  const Real* y;
  const Real* u;
  const Real* v;
  Real of_u;
  Real of_v;
  Real lacks;
};

/// What `Evaluate` gives for a next step of the same size.
template <class Real>
struct Prediction {
  Real gain;
  Real* y;
  Real* slope;
  Real* copy;
};

/// Moves the history to the end of an accepted step. If it `predicts`, the next step may need no pass for
/// that.
template <class Real, bool predicts>
struct Shift {
  static constexpr bool elementwise = true;
  static constexpr bool heavy = true;
  History<Real> history;
  Real power[rows];  ///< of the ratio of this step to the last
  Real update[rows];
  Landing<Real> landing;
  Real* last_correction;
  Tolerances<Real> tolerances;
  Real* weight;
  Prediction<Real> next;

  TAUT_ALWAYS_INLINE Neighbours<Real> operator()(int i) const {
    Real z[rows] = {};
    history.read(i, 1, z);
    const Real y = landing.y[i];
    const Real w = weight[i];
    const Real last = last_correction[i];
    const Real d = landing.of_u * landing.u[i] + landing.of_v * landing.v[i];
    const Real end = predicts ? y + landing.lacks * d : y;
    const Real rise = d - last;
    const Real new_weight = tolerances.weight(i, end);
    TAUT_UNROLL
    for (int j = 1; j < rows; ++j) {
      if (j <= history.order) z[j] *= power[j];
    }
    TAUT_UNROLL
    for (int sweep = 0; sweep < max_order; ++sweep) {
      TAUT_UNROLL
      for (int j = max_order - 1; j > 0; --j) {
        if (j >= sweep) z[j] += z[j + 1];
      }
    }
    Real top = 0;
    TAUT_UNROLL
    for (int j = 1; j < rows; ++j) {
      if (j <= history.order) history.z[j][i] = top = z[j] += update[j] * d;
    }
    last_correction[i] = d;
    history.z[0][i] = z[0] = end;
    weight[i] = new_weight;
    if constexpr (predicts) {
      const auto [sum, derivative] = horner(z, history.order, Real(1));
      next.y[i] = sum;
      next.slope[i] = next.copy[i] = next.gain * derivative;
    }
    return {Squares<Real>::of(top * w), Squares<Real>::of(rise * w)};
  }

  template <class Run>
  auto cases(const Run& run) const {
    if (tolerances.atol_each != nullptr) return by_order(*this, run);
    Shift uniform = *this;
    uniform.tolerances.atol_each = nullptr;
    return by_order(uniform, run);
  }
};

/// Adds or drops the history's term of degree `history.order`, keeping its values at the steps that remain.
template <class Real>
struct ChangeOrder {
  History<Real> history;
  Real vanishing[rows];
  const Real* last_correction;
  Real gain;  ///< of the correction when adding, and zero when dropping

  TAUT_INLINE void operator()(int i) const {
    Real top = gain * last_correction[i];
    // Given `j == history.order`, nvcc indexes by the order, which moves a whole integrator to the stack.
    bool highest = true;
    TAUT_UNROLL
    for (int j = max_order; j > 0; --j) {
      if (j > history.order) continue;
      Real& z = history.z[j][i];
      if (highest && gain == 0) top = -z;
      z = highest ? top : z + vanishing[j] * top;
      highest = false;
    }
  }
};

}  // namespace taut::ndf
TAUT_SHARED_END
