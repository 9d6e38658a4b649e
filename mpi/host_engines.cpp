#include <taut/mpi/engine.hpp>

namespace taut::detail {

using OverRanks = mpi::DistributedSpace<HostSpace>;
template std::unique_ptr<Engine> make_erased_engine(const OverRanks&, Job&&, const double*,
                                                    std::unique_ptr<AnyEquations<OverRanks>>,
                                                    std::unique_ptr<ErasedNewton<OverRanks>>);

}  // namespace taut::detail
