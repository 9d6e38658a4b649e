#include <taut/solver/newton/small_lu.hpp>

#include <cmath>
#include <cstddef>
#include <utility>

namespace taut::newton {

SmallLu::SmallLu(const HostSpace& space) : size_(space.size()), matrix_(size_ * size_), pivots_(size_) {}

// The diagonal is left holding the pivots' reciprocals.
bool SmallLu::factor() {
  const std::ptrdiff_t n = size_;
  double* const a = matrix_.data();
  for (int k = 0; k < n; ++k) {
    double* __restrict const lower = a + k * n;
    int pivot = k;
    for (int i = k + 1; i < n; ++i) {
      if (std::fabs(lower[i]) > std::fabs(lower[pivot])) pivot = i;
    }
    pivots_[k] = pivot;
    if (pivot != k) {
      for (int j = 0; j < n; ++j) std::swap(a[k + j * n], a[pivot + j * n]);
    }
    const double reciprocal = 1 / lower[k];
    if (!std::isfinite(reciprocal) || reciprocal == 0) return false;
    lower[k] = reciprocal;
    for (int i = k + 1; i < n; ++i) lower[i] *= reciprocal;
    for (int j = k + 1; j < n; ++j) {
      double* __restrict const column = a + j * n;
      const double multiple = column[k];
      if (multiple == 0) continue;
      for (int i = k + 1; i < n; ++i) column[i] -= multiple * lower[i];
    }
  }
  return true;
}

// By rows, so that each sum stays in a register and ends with the unknown that was found last.
void SmallLu::solve(double* __restrict b) const {
  const std::ptrdiff_t n = size_;
  const double* const a = matrix_.data();
  for (int i = 0; i < n; ++i) {
    double sum = b[pivots_[i]];
    b[pivots_[i]] = b[i];
    for (int j = 0; j < i; ++j) sum -= a[i + j * n] * b[j];
    b[i] = sum;
  }
  for (int i = size_ - 1; i >= 0; --i) {
    double sum = b[i];
    for (int j = size_ - 1; j > i; --j) sum -= a[i + j * n] * b[j];
    b[i] = sum * a[i + i * n];
  }
}

}  // namespace taut::newton
