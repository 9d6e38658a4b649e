#include "ensemble_suite.hpp"
#include "losses.hpp"

namespace gradients {
namespace {

using taut::Problem;

const auto on_gpu = [](const auto& ensemble, const taut::Options& options) {
  return sensitivities(ensemble, taut::rodas5p, options, taut::gpu);
};

TEST_CASE("ensembles, a thread to each direction") {
  check_events_in_ensemble(on_gpu);
  check_doses_in_ensemble(on_gpu);
  check_dae_in_ensemble(on_gpu);
}

TEST_CASE("ensembles, a block to each direction") {
  const auto problem = rod(40);
  const taut::Options options{.save_at = {1.0}, .by = {.parameters = {3, 40}}};
  const auto alone = sensitivities(problem, options);
  const auto r = sensitivities(taut::Ensemble(problem, 3), taut::bdf, options, taut::gpu);
  for (const int j : {3, 40}) CHECK(close(r.dy_dp(2, 0, 5, j), alone.dy_dp(0, 5, j)));
}

TEST_CASE("H22 on device vectors") {
  const auto s =
      sensitivities(Problem(Reset{}, {1.0}, {0.0, 1.0}, {1.0, 0.5, 1.0}), {.save_at = {1.0}}, taut::gpu);
  CHECK(close(s.dy_dp(0, 0, 1), -4 / std::numbers::e));
  CHECK(close(s.dt_dp(0, 1), -2));
}

TEST_CASE("forward and adjoint agree on device vectors") {
  check_modes_agree(rod(40), {.save_at = {0.2, 1.0}}, taut::gpu);
  check_modes_agree(Problem(Constrained{}, {1.0, 0.0}, {0.0, 1.0}, {2.0, 0.5}),
                    {.save_at = {0.0, 0.5, 1.0}, .jumps = {0.0, 0.5}}, taut::gpu);
}

TEST_CASE("a large gradient from checkpoints agrees with the host's") {
  const taut::Options options{.save_at = {0.2, 1.0}, .checkpoint_bytes = 5'000'000};
  check_same(gradient(rod(5000), Misfit{5000}, options, taut::gpu),
             gradient(rod(5000), Misfit{5000}, options), options.rtol);
}

}  // namespace
}  // namespace gradients
