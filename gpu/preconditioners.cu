#include <taut/gpu/cuda_space.cuh>
#include <taut/linalg/preconditioners/block_jacobi.hpp>
#include <taut/linalg/preconditioners/multigrid.hpp>

namespace taut {

template std::unique_ptr<SparsePreconditioner<CudaSpace>> block_jacobi(const CsrMatrix<double, CudaSpace>&);
template std::unique_ptr<SparsePreconditioner<CudaSpace>> multigrid(const CsrMatrix<double, CudaSpace>&);

}  // namespace taut
