// The front door for ensembles, and their path on the CPU.
#pragma once

#include <taut/solver/ensemble/gatherer.hpp>
#include <taut/solver/ensemble/member.hpp>
#include <taut/solver/ensemble/one_by_one.hpp>
#include <taut/solver/run/make_engine.hpp>

#include <algorithm>
#include <vector>

namespace taut {
namespace detail {

/// Checks what all members share. A member's own values are checked as it starts, and fail only it.
template <class Real, Device D, class M>
Facts check_ensemble(const Problem<M>& problem, const Options& options, Method method, bool small) {
  Facts facts = facts_of(problem.model);
  facts.small = small;
  facts.in_kernel = std::is_same_v<D, Gpu>;
  check_model(facts);
  check_options(facts, options, epsilon<Real>);
  check_times(problem.t0, problem.t1, {}, {}, {});
  check_start(facts, start_of(problem), options);
  inspect(problem.model, start_of(problem), method, facts);
  return facts;
}

/// Solves member m on the host's side, by a single solve on `device`.
template <class M, class Real, Device D>
void solve_alone(const Batch<Real>& batch, std::ptrdiff_t m, const Facts& facts, const Options& options,
                 Method method, D device) {
  solve_alone<Real>(batch, m, facts, options, [&](const Start& start, const Options& own) {
    return make_engine(batch.template model<M>(m), {start, own}, method, device);
  });
}

/// The Gpu one is in gpu/ensemble/solve.cuh.
template <Device D>
struct BatchSolver;

template <>
struct BatchSolver<Cpu> {
  template <class M, MethodChoice Choice>
  static constexpr bool in_thread = Small<M> && !std::is_same_v<Choice, Method>;

  template <class M, MethodChoice Choice>
  static bool runs_small() {
    return in_thread<M, Choice>;
  }

  template <class M, MethodChoice Choice, class Real>
  static void solve(Gatherer<Real>& gathered, const Facts& facts, const Options& options, Cpu /*device*/) {
    const Batch<Real>& batch = gathered.batch;
    const Method method = gathered.solution.method;
    const int group = std::clamp(batch.count / 1024, 1, 64);
    const auto in_groups = [&](const auto& solve_member) {
      run_tasks((batch.count + group - 1) / group,
                [&](int k) {
                  const int count = std::min(group, batch.count - k * group);
                  if (!gathered.wanted(k * group, count)) return;
                  std::vector<Real> p(static_cast<std::size_t>(batch.parameters));
                  for (int m = 0; m < count; ++m)
                    solve_member(k * group + m, View<Real>(p.data(), batch.parameters));
                  gathered.done(count);
                },
                true);
    };
    if constexpr (in_thread<M, Choice>) {
      with_compiled_method<M, Choice>(method, [&]<Method compiled>(MethodConstant<compiled>) {
        in_groups([&](int m, View<Real> p) {
          for (int j = 0; j < p.size(); ++j) p[j] = batch.p.of(m, p.size())[j];
          solve_in_thread<compiled>(batch, m, batch.template model<M>(m), p);
        });
      });
    } else {
      in_groups([&](int m, View<Real> /*p*/) { solve_alone<M>(batch, m, facts, options, method, cpu); });
    }
  }
};

}  // namespace detail

/// Solves every member, on all cores or on the GPU. A member that fails throws nothing.
template <class M, class Real, MethodChoice Choice, Device D = Cpu>
EnsembleSolution<Real> solve(const Ensemble<M, Real>& ensemble, Choice method, const Options& options = {},
                             D device = {}) {
  if constexpr (detail::can_run<M, D>()) {
    using Solver = detail::BatchSolver<D>;
    const Problem<M>& problem = ensemble.problem();
    const std::vector<M>& models = ensemble.own_models();
    const detail::Facts facts =
        detail::check_ensemble<Real, D>(problem, options, method, Solver::template runs_small<M, Choice>());
    for (std::size_t m = 0; m < models.size(); ++m)
      detail::check_same_counts(detail::facts_of(models[m]), facts, m);

    detail::Gatherer<Real> gathered(facts, detail::start_of(problem), options, ensemble.members(),
                                    detail::resolve(method, facts, options));
    gathered.batch.own_models = !models.empty();
    gathered.batch.models = models.empty() ? &problem.model : models.data();
    Solver::template solve<M, Choice>(gathered, facts, options, device);
    return std::move(gathered.solution);
  } else {
    return {};
  }
}

template <class M, class Real, Device D = Cpu>
EnsembleSolution<Real> solve(const Ensemble<M, Real>& ensemble, const Options& options = {}, D device = {}) {
  return solve(ensemble, AutomaticMethod{}, options, device);
}

}  // namespace taut
