// The dense Newton system of a medium model, written as passes so that a warp or a block shares the work.
#pragma once

#include <taut/solver/newton/column.hpp>

#include <cmath>

TAUT_SHARED_BEGIN
namespace taut {
namespace team {

/// Storage that is seldom read, and so need not take up a block's shared memory.
TAUT_SHARED_TEMPORARIES
template <class T, Space S>
TAUT_INLINE void allocate_far(const S& space, ArrayOf<S, T>& array) {
  if constexpr (requires { space.far(); }) {
    array = space.far().template allocate<T>();
  } else {
    array = space.template allocate<T>();
  }
}

template <class Real>
struct Pivot {
  Real size;
  int row;
  TAUT_FN static Pivot merge(const Pivot& a, const Pivot& b) {
    return b.size > a.size || (b.size == a.size && b.row < a.row) ? b : a;
  }
};

template <class Real>
struct Entries {
  Real* entries;
  int size;
  TAUT_FN Real& operator()(int i, int j) const { return entries[i + j * size]; }
};

/// store(j, load(j)) for each j. Loads come in groups, since the compiler may not move one past a store.
template <int group = 8, class Load, class Store>
TAUT_INLINE void in_groups(int j, int end, const Load& load, const Store& store) {
  for (; j + group <= end; j += group) {
    decltype(load(0)) values[group];
    TAUT_UNROLL
    for (int g = 0; g < group; ++g) values[g] = load(j + g);
    TAUT_UNROLL
    for (int g = 0; g < group; ++g) store(j + g, values[g]);
    if constexpr (group < 8) {
      j += group;
      break;
    }
  }
  if constexpr (group > 1) in_groups<group / 2>(j, end, load, store);
}

/// LU with partial pivoting, column-major. Each column of U is kept divided by its pivot, so that both
/// triangles have a unit diagonal.
template <class Real, Space S>
class Lu {
 public:
  /// `lent` numbers of its storage can serve as scratch space, at the price of the factors.
  TAUT_INLINE Lu(const S& space, int size, int lent = 0) : space_(space), n_(size), leading_(size | 1) {
    allocate_on<int>(space.resized(n_), row_);
    allocate_on<Real>(space.resized(n_), scale_);
    allocate_on<Real>(space.resized(n_), x_);
    allocate_on<Real>(space.resized(std::max(n_ * leading_, lent)), a_);
  }

  TAUT_INLINE Real* lend() { return a_.data(); }

  /// Factors the matrix whose entries `entry(i, j)` gives.
  template <class Entry>
  TAUT_INLINE bool factor(const Entry& entry) {
    const Entries<Real> a{a_.data(), leading_};
    const int n = n_;
    int* row = row_.data();
    Real* scale = scale_.data();
    space_.for_each([=](int i) {
      Real largest = 0;
      in_groups(
          0, n, [&](int j) { return entry(i, j); },
          [&](int j, Real value) { largest = std::max(largest, std::abs(a(i, j) = value)); });
      scale[i] = 1 / largest;
      row[i] = i;
    });
    for (int k = 0; k < n; ++k) {
      const auto pivot = space_.resized(n - k).reduce(Pivot<Real>{0, n}, Merge{}, [=](int i) {
        const Real size = std::abs(a(k + i, k)) * scale[row[k + i]];
        return Pivot<Real>{size > 0 ? size : 0, k + i};
      });
      if (pivot.size == 0) return false;
      if (pivot.row != k) {
        space_.for_each([=](int j) {
          std::swap(a(k, j), a(pivot.row, j));
          if (j == 0) std::swap(row[k], row[pivot.row]);
        });
      }
      eliminate(k);
    }
    space_.for_each([=](int k) { scale[k] = 1 / a(k, k); });
    space_.for_each([=](int i) {
      in_groups(
          i + 1, n, [&](int k) { return a(i, k) * scale[k]; }, [&](int k, Real value) { a(i, k) = value; });
    });
    return true;
  }

  TAUT_INLINE void solve(Real* b) {
    const Entries<Real> a{a_.data(), leading_};
    const int* row = row_.data();
    const Real* inverse = scale_.data();
    Real* x = x_.data();
    space_.for_each([=](int i) { x[i] = b[row[i]]; });
    substitute<1>(space_, a, n_, x, b);
    substitute<-1>(space_, a, n_, b, x);
    space_.for_each([=](int i) { b[i] = x[i] * inverse[i]; });
  }

 private:
  /// Solves with the unit triangle below the diagonal, or for a `direction` of -1 above it, and spoils b. A
  /// pass takes several columns, whose own small triangle every lane solves for itself.
  template <int direction>
  TAUT_HD __attribute__((noinline)) static void substitute(S space, Entries<Real> a, int n, Real* b,
                                                           Real* x) {
    constexpr int width = 4;
    for (int left = n; left > 0; left -= width) {
      const int first = direction > 0 ? n - left : left - 1;
      space.resized(left).for_each([=](int place) {
        const int i = first + direction * place;
        Real known[width];
        Real rest = b[i];
        TAUT_UNROLL
        for (int g = 0; g < width; ++g) {
          const int k = first + direction * std::min(g, left - 1);
          known[g] = b[k];
          TAUT_UNROLL
          for (int h = 0; h < g; ++h) known[g] -= a(k, first + direction * std::min(h, left - 1)) * known[h];
          const Real term = a(i, k) * known[g];
          rest -= g < place ? term : 0;
        }
        (place < width ? x : b)[i] = rest;
      });
    }
  }

