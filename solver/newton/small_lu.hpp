#pragma once

#include <vector>

namespace taut::detail {

/// LU with partial pivoting for matrices so small that calling LAPACK would take longer than the work.
class SmallLu {
 public:
  explicit SmallLu(int size);

  /// By columns. `factor` overwrites it.
  double* matrix() { return matrix_.data(); }
  bool factor();
  void solve(double* b) const;

 private:
  int size_;
  std::vector<double> matrix_;
  std::vector<int> pivots_;
};

}  // namespace taut::detail
