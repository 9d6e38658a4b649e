// The Newton system of a small model, on the stack of a CPU core or in the registers of a GPU thread.
#pragma once

#include <taut/solver/newton/column.hpp>
#include <taut/solver/newton/unrolled_lu.hpp>

TAUT_SHARED_BEGIN
namespace taut {
namespace unrolled {

template <class Real>
TAUT_FN Real entry(Real gamma, Real m, Real j) {
  return m - gamma * j;
}

template <class Real>
TAUT_FN Complex<Real> entry(Complex<Real> gamma, Real m, Real j) {
  return {m - gamma.re * j, -gamma.im * j};
}

/// The storage that is indexed at run time, for matrices that no plan serves. A kernel keeps it apart, so
/// that the rest can live in registers.
template <class Real, class M, bool complex>
struct Spill {
  static constexpr int n = static_size<M>();

  Real slopes[Implicit<M> ? 2 : 1][n][n];  ///< J, and then M
  Real weight[n];
  PivotedLu<Real, n> real;
  PivotedLu<Complex<Real>, complex ? n : 1> imaginary;

  TAUT_HD __attribute__((noinline)) void clear() {
    for (auto& matrix : slopes) {
      for (auto& row : matrix) {
        for (Real& slope : row) slope = 0;
      }
    }
  }

  template <class T>
  TAUT_HD __attribute__((noinline)) bool factor(T gamma, PivotedLu<T, n>& lu) const {
    for (int i = 0; i < n; ++i) {
      lu.unit[i] = 1 / std::min(weight[i], Real(1e30));
      for (int j = 0; j < n; ++j) {
        const Real mass = Implicit<M> ? slopes[Implicit<M> ? 1 : 0][i][j] : Real(i == j ? 1 : 0);
        lu.a[i][j] = entry(gamma, mass, ad::finite_or_zero(slopes[0][i][j]));
      }
    }
    return lu.factor();
  }
};

/// nvcc soon stops inlining a large function that has many callers, so in a kernel each column gets its own
/// instance of the model.
template <int j>
TAUT_FN auto column_index() {
#ifdef __CUDA_ARCH__
  return std::integral_constant<int, j>{};
#else
  return j;
#endif
}

/// What a model's own `jacobian` writes to.
template <class Real, int N>
struct Entries {
  Real (*entries)[N];
  TAUT_FN Real& operator()(int i, int j) const { return entries[i][j]; }
};

}  // namespace unrolled

/// `HeldSpill` is an unrolled::Spill or a reference to one. With `complex`, it serves Radau too.
template <class Real, class M, class HeldSpill, bool complex, class Planned = elimination::PlannedFor<M>>
class UnrolledNewton {
  static constexpr int n = static_size<M>();
  static constexpr int matrices = Implicit<M> ? 2 : 1;
  using Complex = unrolled::Complex<Real>;
  using Dual = ad::Dual<Real>;
  template <int... k>
  using List = std::integer_sequence<int, k...>;
  using All = std::make_integer_sequence<int, n>;
  using Matrix = Real[n][n];
  template <class T>
  using Straight = unrolled::StraightLu<T, Planned>;

 public:
  TAUT_INLINE UnrolledNewton() : spill_{} {}
  TAUT_INLINE explicit UnrolledNewton(HeldSpill spill) : spill_(spill) {}

  TAUT_FN static Reuse reuse() { return Reuse::factors; }

