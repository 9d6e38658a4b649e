#include "ensemble_suite.hpp"

namespace gradients {
namespace {

const auto on_cores = [](const auto& ensemble, const taut::Options& options) {
  return sensitivities(ensemble, options);
};

/// Runs each direction as a thread of the GPU does.
const auto as_threads = []<class M>(const taut::Ensemble<M>& ensemble, const taut::Options& options) {
  using namespace taut::detail;
  const auto& problem = ensemble.problem();
  const auto solve = [&](Gatherer<double>& gathered, const taut::Blocks& blocks, const Facts&,
                         const taut::Options&) {
    const taut::Batch<double>& batch = gathered.batch;
    for (int m = 0; m < batch.count; ++m) {
      const std::size_t member = m / (batch.count / ensemble.size());
      const taut::Tangent<M, 1> tangent(
          ensemble.own_models().empty() ? problem.model : ensemble.own_models()[member], blocks);
      taut::solve_in_thread<taut::Method::rodas5p>(batch, m, tangent, batch.p.of(m, batch.parameters));
    }
  };
  return solve_with_tangents({facts_of(problem.model), taut::integrals_of(problem.model), start_of(problem),
                              ensemble.members(), options, taut::rodas5p, true},
                             solve);
};

TEST_CASE("ensembles: events") {
  check_events_in_ensemble(on_cores);
  check_events_in_ensemble(as_threads);
}

TEST_CASE("ensembles: doses and integrals") {
  check_doses_in_ensemble(on_cores);
  check_doses_in_ensemble(as_threads);
}

TEST_CASE("ensembles: a DAE") {
  check_dae_in_ensemble(on_cores);
  check_dae_in_ensemble(as_threads);
}

}  // namespace
}  // namespace gradients
