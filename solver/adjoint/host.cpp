#include <taut/solver/adjoint/backward.hpp>

namespace taut::adjoint {

template Gradient solve<Cpu>(Reversal<HostSpace>&, const Task&, Cpu);

}  // namespace taut::adjoint