  TAUT_INLINE void eliminate(int k) {
    const Entries<Real> a{a_.data(), leading_};
    const int n = n_;
    space_.resized(n - k - 1).for_each([=](int below) {
      const int i = k + 1 + below;
      const Real multiplier = a(i, k) /= a(k, k);
      if (multiplier == 0) return;
      in_groups(
          k + 1, n, [&](int j) { return a(i, j) - multiplier * a(k, j); },
          [&](int j, Real value) { a(i, j) = value; });
    });
  }

  S space_;
  int n_;
  int leading_;  // odd, so that a row spreads over the banks of shared memory
  ArrayOf<S, int> row_;
  ArrayOf<S, Real> scale_;  // of the rows while factoring, and then the inverse pivots
  ArrayOf<S, Real> x_;
  ArrayOf<S, Real> a_;
};

}  // namespace team

/// `Member` is the function that is linearized. Its passes are lambdas, so `S` may not launch kernels.
template <class Real, Space S, class M, class Member>
class TeamNewton {
  using Dual = ad::Dual<Real>;
  static constexpr bool static_column = static_size<M>() > 0 && static_scratch<M>() >= 0;
  static constexpr bool shares_jacobian =
      std::is_same_v<Member, member::Rhs> && JacobianWithLanes<M, team::Entries<Real>, Real>;

 public:
  /// An explicit method does not need it, and then it takes no memory.
  TAUT_INLINE TeamNewton(const S& space, const M& model, bool needed)
      : space_(space),
        n_(needed ? space.size() : 0),
        lu_(space, n_, needed ? jacobian_scratch_of(model) : 0) {
    team::allocate_far<Real>(space.resized(n_ * n_), jacobian_);
    if constexpr (Implicit<M>) team::allocate_far<Real>(space.resized(n_ * n_), mass_);
    if constexpr (!static_column && ((!member::ByRows<M, Member> && !shares_jacobian) ||
                                     (Implicit<M> && !member::ByRows<M, MassMember<M>>))) {
      team::allocate_far<Dual>(space.resized(n_ * (n_ + scratch_of(model))), columns_);
    }
  }

  TAUT_FN static Reuse reuse() { return Reuse::jacobian; }

  template <class P>
  TAUT_INLINE void linearize(const M& model, const P& p, const Point<Real>& at, Stats& stats) {
    ++stats.jacobians;
    const team::Entries<Real> jacobian{jacobian_.data(), n_};
    if constexpr (shares_jacobian) {
      space_.resized(n_ * n_).for_each(pass::Fill<Real>{0, jacobian.entries});
      model.jacobian(at.t, View<const Real>(at.y, n_), p, jacobian,
                     View<Real>(lu_.lend(), jacobian_scratch_of(model)), lanes_of<S>());
    } else if constexpr (std::is_same_v<Member, member::Rhs> &&
                         requires { model.jacobian(at.t, View<const Real>(), p, jacobian); }) {
      space_.resized(n_ * n_).for_each(pass::Fill<Real>{0, jacobian.entries});
      space_.once([&] { model.jacobian(at.t, View<const Real>(at.y, n_), p, jacobian); });
    } else {
      differentiate<Member, false>(model, p, at, jacobian);
    }
    if constexpr (Implicit<M>) differentiate<MassMember<M>, true>(model, p, at, {mass_.data(), n_});
  }

  TAUT_INLINE bool factor(Real gamma, Stats& stats) {
    ++stats.factorizations;
    stats.linear_solver = LinearSolver::dense;
    const team::Entries<Real> jacobian{jacobian_.data(), n_};
    const team::Entries<Real> mass{mass_.data(), n_};
    return lu_.factor([=](int i, int j) {
      return (Implicit<M> ? mass(i, j) : Real(i == j ? 1 : 0)) - gamma * ad::finite_or_zero(jacobian(i, j));
    });
  }

  TAUT_INLINE bool solve(Real* b, const Accuracy<Real>& /*accuracy*/, Stats& /*stats*/) {
    lu_.solve(b);
    return true;
  }

 private:
  /// Lanes take entries of a model written by rows, and columns of any other.
  template <class Of, bool of_mass, class P>
  TAUT_INLINE void differentiate(const M& model, const P& p, const Point<Real>& at, team::Entries<Real> out) {
    const int n = n_;
    const auto seeded = [&](int j) { return member::seeded<M, of_mass>(at, p, j, n); };
    constexpr Real sign = member::sign_of_slope<M, of_mass>;
    if constexpr (member::ByRows<M, Of>) {
      // Neighbours share the row, and so its branches and loops.
      space_.resized(n * n).for_each(
          [&](int k) { out(k / n, k % n) = sign * Dual(Of::row(model, k / n, seeded(k % n))).slope; });
    } else {
      space_.for_each([&](int j) {
        Dual local[static_column ? static_size<M>() + static_scratch<M>() : 1];
        Dual* column = static_column ? local : columns_.data() + j * (n + scratch_of(model));
        member::call_whole<Of>(model, seeded(j), column, n);
        for (int i = 0; i < n; ++i) out(i, j) = sign * column[i].slope;
      });
    }
  }

  S space_;
  int n_;
  team::Lu<Real, S> lu_;
  ArrayOf<S, Real> jacobian_;
  ArrayOf<S, Real> mass_;
  ArrayOf<S, Dual> columns_;
};

}  // namespace taut
TAUT_SHARED_END
