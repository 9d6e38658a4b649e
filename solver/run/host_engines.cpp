#include <taut/linalg/host_space.hpp>
#include <taut/solver/run/erased_engine.hpp>

namespace taut::detail {

template std::unique_ptr<Engine> make_erased_engine(const HostSpace&, Job&&, const double*,
                                                    std::unique_ptr<AnyEquations<HostSpace>>,
                                                    std::unique_ptr<ErasedNewton<HostSpace>>);

}  // namespace taut::detail
