// The Newton system of a small model, on the stack of a CPU core or in the registers of a GPU thread.
#pragma once

#include <taut/solver/newton/column.hpp>
#include <taut/solver/newton/unrolled_lu.hpp>

TAUT_SHARED_BEGIN
namespace taut {
namespace unrolled {

template <class M>
struct Planned {
  static constexpr auto plan = elimination::plan<static_size<M>()>(elimination::pattern_of<M>());
  /// Past this, straight-line code is slow to compile and no quicker than loops.
  static constexpr bool straight = plan.operations <= 1400;
};

/// The storage that is indexed at run time. A kernel keeps it apart, so that the rest can live in registers.
template <class Real, int N, bool complex>
struct Spill {
  PivotedLu<Real, N> real;
  PivotedLu<Complex<Real>, complex ? N : 1> imaginary;
};

/// What a model's own `jacobian` writes to.
template <class Real, int N>
struct Entries {
  Real (*entries)[N];
  TAUT_FN Real& operator()(int i, int j) const { return entries[i][j]; }
};

}  // namespace unrolled

/// `HeldSpill` is an unrolled::Spill or a reference to one. With `complex`, it serves Radau too.
template <class Real, class M, class HeldSpill, bool complex>
class UnrolledNewton {
  static constexpr int n = static_size<M>();
  using Planned = unrolled::Planned<M>;
  using Complex = unrolled::Complex<Real>;
  using Dual = ad::Dual<Real>;
  template <int... k>
  using List = std::integer_sequence<int, k...>;
  using All = std::make_integer_sequence<int, n>;
  using Matrix = Real[n][n];
  template <class T>
  using Straight = unrolled::StraightLu<T, n, Planned>;

 public:
  TAUT_INLINE UnrolledNewton() : spill_{} {}
  TAUT_INLINE explicit UnrolledNewton(HeldSpill spill) : spill_(spill) {}

  TAUT_FN static Reuse reuse() { return Reuse::factors; }

  template <class P>
  TAUT_FLATTEN void linearize(const M& model, const P& p, const Point<Real>& at, Stats& stats) {
    ++stats.jacobians;
    if (strays_) clear();
    TAUT_UNROLL
    for (int i = 0; i < n; ++i) weight_[i] = at.weight[i];
    if constexpr (requires { model.jacobian(at.t, View<const Real>(), p, unrolled::Entries<Real, n>{}); }) {
      Matrix given = {};
      model.jacobian(at.t, View<const Real>(at.y, n), p, unrolled::Entries<Real, n>{given});
      keep_columns(given, All{});
    } else {
      differentiate<MainMember<M>, false>(model, p, at);
    }
    if constexpr (Implicit<M>) {
      differentiate<MassMember<M>, true>(model, p, at);
    }
  }

  TAUT_INLINE bool factor(Real gamma, Stats& stats) {
    ++stats.factorizations;
    const bool regular = factor(gamma, real_, spill_.real, pivoted_);
    stats.linear_solver = pivoted_ ? LinearSolver::dense : LinearSolver::unrolled;
    return regular;
  }

  TAUT_INLINE bool solve(Real* b, const Accuracy<Real>& /*accuracy*/, Stats& /*stats*/) {
    solve(b, real_, spill_.real, pivoted_);
    return true;
  }

  /// Solves for both at once, on a CPU's vector registers. False if the factors are not of the kind that can.
  TAUT_FLATTEN bool solve_two([[maybe_unused]] Real* first, [[maybe_unused]] Real* second) const {
    if constexpr (Planned::straight) {
      if (pivoted_) return false;
      Complex b[n];
      TAUT_UNROLL
      for (int i = 0; i < n; ++i) b[i] = {first[i], second[i]};
      real_.solve(b);
      TAUT_UNROLL
      for (int i = 0; i < n; ++i) {
        first[i] = b[i].re;
        second[i] = b[i].im;
      }
    }
    return Planned::straight;
  }

  TAUT_INLINE bool factor_complex(Real re, Real im)
    requires complex
  {
    return factor(Complex{re, im}, complex_, spill_.imaginary, complex_pivoted_);
  }

  TAUT_INLINE void solve_complex(Real* re, Real* im)
    requires complex
  {
    Complex b[n];
    TAUT_UNROLL
    for (int i = 0; i < n; ++i) b[i] = {re[i], im[i]};
    solve(b, complex_, spill_.imaginary, complex_pivoted_);
    TAUT_UNROLL
    for (int i = 0; i < n; ++i) {
      re[i] = b[i].re;
      im[i] = b[i].im;
    }
  }

 private:
  template <int i>
  using Filled = unrolled::Bits<Planned::plan.filled[i]>;

  static constexpr std::uint32_t expected(int j) {
    std::uint32_t rows = 0;
    for (int i = 0; i < n; ++i)
      rows |= ((Planned::plan.given[i] >> static_cast<unsigned>(j)) & 1U) << static_cast<unsigned>(i);
    return Planned::straight ? rows : ~0U;
  }

  template <int j>
  static constexpr std::uint32_t expected_rows = expected(j);

  TAUT_INLINE void clear() {
    TAUT_KERNEL_UNROLL
    for (int i = 0; i < n; ++i) {
      TAUT_KERNEL_UNROLL
      for (int j = 0; j < n; ++j) jacobian_[i][j] = mass_[Implicit<M> ? i : 0][j] = 0;
    }
    strays_ = false;
  }

