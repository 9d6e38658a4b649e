// Arithmetic and <cmath> for every scalar that taut runs a model on, written once.
//
// Such an "active" scalar is made from a number and has three members:
//   primal()                             its plain value
//   chain(x, value, slope)               a function of one argument; slope gets the argument and the value
//   chain(a, b, value, by_a, by_b)       a function of two; each slope gets both arguments and the value
// A dual number calls the slopes, and a tracer ignores them.
#pragma once

#include <taut/linalg/portability.hpp>

// NOLINTBEGIN(modernize-deprecated-headers): these give models unqualified overloads such as abs(double)
#include <math.h>
#include <stdlib.h>
// NOLINTEND(modernize-deprecated-headers)

#include <algorithm>
#include <cmath>
#include <numbers>
#include <type_traits>

namespace taut {
namespace ad {

template <class S>
concept Active = requires { typename S::active_scalar; };

template <class T>
concept Number = std::is_arithmetic_v<T>;

template <class A, class B>
concept Operands = (Active<A> && (std::is_same_v<A, B> || Number<B>)) || (Number<A> && Active<B>);

template <class A, class B>
using Promoted = std::conditional_t<Active<A>, A, B>;

}  // namespace ad

/// The one type of `t`, `y[i]` and `p[j]` in a model, given the type of `y`.
template <class Y>
using Scalar = typename std::remove_cvref_t<Y>::value_type;

/// The plain number in a model's scalar, for indexing.
template <class S>
TAUT_FN auto value(const S& x) {
  if constexpr (ad::Active<S>) {
    return value(x.primal());
  } else {
    return x;
  }
}

namespace ad {

/// Zero in place of an infinite or undefined slope (sqrt at 0). A huge stand-in would freeze the state.
template <class T>
TAUT_FN T finite_or_zero(const T& slope) {
  using std::isfinite;
  return isfinite(value(slope)) ? slope : T(0);
}

// Operands go by value, since device code cannot refer to a model's `static constexpr` numbers.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TAUT_BINARY(name, result, by_a, by_b)                                                            \
  template <class A, class B>                                                                            \
    requires Operands<A, B>                                                                              \
  TAUT_FN Promoted<A, B> name(A left, B right) {                                                         \
    using S = Promoted<A, B>;                                                                            \
    using T = typename S::active_scalar;                                                                 \
    return S::chain(                                                                                     \
        S(left), S(right), [](const T& a, const T& b) -> T { return result; },                           \
        []([[maybe_unused]] const T& a, [[maybe_unused]] const T& b, [[maybe_unused]] const T& f) -> T { \
          return by_a;                                                                                   \
        },                                                                                               \
        []([[maybe_unused]] const T& a, [[maybe_unused]] const T& b, [[maybe_unused]] const T& f) -> T { \
          return by_b;                                                                                   \
        });                                                                                              \
  }

#define TAUT_UNARY(name, result, slope)                                                       \
  template <Active S>                                                                         \
  TAUT_FN S name(const S& argument) {                                                         \
    using T = typename S::active_scalar;                                                      \
    return S::chain(                                                                          \
        argument, [](const T& x) -> T { return result; },                                     \
        []([[maybe_unused]] const T& x, [[maybe_unused]] const T& f) -> T { return slope; }); \
  }

#define TAUT_ARITHMETIC(op, by_a, by_b)            \
  TAUT_BINARY(operator op, a op b, by_a, by_b)     \
  template <Active S, class B>                     \
    requires Operands<S, B>                        \
  TAUT_FN S& operator op## = (S & a, const B& b) { \
    return a = a op b;                             \
  }

#define TAUT_COMPARISON(op)            \
  template <class A, class B>          \
    requires Operands<A, B>            \
  TAUT_FN bool operator op(A a, B b) { \
    using S = Promoted<A, B>;          \
    return value(S(a)) op value(S(b)); \
  }

#define TAUT_FUNCTION(name, slope) \
  using std::name;                 \
  TAUT_UNARY(name, name(x), slope)

#define TAUT_FUNCTION2(name, by_a, by_b) \
  using std::name;                       \
  TAUT_BINARY(name, name(a, b), by_a, by_b)

#define TAUT_QUERY(name)          \
  using std::name;                \
  template <Active S>             \
  TAUT_FN auto name(const S& x) { \
    return name(value(x));        \
  }
// NOLINTEND(bugprone-macro-parentheses)

TAUT_ARITHMETIC(+, T(1), T(1))
TAUT_ARITHMETIC(-, T(1), T(-1))
TAUT_ARITHMETIC(*, b, a)
TAUT_ARITHMETIC(/, 1 / b, -f * (1 / b))
TAUT_UNARY(operator-, -x, T(-1))
TAUT_UNARY(operator+, x, T(1))

TAUT_COMPARISON(<)
TAUT_COMPARISON(<=)
TAUT_COMPARISON(>)
TAUT_COMPARISON(>=)
TAUT_COMPARISON(==)
TAUT_COMPARISON(!=)

TAUT_QUERY(isfinite)
TAUT_QUERY(isinf)
TAUT_QUERY(isnan)
TAUT_QUERY(signbit)
TAUT_QUERY(lround)
TAUT_QUERY(llround)
TAUT_QUERY(lrint)
TAUT_QUERY(ilogb)

// A slope may name a function that is defined further down.
using std::cos, std::cosh, std::log, std::sinh, std::tan;

/// The derivative of log Gamma: reflection, recurrence up to 10, then Abramowitz & Stegun 6.3.18.
template <class T>
TAUT_FN T digamma(T x) {
  const T pi(std::numbers::pi);
  T sum(0);
  if (x < 0) {
    sum = -pi / tan(pi * x);
    x = 1 - x;
  }
  while (x < 10) {
    sum -= 1 / x;
    x += 1;
  }
  const T u = 1 / (x * x);
  return sum + log(x) - 1 / (2 * x) -
         u * (1 - u * (1 - u * (T(10) / 21 - u * (T(1) / 2 - u * 10 / 11))) / 10) / 12;
}

TAUT_FUNCTION(sqrt, finite_or_zero(1 / (2 * f)))
TAUT_FUNCTION(cbrt, finite_or_zero(1 / (3 * f * f)))
TAUT_FUNCTION(exp, f)
TAUT_FUNCTION(exp2, T(std::numbers::ln2) * f)
TAUT_FUNCTION(expm1, exp(x))
TAUT_FUNCTION(log, finite_or_zero(1 / x))
TAUT_FUNCTION(log2, finite_or_zero(T(std::numbers::log2e) / x))
TAUT_FUNCTION(log10, finite_or_zero(T(std::numbers::log10e) / x))
TAUT_FUNCTION(log1p, finite_or_zero(1 / (1 + x)))
TAUT_FUNCTION(sin, cos(x))
TAUT_FUNCTION(cos, -sin(x))
TAUT_FUNCTION(tan, 1 + f * f)
TAUT_FUNCTION(asin, finite_or_zero(1 / sqrt(1 - x * x)))
TAUT_FUNCTION(acos, finite_or_zero(-1 / sqrt(1 - x * x)))
TAUT_FUNCTION(atan, 1 / (1 + x * x))
TAUT_FUNCTION(sinh, cosh(x))
TAUT_FUNCTION(cosh, sinh(x))
TAUT_FUNCTION(tanh, 1 / (cosh(x) * cosh(x)))
TAUT_FUNCTION(asinh, 1 / sqrt(x * x + 1))
TAUT_FUNCTION(acosh, finite_or_zero(1 / sqrt(x * x - 1)))
TAUT_FUNCTION(atanh, finite_or_zero(1 / (1 - x * x)))
TAUT_FUNCTION(erf, T(2 * std::numbers::inv_sqrtpi) * exp(-x * x))
TAUT_FUNCTION(erfc, T(-2 * std::numbers::inv_sqrtpi) * exp(-x * x))
TAUT_FUNCTION(lgamma, finite_or_zero(digamma(x)))
TAUT_FUNCTION(tgamma, finite_or_zero(digamma(x) * f))
TAUT_FUNCTION(fabs, T(x < 0 ? -1 : 1))
TAUT_FUNCTION(abs, T(x < 0 ? -1 : 1))
TAUT_FUNCTION(floor, T(0))
TAUT_FUNCTION(ceil, T(0))
TAUT_FUNCTION(trunc, T(0))
TAUT_FUNCTION(round, T(0))
TAUT_FUNCTION(rint, T(0))
TAUT_FUNCTION(nearbyint, T(0))
TAUT_FUNCTION(logb, T(0))

TAUT_FUNCTION2(pow, finite_or_zero(pow(a, b - 1) * b), finite_or_zero(log(a) * f))
TAUT_FUNCTION2(hypot, finite_or_zero(a / f), finite_or_zero(b / f))
TAUT_FUNCTION2(atan2, finite_or_zero(b / (a * a + b * b)), finite_or_zero(-a / (a * a + b * b)))
TAUT_FUNCTION2(fmax, T(f == a), T(f != a))
TAUT_FUNCTION2(fmin, T(f == a), T(f != a))
TAUT_FUNCTION2(fdim, T(a > b), -T(a > b))
TAUT_FUNCTION2(fmod, T(1), round((f - a) / b))
TAUT_FUNCTION2(remainder, T(1), round((f - a) / b))
TAUT_FUNCTION2(copysign, T(signbit(a) == signbit(b) ? 1 : -1), T(0))

template <class A, class B, class C>
  requires(Active<A> || Active<B> || Active<C>)
TAUT_FN auto fma(A a, B b, C c) {
  return a * b + c;
}

template <class A, class B, class C>
  requires(Active<A> || Active<B> || Active<C>)
TAUT_FN auto hypot(A a, B b, C c) {
  return hypot(hypot(a, b), c);
}

// std::max, min and clamp take operands of one type, and a model's bounds are often literals.
template <class A, class B>
  requires(Operands<A, B> && !std::is_same_v<A, B>)
TAUT_FN auto max(A a, B b) {
  return fmax(a, b);
}

template <class A, class B>
  requires(Operands<A, B> && !std::is_same_v<A, B>)
TAUT_FN auto min(A a, B b) {
  return fmin(a, b);
}

template <Active S, class A, class B>
  requires(Number<A> || Number<B>)
TAUT_FN S clamp(S x, A low, B high) {
  return fmin(fmax(x, low), high);
}

template <Active S>
TAUT_FN S ldexp(const S& x, int exponent) {
  return x * std::ldexp(1.0, exponent);
}

#undef TAUT_BINARY
#undef TAUT_UNARY
#undef TAUT_ARITHMETIC
#undef TAUT_COMPARISON
#undef TAUT_FUNCTION
#undef TAUT_FUNCTION2
#undef TAUT_QUERY

}  // namespace ad
}  // namespace taut

