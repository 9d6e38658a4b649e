// Qr, written once over a Backend. Only the file that instantiates it for a space includes this.
#pragma once

#include <taut/linalg/dense/batch.hpp>
#include <taut/linalg/dense/qr.hpp>

#include <vector>

namespace taut {

template <DenseElement T, Space S>
Qr<T, S>::Qr(MatrixShape shape, const S& space) : factors_(shape, space), tau_(dense::diagonals(factors_)) {}

template <DenseElement T, Space S>
Qr<T, S>::Qr(const Matrix<T, S>& a) : Qr(a.shape(), a.space()) {
  factor(a.data());
}

template <DenseElement T, Space S>
void Qr<T, S>::factor(const Matrix<T, S>& a) {
  if (a.shape() != shape()) *this = Qr(a.shape(), a.space());
  factor(a.data());
}

template <DenseElement T, Space S>
void Qr<T, S>::factor(const T* a) {
  if (factors_.space().size() == 0) return;
  dense::Backend<T, S>(factors_.space(), workspace_).qr(shape(), a, factors_.data(), tau_.data());
}

template <DenseElement T, Space S>
bool Qr<T, S>::singular() const {
  return dense::any_defect(
      factors_, dense::DependentColumn<dense::Portable<T>>{shape(), dense::portable(factors_.data())});
}

template <DenseElement T, Space S>
std::vector<int> Qr<T, S>::singular_matrices() const {
  return dense::defective(
      factors_, dense::DependentColumn<dense::Portable<T>>{shape(), dense::portable(factors_.data())});
}

template <DenseElement T, Space S>
Matrix<T, S> Qr<T, S>::solve(Matrix<T, S> b) const {
  dense::check_tall(shape());
  dense::check_right_hand_side("Qr::solve", shape(), b.shape());
  if (singular()) dense::refuse_singular("Qr::solve", singular_matrices());
  solve_in_place(b.data(), b.cols());
  return dense::extract(dense::Part::whole, b, shape().cols, b.cols());
}

template <DenseElement T, Space S>
void Qr<T, S>::solve_in_place(T* b, int columns) const {
  dense::check_tall(shape());
  if (dense::nothing_to_do(shape(), columns)) return;
  reflect(b, columns, true);
  dense::Backend<T, S>(factors_.space(), workspace_).solve_r(shape(), factors_.data(), b, columns);
}

template <DenseElement T, Space S>
Matrix<T, S> Qr<T, S>::q() const {
  Matrix<T, S> thin = dense::extract(dense::Part::identity, factors_, shape().rows, shape().diagonal());
  apply_q(thin);
  return thin;
}

template <DenseElement T, Space S>
Matrix<T, S> Qr<T, S>::r() const {
  return dense::extract(dense::Part::upper, factors_, shape().diagonal(), shape().cols);
}

template <DenseElement T, Space S>
void Qr<T, S>::apply_q(Matrix<T, S>& b) const {
  dense::check_right_hand_side("Qr::apply_q", shape(), b.shape());
  reflect(b.data(), b.cols(), false);
}

template <DenseElement T, Space S>
void Qr<T, S>::apply_qh(Matrix<T, S>& b) const {
  dense::check_right_hand_side("Qr::apply_qh", shape(), b.shape());
  reflect(b.data(), b.cols(), true);
}

template <DenseElement T, Space S>
void Qr<T, S>::reflect(T* b, int columns, bool adjoint) const {
  if (dense::nothing_to_do(shape(), columns)) return;
  dense::Backend<T, S>(factors_.space(), workspace_)
      .apply_q(shape(), factors_.data(), tau_.data(), b, columns, adjoint);
}

}  // namespace taut
