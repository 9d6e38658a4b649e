#include <stress/ways.hpp>
#include <taut/problems/catalogue.hpp>

#include <fmt/format.h>

namespace stress {
namespace {

using taut::Method;

/// Some are large enough for taut to choose a Krylov method.
int random_size(Random& random, bool may_be_large) {
  if (random.chance(0.9)) return 2 + random.below(10);
  return 12 + random.below(may_be_large && random.chance(0.3) ? 250 : 40);
}

taut::LinearOptions random_linear_options(Random& random, int size, bool on_gpu) {
  using enum taut::LinearSolver;
  using P = taut::Preconditioner;
  if (size > 60 || random.chance(0.5)) return {};
  if (on_gpu) return {random.among({dense, dense_qr, dense_svd, gmres, bicgstab})};
  if (random.chance(0.7)) return {random.among({dense, dense_qr, dense_svd, band, sparse})};
  return {random.among({gmres, bicgstab}),
          random.among({P::automatic, P::none, P::block_jacobi, P::ilu, P::multigrid}),
          random.among({taut::Products::automatic, taut::Products::assembled, taut::Products::matrix_free})};
}

}  // namespace

Trial::Trial(std::uint64_t seed) {
  Random random(seed);
  const Way& way = ways()[random.below(static_cast<int>(ways().size()))];
  solve = way.solve;
  method = way.methods[random.below(static_cast<int>(way.methods.size()))];
  const int size =
      way.size > 0 ? way.size : random_size(random, method == Method::automatic && way.members == 1);
  const double rtol = random.decades(method == Method::tr_bdf2 ? -7 : -9, -3);
  family = generate(random, size, way.implicit, rtol, way.members);
  taut::LinearOptions& linear = family.options.linear;
  if (way.size == 0) linear = random_linear_options(random, size, way.on_gpu);
  // A Krylov method that does not suit a problem creeps on by many dear steps.
  family.options.max_steps = names_krylov() ? 2'000 : method == Method::tr_bdf2 ? 100'000 : 20'000;

  using namespace taut::problems;
  description =
      fmt::format("seed {}: {}; {}; {}, {}, {}, products {}", seed, family.description, way.name,
                  name(method), name_of(linear.solver, linear_solvers),
                  name_of(linear.preconditioner, preconditioners), static_cast<int>(linear.products));
}

bool Trial::names_krylov() const {
  const taut::LinearSolver solver = family.options.linear.solver;
  return solver == taut::LinearSolver::gmres || solver == taut::LinearSolver::bicgstab;
}

}  // namespace stress
