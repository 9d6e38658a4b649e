#include <taut/mpi/ladder.hpp>

namespace taut::newton {

using OverRanks = mpi::DistributedSpace<HostSpace>;
template std::unique_ptr<ErasedNewton<OverRanks>> make_ladder(const OverRanks&,
                                                              std::unique_ptr<ModelPasses<OverRanks>>,
                                                              const NewtonSetup&);

}  // namespace taut::newton
