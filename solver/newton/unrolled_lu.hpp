// LU of a small matrix on the stack: straight-line for a planned pattern, and with pivoting where that fails.
#pragma once

#include <taut/linalg/reciprocal.hpp>
#include <taut/solver/newton/elimination_plan.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

TAUT_SHARED_BEGIN
namespace taut::unrolled {

/// Just what an LU needs of a complex number. std::complex guards each product against NaN.
template <class Real>
struct Complex {
  Real re;
  Real im;
  TAUT_FN friend Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  TAUT_FN friend Complex operator*(Real a, Complex b) { return {a * b.re, a * b.im}; }
  TAUT_FN friend Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
};

template <class Real>
TAUT_INLINE Real magnitude(Real x) {
  return std::abs(x);
}

template <class Real>
TAUT_INLINE Real magnitude(Complex<Real> x) {
  return std::abs(x.re) + std::abs(x.im);
}

/// If `normal`, it may be NaN for a subnormal number or result.
template <bool normal = false, class Real>
TAUT_INLINE Real reciprocal(Real x) {
  return normal ? reciprocal_of_normal(x) : 1 / x;
}

template <bool normal = false, class Real>
TAUT_INLINE Complex<Real> reciprocal(Complex<Real> x) {
  const Real scale = reciprocal<normal>(x.re * x.re + x.im * x.im);
  return {x.re * scale, -x.im * scale};
}

/// The set bits of a mask, as a pack.
template <std::uint32_t mask, int... bits>
constexpr auto bits_of() {
  if constexpr (mask == 0) {
    return std::integer_sequence<int, bits...>{};
  } else {
    return bits_of<(mask & (mask - 1)), bits..., std::countr_zero(mask)>();
  }
}

template <std::uint32_t mask>
using Bits = decltype(bits_of<mask>());

/// Partial pivoting, with rows scaled to their largest terms.
template <class T, int N>
struct PivotedLu {
  using Real = decltype(magnitude(T{}));

  T a[N][N];
  Real unit[N];  ///< of each unknown
  int row[N];
  T b[N];
  T x[N];

  TAUT_HD __attribute__((noinline)) bool factor() {
    Real scale[N];
    for (int i = 0; i < N; ++i) {
      Real largest = 0;
      for (int j = 0; j < N; ++j) largest = std::max(largest, magnitude(a[i][j]) * unit[j]);
      scale[i] = 1 / largest;
      row[i] = i;
    }
    for (int k = 0; k < N; ++k) {
      int best = k;
      for (int i = k + 1; i < N; ++i) {
        if (magnitude(a[i][k]) * scale[row[i]] > magnitude(a[best][k]) * scale[row[best]]) best = i;
      }
      if (!(magnitude(a[best][k]) > 0)) return false;
      std::swap(row[k], row[best]);
      for (int j = 0; j < N; ++j) std::swap(a[k][j], a[best][j]);
      a[k][k] = reciprocal(a[k][k]);
      for (int i = k + 1; i < N; ++i) {
        if (magnitude(a[i][k]) == 0) continue;
        const T multiplier = a[i][k] = a[i][k] * a[k][k];
        for (int j = k + 1; j < N; ++j) a[i][j] = a[i][j] - multiplier * a[k][j];
      }
    }
    return true;
  }

  /// From `b` into `x`.
  TAUT_HD __attribute__((noinline)) void solve() {
    for (int i = 0; i < N; ++i) {
      T sum = b[row[i]];
      for (int j = 0; j < i; ++j) sum = sum - a[i][j] * x[j];
      x[i] = sum;
    }
    for (int i = N - 1; i >= 0; --i) {
      T sum = x[i];
      for (int j = N - 1; j > i; --j) sum = sum - a[i][j] * x[j];
      x[i] = sum * a[i][i];
    }
  }
};

/// Holds only the entries of the filled pattern of an elimination::Planned.
template <class T, class Planned>
class StraightLu {
  static constexpr int N = Planned::size;

