// Slow, obvious matrix arithmetic in complex double, and matrices whose singular values are known.
#pragma once

#include <taut/linalg/dense/matrix.hpp>

#include <complex>
#include <vector>

namespace oracle {

using Number = std::complex<double>;
using Batch = taut::Matrix<Number>;
using taut::MatrixShape;

Batch identity(int n, int count);
Batch diagonal(const std::vector<double>& values, int n, int count);
Batch adjoint(const Batch& a);
Batch product(const Batch& a, const Batch& b);
Batch top(const Batch& a, int rows);

/// The largest Frobenius norm of a matrix in the batch, or NaN.
double norm(const Batch& a);
double distance(const Batch& a, const Batch& b);
/// The norm of Q^H Q - I.
double skew(const Batch& q);
bool is_upper(const Batch& a);

Batch random(MatrixShape shape, bool complex, unsigned seed);

/// A = U diag(S) V^H. For each matrix, `rank` values fall evenly in their logarithm from 1 to 1 / condition.
struct Known {
  Known(MatrixShape shape, bool complex, double condition, int rank);

  Batch a;
  Batch pseudo_inverse;
  std::vector<double> s;
};

}  // namespace oracle
