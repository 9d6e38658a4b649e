// Lu, written once over a Backend. Only the file that instantiates it for a space includes this.
#pragma once

#include <taut/linalg/dense/batch.hpp>
#include <taut/linalg/dense/lu.hpp>

#include <vector>

namespace taut {

template <DenseElement T, Space S>
Lu<T, S>::Lu(MatrixShape shape, const S& space)
    : factors_(dense::check_square("Lu", shape), space), pivots_(dense::diagonals(factors_)) {
  pivots_.space().for_each(pass::Fill<int>{1, pivots_.data()});  // in range, even before `factor`
}

template <DenseElement T, Space S>
Lu<T, S>::Lu(const Matrix<T, S>& a) : Lu(a.shape(), a.space()) {
  factor(a.data());
}

template <DenseElement T, Space S>
void Lu<T, S>::factor(const Matrix<T, S>& a) {
  if (a.shape() != shape()) *this = Lu(a.shape(), a.space());
  factor(a.data());
}

template <DenseElement T, Space S>
void Lu<T, S>::factor(const T* a) {
  if (factors_.space().size() == 0) return;
  dense::Backend<T, S>(factors_.space(), workspace_).lu(shape(), a, factors_.data(), pivots_.data());
}

template <DenseElement T, Space S>
bool Lu<T, S>::singular() const {
  return dense::any_defect(factors_,
                           dense::BadPivot<dense::Portable<T>>{shape(), dense::portable(factors_.data())});
}

template <DenseElement T, Space S>
std::vector<int> Lu<T, S>::singular_matrices() const {
  return dense::defective(factors_,
                          dense::BadPivot<dense::Portable<T>>{shape(), dense::portable(factors_.data())});
}

template <DenseElement T, Space S>
Matrix<T, S> Lu<T, S>::solve(Matrix<T, S> b) const {
  dense::check_right_hand_side("Lu::solve", shape(), b.shape());
  if (singular()) dense::refuse_singular("Lu::solve", singular_matrices());
  solve_in_place(b.data(), b.cols());
  return b;
}

template <DenseElement T, Space S>
void Lu<T, S>::solve_in_place(T* b, int columns) const {
  if (dense::nothing_to_do(shape(), columns)) return;
  dense::Backend<T, S>(factors_.space(), workspace_)
      .solve_lu(shape(), factors_.data(), pivots_.data(), b, columns);
}

template <DenseElement T, Space S>
Matrix<T, S> Lu<T, S>::p() const {
  Matrix<T, S> permutation = dense::extract(dense::Part::identity, factors_, shape().rows, shape().rows);
  apply_pivots(permutation);
  return permutation;
}

template <DenseElement T, Space S>
Matrix<T, S> Lu<T, S>::l() const {
  return dense::extract(dense::Part::unit_lower, factors_, shape().rows, shape().rows);
}

template <DenseElement T, Space S>
Matrix<T, S> Lu<T, S>::u() const {
  return dense::extract(dense::Part::upper, factors_, shape().rows, shape().rows);
}

template <DenseElement T, Space S>
void Lu<T, S>::apply_pivots(Matrix<T, S>& b) const {
  swap_rows(b, false);
}

template <DenseElement T, Space S>
void Lu<T, S>::apply_inverse_pivots(Matrix<T, S>& b) const {
  swap_rows(b, true);
}

template <DenseElement T, Space S>
void Lu<T, S>::swap_rows(Matrix<T, S>& b, bool backwards) const {
  dense::check_right_hand_side("applying pivots", shape(), b.shape());
  const dense::SwapRows<dense::Portable<T>> swap{pivots_.data(), b.shape(), dense::portable(b.data()),
                                                 backwards};
  factors_.space().resized(b.cols() * b.count()).for_each(swap);
}

template <DenseElement T, Space S>
Vector<int, S> Lu<T, S>::parity() const {
  Vector<int, S> signs = dense::results<int>(factors_);
  signs.space().for_each(dense::Parity{shape().rows, pivots_.data(), signs.data()});
  return signs;
}

template <DenseElement T, Space S>
Vector<T, S> Lu<T, S>::determinant() const {
  Vector<T, S> values = dense::results<T>(factors_);
  values.space().for_each(dense::Determinant<dense::Portable<T>>{
      shape(), dense::portable(factors_.data()), pivots_.data(), dense::portable(values.data())});
  return values;
}

}  // namespace taut
