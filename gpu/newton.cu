#include <taut/gpu/cuda_space.cuh>
#include <taut/solver/newton/ladder.hpp>

namespace taut::newton {

template std::unique_ptr<ErasedNewton<CudaSpace>> make_ladder(const CudaSpace&,
                                                              std::unique_ptr<ModelPasses<CudaSpace>>,
                                                              const NewtonSetup&);

}  // namespace taut::newton
