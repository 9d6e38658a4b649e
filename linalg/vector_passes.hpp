// What each vector operation does to one component.
#pragma once

#include <taut/linalg/element.hpp>
#include <taut/linalg/event_scan.hpp>

namespace taut::vector_pass {

template <class T>
struct Scale {
  T factor;
  const T* x;
  T* out;
  TAUT_HD void operator()(int i) const { out[i] = factor * x[i]; }
};

template <class T, class Operation>
struct Pairwise {
  const T* x;
  const T* y;
  T* out;
  TAUT_HD void operator()(int i) const { out[i] = Operation{}(x[i], y[i]); }
};

template <class T>
struct InnerProduct {
  const T* x;
  const T* y;
  TAUT_HD T operator()(int i) const { return element::conjugate(x[i]) * y[i]; }
};

template <class T>
struct Magnitude {
  const T* x;
  TAUT_HD element::Real<T> operator()(int i) const { return element::magnitude(x[i]); }
};

template <class T>
struct Square {
  const T* x;
  element::Real<T> factor;
  TAUT_HD element::Real<T> operator()(int i) const { return element::squared_magnitude(x[i] * factor); }
};

/// One value that reads as an array.
template <class T>
struct Uniform {
  T value;
  TAUT_FN T operator[](int) const { return value; }
};

template <class T, class Tolerances>
struct WeightedSquare {
  static constexpr bool lean = !element::is_complex<T>;
  const T* y;
  const T* y0;
  element::Real<T> rtol;
  Tolerances atol;
  TAUT_HD element::Real<T> operator()(int i) const {
    return element::squared_magnitude(y[i] / (element::magnitude(y0[i]) * rtol + atol[i]));
  }
};

template <class Real>
struct ScanEvent {
  static constexpr bool lean = true;
  const Real* g0;
  const Real* g1;
  TAUT_HD EventScan<Real> operator()(int i) const { return EventScan<Real>::of(g0[i], g1[i], i); }
};

/// The indices 0, 1, 2, ...
struct InOrder {
  TAUT_FN int operator[](int i) const { return i; }
};

template <class T, class Source, class From, class To>
struct Move {
  Source x;
  From from;
  T* out;
  To to;
  TAUT_HD void operator()(int i) const { out[to[i]] = x[from[i]]; }
};

}  // namespace taut::vector_pass
