#pragma once

#include <taut/solver/model/scalar.hpp>

#include <cstddef>
#include <type_traits>

namespace taut::ad {

/// A value and its derivative in one direction. T may itself be a dual number.
///
/// A constant has `varies` false and a zero slope. The flag folds away once a model is inlined, and takes
/// with it the products by zero that the compiler may not drop by itself.
template <class T>
struct Dual {
  using active_scalar = T;

  T real{};
  T slope{};
  bool varies = false;

  constexpr Dual() = default;
  template <class U>
    requires Number<U> || std::is_same_v<U, T>
  TAUT_FN Dual(U constant) : real(static_cast<T>(constant)) {}
  TAUT_FN Dual(T x, T dx, bool moves = true) : real(x), slope(dx), varies(moves) {}

  TAUT_FN T primal() const { return real; }

  template <class Value, class Slope>
  TAUT_FN static Dual chain(Dual x, Value value_of, Slope slope_of) {
    const T f = value_of(x.real);
    return {f, x.varies ? slope_of(x.real, f) * x.slope : T(0), x.varies};
  }

  template <class Value, class ByA, class ByB>
  TAUT_FN static Dual chain(Dual a, Dual b, Value value_of, ByA by_a, ByB by_b) {
    const T f = value_of(a.real, b.real);
    T slope = a.varies ? by_a(a.real, b.real, f) * a.slope : T(0);
    if (b.varies) {
      const T part = by_b(a.real, b.real, f) * b.slope;
      slope = a.varies ? slope + part : part;
    }
    return {f, slope, a.varies || b.varies};
  }
};

/// A float that stays one when it meets a model's double literals.
struct Single {
  using active_scalar = float;

  float real = 0;

  constexpr Single() = default;
  template <Number U>
  TAUT_FN Single(U constant) : real(static_cast<float>(constant)) {}

  TAUT_FN float primal() const { return real; }

  template <class Value, class Slope>
  TAUT_FN static Single chain(Single x, Value value_of, Slope /*unused*/) {
    return value_of(x.real);
  }

  template <class Value, class ByA, class ByB>
  TAUT_FN static Single chain(Single a, Single b, Value value_of, ByA /*unused*/, ByB /*unused*/) {
    return value_of(a.real, b.real);
  }
};

/// The scalar that a model sees when no derivative is wanted.
template <class Real>
using Plain = std::conditional_t<std::is_same_v<Real, float>, Single, Real>;

/// Shows the elements of `source` to a model as constants of type S.
template <class S, class Source>
struct Constants {
  using value_type = S;
  Source source;
  // NOLINTNEXTLINE(readability-const-return-type): lets a model write `auto& x = y[0]`
  TAUT_FN const S operator[](std::ptrdiff_t i) const { return S(source[i]); }
  TAUT_FN int size() const { return source.size(); }
};

/// Shows a point that moves along `direction`.
template <class Real>
struct Moving {
  using value_type = Dual<Real>;
  const Real* point;
  const Real* direction;
  int count;
  // NOLINTNEXTLINE(readability-const-return-type)
  TAUT_FN const Dual<Real> operator[](std::ptrdiff_t i) const { return {point[i], direction[i]}; }
  TAUT_FN int size() const { return count; }
};

/// Shows a point of which only component `column` moves.
template <class Real, class Index = int>
struct Seeded {
  using value_type = Dual<Real>;
  const Real* point;
  Index column;
  int count;
  bool moves = true;
  // NOLINTNEXTLINE(readability-const-return-type)
  TAUT_FN const Dual<Real> operator[](std::ptrdiff_t i) const {
    const bool varies = moves && i == column;
    return {point[i], Real(varies ? 1 : 0), varies};
  }
  TAUT_FN int size() const { return count; }
};

/// `source` as constants of type S: the view itself if it holds S already.
template <class S, class Source>
TAUT_FN auto constants(const Source& source) {
  if constexpr (std::is_same_v<S, typename Source::value_type>) {
    return source;
  } else {
    return Constants<S, Source>{source};
  }
}

}  // namespace taut::ad