  template <class P>
  TAUT_FLATTEN void linearize(const M& model, const P& p, const Point<Real>& at, Stats& stats) {
    ++stats.jacobians;
    strays_ = false;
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

  /// Whether the plan served the last matrix.
  TAUT_INLINE bool straight() const { return !pivoted_; }
  /// Unless it is allowed, a matrix that needs pivoting gets worthless factors, as `straight` then tells.
  TAUT_INLINE void allow_pivoting(bool allowed) { may_pivot_ = allowed; }

  TAUT_INLINE bool solve(Real* b, const Accuracy<Real>& /*accuracy*/, Stats& /*stats*/) {
    solve(b, real_, spill_.real, pivoted_ && may_pivot_);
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

  /// The rows of a column that the plan expects, and where their slopes are packed.
  struct Column {
    int index;
    std::uint32_t rows;
    int start;
    TAUT_FN bool has(int i) const { return elimination::has_bit(rows, i); }
    TAUT_FN int place(int i) const { return start + elimination::bits_below(rows, i); }
  };

  template <int j>
  TAUT_ALWAYS_INLINE static Column planned_column() {
    constexpr Column column{j, Planned::by_columns[j], elimination::entries_in(Planned::by_columns, j)};
    return column;
  }

  /// Stores a slope. One outside the plan is nearly always a constant zero, and then this folds away.
  template <bool of_mass>
  TAUT_ALWAYS_INLINE void keep(int i, Column column, Real slope) {
    if constexpr (!Planned::straight) {
      spill_.slopes[of_mass][i][column.index] = slope;
    } else if (column.has(i)) {
      slopes_[of_mass][column.place(i)] = slope;
    } else if (slope != 0) {
      if (!strays_) spill_.clear();
      strays_ = true;
      spill_.slopes[of_mass][i][column.index] = slope;
    }
  }

  template <int... j>
  TAUT_ALWAYS_INLINE void keep_columns(const Matrix& given, List<j...> /*columns*/) {
    TAUT_UNROLL
    for (int i = 0; i < n; ++i) (keep<false>(i, planned_column<j>(), given[i][j]), ...);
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
      for (int j = 0; j < n; ++j)
        keep_column<of_mass>({j, 0, 0}, slopes_by<Member, of_mass>(model, p, copy, j));
    }
  }

  template <class Member, bool of_mass, class P, int... j>
  TAUT_ALWAYS_INLINE void columns(const M& model, const P& p, const Point<Real>& at, List<j...> /*columns*/) {
    (keep_column<of_mass>(planned_column<j>(),
                          slopes_by<Member, of_mass>(model, p, at, unrolled::column_index<j>())),
     ...);
  }

  /// Not forced inline, so that nvcc first reduces the model to the few terms of this column.
  template <class Member, bool of_mass, class P, class Index>
  TAUT_HD static std::array<Real, n> slopes_by(const M& model, const P& p, const Point<Real>& at, Index j) {
    Dual out[n + static_scratch<M>()];
    member::call<Member>(model, member::seeded<M, of_mass>(at, p, j, n), out, n);
    std::array<Real, n> slopes;
    TAUT_UNROLL
    for (int i = 0; i < n; ++i) slopes[i] = member::sign_of_slope<M, of_mass> * out[i].slope;
    return slopes;
  }

  template <bool of_mass>
  TAUT_ALWAYS_INLINE void keep_column(Column column, const std::array<Real, n>& slopes) {
    TAUT_UNROLL
    for (int i = 0; i < n; ++i) keep<of_mass>(i, column, slopes[i]);
  }

  template <class T>
  TAUT_ALWAYS_INLINE T entry(T gamma, int i, Column column) const {
    if (!column.has(i)) return {};
    const int k = column.place(i);
    // Unlike zero, minus zero folds away.
    const Real mass = Implicit<M> ? slopes_[matrices - 1][k] : Real(i == column.index ? 1 : -0.0);
    return unrolled::entry(gamma, mass, slopes_[0][k]);
  }

  template <int i, class T, int... j>
  TAUT_ALWAYS_INLINE void assemble_row(T gamma, Straight<T>& lu, List<j...> /*columns*/) const {
    ((lu.template at<i, j>() = entry(gamma, i, planned_column<j>())), ...);
  }

  template <class T, int... i>
  TAUT_ALWAYS_INLINE void assemble(T gamma, Straight<T>& lu, List<i...> /*rows*/) const {
    (assemble_row<i>(gamma, lu, Filled<i>{}), ...);
  }

  template <int j, int... i>
  TAUT_ALWAYS_INLINE void unpack_column(List<i...> /*rows*/) {
    TAUT_UNROLL
    for (int k = 0; k < matrices; ++k)
      ((spill_.slopes[k][i][j] = slopes_[k][planned_column<j>().place(i)]), ...);
  }

  template <int... j>
  TAUT_ALWAYS_INLINE void unpack(List<j...> /*columns*/) {
    if (!strays_) spill_.clear();
    (unpack_column<j>(unrolled::Bits<Planned::by_columns[j]>{}), ...);
  }

  template <class T>
  TAUT_ALWAYS_INLINE bool factor(T gamma, [[maybe_unused]] Straight<T>& straight,
                                 unrolled::PivotedLu<T, n>& general, bool& pivoted) {
    if constexpr (Planned::straight) {
      assemble(gamma, straight, All{});
      pivoted = strays_ || !straight.factor();
      if (!TAUT_RARELY(pivoted && may_pivot_)) return true;
      unpack(All{});
    }
    pivoted = true;
    TAUT_KERNEL_UNROLL
    for (int i = 0; i < n; ++i) spill_.weight[i] = weight_[i];
    return spill_.factor(gamma, general);
  }

  template <class T>
  TAUT_ALWAYS_INLINE static void solve(T* b, [[maybe_unused]] const Straight<T>& straight,
                                       unrolled::PivotedLu<T, n>& general, bool pivoted) {
    if constexpr (Planned::straight) {
      if (!TAUT_RARELY(pivoted)) return straight.solve(b);
    }
    TAUT_KERNEL_UNROLL
    for (int i = 0; i < n; ++i) general.b[i] = b[i];
    general.solve();
    TAUT_KERNEL_UNROLL
    for (int i = 0; i < n; ++i) b[i] = general.x[i];
  }

  Real slopes_[matrices][elimination::entries_in(Planned::by_columns, n)]{};  // J and then M, by columns
  Real weight_[n]{};
  Straight<Real> real_{};
  std::conditional_t<complex, Straight<Complex>, char> complex_{};
  HeldSpill spill_;
  bool strays_ = false;  // whether an entry lies outside the plan
  bool may_pivot_ = true;
  bool pivoted_ = false;
  bool complex_pivoted_ = false;
};

}  // namespace taut
TAUT_SHARED_END
