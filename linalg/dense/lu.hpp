#pragma once

#include <taut/linalg/dense/matrix.hpp>

#include <cstddef>
#include <vector>

namespace taut {

/// P A = L U, with partial pivoting, of a square matrix or of each in a batch.
///
/// A copy is independent of its source. Once it has factored and solved, doing so again at the same sizes
/// allocates nothing, and on the device does not wait.
template <DenseElement T, Space S = HostSpace>
class Lu {
 public:
  /// Room for factors of this shape.
  explicit Lu(MatrixShape shape = {}, const S& space = S());
  explicit Lu(const Matrix<T, S>& a);

  void factor(const Matrix<T, S>& a);
  /// `a` has shape() and lives on the space. It may be data(), filled beforehand, which saves a copy.
  void factor(const T* a);

  MatrixShape shape() const { return factors_.shape(); }
  /// U, and below its diagonal L.
  T* data() { return factors_.data(); }

  /// Whether any matrix has a pivot that is zero or not finite.
  bool singular() const;
  /// The positions in the batch of those that have.
  std::vector<int> singular_matrices() const;

  /// X with A X = B. Throws if a matrix is singular.
  Matrix<T, S> solve(Matrix<T, S> b) const;
  /// The same, with no check: a singular matrix spoils its own solution and no other.
  void solve_in_place(T* b, int columns = 1) const;

  Matrix<T, S> p() const;
  Matrix<T, S> l() const;
  Matrix<T, S> u() const;

  /// B = P B
  void apply_pivots(Matrix<T, S>& b) const;
  /// B = P^T B
  void apply_inverse_pivots(Matrix<T, S>& b) const;

  /// The determinant of each P: 1 or -1.
  Vector<int, S> parity() const;
  Vector<T, S> determinant() const;

 private:
  void swap_rows(Matrix<T, S>& b, bool backwards) const;

  Matrix<T, S> factors_;
  Vector<int, S> pivots_;  // as in LAPACK: step i swapped rows i and pivots[i] - 1
  mutable ArrayOf<S, std::byte> workspace_;
};

}  // namespace taut
