#pragma once

#include <taut/linalg/dense/matrix.hpp>

#include <cstddef>
#include <vector>

namespace taut {

/// A = Q R, by Householder reflections, of an m x n matrix or of each in a batch. Below, k = min(m, n).
///
/// A copy is independent of its source. Once it has factored and solved, doing so again at the same sizes
/// allocates nothing.
template <DenseElement T, Space S = HostSpace>
class Qr {
 public:
  /// Room for factors of this shape.
  explicit Qr(MatrixShape shape = {}, const S& space = S());
  explicit Qr(const Matrix<T, S>& a);

  void factor(const Matrix<T, S>& a);
  /// `a` has shape() and lives on the space. It may be data(), filled beforehand, which saves a copy.
  void factor(const T* a);

  MatrixShape shape() const { return factors_.shape(); }
  /// R, and below its diagonal the reflections.
  T* data() { return factors_.data(); }

  /// Whether, in any matrix, one of the first k columns is not finite or depends, to within rounding, on
  /// those before it.
  bool singular() const;
  /// The positions in the batch of such matrices.
  std::vector<int> singular_matrices() const;

  /// The X that minimizes |A X - B|, for m >= n. Throws if a matrix is singular.
  Matrix<T, S> solve(Matrix<T, S> b) const;
  /// The same, with no check for singularity. The first n rows of each column of m become the solution, and
  /// the norm of the others is that of the residual.
  void solve_in_place(T* b, int columns = 1) const;

  /// m x k
  Matrix<T, S> q() const;
  /// k x n
  Matrix<T, S> r() const;

  /// B = Q B, with the full m x m Q.
  void apply_q(Matrix<T, S>& b) const;
  /// B = Q^H B, likewise.
  void apply_qh(Matrix<T, S>& b) const;

 private:
  void reflect(T* b, int columns, bool adjoint) const;

  Matrix<T, S> factors_;
  Vector<T, S> tau_;  // as in LAPACK: reflection j is I - tau[j] v v^H
  mutable ArrayOf<S, std::byte> workspace_;
};

}  // namespace taut
