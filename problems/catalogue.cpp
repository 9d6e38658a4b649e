#include <taut/linalg/error.hpp>
#include <taut/problems/catalogue.hpp>

#include <fmt/format.h>

namespace taut::problems {

const Names<LinearSolver> linear_solvers = {{"auto", LinearSolver::automatic},
                                            {"unrolled", LinearSolver::unrolled},
                                            {"dense", LinearSolver::dense},
                                            {"dense_qr", LinearSolver::dense_qr},
                                            {"dense_svd", LinearSolver::dense_svd},
                                            {"band", LinearSolver::band},
                                            {"sparse", LinearSolver::sparse},
                                            {"gmres", LinearSolver::gmres},
                                            {"bicgstab", LinearSolver::bicgstab},
                                            {"chebyshev", LinearSolver::chebyshev},
                                            {"none", LinearSolver::none}};

const Names<Preconditioner> preconditioners = {{"auto", Preconditioner::automatic},
                                               {"none", Preconditioner::none},
                                               {"block_jacobi", Preconditioner::block_jacobi},
                                               {"ilu", Preconditioner::ilu},
                                               {"multigrid", Preconditioner::multigrid},
                                               {"user", Preconditioner::user}};

std::vector<AnyStandard> catalogue() {
  return {robertson(), robertson_dae(), roberts_roots(), hires(),   orego(),       vdpol(),  pollu(),
          e5(),        chemakzo(),      transamp(),      caraxis(), coagulation(), heat2d(), foodweb(),
          diurnal(),   brusselator2d()};
}

AnyStandard find(std::string_view name, int points) {
  std::vector<std::string> names;
  for (const AnyStandard& standard : catalogue()) {
    names.push_back(describe(standard).name);
    if (names.back() != name) continue;
    if (points == 0) return standard;
    if (name == "heat2d") return heat2d(points);
    if (name == "foodweb") return foodweb(points);
    if (name == "diurnal") return diurnal(points);
    if (name == "brusselator2d") return brusselator2d(points);
    throw InputError(fmt::format("{} has a fixed size; only a problem on a grid takes one", name));
  }
  throw InputError(
      fmt::format("there is no problem named '{}'; choose from {}", name, fmt::join(names, ", ")));
}

const Description& describe(const AnyStandard& standard) {
  return *std::visit([](const Description& about) { return &about; }, standard);
}

AnyStandard judged_part(AnyStandard standard) {
  const std::vector<double>& times = describe(standard).reference.times;
  if (!times.empty()) std::visit([&](auto& typed) { typed.problem.t1 = times.back(); }, standard);
  return standard;
}

}  // namespace taut::problems
