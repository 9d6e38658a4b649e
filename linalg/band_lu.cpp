#include <taut/linalg/band_lu.hpp>
#include <taut/linalg/error.hpp>
#include <taut/linalg/unit.hpp>

#include <lapack.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace taut {

Bandwidth bandwidth(const SparsePattern& pattern) {
  Bandwidth width;
  for (int i = 0; i < pattern.rows(); ++i) {
    const std::span<const int> row = pattern.row(i);
    if (row.empty()) continue;
    width.lower = std::max(width.lower, i - row.front());
    width.upper = std::max(width.upper, row.back() - i);
  }
  return width;
}

FactorCost BandLu::cost(const SparsePattern& pattern) {
  const auto [lower, upper] = bandwidth(pattern);
  const double size = pattern.rows();
  // Row exchanges can widen U by `lower`. Room is kept for them, but a Newton matrix needs few.
  return {.entries = size * (2.0 * lower + upper + 1), .flops = size * lower * (2.0 * upper + 1)};
}

BandLu::BandLu(const SparsePattern& pattern) : size_(pattern.rows()), width_(bandwidth(pattern)) {
  detail::require_square(pattern, "band LU");
  if (cost(pattern).entries > std::numeric_limits<int>::max()) {
    throw InputError("this matrix's band is too wide to store; use the sparse solver, or a Krylov method");
  }
  band_.resize(static_cast<std::size_t>(size_) * height());
  row_scales_.resize(size_);
  pivots_.resize(size_);
}

bool BandLu::factor(const CsrMatrix<double>& a, const double* weight) {
  factored_ = false;
  const auto [lower, upper] = bandwidth(a.pattern());
  if (a.rows() != size_ || a.columns() != size_ || lower > width_.lower || upper > width_.upper) {
    throw InputError("this matrix does not fit the band that was analysed; make a new BandLu for it");
  }
  const int rows = height();
  const auto [starts, indices, values] = a.view();
  std::ranges::fill(band_, 0.0);
  for (int i = 0; i < size_; ++i) {
    // Partial pivoting compares rows, and those of a DAE differ in scale by a factor of the step size.
    double sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; ++k)
      sum += std::abs(values[k]) * (weight != nullptr ? detail::unit_of(weight[indices[k]]) : 1);
    if (!std::isnormal(sum)) return false;
    const double scale = row_scales_[i] = 1 / sum;
    for (int k = starts[i]; k < starts[i + 1]; ++k) {
      const int j = indices[k];
      band_[j * rows + (width_.lower + width_.upper + i - j)] = scale * values[k];
    }
  }
  int info = 0;
  LAPACK_dgbtrf(&size_, &size_, &width_.lower, &width_.upper, band_.data(), &rows, pivots_.data(), &info);
  if (info < 0) throw std::logic_error("LAPACK refused an argument of dgbtrf");
  factored_ = info == 0;
  return factored_;
}

void BandLu::solve(double* b) const {
  if (!factored_) throw InputError("there are no factors to solve with; call factor, and check its result");
  if (size_ == 0) return;
  for (int i = 0; i < size_; ++i) b[i] *= row_scales_[i];
  const int rows = height();
  const int one = 1;
  int info = 0;
  LAPACK_dgbtrs("N", &size_, &width_.lower, &width_.upper, &one, band_.data(), &rows, pivots_.data(), b,
                &size_, &info);
  if (info != 0) throw std::logic_error("LAPACK refused an argument of dgbtrs");
}

}  // namespace taut
