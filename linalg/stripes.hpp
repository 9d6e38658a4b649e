// A copy of a sparse matrix that a CPU multiplies on vector registers, several times faster than by rows.
//
// On a grid, neighbouring rows reach neighbouring columns. So the entries of eight rows lie on a few short
// diagonals, the stripes, and each multiplies eight consecutive components. Other rows stay as they are.
#pragma once

#include <taut/linalg/sparse_matrix.hpp>

#include <vector>

namespace taut::detail {

class Stripes {
 public:
  static constexpr int height = 8;

  /// Whether most of a sample of the rows lie on stripes.
  static bool suit(const SparsePattern& pattern);

  explicit Stripes(const SparsePattern& pattern);

  /// Takes in the values of a matrix on that pattern.
  void load(const double* values);

  /// y = A x, for the matrix that was loaded. Each row is summed in the same order as by `row_times`.
  void multiply(CsrView<double> a, const double* x, double* y) const;

 private:
  int rows_;
  std::vector<int> starts_{0};  ///< the first stripe of each slice of rows; a slice with none is left in CSR
  std::vector<int> columns_;    ///< where each stripe begins
  std::vector<int> slots_;      ///< of each entry in `values_`, whose last element takes those left in CSR
  HostArray<double> values_;
};

}  // namespace taut::detail
