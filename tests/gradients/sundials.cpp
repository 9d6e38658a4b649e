#include <peers/cvodes.hpp>
#include <taut/problems/gradients.hpp>
#include <taut/taut.hpp>

#include <doctest/doctest.h>

namespace {

namespace problems = taut::problems;

TEST_CASE("robertson's sensitivities and adjoint agree with CVODES") {
  auto problem = problems::robertson().problem;
  problem.t1 = 4e5;
  const taut::Options options{.rtol = 1e-8, .atol = 1e-16, .save_at = {0.4, 400, 4e5}};
  const peers::Task task{
      .y0 = problem.y0, .p = problem.p, .save_at = options.save_at, .rtol = 1e-10, .atol = {1e-18}};
  const peers::ParametricOf<problems::Robertson, 3> model;

  const auto s = sensitivities(problem, options);
  const peers::Trajectory rows = cvodes_sensitivities(model, task, peers::Corrector::staggered);
  REQUIRE(rows.t == s.t);
  for (std::size_t k = 0; k < s.t.size(); ++k) {
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j)
        CHECK(s.dy_dp(k, i, j) / rows.y(k, 3 * (1 + j) + i) == doctest::Approx(1).epsilon(1e-6));
    }
  }

  const taut::Gradient g = gradient(problem, problems::RobertsProduct{}, taut::Method::bdf, options);
  const std::vector<double> theirs =
      cvodes_adjoint(model, task, 2, peers::Interpolation::hermite, 5000).values;
  REQUIRE(theirs.size() == 7);
  CHECK(g.loss / theirs[0] == doctest::Approx(1).epsilon(1e-6));
  for (std::size_t j = 0; j < 3; ++j) {
    CHECK(g.dp[j] / theirs[1 + j] == doctest::Approx(1).epsilon(1e-6));
    CHECK(g.dy0[j] / theirs[4 + j] == doctest::Approx(1).epsilon(1e-6));
  }
}

}  // namespace
