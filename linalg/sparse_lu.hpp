#pragma once

#include <taut/linalg/band_lu.hpp>
#include <taut/linalg/sparse_matrix.hpp>

#include <memory>

namespace taut {

/// Sparse LU by KLU, on the host. The pattern is ordered once. Each `factor` reuses the last pivots, and
/// chooses them afresh if they no longer give an accurate solution.
class SparseLu {
 public:
  /// Orders the pattern, in time and memory that grow about as its entries do, whatever the fill.
  explicit SparseLu(const SparsePattern& pattern);

  /// A copy gives the same bits as its original. Making it costs up to two factorizations.
  SparseLu(const SparseLu& other);
  SparseLu(SparseLu&& other) noexcept;
  SparseLu& operator=(SparseLu other) noexcept;
  ~SparseLu();

  /// Estimated from the ordering.
  FactorCost cost() const;

  /// `a` has the pattern given at first. Returns false if it is singular or not finite. `weight` is as for
  /// BandLu.
  [[nodiscard]] bool factor(const CsrMatrix<double>& a, const double* weight = nullptr);

  /// Overwrites b with the solution, after a `factor` that succeeded.
  void solve(double* b);

  /// How many times pivots have been chosen.
  long long pivot_searches() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace taut
