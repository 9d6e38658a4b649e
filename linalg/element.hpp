// Real and complex elements, with arithmetic that passes can use on host and device alike.
#pragma once

#include <taut/linalg/space.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <concepts>
#include <limits>

namespace taut::element {

/// Stands in for std::complex, whose layout it has and whose arithmetic nvcc cannot compile for the device.
template <std::floating_point R>
struct __attribute__((may_alias)) Complex {
  R re;
  R im;

  Complex() = default;
  TAUT_FN Complex(R real, R imaginary = 0) : re(real), im(imaginary) {}

  friend TAUT_FN bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
  friend TAUT_FN Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend TAUT_FN Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend TAUT_FN Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend TAUT_FN Complex operator*(Complex a, R b) { return {a.re * b, a.im * b}; }
  friend TAUT_FN Complex operator/(Complex a, R b) { return {a.re / b, a.im / b}; }
  friend TAUT_FN Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  // |b|^2 could overflow. Smith, Comm. ACM 5 (1962) 435.
  friend TAUT_HD Complex operator/(Complex a, Complex b) {
    const bool mostly_real = std::abs(b.re) >= std::abs(b.im);
    const R ratio = mostly_real ? b.im / b.re : b.re / b.im;
    const Complex direction = mostly_real ? Complex(1, -ratio) : Complex(ratio, -1);
    return a * direction / (b * direction).re;
  }
};

template <class T>
struct Traits {
  using Real = T;
  using Portable = T;
};

template <class R>
struct Traits<std::complex<R>> {
  using Real = R;
  using Portable = Complex<R>;
};

template <class R>
struct Traits<Complex<R>> : Traits<std::complex<R>> {};

/// The type of T's magnitude.
template <class T>
using Real = typename Traits<T>::Real;

/// The type that a pass uses for T.
template <class T>
using Portable = typename Traits<T>::Portable;

template <class T>
inline constexpr bool is_complex = !std::same_as<T, Real<T>>;

template <class T>
Portable<T>* portable(T* elements) {
  return reinterpret_cast<Portable<T>*>(elements);
}

template <class T>
const Portable<T>* portable(const T* elements) {
  return reinterpret_cast<const Portable<T>*>(elements);
}

template <class T>
Portable<T> to_portable(T x) {
  if constexpr (is_complex<T>) {
    return {x.real(), x.imag()};
  } else {
    return x;
  }
}

template <class T>
TAUT_FN Real<T> real_part(T x) {
  if constexpr (is_complex<T>) {
    return x.re;
  } else {
    return x;
  }
}

template <class T>
TAUT_FN Real<T> imaginary_part(T x) {
  if constexpr (is_complex<T>) {
    return x.im;
  } else {
    return 0;
  }
}

template <class T>
TAUT_FN T conjugate(T x) {
  if constexpr (is_complex<T>) x.im = -x.im;
  return x;
}

template <class T>
TAUT_FN Real<T> squared_magnitude(T x) {
  return real_part(conjugate(x) * x);
}

template <class T>
TAUT_HD Real<T> magnitude(T x) {
  if constexpr (is_complex<T>) {
    return std::hypot(x.re, x.im);
  } else {
    return std::abs(x);
  }
}

template <class T>
TAUT_HD bool is_finite(T x) {
  return std::isfinite(real_part(x)) && std::isfinite(imaginary_part(x));
}

/// The larger part of x, which is within a factor sqrt(2) of its magnitude and cheaper. NaN if either is.
template <class T>
TAUT_HD Real<T> larger_part(T x) {
  return Larger{}(std::abs(real_part(x)), std::abs(imaginary_part(x)));
}

/// A power of two that brings `largest` near 1, where squares neither overflow nor underflow.
template <std::floating_point R>
TAUT_HD R unit_scale(R largest) {
  return std::ldexp(R{1}, -std::max(std::ilogb(largest), int{std::numeric_limits<R>::min_exponent}));
}

}  // namespace taut::element
