// Approximate inverses of a square sparse matrix, built from the matrix alone. The library holds them for
// HostSpace and CudaSpace. None fails: a pivot that vanishes is replaced by the size of its row.
#pragma once

#include <taut/linalg/sparse_matrix.hpp>

#include <memory>

namespace taut {

/// A fixed linear map between two updates. The same input gives the same bits.
template <Space S>
class SparsePreconditioner {
 public:
  virtual ~SparsePreconditioner() = default;
  virtual std::unique_ptr<SparsePreconditioner> clone() const = 0;

  /// Takes in new values on the same pattern. It neither allocates nor waits for the device, and keeps no
  /// reference to `a`.
  virtual void update(const CsrMatrix<double, S>& a) = 0;

  /// out = (nearly) the inverse of A, times `in`. Both live on the space, and they may be the same.
  virtual void apply(const double* in, double* out) = 0;
};

// Each of these analyses `a` on the host, and returns a preconditioner that is ready for its values.

/// Inverts the coupling within each cell of `find_cells`, and ignores that between cells.
template <Space S>
std::unique_ptr<SparsePreconditioner<S>> block_jacobi(const CsrMatrix<double, S>& a);

/// One V-cycle of smoothed aggregation over the cells: for diffusion, however strong. The coarse grids suit
/// the relative sizes of the couplings between cells in `a`, so they do not depend on the step size.
/// An update costs as much as 5 to 10 applications.
template <Space S>
std::unique_ptr<SparsePreconditioner<S>> multigrid(const CsrMatrix<double, S>& a);

/// LU without fill, ILU(0): for transport, and for patterns that come from no grid. It runs on one core.
std::unique_ptr<SparsePreconditioner<HostSpace>> incomplete_lu(const CsrMatrix<double>& a);

}  // namespace taut
