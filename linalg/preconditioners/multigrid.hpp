#pragma once

#include <taut/linalg/preconditioners/grids.hpp>
#include <taut/linalg/preconditioners/multigrid_passes.hpp>

#include <utility>

namespace taut {
namespace detail {

/// The storage behind `BlockRows`.
template <Space S>
class BlockMatrix {
 public:
  BlockMatrix(const S& space, const SparsePattern& pattern, int species)
      : starts_(upload(space, pattern.starts())),
        indices_(upload(space, pattern.indices())),
        blocks_(allocate_doubles(space, pattern.nonzeros(), species * species)) {
    std::vector<int> rows;
    rows.reserve(pattern.indices().size());
    for (int i = 0; i < pattern.rows(); ++i) rows.insert(rows.end(), pattern.row(i).size(), i);
    rows_ = upload(space, rows);
  }

  int entries() const { return static_cast<int>(indices_.size()); }
  BlockRows view() { return {starts_.data(), indices_.data(), rows_.data(), blocks_.data()}; }

 private:
  ArrayOf<S, int> starts_;
  ArrayOf<S, int> indices_;
  ArrayOf<S, int> rows_;
  ArrayOf<S, double> blocks_;
};

template <Space S>
struct Level {
  Level(const S& place, Grid grid, int species)
      : space(place.resized(grid.links.rows())),
        couplings(space, grid.links, species),
        half_way(space, grid.half_way, species),
        prolongation(std::move(grid.prolongation.pattern), grid.prolongation.weights, space),
        restriction(std::move(grid.restriction.pattern), grid.restriction.weights, space),
        diagonal(allocate_doubles(space, space.size(), species * species)),
        weights(allocate_doubles(space, space.size(), sweeps)),
        b(allocate_doubles(space, space.size(), species)),
        x(allocate_doubles(space, space.size(), species)),
        spare(allocate_doubles(space, space.size(), species)) {}

  S space;
  BlockMatrix<S> couplings;
  BlockMatrix<S> half_way;
  CsrMatrix<double, S> prolongation;
  CsrMatrix<double, S> restriction;
  ArrayOf<S, double> diagonal;
  ArrayOf<S, double> weights;
  ArrayOf<S, double> b;
  ArrayOf<S, double> x;
  ArrayOf<S, double> spare;
};

/// The grids go on until no cell is tied to another. A sweep is then exact, so no coarse solver is needed.
template <class S, int N>
class Multigrid final : public SparsePreconditioner<S> {
 public:
  Multigrid(const CsrMatrix<double, S>& a, Cells cells) : cells_(cells), pattern_(a.shared_pattern()) {
    std::vector<Grid> grids = choose_grids(a.pattern(), a.values_to_host(), cells);
    levels_.reserve(grids.size());
    for (Grid& grid : grids) levels_.emplace_back(a.space(), std::move(grid), cells.species);
  }

  std::unique_ptr<SparsePreconditioner<S>> clone() const override {
    return std::make_unique<Multigrid>(*this);
  }

  void update(const CsrMatrix<double, S>& a) override {
    require_same(a.pattern(), *pattern_);
    levels_[0].space.for_each(LoadCell<N>{view(levels_[0]), cells_, a.view()});
    for (std::size_t k = 0; k < levels_.size(); ++k) {
      if (k > 0) coarsen(levels_[k - 1], levels_[k]);
      levels_[k].space.for_each(DivideByDiagonal<N>{view(levels_[k])});
    }
  }

  void apply(const double* in, double* out) override {
    levels_[0].space.for_each(Enter<N>{view(levels_[0]), cells_, in, levels_[0].x.data()});
    cycle(0, cells_, out);
  }

 private:
  GridView<N> view(Level<S>& level) const {
    return {{cells_.species},      level.space.size(),   level.couplings.view(),
            level.diagonal.data(), level.weights.data(), level.b.data()};
  }

  void coarsen(Level<S>& fine, Level<S>& coarse) const {
    const BlockRows half_way = fine.half_way.view();
    fine.space.resized(fine.half_way.entries())
        .for_each(TimesProlongation<N>{view(fine), fine.prolongation.view(), half_way});
    fine.space.resized(coarse.space.size() + coarse.couplings.entries())
        .for_each(RestrictionTimes<N>{fine.restriction.view(), half_way, view(coarse)});
  }

  // The level has its b, and has had its first sweep.
  void cycle(std::size_t k, Cells layout, double* out) {
    Level<S>& level = levels_[k];
    const GridView<N> grid = view(level);
    const Cells own{level.space.size(), cells_.species};
    double* x = level.x.data();
    double* spare = level.spare.data();
    const auto sweep = [&] {
      level.space.for_each(Sweep<N>{grid, 1, x, own, spare});
      std::swap(x, spare);
    };
    sweep();
    if (k + 1 < levels_.size()) {
      Level<S>& coarse = levels_[k + 1];
      level.space.for_each(Residual<N>{grid, x, spare});
      coarse.space.for_each(Restrict<N>{level.restriction.view(), spare, view(coarse), coarse.x.data()});
      const double* correction = coarse.x.data();
      if (coarse.couplings.entries() > 0) {
        cycle(k + 1, {coarse.space.size(), cells_.species}, coarse.spare.data());
        correction = coarse.spare.data();
      }
      level.space.for_each(Prolong<N>{grid.size, level.prolongation.view(), correction, x});
    }
    sweep();
    level.space.for_each(Sweep<N>{grid, 0, x, layout, out});
  }

  Cells cells_;
  std::shared_ptr<const SparsePattern> pattern_;
  std::vector<Level<S>> levels_;
};

}  // namespace detail

template <Space S>
std::unique_ptr<SparsePreconditioner<S>> multigrid(const CsrMatrix<double, S>& a) {
  return detail::make_for_cells<detail::Multigrid>(a);
}

}  // namespace taut
