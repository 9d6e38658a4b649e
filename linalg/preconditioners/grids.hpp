// The grids of smoothed aggregation, chosen on the host. Vanek, Mandel & Brezina, Computing 56 (1996)
// 179-196; the restriction for unsymmetric matrices is that of Sala & Tuminaro, SISC 31 (2008) 143-166.
#pragma once

#include <taut/linalg/preconditioners/cells.hpp>

#include <vector>

namespace taut::detail {

/// A matrix over cells, the same for every species.
struct Weighted {
  SparsePattern pattern;
  std::vector<double> weights;
};

struct Grid {
  SparsePattern links;     ///< the other cells that each cell's equations reach
  Weighted prolongation;   ///< P, from the next grid; it has no columns on the last
  Weighted restriction;    ///< R, of residuals that have been divided by their diagonal blocks
  SparsePattern half_way;  ///< the pattern of A P
};

/// From the finest to the coarsest. Only the ratios of the couplings between cells, within each row, matter.
std::vector<Grid> choose_grids(const SparsePattern& pattern, const std::vector<double>& values, Cells cells);

}  // namespace taut::detail
