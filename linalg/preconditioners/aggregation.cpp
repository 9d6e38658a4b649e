// The grids are chosen for a stand-in: the Laplacian of the graph of cells, weighted by their couplings.
// It has no mass matrix, reaction or step size in it, so the grids last as those change.
#include <taut/linalg/preconditioners/aggregation.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace taut::detail {
namespace {

constexpr double strong_share = 0.1;  // of a cell's largest coupling
constexpr double damping = 0.75;      // of the Jacobi step that smooths the transfers
constexpr int none = -1;

using Matrix = Transfer;

/// Builds a matrix row by row, from terms that come in any order.
class RowBuilder {
 public:
  explicit RowBuilder(int columns) : sums_(columns), last_row_(columns, none) {}

  void add(int column, double value) {
    if (last_row_[column] == row_) {
      sums_[column] += value;
      return;
    }
    last_row_[column] = row_;
    sums_[column] = value;
    indices_.push_back(column);
  }

  void end_row() {
    std::sort(indices_.begin() + starts_.back(), indices_.end());
    for (std::size_t k = values_.size(); k < indices_.size(); ++k) values_.push_back(sums_[indices_[k]]);
    starts_.push_back(static_cast<int>(indices_.size()));
    ++row_;
  }

  Matrix finish() {
    return {{row_, static_cast<int>(sums_.size()), std::move(starts_), std::move(indices_)},
            std::move(values_)};
  }

 private:
  int row_ = 0;
  std::vector<double> sums_;
  std::vector<int> last_row_;
  std::vector<int> starts_{0};
  std::vector<int> indices_;
  std::vector<double> values_;
};

/// Calls f(place, column) for each entry of a row.
template <class F>
void for_row(const SparsePattern& pattern, int i, const F& f) {
  const int* indices = pattern.indices().data();
  for (int k = pattern.starts()[i], end = pattern.starts()[i + 1]; k < end; ++k) f(k, indices[k]);
}

Matrix product(const Matrix& a, const Matrix& b) {
  RowBuilder c(b.pattern.columns());
  for (int i = 0; i < a.pattern.rows(); ++i) {
    for_row(a.pattern, i, [&](int k, int j) {
      for_row(b.pattern, j, [&](int m, int column) { c.add(column, a.weights[k] * b.weights[m]); });
    });
    c.end_row();
  }
  return c.finish();
}

// Each equation counts alike, whatever its scale. Couplings that are all zero now are taken as equal.
Matrix cell_laplacian(const SparsePattern& pattern, const std::vector<double>& values, Cells cells) {
  RowBuilder laplacian(cells.count);
  for (int cell = 0; cell < cells.count; ++cell) {
    laplacian.add(cell, 0);
    for (int species = 0; species < cells.species; ++species) {
      const int i = cells.unknown(cell, species);
      double largest = 0;
      for_row(pattern, i, [&](int k, int j) {
        if (cells.cell_of(j) != cell) largest = std::max(largest, std::abs(values[k]));
      });
      for_row(pattern, i, [&](int k, int j) {
        if (cells.cell_of(j) == cell) return;
        const double share = std::abs(values[k]) / largest;
        const double weight = std::isfinite(share) ? share : 1;
        laplacian.add(cells.cell_of(j), -weight);
        laplacian.add(cell, weight);
      });
    }
    laplacian.end_row();
  }
  return laplacian.finish();
}

/// How much an entry matters: not at all, to the cell of its column, to that of its row, or to both.
enum class Tie : std::uint8_t { weak, theirs, ours, mutual };

std::vector<Tie> classify(const Matrix& laplacian) {
  const SparsePattern& pattern = laplacian.pattern;
  std::vector<double> largest(pattern.rows());
  for (int i = 0; i < pattern.rows(); ++i) {
    for_row(pattern, i, [&](int k, int j) {
      if (j != i) largest[i] = std::max(largest[i], -laplacian.weights[k]);
    });
  }
  const auto strong = [&](int i, int k) {
    return k != none && laplacian.weights[k] < 0 && -laplacian.weights[k] >= strong_share * largest[i];
  };
  std::vector<Tie> ties(pattern.nonzeros(), Tie::weak);
  for (int i = 0; i < pattern.rows(); ++i) {
    for_row(pattern, i, [&](int k, int j) {
      if (j == i || laplacian.weights[k] >= 0) return;
      const bool theirs = strong(j, pattern.find(j, i));
      if (strong(i, k)) {
        ties[k] = theirs ? Tie::mutual : Tie::ours;
      } else if (theirs) {
        ties[k] = Tie::theirs;
      }
    });
  }
  return ties;
}

/// Each aggregate has two cells or more. A cell that leans on no other, as a boundary value, is in none.
class Aggregates {
 public:
  Aggregates(const Matrix& laplacian, const std::vector<Tie>& ties)
      : owner_(laplacian.pattern.rows(), none), shares_(owner_.size(), 1.0) {
    seed(laplacian, ties, Tie::mutual);
    adopt(laplacian, ties, Tie::mutual);
    diffusive_ = count_;
    seed(laplacian, ties, Tie::ours);
    adopt(laplacian, ties, Tie::ours);
  }

