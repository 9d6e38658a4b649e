#pragma once

#include <taut/linalg/dense/matrix.hpp>

#include <cstddef>
#include <optional>
#include <vector>

namespace taut {

/// The thin A = U diag(S) V^H of an m x n matrix or of each in a batch. Below, k = min(m, n).
///
/// A copy is independent of its source. Once it has factored and solved, doing so again at the same sizes
/// allocates nothing.
template <DenseElement T, Space S = HostSpace>
class Svd {
 public:
  using Real = element::Real<T>;
  /// Singular values up to this fraction of the largest count as zero. Left out, it is max(m, n) epsilon.
  using Cutoff = std::optional<Real>;

  /// Room for factors of this shape.
  explicit Svd(MatrixShape shape = {}, const S& space = S());
  explicit Svd(const Matrix<T, S>& a);

  void factor(const Matrix<T, S>& a);
  /// `a` has shape() and lives on the space. It may be data(), filled beforehand, which saves a copy.
  void factor(const T* a);

  MatrixShape shape() const { return input_.shape(); }
  /// Room for A, which `factor` overwrites.
  T* data() { return input_.data(); }

  /// Whether any matrix was not finite or did not converge. The singular values of such a one are NaN.
  bool failed() const;
  /// Whether any matrix failed, or has a rank below k.
  bool singular(Cutoff cutoff = {}) const;
  /// The positions in the batch of such matrices.
  std::vector<int> singular_matrices(Cutoff cutoff = {}) const;

  /// The shortest X that minimizes |A X - B|. Throws if a matrix failed.
  Matrix<T, S> solve(const Matrix<T, S>& b, Cutoff cutoff = {}) const;
  /// The same, with no check: a failed matrix gives NaN. `b` has m rows and `x` has n; they may be one array.
  void solve(const T* b, T* x, int columns = 1, Cutoff cutoff = {}) const;
  /// For square matrices.
  void solve_in_place(T* b, int columns = 1, Cutoff cutoff = {}) const;

  /// m x k. Its columns are orthonormal whatever the rank.
  const Matrix<T, S>& u() const { return u_; }
  /// k values for each matrix, in descending order.
  const Vector<Real, S>& s() const { return s_; }
  /// n x k. For m >= n, its columns from the rank on span the null space.
  const Matrix<T, S>& v() const { return v_; }
  /// k x n
  Matrix<T, S> vh() const;

  Vector<int, S> rank(Cutoff cutoff = {}) const;
  /// The largest singular value over the smallest: infinite if that is zero, and 1 for an empty matrix.
  Vector<Real, S> condition_number() const;

 private:
  Real relative(Cutoff cutoff) const;

  Matrix<T, S> input_;
  Matrix<T, S> u_;
  Vector<Real, S> s_;
  Matrix<T, S> v_;
  mutable ArrayOf<S, std::byte> workspace_;
};

}  // namespace taut
