// The parts of the dense factorizations that are the same on every space. T is a portable element.
#pragma once

#include <taut/linalg/dense/matrix.hpp>

#include <cmath>
#include <limits>

namespace taut::dense {

struct Position {
  int row;
  int col;
  int matrix;
};

TAUT_FN Position position(MatrixShape shape, int element) {
  const int column = element / shape.rows;
  return {element % shape.rows, column % shape.cols, column / shape.cols};
}

enum class Part { whole, upper, unit_lower, identity, adjoint };

/// Fills `out` from the top left corner of `in`.
template <class T>
struct Extract {
  Part part;
  MatrixShape from;
  const T* in;
  MatrixShape to;
  T* out;

  TAUT_HD void operator()(int e) const {
    const auto [i, j, k] = position(to, e);
    if (part == Part::adjoint) {
      out[e] = element::conjugate(in[from.at(j, i, k)]);
      return;
    }
    const bool kept =
        part == Part::whole || (part == Part::upper && i <= j) || (part == Part::unit_lower && i > j);
    out[e] = kept ? in[from.at(i, j, k)] : T(i == j ? 1 : 0);
  }
};

/// One column of B for each index.
template <class T>
struct SwapRows {
  const int* pivots;
  MatrixShape shape;
  T* b;
  bool backwards;

  TAUT_HD void operator()(int column) const {
    const int n = shape.rows;
    const int first_pivot = column / shape.cols * n;
    const int top = column * n;
    for (int step = 0; step < n; ++step) {
      const int i = backwards ? n - 1 - step : step;
      const int other = pivots[first_pivot + i] - 1;
      const T held = b[top + i];
      b[top + i] = b[top + other];
      b[top + other] = held;
    }
  }
};

TAUT_FN int parity_of(const int* pivots, int n, int k) {
  int sign = 1;
  for (int i = 0; i < n; ++i) sign = pivots[k * n + i] == i + 1 ? sign : -sign;
  return sign;
}

struct Parity {
  int n;
  const int* pivots;
  int* out;
  TAUT_HD void operator()(int k) const { out[k] = parity_of(pivots, n, k); }
};

/// The exponent is kept apart, so that only a determinant that is itself out of range overflows.
template <class T>
struct Determinant {
  MatrixShape shape;
  const T* factors;
  const int* pivots;
  T* out;

  TAUT_HD static T shifted(T x, int exponent) {
    if constexpr (element::is_complex<T>) {
      return {std::ldexp(x.re, exponent), std::ldexp(x.im, exponent)};
    } else {
      return std::ldexp(x, exponent);
    }
  }

  TAUT_HD static T mantissa(T x, int& exponent) {
    if (!element::is_finite(x)) return x;
    int own = 0;
    std::frexp(element::magnitude(x), &own);
    exponent += own;
    return shifted(x, -own);
  }

  TAUT_HD void operator()(int k) const {
    T product(static_cast<element::Real<T>>(parity_of(pivots, shape.rows, k)));
    int exponent = 0;
    for (int i = 0; i < shape.rows; ++i) {
      product = mantissa(product * mantissa(factors[shape.at(i, i, k)], exponent), exponent);
    }
    out[k] = shifted(product, exponent);
  }
};

// A defect is a test of each diagonal position of each matrix in turn, that gives 1 for a bad one.

template <class T>
struct BadPivot {
  MatrixShape shape;
  const T* factors;

  TAUT_HD int operator()(int d) const {
    const T pivot = factors[shape.at(d % shape.rows, d % shape.rows, d / shape.rows)];
    return pivot == T(0) || !element::is_finite(pivot) ? 1 : 0;
  }
};

/// The diagonal of R is measured against its own column, so that the scale of each column is free.
template <class T>
struct DependentColumn {
  MatrixShape shape;
  const T* factors;

  TAUT_HD int operator()(int d) const {
    using Real = element::Real<T>;
    const int j = d % shape.diagonal();
    const T* column = factors + shape.at(0, j, d / shape.diagonal());
    Real largest = 0;
    for (int i = 0; i <= j; ++i) largest = Larger{}(largest, element::magnitude(column[i]));
    const Real rounding = 4 * std::sqrt(static_cast<Real>(shape.rows)) * std::numeric_limits<Real>::epsilon();
    return element::magnitude(column[j]) > rounding * largest ? 0 : 1;
  }
};

template <class Real>
struct NegligibleValue {
  int values;
  const Real* s;
  Real cutoff;
  TAUT_HD int operator()(int d) const { return s[d] > cutoff * s[d - d % values] ? 0 : 1; }
};

template <class Real>
struct FailedValue {
  const Real* s;
  TAUT_HD int operator()(int d) const { return element::is_finite(s[d]) ? 0 : 1; }
};

template <class Defect>
struct CountSound {
  int diagonal;
  Defect defect;
  int* out;

  TAUT_HD void operator()(int k) const {
    int sound = diagonal;
    for (int j = 0; j < diagonal; ++j) sound -= defect(k * diagonal + j);
    out[k] = sound;
  }
};

template <class Real>
struct ConditionNumber {
  int values;
  const Real* s;
  Real* out;

  TAUT_HD void operator()(int k) const {
    const int first = k * values;
    if (values == 0) {
      out[k] = 1;
    } else {
      const Real smallest = s[first + values - 1];
      out[k] = smallest == 0 ? std::numeric_limits<Real>::infinity() : s[first] / smallest;
    }
  }
};

/// Multiplies by the pseudo-inverse of diag(S).
template <class T>
struct DivideByValues {
  MatrixShape shape;
  const element::Real<T>* s;
  element::Real<T> cutoff;
  T* y;

  TAUT_HD void operator()(int e) const {
    const Position at = position(shape, e);
    const int first = at.matrix * shape.rows;
    const element::Real<T> value = s[first + at.row];
    y[e] = value <= cutoff * s[first] ? T(0) : y[e] / value;
  }
};

}  // namespace taut::dense
