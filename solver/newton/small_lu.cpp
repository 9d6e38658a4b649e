#include <taut/solver/newton/small_lu.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>

namespace taut::newton {
namespace {

/// With the size `N` known, the loops unroll and the vector stays in registers. 0 stands for any size.
template <int N>
void substitute(int size, const double* a, const int* order, double* b) {
  const int n = N > 0 ? N : size;
  double x[N > 0 ? N : SmallLu::max_size];
  TAUT_UNROLL
  for (int i = 0; i < n; ++i) {
    double sum = b[order[i]];
    for (int j = 0; j < i; ++j) sum -= a[i + j * n] * x[j];
    x[i] = sum;
  }
  TAUT_UNROLL
  for (int i = n - 1; i >= 0; --i) {
    double sum = x[i];
    for (int j = n - 1; j > i; --j) sum -= a[i + j * n] * x[j];
    b[i] = x[i] = sum * a[i + i * n];
  }
}

constexpr auto substitutions = []<int... N>(std::integer_sequence<int, N...>) {
  return std::array{&substitute<N>...};
}(std::make_integer_sequence<int, 17>{});

}  // namespace

SmallLu::SmallLu(const HostSpace& space) : size_(space.size()), matrix_(size_ * size_), order_(size_) {}

// The diagonal is left holding the pivots' reciprocals.
bool SmallLu::factor() {
  const std::ptrdiff_t n = size_;
  double* const a = matrix_.data();
  std::ranges::iota(order_, 0);
  for (int k = 0; k < n; ++k) {
    double* __restrict const lower = a + k * n;
    int pivot = k;
    for (int i = k + 1; i < n; ++i) {
      if (std::fabs(lower[i]) > std::fabs(lower[pivot])) pivot = i;
    }
    if (pivot != k) {
      std::swap(order_[k], order_[pivot]);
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

void SmallLu::solve(double* b) const {
  substitutions[size_ < std::ssize(substitutions) ? size_ : 0](size_, matrix_.data(), order_.data(), b);
}

}  // namespace taut::newton