  /// Stores an entry. One outside the plan is nearly always a constant zero, and then this folds away.
  TAUT_ALWAYS_INLINE void keep(Real& place, Real entry, std::uint32_t planned_rows, int i) {
    if (((planned_rows >> static_cast<unsigned>(i)) & 1U) != 0) {
      place = entry;
    } else if (entry != 0) {
      place = entry;
      strays_ = true;
    }
  }

  template <int... j>
  TAUT_ALWAYS_INLINE void keep_columns(const Matrix& given, List<j...> /*columns*/) {
    TAUT_UNROLL
    for (int i = 0; i < n; ++i) (keep(jacobian_[i][j], given[i][j], expected_rows<j>, i), ...);
  }

  /// One run of the model for each column. Once inlined, the runs share their values and drop their zeros.
  template <class Member, bool of_mass, class P>
  TAUT_ALWAYS_INLINE void differentiate(const M& model, const P& p, const Point<Real>& at) {
    // Copies that no store to the matrix can change, or each run would start afresh.
    Real y[n];
    TAUT_UNROLL
    for (int i = 0; i < n; ++i) y[i] = at.y[i];
    const Point<Real> copy{at.t, y, at.yp, nullptr};
    if constexpr (Planned::straight) {
      columns<Member, of_mass>(model, p, copy, All{});
    } else {
      for (int j = 0; j < n; ++j) column<Member, of_mass>(model, p, copy, j, ~0U);
    }
  }

  template <class Member, bool of_mass, class P, int... j>
  TAUT_ALWAYS_INLINE void columns(const M& model, const P& p, const Point<Real>& at, List<j...> /*columns*/) {
    (column<Member, of_mass>(model, p, at, j, expected_rows<j>), ...);
  }

  template <class Member, bool of_mass, class P>
  TAUT_ALWAYS_INLINE void column(const M& model, const P& p, const Point<Real>& at, int j,
                                 std::uint32_t planned_rows) {
    constexpr Real sign = member::sign_of_slope<M, of_mass>;
    Dual out[n + static_scratch<M>()];
    member::call<Member>(model, member::seeded<M, of_mass>(at, p, j, n), out, n);
    TAUT_UNROLL
    for (int i = 0; i < n; ++i)
      keep((of_mass ? mass_[i] : jacobian_[i])[j], sign * out[i].slope, planned_rows, i);
  }

  TAUT_ALWAYS_INLINE Real mass(int i, int j) const {
    if constexpr (Implicit<M>) return mass_[i][j];
    return i == j ? 1 : 0;
  }

  TAUT_FN static Real entry(Real gamma, Real m, Real j) { return m - gamma * j; }
  TAUT_FN static Complex entry(Complex gamma, Real m, Real j) { return {m - gamma.re * j, -gamma.im * j}; }

  template <int i, class T, int... j>
  TAUT_ALWAYS_INLINE void assemble_row(T gamma, T* row, List<j...> /*columns*/) const {
    ((row[j] = entry(gamma, mass(i, j), jacobian_[i][j])), ...);
  }

  template <class T, int... i>
  TAUT_ALWAYS_INLINE void assemble(T gamma, T (&a)[n][n], List<i...> /*rows*/) const {
    (assemble_row<i>(gamma, a[i], Filled<i>{}), ...);
  }

  template <class T>
  TAUT_ALWAYS_INLINE bool factor(T gamma, [[maybe_unused]] Straight<T>& straight,
                                 unrolled::PivotedLu<T, n>& general, bool& pivoted) {
    pivoted = false;
    if constexpr (Planned::straight) {
      assemble(gamma, straight.a, All{});
      if (!strays_ && straight.factor()) return true;
    }
    pivoted = true;
    TAUT_KERNEL_UNROLL
    for (int i = 0; i < n; ++i) {
      general.unit[i] = 1 / std::min(weight_[i], Real(1e30));
      TAUT_KERNEL_UNROLL
      for (int j = 0; j < n; ++j)
        general.a[i][j] = entry(gamma, mass(i, j), ad::finite_or_zero(jacobian_[i][j]));
    }
    return general.factor();
  }

  template <class T>
  TAUT_ALWAYS_INLINE static void solve(T* b, [[maybe_unused]] const Straight<T>& straight,
                                       unrolled::PivotedLu<T, n>& general, bool pivoted) {
    if constexpr (Planned::straight) {
      if (__builtin_expect(static_cast<long>(!pivoted), 1) != 0) return straight.solve(b);
    }
    TAUT_KERNEL_UNROLL
    for (int i = 0; i < n; ++i) general.b[i] = b[i];
    general.solve();
    TAUT_KERNEL_UNROLL
    for (int i = 0; i < n; ++i) b[i] = general.x[i];
  }

  Matrix jacobian_{};
  Real mass_[Implicit<M> ? n : 1][n]{};
  Real weight_[n]{};
  Straight<Real> real_{};
  std::conditional_t<complex, Straight<Complex>, char> complex_{};
  HeldSpill spill_;
  bool strays_ = false;  // whether an entry lies outside the plan
  bool pivoted_ = false;
  bool complex_pivoted_ = false;
};

}  // namespace taut
TAUT_SHARED_END
