// What a method works on: the equations, their Newton system, the tolerances and the count of work.
#pragma once

#include <taut/linalg/reciprocal.hpp>
#include <taut/linalg/space.hpp>
#include <taut/solver/newton/newton_system.hpp>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

TAUT_SHARED_BEGIN
namespace taut {

template <class Real>
inline constexpr Real epsilon = std::numeric_limits<Real>::epsilon();

template <class Real>
TAUT_INLINE bool is_finite(Real x) {
  return std::abs(x) <= std::numeric_limits<Real>::max();
}

template <class Real>
struct Tolerances {
  Real rtol;
  Real atol;
  const Real* atol_each;  ///< on the space, or null

  TAUT_INLINE Real weight(int i, Real y) const {
    return rough_reciprocal((atol_each != nullptr ? atol_each[i] : atol) + rtol * std::abs(y));
  }
};

/// The sum and the largest of the squares of weighted components.
template <class Real>
struct Squares {
  Real sum;
  Real largest;

  TAUT_FN static Squares of(Real weighted) { return {weighted * weighted, weighted * weighted}; }
  TAUT_FN static Squares merge(const Squares& a, const Squares& b) {
    return {a.sum + b.sum, a.largest < b.largest ? b.largest : a.largest};
  }

  /// max(RMS, max / 4): a million quiet components cannot hide an active one. NaN comes through the sum.
  TAUT_INLINE Real norm(long long count) const {
    const Real mean = sum * (1 / static_cast<Real>(count));
    return rough_root(count > 16 && mean < largest / 16 ? largest / 16 : mean);
  }
};

namespace pass {

template <class Real>
struct Weigh {
  static constexpr bool elementwise = true;
  Tolerances<Real> tolerances;
  const Real* y;
  Real* weight;
  TAUT_INLINE void operator()(int i) const { weight[i] = tolerances.weight(i, y[i]); }

  template <class Run>
  void cases(const Run& run) const {
    if (tolerances.atol_each != nullptr) return run(*this);
    run(Weigh{{tolerances.rtol, tolerances.atol, nullptr}, y, weight});
  }
};

template <class Real>
struct Element {
  static constexpr bool elementwise = true;
  const Real* x;
  TAUT_FN Real operator()(int i) const { return x[i]; }
};

template <class Real, class F>
struct WeightedSquare {
  static constexpr bool elementwise = Elementwise<F>;
  F f;
  const Real* weight;
  TAUT_INLINE Squares<Real> operator()(int i) const { return Squares<Real>::of(f(i) * weight[i]); }
};

/// Zero for a finite element, and NaN otherwise.
template <class Real>
struct Poison {
  static constexpr bool elementwise = true;
  const Real* x;
  TAUT_FN Real operator()(int i) const { return x[i] * 0; }
};

/// Mixes an element's bits with its place, by the finalizer of SplitMix64.
template <class Source>
struct Hash {
  Source source;
  int first_place;
  TAUT_INLINE std::uint64_t operator()(int i) const {
    const double element = source[i];
    std::uint64_t x = 0;
    std::memcpy(&x, &element, sizeof x);
    x += 0x9e3779b97f4a7c15U * (static_cast<std::uint64_t>(first_place) + static_cast<std::uint64_t>(i) + 1);
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31U);
  }
};

}  // namespace pass

template <class E, class N>
struct System {
  using Equations = E;
  using Newton = N;
  using Real = typename E::Real;
  using StateSpace = typename E::StateSpace;
  using Array = ArrayOf<StateSpace, Real>;

  E equations;
  N newton;
  Tolerances<Real> tolerances;
  Array weight;
  Stats stats{};

  TAUT_INLINE System(E&& given, N&& linear, const Tolerances<Real>& wanted)
      : equations(std::move(given)), newton(std::move(linear)), tolerances(wanted), weight(allocate()) {}

  TAUT_INLINE const StateSpace& space() const { return equations.space; }
  TAUT_INLINE Array allocate() const { return space().template allocate<Real>(); }

  TAUT_INLINE void copy(const Real* from, Real* to) const { space().for_each(pass::Copy<Real>{from, to}); }
  TAUT_INLINE void weigh(const Real* y) { space().for_each(pass::Weigh<Real>{tolerances, y, weight.data()}); }
  TAUT_INLINE bool finite(const Real* x) const {
    return space().reduce(Real(0), Sum{}, pass::Poison<Real>{x}) == 0;
  }

  /// The error norm of what the pass `f` returns.
  template <class F>
  TAUT_INLINE Real norm_of(const F& f) const {
    const pass::WeightedSquare<Real, F> squares{f, weight.data()};
    return space().reduce(Squares<Real>{}, Merge{}, squares).norm(space().global_size());
  }
  TAUT_INLINE Real norm(const Real* x) const { return norm_of(pass::Element<Real>{x}); }

  /// A hash of y and p, which tells whether a handler changed either.
  TAUT_INLINE std::uint64_t fingerprint(const Real* y) const {
    const pass::Hash<const Real*> of_y{y, static_cast<int>(space().offset())};
    const pass::Hash<decltype(equations.p)> of_p{equations.p, static_cast<int>(space().global_size())};
    std::uint64_t hash = space().reduce(std::uint64_t{0}, Sum{}, of_y);
    if constexpr (StaticSpace<StateSpace>) {
      for (int j = 0; j < equations.p.size(); ++j) hash += of_p(j);
    } else {
      hash += space().resized(equations.p.size()).reduce(std::uint64_t{0}, Sum{}, of_p);
    }
    return hash;
  }

  TAUT_INLINE void rhs(Real t, const Real* y, Real* out) {
    ++stats.rhs_calls;
    equations.rhs(t, y, out);
  }

  TAUT_INLINE void defect(Real t, const Real* y, const Real* z, Real gamma, Real* out) {
    ++stats.rhs_calls;
    equations.defect(t, y, z, gamma, out);
  }

  TAUT_INLINE void linearize(Real t, const Real* y, const Real* yp, bool lasting = false) {
    newton.linearize(equations.model, equations.p, Point<Real>{t, y, yp, weight.data(), lasting}, stats);
  }

  TAUT_INLINE bool factor(Real gamma) { return newton.factor(gamma, stats); }

  TAUT_INLINE bool solve(Real* b, Real absolute, Real relative = 0) {
    return newton.solve(b, Accuracy<Real>{weight.data(), absolute, relative}, stats);
  }
};

}  // namespace taut
TAUT_SHARED_END
