#include <peers/handles.hpp>

#include <fmt/core.h>
#include <sunlinsol/sunlinsol_spbcgs.h>
#include <sunlinsol/sunlinsol_spgmr.h>

#include <stdexcept>

namespace peers {

void check(int status) {
  if (status != 0) throw std::runtime_error(fmt::format("setting up the peer failed with status {}", status));
}

SUNContext context() {
  thread_local const Owned<SUNContext> owned = [] {
    SUNContext made = nullptr;
#if SUNDIALS_VERSION_MAJOR >= 7
    check(SUNContext_Create(SUN_COMM_NULL, &made));
    check(SUNContext_ClearErrHandlers(made));
#else
    check(SUNContext_Create(nullptr, &made));
#endif
    return own(made);
  }();
  return owned.get();
}

Owned<SUNLinearSolver> krylov(const Setup& setup, N_Vector like) {
  const auto make = setup.linear == Linear::gmres ? SUNLinSol_SPGMR : SUNLinSol_SPBCGS;
  return own(
      make(like, setup.block_jacobi ? SUN_PREC_LEFT : SUN_PREC_NONE, setup.krylov_iterations, context()));
}

std::string Setup::name() const {
  switch (linear) {
    case Linear::dense: return "dense";
    case Linear::band: return "band";
    case Linear::klu: return "KLU";
    default:
      return fmt::format("{}({}){}{}{}", linear == Linear::gmres ? "GMRES" : "BiCGStab", krylov_iterations,
                         block_jacobi ? ", block Jacobi" : "", grid_stride ? ", grid-stride" : "",
                         fused_vectors ? ", fused vectors" : "");
  }
}

std::string sundials_version() { return SUNDIALS_VERSION; }

}  // namespace peers
