#include <stress/trial.hpp>
#include <taut/problems/catalogue.hpp>

#include <fmt/format.h>

namespace stress {
namespace {

using taut::Method;

template <class M>
M model_of(const Member& member) {
  const int size = member.system.modes.size();
  if constexpr (requires { M{{{size}, member.system}}; }) {
    return {{{size}, member.system}};
  } else {
    return {{size}, member.system};
  }
}

template <class M>
taut::Problem<M> problem_of(const Family& family) {
  return {model_of<M>(family.members[0]), family.members[0].y0, family.interval};
}

template <class M, class Choice>
std::vector<Ending> solve_one(const Family& family, Choice method) {
  try {
    const taut::Solution s = taut::solve(problem_of<M>(family), method, family.options);
    return {{s.status, family.error(0, [&](auto k, auto i) { return s.y(k, i); }), s.stats.steps}};
  } catch (const taut::SolveError& error) {
    return {{error.status(), 0, error.partial().stats.steps}};
  }
}

template <class M, class Choice>
std::vector<Ending> solve_all(const Family& family, Choice method) {
  taut::Ensemble ensemble(problem_of<M>(family), family.members.size());
  for (std::size_t m = 0; m < ensemble.size(); ++m) {
    ensemble.set_model(m, model_of<M>(family.members[m]));
    for (std::size_t i = 0; i < family.floors.size(); ++i) ensemble.y0(m, i) = family.members[m].y0[i];
  }
  const auto r = taut::solve(ensemble, method, family.options);
  std::vector<Ending> endings;
  for (std::size_t m = 0; m < ensemble.size(); ++m) {
    const double error = r.ok(m) ? family.error(m, [&](auto k, auto i) { return r.y(m, k, i); }) : 0;
    endings.push_back({r.status(m), error, r.report(m).steps});
  }
  return endings;
}

/// A model type and an interface.
struct Way {
  const char* name;
  int size;  ///< 0: any, with any method and linear solver
  bool implicit;
  int members;
  std::vector<Ending> (*solve)(const Family&, Method);
  std::vector<Method> methods{Method::automatic};
};

template <class M>
std::vector<Ending> one_by_default(const Family& family, Method /*method*/) {
  return solve_one<M>(family, taut::AutomaticMethod{});
}

const std::vector<Way>& ways() {
  using enum Method;
  static const std::vector<Way> all = {
      {"run-time size",
       0,
       false,
       1,
       solve_one<SplitOde, Method>,
       {automatic, automatic, tr_bdf2, esdirk4, rodas5p, radau5, imex4, tsit5}},
      {"finite differences",
       0,
       false,
       1,
       solve_one<LegacyOde, Method>,
       {automatic, automatic, tr_bdf2, esdirk4, rodas5p, radau5}},
      {"mass matrix",
       0,
       true,
       1,
       solve_one<WithMass<RunTimeSize>, Method>,
       {automatic, automatic, tr_bdf2, esdirk4, rodas5p, radau5}},
      {"residual", 0, true, 1, solve_one<Residual, Method>, {automatic, automatic, tr_bdf2, esdirk4, radau5}},
      {"ensemble of run-time size", 0, false, 3, solve_all<SplitOde, Method>, {automatic, rodas5p}},
      {"fixed size", 4, false, 1, one_by_default<Ode<FixedSize<4>>>},
      {"fixed size with a mass matrix", 7, true, 1, one_by_default<WithMass<FixedSize<7>>>},
      {"ensemble of fixed size",
       4,
       false,
       3,
       [](const Family& family, Method) { return solve_all<Ode<FixedSize<4>>>(family, taut::rodas5p); },
       {rodas5p}}};
  return all;
}

/// Some are large enough for taut to choose a Krylov method.
int random_size(Random& random, bool may_be_large) {
  if (random.chance(0.9)) return 2 + random.below(10);
  return 12 + random.below(may_be_large && random.chance(0.3) ? 250 : 40);
}

taut::LinearOptions random_linear_options(Random& random, int size) {
  using enum taut::LinearSolver;
  using P = taut::Preconditioner;
  if (size > 60 || random.chance(0.5)) return {};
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
  if (way.size == 0) linear = random_linear_options(random, size);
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
