// Products with sparse matrices: `float` and `double` anywhere, and `__half` and `__nv_bfloat16` on the
// device. Where beta is 0, the output is not read. On the device, a matrix keeps its analysis from one
// product to the next, so it serves one thread at a time.
#pragma once

#include <taut/linalg/dense/matrix.hpp>
#include <taut/linalg/sparse_matrix.hpp>

#include <cstdint>

namespace taut {

namespace detail {

/// How the stored CSR matrix A meets `count` dense vectors.
enum class SparseLayout : std::uint8_t {
  vector,
  transposed_vector,  ///< y = A^T x
  by_columns,         ///< each vector is contiguous
  by_rows,            ///< the vectors are interleaved
};

template <class T, class Output = T>
struct SparseProduct {
  SparseLayout layout;
  int count;
  Accumulator<T> alpha;
  const T* x;
  Accumulator<T> beta;
  Output* y;
};

template <class T>
void compute(const CsrMatrix<T, HostSpace>& a, const SparseProduct<T>& product);

/// On the device.
template <class T, Space S>
void compute(const CsrMatrix<T, S>& a, const SparseProduct<T>& product);

/// Throws unless `out` can hold the product of `left` and `right`, and lies apart from the dense factor.
void check_product(MatrixShape left, MatrixShape right, MatrixShape out, std::span<const std::byte> input,
                   std::span<const std::byte> output);

template <class Dense>
std::span<const std::byte> bytes_of(const Dense& dense) {
  return std::as_bytes(std::span(dense.data(), static_cast<std::size_t>(dense.space().size())));
}

}  // namespace detail

/// y = alpha A x + beta y
template <class T, Space S, detail::VectorOf<T, S> X, detail::VectorOf<T, S> Y>
  requires WritableVector<Y>
void multiply(Accumulator<T> alpha, const CsrMatrix<T, S>& a, const X& x, Accumulator<T> beta, Y&& y) {
  detail::check_product({a.rows(), a.columns()}, {x.size(), 1}, {y.size(), 1}, detail::bytes_of(x),
                        detail::bytes_of(y));
  detail::compute<T>(a, {detail::SparseLayout::vector, 1, alpha, x.data(), beta, y.data()});
}

/// y = alpha A x + beta y. It scatters, which is slower than CSR's product.
template <class T, Space S, detail::VectorOf<T, S> X, detail::VectorOf<T, S> Y>
  requires WritableVector<Y>
void multiply(Accumulator<T> alpha, const CscMatrix<T, S>& a, const X& x, Accumulator<T> beta, Y&& y) {
  detail::check_product({a.rows(), a.columns()}, {x.size(), 1}, {y.size(), 1}, detail::bytes_of(x),
                        detail::bytes_of(y));
  detail::compute<T>(a.transposed(),
                     {detail::SparseLayout::transposed_vector, 1, alpha, x.data(), beta, y.data()});
}

/// C = alpha A B + beta C, for a sparse A.
template <class T, Space S>
void multiply(Accumulator<T> alpha, const CsrMatrix<T, S>& a, const Matrix<T, S>& b, Accumulator<T> beta,
              Matrix<T, S>& c) {
  detail::check_product({a.rows(), a.columns()}, b.shape(), c.shape(), detail::bytes_of(b),
                        detail::bytes_of(c));
  detail::compute<T>(a, {detail::SparseLayout::by_columns, b.cols(), alpha, b.data(), beta, c.data()});
}

/// C = alpha A B + beta C, for a sparse B.
template <class T, Space S>
void multiply(Accumulator<T> alpha, const Matrix<T, S>& a, const CscMatrix<T, S>& b, Accumulator<T> beta,
              Matrix<T, S>& c) {
  detail::check_product(a.shape(), {b.rows(), b.columns()}, c.shape(), detail::bytes_of(a),
                        detail::bytes_of(c));
  detail::compute<T>(b.transposed(),
                     {detail::SparseLayout::by_rows, a.rows(), alpha, a.data(), beta, c.data()});
}

}  // namespace taut
