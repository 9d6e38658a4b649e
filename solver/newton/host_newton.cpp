#include <taut/solver/newton/ladder.hpp>

namespace taut::newton {

template std::unique_ptr<ErasedNewton<HostSpace>> make_ladder(const HostSpace&,
                                                              std::unique_ptr<ModelPasses<HostSpace>>,
                                                              const NewtonSetup&);

}  // namespace taut::newton
