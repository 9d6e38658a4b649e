// ILU(0), row by row. Saad, Iterative Methods for Sparse Linear Systems, 2nd ed. (2003), algorithm 10.4.
#include <taut/linalg/preconditioners/blocks.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace taut {
namespace {

SparsePattern with_diagonal(const SparsePattern& pattern) {
  std::vector<int> starts{0};
  std::vector<int> indices;
  indices.reserve(pattern.indices().size() + pattern.rows());
  for (int i = 0; i < pattern.rows(); ++i) {
    std::ranges::set_union(pattern.row(i), std::array{i}, std::back_inserter(indices));
    starts.push_back(static_cast<int>(indices.size()));
  }
  return {pattern.rows(), pattern.columns(), std::move(starts), std::move(indices)};
}

/// The strict lower or upper triangle of the factors, laid out for substitution.
///
/// In their natural order each row waits for the one before. So a window of rows is sorted into levels,
/// within which they are independent and a processor overlaps them. The window is no longer than that needs,
/// to keep its components in the cache.
class Triangle {
 public:
  Triangle(const SparsePattern& pattern, bool lower) {
    constexpr int overlap = 4;
    const int size = pattern.rows();
    const auto inside = [lower](int i, int j) { return lower ? j < i : j > i; };
    std::vector<int> level(size);
    int floor = 0;  // the levels of earlier windows lie below
    int top = 0;
    for (int k = 0, opened = 0; k < size; ++k) {
      if (k - opened >= overlap * (top - floor + 1) + 64) {
        opened = k;
        floor = ++top;
      }
      const int i = lower ? k : size - 1 - k;
      level[i] = floor;
      for (const int j : pattern.row(i)) level[i] = std::max(level[i], inside(i, j) ? level[j] + 1 : 0);
      top = std::max(top, level[i]);
    }

    std::vector<int> next(top + 2);
    for (const int own : level) ++next[own + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    rows_.resize(size);
    for (int i = 0; i < size; ++i) rows_[next[level[i]]++].index = i;
    for (Row& row : rows_) {
      for (int k = pattern.starts()[row.index]; k < pattern.starts()[row.index + 1]; ++k) {
        if (!inside(row.index, pattern.indices()[k])) continue;
        slots_.push_back(k);
        columns_.push_back(pattern.indices()[k]);
      }
      row.end = static_cast<int>(slots_.size());
    }
    values_.resize(slots_.size());
  }

  void load(const double* factors) {
    for (std::size_t k = 0; k < slots_.size(); ++k) values_[k] = factors[slots_[k]];
  }

  /// out[i] = finish(i, in[i] - row i times out)
  template <class Finish>
  void substitute(const double* in, double* out, Finish finish) const {
    const int* columns = columns_.data();
    const double* values = values_.data();
    std::ptrdiff_t k = 0;
    for (const Row row : rows_) {
      double sum = in[row.index];
      for (; k + 1 < row.end; k += 2)
        sum -= values[k] * out[columns[k]] + values[k + 1] * out[columns[k + 1]];
      if (k < row.end) {
        sum -= values[k] * out[columns[k]];
        ++k;
      }
      out[row.index] = finish(row.index, sum);
    }
  }

 private:
  struct Row {
    int index;
    int end;
  };
  std::vector<Row> rows_;
  std::vector<int> slots_;
  std::vector<int> columns_;
  std::vector<double> values_;
};

// L has a unit diagonal.
class IncompleteLu final : public SparsePreconditioner<HostSpace> {
 public:
  explicit IncompleteLu(const CsrMatrix<double>& a)
      : pattern_(a.shared_pattern()),
        factors_(with_diagonal(a.pattern())),
        lower_(factors_.pattern(), true),
        upper_(factors_.pattern(), false),
        diagonal_(a.rows()),
        reciprocals_(a.rows()),
        row_(a.rows()) {
    for (int i = 0; i < a.rows(); ++i) diagonal_[i] = factors_.pattern().find(i, i);
  }

  std::unique_ptr<SparsePreconditioner> clone() const override {
    return std::make_unique<IncompleteLu>(*this);
  }

  void update(const CsrMatrix<double>& a) override {
    detail::require_same(a.pattern(), *pattern_);
    for (int i = 0; i < a.rows(); ++i) eliminate(a.view(), i);
    lower_.load(factors_.values());
    upper_.load(factors_.values());
  }

  void apply(const double* in, double* out) override {
    lower_.substitute(in, out, [](int /*i*/, double sum) { return sum; });
    upper_.substitute(out, out,
                      [scales = reciprocals_.data()](int i, double sum) { return sum * scales[i]; });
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
      const double factor = row_[j] *= reciprocals_[j];
      for (int m = diagonal_[j] + 1; m < starts[j + 1]; ++m) row_[indices[m]] -= factor * values[m];
    }
    reciprocals_[i] = detail::reciprocal_of_pivot(row_[i], scale > 0 ? scale : 1);
    for (int k = starts[i]; k < starts[i + 1]; ++k) values[k] = row_[indices[k]];
  }

  std::shared_ptr<const SparsePattern> pattern_;
  CsrMatrix<double> factors_;
  Triangle lower_;
  Triangle upper_;
  std::vector<int> diagonal_;
  std::vector<double> reciprocals_;  ///< of U's diagonal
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