  int count() const { return count_; }
  int owner(int cell) const { return owner_[cell]; }

  /// The weight of a cell's equation in its aggregate's.
  double share(int cell) const { return shares_[cell]; }

  SparsePattern members() const {
    std::vector<SparsePattern::Position> positions;
    const int cells = static_cast<int>(owner_.size());
    for (int i = 0; i < cells; ++i) {
      if (owner_[i] != none) positions.push_back({owner_[i], i});
    }
    return {count_, cells, positions};
  }

  /// Whether a cell is tied one way only, as by transport, whose upwinding smoothed transfers would undo.
  bool one_way(int cell) const { return owner_[cell] >= diffusive_; }

 private:
  // Weighs the equations so that the tie between them becomes symmetric, as fluxes are before rows are
  // scaled. Without this, the equation of an island of high conductivity is drowned by its neighbours'.
  void join(const Matrix& laplacian, int cell, int member, Tie least) {
    owner_[cell] = owner_[member];
    if (least != Tie::mutual) return;
    const auto coupling = [&](int from, int to) {
      const int k = laplacian.pattern.find(from, to);
      return k == none ? 0 : std::abs(laplacian.weights[k]);
    };
    shares_[cell] = shares_[member] * coupling(member, cell) / coupling(cell, member);
  }

  // A cell whose neighbours are all free founds an aggregate with them.
  void seed(const Matrix& laplacian, const std::vector<Tie>& ties, Tie least) {
    const SparsePattern& pattern = laplacian.pattern;
    for (int i = 0; i < pattern.rows(); ++i) {
      if (owner_[i] != none) continue;
      const auto neighbours = [&](const auto& f) {
        for_row(pattern, i, [&](int k, int j) {
          if (ties[k] >= least && pattern.row(j).size() > 1) f(j);
        });
      };
      bool any = false;
      bool all_free = true;
      neighbours([&](int j) {
        any = true;
        all_free = all_free && owner_[j] == none;
      });
      if (!any || !all_free) continue;
      owner_[i] = count_++;
      neighbours([&](int j) { join(laplacian, j, i, least); });
    }
  }

  // A free cell joins the aggregate on which it leans most.
  void adopt(const Matrix& laplacian, const std::vector<Tie>& ties, Tie least) {
    const std::vector<int> before = owner_;
    for (int i = 0; i < laplacian.pattern.rows(); ++i) {
      if (before[i] != none) continue;
      double best = 0;
      for_row(laplacian.pattern, i, [&](int k, int j) {
        if (ties[k] < Tie::ours || before[j] == none || laplacian.weights[k] >= best) return;
        best = laplacian.weights[k];
        join(laplacian, i, j, least);
      });
    }
  }

