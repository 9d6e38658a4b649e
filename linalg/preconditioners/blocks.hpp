// Small dense blocks, one row and column for each species of a cell, stored by rows.
#pragma once

#include <taut/linalg/error.hpp>
#include <taut/linalg/preconditioner.hpp>
#include <taut/linalg/preconditioners/cells.hpp>

#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>

namespace taut::detail {

/// The size of a block: N, so that its loops unroll, or any size if N is 0.
template <int N>
struct BlockSize {
  static constexpr int capacity = N > 0 ? N : Cells::max_species;
  int species;

  TAUT_FN int operator()() const { return N > 0 ? N : species; }

  template <class T>
  TAUT_FN T* block(T* blocks, std::ptrdiff_t k) const {
    return blocks + k * (*this)() * (*this)();
  }

  template <class T>
  TAUT_FN T* segment(T* vector, std::ptrdiff_t cell) const {
    return vector + cell * (*this)();
  }
};

template <class T>
TAUT_INLINE void exchange(T& a, T& b) {
  const T old = a;
  a = b;
  b = old;
}

/// Row k of a block, times x.
template <int N>
TAUT_INLINE double row_times(BlockSize<N> size, const double* block, int k, const double* x) {
  const double* row = size.segment(block, k);
  double sum = row[0] * x[0];
  for (int m = 1; m < size(); ++m) sum += row[m] * x[m];
  return sum;
}

/// A pivot that vanishes beside its row is replaced by the row's size. One near the 1 of I - gamma J never
/// is, since its row is large only where the unknowns come in far-apart units.
TAUT_INLINE double reciprocal_of_pivot(double pivot, double row_size) {
  const bool vanishes = std::abs(pivot) <= std::numeric_limits<double>::epsilon() * Smaller{}(row_size, 1e8);
  return 1 / (vanishes ? row_size : pivot);
}

/// Gauss-Jordan in place, pivoting relative to `scale`, the size of each row in the whole matrix.
template <int N>
TAUT_INLINE void invert(BlockSize<N> size, double* a, double* scale) {
  const int n = size();
  int pivots[BlockSize<N>::capacity];
  for (int k = 0; k < n; ++k) scale[k] = scale[k] > 0 ? scale[k] : 1;
  bool reordered = false;
  for (int k = 0; k < n; ++k) {
    int best = k;
    for (int i = k + 1; i < n; ++i) {
      if (std::abs(a[i * n + k]) / scale[i] > std::abs(a[best * n + k]) / scale[best]) best = i;
    }
    pivots[k] = best;
    for (int j = 0; j < n; ++j) exchange(a[k * n + j], a[best * n + j]);
    exchange(scale[k], scale[best]);

    // Off the diagonal, a pivot has the ratio of two units in it, so its size tells nothing.
    reordered = reordered || best != k;
    const double pivot = a[k * n + k];
    const double reciprocal = reordered && pivot != 0 ? 1 / pivot : reciprocal_of_pivot(pivot, scale[k]);
    a[k * n + k] = 1;
    for (int j = 0; j < n; ++j) a[k * n + j] *= reciprocal;
    for (int i = 0; i < n; ++i) {
      if (i == k) continue;
      const double factor = a[i * n + k];
      a[i * n + k] = 0;
      for (int j = 0; j < n; ++j) a[i * n + j] -= factor * a[k * n + j];
    }
  }
  for (int k = n - 1; k >= 0; --k) {
    for (int i = 0; i < n; ++i) exchange(a[i * n + k], a[i * n + pivots[k]]);
  }
}

/// Doubles on a space, for `count` things of `each` elements. Throws if they outgrow an `int`.
template <Space S>
ArrayOf<S, double> allocate_doubles(const S& space, long long count, int each) {
  if (count * each > std::numeric_limits<int>::max()) {
    throw InputError("this matrix has too many blocks to precondition; choose Preconditioner::none");
  }
  return space.resized(static_cast<int>(count * each)).template allocate<double>();
}

/// Makes a `P<S, N>` for the cells of `a`, unrolled for the commonest sizes.
template <template <class, int> class P, Space S>
std::unique_ptr<SparsePreconditioner<S>> make_for_cells(const CsrMatrix<double, S>& a) {
  Cells cells = find_cells(a.pattern());
  // On a CPU, such large blocks cost more than the iterations that they save.
  if constexpr (std::same_as<S, HostSpace>) cells = split_lines(a.pattern(), cells);
  std::unique_ptr<SparsePreconditioner<S>> made;
  switch (cells.species) {
    case 1: made = std::make_unique<P<S, 1>>(a, cells); break;
    case 2: made = std::make_unique<P<S, 2>>(a, cells); break;
    default: made = std::make_unique<P<S, 0>>(a, cells);
  }
  made->update(a);
  return made;
}

}  // namespace taut::detail
