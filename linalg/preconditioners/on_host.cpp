#include <taut/linalg/preconditioners/block_jacobi.hpp>

namespace taut {

template std::unique_ptr<SparsePreconditioner<HostSpace>> block_jacobi(const CsrMatrix<double, HostSpace>&);

}  // namespace taut
