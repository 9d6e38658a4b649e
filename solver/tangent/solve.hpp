// The front door for forward sensitivities and integrals.
#pragma once

#include <taut/solver/ensemble/solve.hpp>
#include <taut/solver/model/differentiable.hpp>
#include <taut/solver/tangent/engine.hpp>

namespace taut {
namespace detail {

/// Solves member m of a batch by a single solve on `device`.
template <class M, Device D>
void solve_alone_with_tangents(const Batch<double>& batch, std::ptrdiff_t m, const M& model,
                               const Blocks& blocks, const Facts& facts, const Options& options,
                               Method method, D device) {
  solve_alone<double>(batch, m, facts, options, [&](const Start& start, const Options& own) {
    return tangent_engine(model, own.linear, device, blocks,
                          Job(facts, start, own, method, Home<D>::memory(device), false), start.y0.data());
  });
}

/// The Gpu one is in gpu/ensemble/tangents.cuh.
template <Device D>
struct TangentSolver;

template <>
struct TangentSolver<Cpu> {
  template <class M>
  static bool splits(const M& /*model*/) {
    return false;
  }

  /// `models` has one for each member, or one for all.
  template <MethodChoice Choice, class M>
  static void solve(View<const M> models, Gatherer<double>& gathered, const Blocks& blocks,
                    const Facts& facts, const Options& options, Cpu device) {
    run_tasks(
        gathered.batch.count,
        [&](int m) {
          if (!gathered.wanted(m, 1)) return;
          solve_alone_with_tangents(gathered.batch, m, models[models.size() > 1 ? m : 0], blocks, facts,
                                    options, gathered.solution.method, device);
          gathered.done(1);
        },
        true);
  }
};

template <class M>
void try_integrand([[maybe_unused]] const M& model, [[maybe_unused]] const Start& start) {
  if constexpr (member::Has<M, member::Integrand> && !member::Has<M, member::Initial>)
    try_member<member::Integrand>(model, start, std::max(integrals_of(model), 0));
}

}  // namespace detail

/// A solution with its integrals, and the derivatives of both by the variables in `Options::by`.
template <class M, MethodChoice Choice, Device D = Cpu>
Sensitivities sensitivities(const Problem<M>& problem, Choice method, const Options& options = {},
                            D device = {}) {
  if constexpr (detail::can_run<M, D>() && detail::has_derivatives<M>()) {
    const M& model = problem.model;
    const detail::Start start = detail::start_of(problem);
    const bool small = detail::unrolls<M, D> && detail::leaves_choice(options.linear);
    detail::Job plain =
        detail::make_job(model, {start, options}, method, small, detail::Home<D>::memory(device));
    plain.method = detail::method_for_tangents(method, plain.method, plain.facts);
    detail::try_integrand(model, start);
    return detail::solve_with_tangents(plain, integrals_of(model), start, options,
                                       [&](const Blocks& blocks, detail::Job&& job, const double* y0) {
                                         return detail::tangent_engine(model, options.linear, device, blocks,
                                                                       std::move(job), y0);
                                       });
  } else {
    return {};
  }
}

/// The same for each member. One that fails throws nothing.
template <class M, class Real, MethodChoice Choice, Device D = Cpu>
EnsembleSensitivities sensitivities(const Ensemble<M, Real>& ensemble, Choice method,
                                    const Options& options = {}, D device = {}) {
  constexpr bool in_double = std::is_same_v<Real, double>;
  static_assert(in_double, "derivatives and integrals need an ensemble in double");
  if constexpr (in_double && detail::can_run<M, D>() && detail::has_derivatives<M>()) {
    using Solver = detail::TangentSolver<D>;
    const Problem<M>& problem = ensemble.problem();
    const std::vector<M>& own = ensemble.own_models();
    const detail::Facts facts =
        detail::check_ensemble<double, D>(problem, options, method, SmallWithIntegrals<M>);
    for (std::size_t m = 0; m < own.size(); ++m)
      detail::check_same_counts(detail::facts_of(own[m]), facts, m);
    detail::try_integrand(problem.model, detail::start_of(problem));
    const View<const M> models = own.empty() ? View<const M>(&problem.model, 1)
                                             : View<const M>(own.data(), static_cast<int>(own.size()));
    const Method chosen = detail::method_for_tangents(method, detail::resolve(method, facts, options), facts);
    return detail::solve_with_tangents({facts, integrals_of(problem.model), detail::start_of(problem),
                                        ensemble.members(), options, chosen, Solver::splits(problem.model)},
                                       [&](detail::Gatherer<double>& gathered, const Blocks& blocks,
                                           const detail::Facts& wide, const Options& widened) {
                                         Solver::template solve<Choice>(models, gathered, blocks, wide,
                                                                        widened, device);
                                       });
  } else {
    return {};
  }
}

/// `task` is a Problem or an Ensemble.
template <class Task, Device D = Cpu>
auto sensitivities(const Task& task, const Options& options = {}, D device = {})
    -> decltype(sensitivities(task, AutomaticMethod{}, options, device)) {
  return sensitivities(task, AutomaticMethod{}, options, device);
}

/// A solution with its integrals alone.
template <class Task, MethodChoice Choice, Device D = Cpu>
auto integrals(const Task& task, Choice method, Options options = {}, D device = {})
    -> decltype(sensitivities(task, method, options, device)) {
  options.by = Variables{Selection(), Selection()};
  return sensitivities(task, method, options, device);
}

template <class Task, Device D = Cpu>
auto integrals(const Task& task, const Options& options = {}, D device = {})
    -> decltype(sensitivities(task, options, device)) {
  return integrals(task, AutomaticMethod{}, options, device);
}

}  // namespace taut
