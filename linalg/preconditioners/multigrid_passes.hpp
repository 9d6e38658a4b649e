// The passes of multigrid. On every grid the equations are divided by their diagonal blocks, which leaves
// (I + C) x = b. That undoes any scaling or mixing of a cell's rows, and solves its reactions exactly.
#pragma once

#include <taut/linalg/preconditioners/blocks.hpp>

#include <numbers>

namespace taut::detail {

/// Jacobi sweeps before, and again after, the coarse correction.
inline constexpr int sweeps = 2;

/// A matrix of blocks. `rows` holds the row of each, so that a pass can take one block at a time.
struct BlockRows {
  const int* starts;
  const int* indices;
  const int* rows;
  double* blocks;

  TAUT_FN int find(int row, int column) const {
    int first = starts[row];
    int last = starts[row + 1];
    constexpr int short_row = 16;
    while (last - first > short_row) {
      const int middle = first + (last - first) / 2;
      (indices[middle] <= column ? first : last) = middle;
    }
    for (; first < last; ++first) {
      if (indices[first] == column) return first;
    }
    return -1;
  }
};

template <int N>
struct GridView {
  BlockSize<N> size;
  int cells;
  BlockRows couplings;  ///< C
  double* diagonal;     ///< a block for each cell, and then its inverse
  double* weights;      ///< for each sweep, one for each cell
  double* b;

  TAUT_FN double& weight(int sweep, int cell) const { return weights[std::ptrdiff_t{sweep} * cells + cell]; }

  /// r = b - (I + C) x, at one cell.
  TAUT_INLINE void residual(int cell, const double* x, double* r) const {
    for (int k = 0; k < size(); ++k) r[k] = size.segment(b, cell)[k] - size.segment(x, cell)[k];
    for (int e = couplings.starts[cell], end = couplings.starts[cell + 1]; e < end; ++e) {
      const double* block = size.block(couplings.blocks, e);
      const double* other = size.segment(x, couplings.indices[e]);
      for (int k = 0; k < size(); ++k) r[k] -= row_times(size, block, k, other);
    }
  }

  /// Takes in a cell's right-hand side, and makes the first sweep, which starts from zero.
  TAUT_INLINE void begin(int cell, const double* given, double* x) const {
    const double step = weight(0, cell);
    for (int k = 0; k < size(); ++k) {
      const double divided = row_times(size, size.block(diagonal, cell), k, given);
      size.segment(b, cell)[k] = divided;
      size.segment(x, cell)[k] = step * divided;
    }
  }
};

/// sum += one row of a transfer, times x.
template <int N>
TAUT_INLINE void add_transfer(BlockSize<N> size, CsrView<double> transfer, int row, const double* x,
                              double* sum) {
  for (int e = transfer.starts[row], end = transfer.starts[row + 1]; e < end; ++e) {
    const double* other = size.segment(x, transfer.indices[e]);
    for (int k = 0; k < size(); ++k) sum[k] += transfer.values[e] * other[k];
  }
}

template <int N>
TAUT_INLINE void clear_block(BlockSize<N> size, double* block) {
  for (int k = 0; k < size() * size(); ++k) block[k] = 0;
}

template <int N>
TAUT_INLINE void add_block(BlockSize<N> size, double factor, const double* block, double* sum) {
  for (int k = 0; k < size() * size(); ++k) sum[k] += factor * block[k];
}

// Updating.

template <int N>
struct LoadCell {
  GridView<N> grid;
  Cells cells;
  CsrView<double> a;

  TAUT_INLINE void operator()(int cell) const {
    const BlockSize<N> size = grid.size;
    const BlockRows& couplings = grid.couplings;
    double* own = size.block(grid.diagonal, cell);
    clear_block(size, own);
    for (int e = couplings.starts[cell]; e < couplings.starts[cell + 1]; ++e) {
      clear_block(size, size.block(couplings.blocks, e));
    }
    for (int k = 0; k < size(); ++k) {
      const int i = cells.unknown(cell, k);
      for (int e = a.starts[i]; e < a.starts[i + 1]; ++e) {
        const int other = cells.cell_of(a.indices[e]);
        double* block = other == cell ? own : size.block(couplings.blocks, couplings.find(cell, other));
        block[k * size() + cells.species_of(a.indices[e])] = a.values[e];
      }
    }
  }
};

template <int N>
struct DivideByDiagonal {
  GridView<N> grid;

  TAUT_INLINE void operator()(int cell) const {
    const BlockSize<N> size = grid.size;
    const int n = size();
    double* inverse = size.block(grid.diagonal, cell);
    double* first = size.block(grid.couplings.blocks, grid.couplings.starts[cell]);
    const double* last = size.block(grid.couplings.blocks, grid.couplings.starts[cell + 1]);

    double scale[BlockSize<N>::capacity] = {};
    const auto measure = [&](const double* block) {
      for (int k = 0; k < n * n; ++k) scale[k / n] += std::abs(block[k]);
    };
    measure(inverse);
    for (const double* block = first; block != last; block = size.block(block, 1)) measure(block);
    invert(size, inverse, scale);

    for (double* block = first; block != last; block = size.block(block, 1)) {
      for (int m = 0; m < n; ++m) {
        double column[BlockSize<N>::capacity];
        for (int k = 0; k < n; ++k) column[k] = block[k * n + m];
        for (int k = 0; k < n; ++k) block[k * n + m] = row_times(size, inverse, k, column);
      }
    }

    // A Gershgorin radius, with geometric means between species so that their units do not change it.
    const auto total = [&](int k, int m) {
      double sum = 0;
      for (const double* block = first; block != last; block = size.block(block, 1))
        sum += std::abs(block[k * n + m]);
      return sum;
    };
    double radius = 0;
    for (int k = 0; k < n; ++k) {
      double sum = 0;
      for (int m = 0; m < n; ++m) sum += m == k ? total(k, k) : std::sqrt(total(k, m) * total(m, k));
      radius = Larger{}(radius, sum);
    }
    weigh(cell, radius);
  }