// Models ported from plain C++ say std::exp(y[0]), which argument-dependent lookup cannot reach.
// NOLINTBEGIN(bugprone-std-namespace-modification)
namespace std {
using taut::ad::abs, taut::ad::acos, taut::ad::acosh, taut::ad::asin, taut::ad::asinh, taut::ad::atan,
    taut::ad::atan2, taut::ad::atanh, taut::ad::cbrt, taut::ad::ceil, taut::ad::clamp, taut::ad::copysign,
    taut::ad::cos, taut::ad::cosh, taut::ad::erf, taut::ad::erfc, taut::ad::exp, taut::ad::exp2,
    taut::ad::expm1, taut::ad::fabs, taut::ad::floor, taut::ad::fma, taut::ad::fmax, taut::ad::fmin,
    taut::ad::fmod, taut::ad::hypot, taut::ad::isfinite, taut::ad::isnan, taut::ad::lgamma, taut::ad::log,
    taut::ad::log10, taut::ad::log1p, taut::ad::log2, taut::ad::max, taut::ad::min, taut::ad::pow,
    taut::ad::round, taut::ad::sin, taut::ad::sinh, taut::ad::sqrt, taut::ad::tan, taut::ad::tanh,
    taut::ad::tgamma, taut::ad::trunc;
}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)
