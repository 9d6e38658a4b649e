// Svd, written once over a Backend. Only the file that instantiates it for a space includes this.
#pragma once

#include <taut/linalg/dense/batch.hpp>
#include <taut/linalg/dense/svd.hpp>

#include <algorithm>
#include <limits>
#include <vector>

namespace taut {

template <DenseElement T, Space S>
Svd<T, S>::Svd(MatrixShape shape, const S& space)
    : input_(shape, space),
      u_({shape.rows, shape.diagonal(), shape.count}, space),
      s_(dense::diagonals(input_)),
      v_({shape.cols, shape.diagonal(), shape.count}, space) {}

template <DenseElement T, Space S>
Svd<T, S>::Svd(const Matrix<T, S>& a) : Svd(a.shape(), a.space()) {
  factor(a.data());
}

template <DenseElement T, Space S>
void Svd<T, S>::factor(const Matrix<T, S>& a) {
  if (a.shape() != shape()) *this = Svd(a.shape(), a.space());
  factor(a.data());
}

template <DenseElement T, Space S>
void Svd<T, S>::factor(const T* a) {
  if (input_.space().size() == 0) return;
  dense::Backend<T, S>(input_.space(), workspace_)
      .svd(shape(), a, input_.data(), u_.data(), s_.data(), v_.data());
}

template <DenseElement T, Space S>
bool Svd<T, S>::failed() const {
  return dense::any_defect(input_, dense::FailedValue<Real>{s_.data()});
}

template <DenseElement T, Space S>
bool Svd<T, S>::singular(Cutoff cutoff) const {
  return dense::any_defect(input_,
                           dense::NegligibleValue<Real>{shape().diagonal(), s_.data(), relative(cutoff)});
}

template <DenseElement T, Space S>
std::vector<int> Svd<T, S>::singular_matrices(Cutoff cutoff) const {
  return dense::defective(input_,
                          dense::NegligibleValue<Real>{shape().diagonal(), s_.data(), relative(cutoff)});
}

template <DenseElement T, Space S>
Matrix<T, S> Svd<T, S>::solve(const Matrix<T, S>& b, Cutoff cutoff) const {
  dense::check_right_hand_side("Svd::solve", shape(), b.shape());
  if (failed()) dense::refuse_failed_svd(dense::defective(input_, dense::FailedValue<Real>{s_.data()}));
  Matrix<T, S> x({shape().cols, b.cols(), b.count()}, input_.space());
  solve(b.data(), x.data(), b.cols(), cutoff);
  return x;
}

template <DenseElement T, Space S>
void Svd<T, S>::solve(const T* b, T* x, int columns, Cutoff cutoff) const {
  using Portable = dense::Portable<T>;
  const Real fraction = relative(cutoff);
  const S solution = input_.space().resized(MatrixShape{shape().cols, columns, shape().count}.elements());
  if (dense::nothing_to_do(shape(), columns))
    return solution.for_each(pass::Fill<Portable>{{}, dense::portable(x)});

  const MatrixShape middle{shape().diagonal(), columns, shape().count};
  dense::Backend<T, S> backend(solution, workspace_);
  T* y = backend.template reserve<T>(middle.elements());
  backend.product(u_.shape(), u_.data(), true, b, columns, y);
  solution.resized(middle.elements())
      .for_each(dense::DivideByValues<Portable>{middle, s_.data(), fraction, dense::portable(y)});
  backend.product(v_.shape(), v_.data(), false, y, columns, x);
}

template <DenseElement T, Space S>
void Svd<T, S>::solve_in_place(T* b, int columns, Cutoff cutoff) const {
  dense::check_square("Svd::solve_in_place", shape());
  solve(b, b, columns, cutoff);
}

template <DenseElement T, Space S>
Matrix<T, S> Svd<T, S>::vh() const {
  return dense::extract(dense::Part::adjoint, v_, v_.cols(), v_.rows());
}

template <DenseElement T, Space S>
Vector<int, S> Svd<T, S>::rank(Cutoff cutoff) const {
  return dense::count_sound(input_,
                            dense::NegligibleValue<Real>{shape().diagonal(), s_.data(), relative(cutoff)});
}

template <DenseElement T, Space S>
auto Svd<T, S>::condition_number() const -> Vector<Real, S> {
  Vector<Real, S> ratios = dense::results<Real>(input_);
  ratios.space().for_each(dense::ConditionNumber<Real>{shape().diagonal(), s_.data(), ratios.data()});
  return ratios;
}

template <DenseElement T, Space S>
auto Svd<T, S>::relative(Cutoff cutoff) const -> Real {
  if (!cutoff)
    return static_cast<Real>(std::max(shape().rows, shape().cols)) * std::numeric_limits<Real>::epsilon();
  dense::check_cutoff(*cutoff);
  return *cutoff;
}

}  // namespace taut
