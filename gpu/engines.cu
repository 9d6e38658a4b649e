#include <taut/gpu/cuda_space.cuh>
#include <taut/solver/run/erased_engine.hpp>

namespace taut::detail {

template std::unique_ptr<Engine> make_erased_engine(const CudaSpace&, Job&&, const double*,
                                                    std::unique_ptr<AnyEquations<CudaSpace>>,
                                                    std::unique_ptr<ErasedNewton<CudaSpace>>);

}  // namespace taut::detail