  // Reciprocals of the Chebyshev nodes on the part of the spectrum that the next grid does not take.
  TAUT_INLINE void weigh(int cell, double radius) const {
    constexpr double smoothed_range = 4;
    const double high = 1 + radius;
    const double low = Larger{}(1 - radius, high / smoothed_range);
    const double offset = (high - low) / std::numbers::sqrt2;
    grid.weight(0, cell) = 2 / (high + low + offset);
    grid.weight(1, cell) = 2 / (high + low - offset);
  }
};

/// One block of (I + C) P.
template <int N>
struct TimesProlongation {
  GridView<N> grid;
  CsrView<double> prolongation;
  BlockRows product;

  TAUT_INLINE void operator()(int entry) const {
    const BlockSize<N> size = grid.size;
    const int cell = product.rows[entry];
    const int column = product.indices[entry];
    const BlockRows lookup{prolongation.starts, prolongation.indices, nullptr, nullptr};
    double* sum = size.block(product.blocks, entry);
    clear_block(size, sum);
    if (const int found = lookup.find(cell, column); found >= 0) {
      for (int k = 0; k < size(); ++k) sum[k * size() + k] = prolongation.values[found];
    }
    for (int e = grid.couplings.starts[cell]; e < grid.couplings.starts[cell + 1]; ++e) {
      const int found = lookup.find(grid.couplings.indices[e], column);
      if (found >= 0) add_block(size, prolongation.values[found], size.block(grid.couplings.blocks, e), sum);
    }
  }
};

/// One block of the next grid's matrix: the diagonal blocks come first, and then the couplings.
template <int N>
struct RestrictionTimes {
  CsrView<double> restriction;
  BlockRows product;
  GridView<N> coarse;

  TAUT_INLINE void operator()(int place) const {
    const BlockSize<N> size = coarse.size;
    const int entry = place - coarse.cells;
    const int cell = entry < 0 ? place : coarse.couplings.rows[entry];
    const int column = entry < 0 ? place : coarse.couplings.indices[entry];
    double* sum = entry < 0 ? size.block(coarse.diagonal, place) : size.block(coarse.couplings.blocks, entry);
    clear_block(size, sum);
    for (int e = restriction.starts[cell]; e < restriction.starts[cell + 1]; ++e) {
      const int found = product.find(restriction.indices[e], column);
      if (found >= 0) add_block(size, restriction.values[e], size.block(product.blocks, found), sum);
    }
  }
};

// Cycling.

template <int N>
struct Enter {
  GridView<N> grid;
  Cells cells;
  const double* in;
  double* x;

  TAUT_INLINE void operator()(int cell) const {
    double given[BlockSize<N>::capacity];
    for (int k = 0; k < grid.size(); ++k) given[k] = in[cells.unknown(cell, k)];
    grid.begin(cell, given, x);
  }
};

template <int N>
struct Sweep {
  GridView<N> grid;
  int sweep;
  const double* x;
  Cells layout;  ///< of `out`
  double* out;

  TAUT_INLINE void operator()(int cell) const {
    double r[BlockSize<N>::capacity];
    grid.residual(cell, x, r);
    const double step = grid.weight(sweep, cell);
    for (int k = 0; k < grid.size(); ++k)
      out[layout.unknown(cell, k)] = grid.size.segment(x, cell)[k] + step * r[k];
  }
};

template <int N>
struct Residual {
  GridView<N> grid;
  const double* x;
  double* out;

  TAUT_INLINE void operator()(int cell) const {
    double r[BlockSize<N>::capacity];
    grid.residual(cell, x, r);
    for (int k = 0; k < grid.size(); ++k) grid.size.segment(out, cell)[k] = r[k];
  }
};

template <int N>
struct Restrict {
  CsrView<double> restriction;
  const double* residual;
  GridView<N> coarse;
  double* x;

  TAUT_INLINE void operator()(int cell) const {
    double sum[BlockSize<N>::capacity];
    for (int k = 0; k < coarse.size(); ++k) sum[k] = 0;
    add_transfer(coarse.size, restriction, cell, residual, sum);
    coarse.begin(cell, sum, x);
  }
};

template <int N>
struct Prolong {
  BlockSize<N> size;
  CsrView<double> prolongation;
  const double* correction;
  double* x;

  TAUT_INLINE void operator()(int cell) const {
    double sum[BlockSize<N>::capacity];
    for (int k = 0; k < size(); ++k) sum[k] = size.segment(x, cell)[k];
    add_transfer(size, prolongation, cell, correction, sum);
    for (int k = 0; k < size(); ++k) size.segment(x, cell)[k] = sum[k];
  }
};

}  // namespace taut::detail
