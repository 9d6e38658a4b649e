#pragma once

#include <taut/linalg/portability.hpp>
#include <taut/linalg/sparse_pattern.hpp>

namespace taut {

/// The unknowns as `count` cells of `species` each, stored cell by cell or species by species.
struct Cells {
  static constexpr int max_species = 32;

  int count = 0;
  int species = 1;
  bool interleaved = true;

  TAUT_FN int unknown(int cell, int k) const { return interleaved ? cell * species + k : k * count + cell; }
  TAUT_FN int cell_of(int i) const { return interleaved ? i / species : i % count; }
  TAUT_FN int species_of(int i) const { return interleaved ? i % species : i / count; }
};

/// The largest cells that the pattern bears out; failing any, each unknown is a cell.
Cells find_cells(const SparsePattern& pattern);

/// A line of a narrow grid passes for a cell. Returns the cells along it, if these are such lines.
Cells split_lines(const SparsePattern& pattern, Cells cells);

}  // namespace taut
