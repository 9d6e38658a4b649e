#include <taut/gpu/solve.cuh>
#include <taut/solver/adjoint/backward.hpp>

namespace taut::adjoint {

template Gradient solve<Gpu>(Reversal<CudaSpace>&, const Task&, Gpu);

}  // namespace taut::adjoint
