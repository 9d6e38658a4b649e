#include <taut/mpi/engine.hpp>

namespace taut::detail {

using mpi::HostSlices;
template std::unique_ptr<Engine> make_erased_engine(const HostSlices&, Job&&, const double*,
                                                    std::unique_ptr<AnyEquations<HostSlices>>,
                                                    std::unique_ptr<ErasedNewton<HostSlices>>);

}  // namespace taut::detail