  int count_ = 0;
  int diffusive_ = 0;
  std::vector<int> owner_;
  std::vector<double> shares_;
};

// The diagonal once weak entries are lumped into it; keeping them would widen every coarser stencil.
std::vector<double> filtered_diagonal(const Matrix& laplacian, const std::vector<Tie>& ties) {
  std::vector<double> diagonal(laplacian.pattern.rows());
  for (int i = 0; i < laplacian.pattern.rows(); ++i) {
    double excess = 0;
    for_row(laplacian.pattern, i, [&](int k, int) {
      excess += laplacian.weights[k];
      if (ties[k] != Tie::weak) diagonal[i] -= laplacian.weights[k];
    });
    diagonal[i] += std::max(excess, 0.0);
  }
  return diagonal;
}

// With T the aggregates' indicator: P = (I - w D^-1 L) T and R = T^T S (I - w L D^-1), S the shares.
std::pair<Matrix, Matrix> transfers(const Matrix& laplacian) {
  const SparsePattern& pattern = laplacian.pattern;
  const std::vector<Tie> ties = classify(laplacian);
  const Aggregates aggregates(laplacian, ties);
  const std::vector<double> diagonal = filtered_diagonal(laplacian, ties);

  const auto kept = [&](int i) { return aggregates.one_way(i) ? 1 : 1 - damping; };

  RowBuilder prolongation(aggregates.count());
  for (int i = 0; i < pattern.rows(); ++i) {
    if (aggregates.owner(i) != none) prolongation.add(aggregates.owner(i), kept(i));
    for_row(pattern, i, [&](int k, int j) {
      if (ties[k] == Tie::weak || aggregates.one_way(i) || aggregates.owner(j) == none) return;
      prolongation.add(aggregates.owner(j), -damping * laplacian.weights[k] / diagonal[i]);
    });
    prolongation.end_row();
  }

  RowBuilder restriction(pattern.rows());
  const SparsePattern members = aggregates.members();
  for (int aggregate = 0; aggregate < aggregates.count(); ++aggregate) {
    for (const int i : members.row(aggregate)) {
      const double share = aggregates.share(i);
      restriction.add(i, share * kept(i));
      for_row(pattern, i, [&](int k, int j) {
        if (ties[k] == Tie::weak || aggregates.one_way(j) || diagonal[j] == 0) return;
        restriction.add(j, -share * damping * laplacian.weights[k] / diagonal[j]);
      });
    }
    restriction.end_row();
  }
  return {prolongation.finish(), restriction.finish()};
}

SparsePattern off_diagonal(const SparsePattern& pattern) {
  std::vector<int> starts{0};
  std::vector<int> indices;
  indices.reserve(pattern.nonzeros());
  for (int i = 0; i < pattern.rows(); ++i) {
    std::ranges::remove_copy(pattern.row(i), std::back_inserter(indices), i);
    starts.push_back(static_cast<int>(indices.size()));
  }
  return {pattern.rows(), pattern.columns(), std::move(starts), std::move(indices)};
}

// Gives back to each equation the weight that dividing by its diagonal took from it.
void weigh_by_diagonal(Matrix& restriction, const Matrix& laplacian) {
  std::vector<double> diagonal(laplacian.pattern.rows());
  for (int i = 0; i < laplacian.pattern.rows(); ++i)
    diagonal[i] = laplacian.weights[laplacian.pattern.find(i, i)];
  for (int k = 0; k < restriction.pattern.nonzeros(); ++k) {
    restriction.weights[k] *= std::abs(diagonal[restriction.pattern.indices()[k]]);
  }
}

}  // namespace

std::vector<Grid> choose_grids(const SparsePattern& pattern, const std::vector<double>& values, Cells cells) {
  std::vector<Grid> grids;
  Matrix laplacian = cell_laplacian(pattern, values, cells);
  while (laplacian.pattern.rows() > 0 || grids.empty()) {
    auto [prolongation, restriction] = transfers(laplacian);
    Matrix half_way = product(laplacian, prolongation);
    Matrix coarse = product(restriction, half_way);
    weigh_by_diagonal(restriction, laplacian);
    grids.push_back({off_diagonal(laplacian.pattern), std::move(prolongation), std::move(restriction),
                     std::move(half_way.pattern)});
    laplacian = std::move(coarse);
  }
  return grids;
}

}  // namespace taut::detail