 public:
  template <int i, int j>
  TAUT_ALWAYS_INLINE T& at() {
    return a_[place<i, j>];
  }

  /// False if a pivot is small beside both its row and its column, which the plan cannot mend.
  TAUT_INLINE bool factor() { return factor(std::make_integer_sequence<int, N>{}); }
  /// `V` is T, or for two real right-hand sides at once, a complex number.
  template <class V>
  TAUT_INLINE void solve(V* b) const {
    solve(b, std::make_integer_sequence<int, N>{});
  }

 private:
  using Real = decltype(magnitude(T{}));
  static constexpr auto nothing = Real(-0.0);  // unlike zero, it folds out of a sum
  template <int... k>
  using List = std::integer_sequence<int, k...>;
  template <int i, int j>
  static constexpr int place =
      elimination::entries_in(Planned::plan.filled, i) + elimination::bits_below(Planned::plan.filled[i], j);
  template <int step>
  static constexpr int pivot = Planned::plan.pivot[step];
  template <int step>
  using Rows = Bits<Planned::plan.rows[step]>;
  template <int step>
  using Columns = Bits<Planned::plan.columns[step]>;
  template <int step>
  using Earlier = Bits<Planned::plan.earlier[step]>;
  template <int step>
  using Later = Bits<Planned::plan.later[step]>;

  template <int... step>
  TAUT_ALWAYS_INLINE bool factor(List<step...> /*steps*/) {
    Real growth = nothing;
    (eliminate<pivot<step>>(Rows<step>{}, Columns<step>{}, growth), ...);
    return growth <= Real(sizeof(Real) < sizeof(double) ? 1e3 : 1e5);
  }

  template <int k, int... i, int... j>
  TAUT_ALWAYS_INLINE void eliminate(List<i...> /*rows*/, [[maybe_unused]] List<j...> columns, Real& growth) {
    const T diagonal = a_[place<k, k>];
    const T inverse = a_[place<k, k>] = reciprocal<true>(diagonal);
    const Real column = (nothing + ... + magnitude(a_[place<i, k>]));
    const Real row = (nothing + ... + magnitude(a_[place<k, j>]));
    // A pivot that is zero or not finite gives NaN.
    growth += ((row < column ? row : column) + magnitude(diagonal)) * magnitude(inverse);
    (subtract<k, i>(inverse, columns), ...);
  }

  template <int k, int i, int... j>
  TAUT_ALWAYS_INLINE void subtract(T inverse, List<j...> /*columns*/) {
    [[maybe_unused]] const T multiplier = a_[place<i, k>] = a_[place<i, k>] * inverse;
    ((a_[place<i, j>] = a_[place<i, j>] - multiplier * a_[place<k, j>]), ...);
  }

  template <class V, int... step>
  TAUT_ALWAYS_INLINE void solve(V* b, List<step...> /*steps*/) const {
    V x[N] = {};
    (forward<pivot<step>>(b, x, Earlier<step>{}), ...);
    (back<pivot<N - 1 - step>>(x, Later<N - 1 - step>{}), ...);
    ((b[step] = x[step]), ...);
  }

  // Each sum takes its unknowns in the order in which they were found, so that it waits only for the last.
  template <int i, class V, int... step>
  TAUT_ALWAYS_INLINE void forward(const V* b, V* x, List<step...> /*steps*/) const {
    x[i] = (b[i] - ... - (a_[place<i, pivot<step>>] * x[pivot<step>]));
  }

  template <int i, class V, int... k>
  TAUT_ALWAYS_INLINE void back(V* x, List<k...> /*steps from the last*/) const {
    x[i] = a_[place<i, i>] * (x[i] - ... - (a_[place<i, pivot<N - 1 - k>>] * x[pivot<N - 1 - k>]));
  }

  T a_[elimination::entries_in(Planned::plan.filled, N)];
};

}  // namespace taut::unrolled
TAUT_SHARED_END
