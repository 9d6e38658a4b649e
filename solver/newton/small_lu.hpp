#pragma once

#include <taut/linalg/host_space.hpp>

#include <vector>

namespace taut::newton {

/// LU with partial pivoting for matrices so small that calling LAPACK would take longer than the work.
class SmallLu {
 public:
  static constexpr int max_size = 32;

  explicit SmallLu(const HostSpace& space);

  /// By columns. `factor` overwrites it.
  double* matrix() { return matrix_.data(); }
  bool factor();
  void solve(double* b) const;

 private:
  int size_;
  std::vector<double> matrix_;
  std::vector<int> order_;  ///< of the rows, after pivoting
};

}  // namespace taut::newton
