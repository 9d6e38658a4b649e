// ILU(0), row by row. Saad, Iterative Methods for Sparse Linear Systems, 2nd ed. (2003), algorithm 10.4.
#include <taut/linalg/preconditioner.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace taut {
namespace {

SparsePattern with_diagonal(const SparsePattern& pattern) {
  std::vector<SparsePattern::Position> positions;
  for (int i = 0; i < pattern.rows(); ++i) {
    positions.push_back({i, i});
    for (const int j : pattern.row(i)) positions.push_back({i, j});
  }
  return {pattern.rows(), pattern.columns(), positions};
}

// L has a unit diagonal. In place of U's diagonal, its reciprocal is stored.
class IncompleteLu final : public SparsePreconditioner<HostSpace> {
 public:
  explicit IncompleteLu(const CsrMatrix<double>& a)
      : pattern_(a.shared_pattern()),
        factors_(with_diagonal(a.pattern())),
        diagonal_(a.rows()),
        row_(a.rows()) {
    for (int i = 0; i < a.rows(); ++i) diagonal_[i] = factors_.pattern().find(i, i);
  }

  std::unique_ptr<SparsePreconditioner> clone() const override {
    return std::make_unique<IncompleteLu>(*this);
  }

  void update(const CsrMatrix<double>& a) override {
    detail::require_same(a.pattern(), *pattern_);
    for (int i = 0; i < a.rows(); ++i) eliminate(a.view(), i);
  }

  void apply(const double* in, double* out) override {
    const auto [starts, indices, values] = factors_.view();
    const int size = factors_.rows();
    for (int i = 0; i < size; ++i) {
      double sum = in[i];
      for (int k = starts[i]; k < diagonal_[i]; ++k) sum -= values[k] * out[indices[k]];
      out[i] = sum;
    }
    for (int i = size - 1; i >= 0; --i) {
      double sum = out[i];
      for (int k = starts[i + 1] - 1; k > diagonal_[i]; --k) sum -= values[k] * out[indices[k]];
      out[i] = sum * values[diagonal_[i]];
    }
  }

 private:
  // The row is spread out in `row_`. Fill lands there too, where it is never read.
  void eliminate(CsrView<double> a, int i) {
    const int* starts = factors_.starts();
    const int* indices = factors_.indices();
    double* values = factors_.values();
    for (int k = starts[i]; k < starts[i + 1]; ++k) row_[indices[k]] = 0;
    double scale = 0;
    for (int k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      row_[a.indices[k]] = a.values[k];
      scale += std::abs(a.values[k]);
    }
    for (int k = starts[i]; k < diagonal_[i]; ++k) {
      const int j = indices[k];
      const double factor = row_[j] *= values[diagonal_[j]];
      for (int m = diagonal_[j] + 1; m < starts[j + 1]; ++m) row_[indices[m]] -= factor * values[m];
    }
    if (scale == 0) scale = 1;
    const bool vanishes = std::abs(row_[i]) <= std::numeric_limits<double>::epsilon() * scale;
    row_[i] = 1 / (vanishes ? scale : row_[i]);
    for (int k = starts[i]; k < starts[i + 1]; ++k) values[k] = row_[indices[k]];
  }

  std::shared_ptr<const SparsePattern> pattern_;
  CsrMatrix<double> factors_;
  std::vector<int> diagonal_;
  std::vector<double> row_;
};

}  // namespace

std::unique_ptr<SparsePreconditioner<HostSpace>> incomplete_lu(const CsrMatrix<double>& a) {
  detail::require_square(a.pattern(), "a preconditioner");
  auto made = std::make_unique<IncompleteLu>(a);
  made->update(a);
  return made;
}

}  // namespace taut
