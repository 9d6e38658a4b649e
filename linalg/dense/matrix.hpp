#pragma once

#include <taut/linalg/vector.hpp>

#include <complex>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <vector>

namespace taut {

/// The elements for which the library holds dense factorizations.
template <class T>
concept DenseElement = std::same_as<T, float> || std::same_as<T, double> ||
                       std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// The size of one matrix, or of each in a batch of `count`.
struct MatrixShape {
  int rows = 0;
  int cols = 0;
  int count = 1;

  /// Where element (i, j) of matrix k is stored: column by column, then matrix by matrix, with no gaps.
  TAUT_FN int at(int i, int j, int k) const { return (k * cols + j) * rows + i; }
  TAUT_FN int diagonal() const { return rows < cols ? rows : cols; }
  int elements() const { return detail::element_count(rows, cols, count); }

  bool operator==(const MatrixShape&) const = default;
};

/// A dense matrix, or a batch of one shape, on the host or the device. Of `space`, the size is ignored.
template <class T, Space S = HostSpace>
class Matrix {
 public:
  /// Zeros.
  explicit Matrix(MatrixShape shape = {}, const S& space = S())
      : shape_(shape), elements_(space.resized(shape.elements())) {}

  /// A copy of values in host memory, in the order of MatrixShape::at.
  Matrix(MatrixShape shape, std::span<const T> values, const S& space = S())
      : shape_(shape), elements_(space.resized(shape.elements()), values) {}

  /// One matrix, written out row by row.
  static Matrix from_rows(std::initializer_list<std::initializer_list<T>> rows, const S& space = S()) {
    const MatrixShape shape{static_cast<int>(rows.size()),
                            rows.size() == 0 ? 0 : static_cast<int>(rows.begin()->size())};
    std::vector<T> values(static_cast<std::size_t>(shape.elements()));
    for (int i = 0; i < shape.rows; ++i) {
      const std::initializer_list<T>& row = rows.begin()[i];
      detail::check_lengths("Matrix::from_rows", shape.cols, row.size());
      for (int j = 0; j < shape.cols; ++j) values[shape.at(i, j, 0)] = row.begin()[j];
    }
    return Matrix(shape, values, space);
  }

  MatrixShape shape() const { return shape_; }
  int rows() const { return shape_.rows; }
  int cols() const { return shape_.cols; }
  int count() const { return shape_.count; }

  /// Its size is the number of elements.
  const S& space() const { return elements_.space(); }
  T* data() { return elements_.data(); }
  const T* data() const { return elements_.data(); }

  /// All elements as one vector, for the vector operations.
  VectorView<T, S> elements() { return elements_.view(); }
  VectorView<const T, S> elements() const { return elements_.view(); }

  /// Unchecked, and for the host only.
  T& operator()(int i, int j, int k = 0)
    requires std::same_as<S, HostSpace>
  {
    return data()[shape_.at(i, j, k)];
  }
  const T& operator()(int i, int j, int k = 0) const
    requires std::same_as<S, HostSpace>
  {
    return data()[shape_.at(i, j, k)];
  }

 private:
  MatrixShape shape_;
  Vector<T, S> elements_;
};

template <class T, Space S>
Matrix<T> to_host(const Matrix<T, S>& a) {
  Matrix<T> result(a.shape());
  a.space().to_host(a.data(), result.data(), static_cast<std::size_t>(a.space().size()));
  return result;
}

/// A copy of a host matrix on another space.
template <class T, Space S>
Matrix<T, S> from_host(const Matrix<T>& a, const S& space) {
  return Matrix<T, S>(a.shape(), std::span(a.data(), static_cast<std::size_t>(a.space().size())), space);
}

}  // namespace taut
