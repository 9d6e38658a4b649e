#include <taut/linalg/preconditioners/block_jacobi.hpp>
#include <taut/linalg/preconditioners/multigrid.hpp>

namespace taut {

template std::unique_ptr<SparsePreconditioner<HostSpace>> block_jacobi(const CsrMatrix<double, HostSpace>&);
template std::unique_ptr<SparsePreconditioner<HostSpace>> multigrid(const CsrMatrix<double, HostSpace>&);

}  // namespace taut
