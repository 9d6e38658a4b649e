// Steps that the definitions of Lu, Qr and Svd share.
#pragma once

#include <taut/linalg/dense/backend.hpp>
#include <taut/linalg/dense/passes.hpp>
#include <taut/linalg/dense/refusals.hpp>

#include <vector>

namespace taut::dense {

using element::Portable;
using element::portable;

template <class T, Space S>
Matrix<T, S> extract(Part part, const Matrix<T, S>& a, int rows, int cols) {
  Matrix<T, S> out({rows, cols, a.count()}, a.space());
  out.space().for_each(
      Extract<Portable<T>>{part, a.shape(), portable(a.data()), out.shape(), portable(out.data())});
  return out;
}

/// One zero for each matrix.
template <class Result, class T, Space S>
Vector<Result, S> results(const Matrix<T, S>& a) {
  return Vector<Result, S>(a.space().resized(a.count()));
}

/// A space with one component for each diagonal position of each matrix.
template <class T, Space S>
S diagonals(const Matrix<T, S>& a) {
  return a.space().resized(a.shape().diagonal() * a.count());
}

template <class T, Space S, class Defect>
bool any_defect(const Matrix<T, S>& a, const Defect& defect) {
  return diagonals(a).reduce(0, Sum{}, defect) > 0;
}

template <class T, Space S, class Defect>
Vector<int, S> count_sound(const Matrix<T, S>& a, const Defect& defect) {
  Vector<int, S> sound = results<int>(a);
  sound.space().for_each(CountSound<Defect>{a.shape().diagonal(), defect, sound.data()});
  return sound;
}

template <class T, Space S, class Defect>
std::vector<int> defective(const Matrix<T, S>& a, const Defect& defect) {
  const std::vector<int> sound = to_host(count_sound(a, defect));
  std::vector<int> matrices;
  for (int k = 0; k < a.count(); ++k) {
    if (sound[k] < a.shape().diagonal()) matrices.push_back(k);
  }
  return matrices;
}

/// Whether A or its right-hand sides have no elements.
inline bool nothing_to_do(MatrixShape a, int columns) {
  return MatrixShape{a.rows, columns, a.count}.elements() == 0 || a.cols == 0;
}

}  // namespace taut::dense
