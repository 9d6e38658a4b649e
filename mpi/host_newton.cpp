#include <taut/mpi/ladder.hpp>

namespace taut::newton {

using mpi::HostSlices;
template std::unique_ptr<ErasedNewton<HostSlices>> make_ladder(const HostSlices&,
                                                               std::unique_ptr<ModelPasses<HostSlices>>,
                                                               const NewtonSetup&);

}  // namespace taut::newton
