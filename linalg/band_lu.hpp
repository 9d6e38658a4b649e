#pragma once

#include <taut/linalg/sparse_matrix.hpp>

#include <vector>

namespace taut {

/// How far a pattern reaches below and above its diagonal.
struct Bandwidth {
  int lower = 0;
  int upper = 0;
};

Bandwidth bandwidth(const SparsePattern& pattern);

/// What a factorization should take. A solve takes two operations for each entry.
struct FactorCost {
  double entries = 0;  ///< of L and U together
  double flops = 0;
};

/// LU with partial pivoting of a band matrix, by LAPACK, on the host.
class BandLu {
 public:
  explicit BandLu(const SparsePattern& pattern);

  /// Allocates nothing, so it may be asked of a pattern whose band would not fit in memory.
  static FactorCost cost(const SparsePattern& pattern);

  /// `a` has the pattern given at first. Returns false if it is singular or not finite.
  /// `weight`, if given, holds the reciprocal of each unknown's typical size, for the choice of pivots.
  [[nodiscard]] bool factor(const CsrMatrix<double>& a, const double* weight = nullptr);

  /// Overwrites b with the solution, after a `factor` that succeeded.
  void solve(double* b) const;

 private:
  int height() const { return 2 * width_.lower + width_.upper + 1; }

  int size_;
  Bandwidth width_;
  bool factored_ = false;
  std::vector<double> band_;
  std::vector<double> row_scales_;
  std::vector<int> pivots_;
};

}  // namespace taut
