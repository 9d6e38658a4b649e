// The grids are chosen for a stand-in: the Laplacian of the graph of cells, weighted by their couplings.
// It has no mass matrix, reaction or step size in it, so the grids last as those change.
#include <taut/linalg/preconditioners/aggregates.hpp>
#include <taut/linalg/preconditioners/grids.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace taut::detail {
namespace {

constexpr double damping = 0.75;  // of the Jacobi step that smooths the transfers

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

  Weighted finish() {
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

/// The multiplications in a product.
long long work(const Weighted& a, const Weighted& b) {
  long long count = 0;
  for (const int j : a.pattern.indices()) count += std::ssize(b.pattern.row(j));
  return count;
}

Weighted product(const Weighted& a, const Weighted& b, bool skip_hubs) {
  RowBuilder c(b.pattern.columns());
  for (int i = 0; i < a.pattern.rows(); ++i) {
    if (!skip_hubs || !is_hub(a.pattern, i)) {
      for_row(a.pattern, i, [&](int k, int j) {
        for_row(b.pattern, j, [&](int m, int column) { c.add(column, a.weights[k] * b.weights[m]); });
      });
    }
    c.end_row();
  }
  return c.finish();
}

// Each equation counts alike, whatever its scale. Couplings that are all zero now are taken as equal.
Weighted cell_laplacian(const SparsePattern& pattern, const std::vector<double>& values, Cells cells) {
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

// The diagonal once weak entries are lumped into it; keeping them would widen every coarser stencil.
std::vector<double> filtered_diagonal(const Weighted& laplacian, const std::vector<Tie>& ties) {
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
std::pair<Weighted, Weighted> transfers(const Weighted& laplacian, const std::vector<Tie>& ties,
                                        const Aggregates& aggregates, bool smooth) {
  const SparsePattern& pattern = laplacian.pattern;
  const std::vector<double> diagonal = filtered_diagonal(laplacian, ties);

  const auto plain = [&](int i) { return !smooth || aggregates.one_way(i); };
  const auto kept = [&](int i) { return plain(i) ? 1 : 1 - damping; };

  RowBuilder prolongation(aggregates.count());
  for (int i = 0; i < pattern.rows(); ++i) {
    if (aggregates.owner(i) != none) prolongation.add(aggregates.owner(i), kept(i));
    for_row(pattern, i, [&](int k, int j) {
      if (ties[k] == Tie::weak || plain(i) || aggregates.owner(j) == none) return;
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
        if (ties[k] == Tie::weak || plain(j) || diagonal[j] == 0) return;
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
void weigh_by_diagonal(Weighted& restriction, const Weighted& laplacian) {
  std::vector<double> diagonal(laplacian.pattern.rows());
  for (int i = 0; i < laplacian.pattern.rows(); ++i)
    diagonal[i] = laplacian.weights[laplacian.pattern.find(i, i)];
  for (int k = 0; k < restriction.pattern.nonzeros(); ++k) {
    restriction.weights[k] *= std::abs(diagonal[restriction.pattern.indices()[k]]);
  }
}

// Returns the next grid's matrix. Smoothing is given up where it would cost too much, as on a network, in
// which every cell is a few steps from every other.
Weighted add_grid(const Weighted& laplacian, std::vector<Grid>& grids) {
  const std::vector<Tie> ties = classify(laplacian);
  const Aggregates aggregates(laplacian, ties);
  const long long affordable = 8LL * laplacian.pattern.nonzeros();
  for (bool smooth = true;; smooth = false) {
    auto [prolongation, restriction] = transfers(laplacian, ties, aggregates, smooth);
    if (smooth && work(laplacian, prolongation) > affordable) continue;
    Weighted half_way = product(laplacian, prolongation, true);
    if (smooth && work(restriction, half_way) > affordable) continue;
    Weighted coarse = product(restriction, half_way, false);
    weigh_by_diagonal(restriction, laplacian);
    grids.push_back({off_diagonal(laplacian.pattern), std::move(prolongation), std::move(restriction),
                     std::move(half_way.pattern)});
    return coarse;
  }
}

}  // namespace

std::vector<Grid> choose_grids(const SparsePattern& pattern, const std::vector<double>& values, Cells cells) {
  std::vector<Grid> grids;
  Weighted laplacian = cell_laplacian(pattern, values, cells);
  while (laplacian.pattern.rows() > 0 || grids.empty()) laplacian = add_grid(laplacian, grids);
  return grids;
}

}  // namespace taut::detail
