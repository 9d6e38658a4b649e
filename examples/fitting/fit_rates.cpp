// Recovers the rate constants of an enzyme from noisy measurements, with NLopt's L-BFGS.
#include <taut/taut.hpp>

#include <nlopt.hpp>

#include <cstdio>
#include <random>

// E + S <-> ES -> E + P, and the enzyme decays. The parameters are the logarithms of the rate constants.
struct Enzyme {
  static constexpr int size = 3;  // E, S, ES
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    const auto binding = exp(p[0]) * y[0] * y[1] - 400 * y[2];
    const auto turnover = exp(p[1]) * y[2];
    dy[0] = turnover - binding - exp(p[2]) * y[0];
    dy[1] = -binding;
    dy[2] = binding - turnover;
  }
};

struct Fit {
  taut::Problem<Enzyme> problem{
      Enzyme{}, {0.05, 1.0, 0.0}, {0.0, 20.0}, {std::log(1000), std::log(4), std::log(0.2)}};
  taut::Options options{.rtol = 1e-8};
  std::vector<double> substrate;
  std::vector<double> enzyme;

  auto observation(int k, auto /*t*/, auto y, auto /*p*/) const {
    return pow(y[1] - substrate[k], 2) + pow(20 * (y[0] - enzyme[k]), 2);
  }
};

double misfit(const std::vector<double>& p, std::vector<double>& slope, void* data) {
  Fit& fit = *static_cast<Fit*>(data);
  fit.problem.p = p;
  const taut::Gradient g = taut::gradient(fit.problem, fit, taut::bdf, fit.options);
  slope = g.dp;
  return g.loss;
}

int main() {
  Fit fit;
  for (int k = 1; k <= 40; ++k) fit.options.save_at.push_back(0.5 * k);
  const auto truth = taut::solve(fit.problem, taut::bdf, fit.options);
  std::mt19937 random(1);
  std::normal_distribution noise(1.0, 0.01);
  for (std::size_t k = 0; k < truth.t.size(); ++k) {
    fit.substrate.push_back(truth.y(k, 1) * noise(random));
    fit.enzyme.push_back(truth.y(k, 0) * noise(random));
  }

  nlopt::opt optimizer(nlopt::LD_LBFGS, 3);
  optimizer.set_min_objective(misfit, &fit);
  optimizer.set_lower_bounds(-10);
  optimizer.set_upper_bounds(10);
  optimizer.set_ftol_rel(1e-6);
  const std::vector<double> p = optimizer.optimize({std::log(200), std::log(1), std::log(1)});
  std::printf("binding %.2g, turnover %.2g, decay %.2g\n", std::exp(p[0]), std::exp(p[1]), std::exp(p[2]));
}

// Output:
// binding 1e+03, turnover 4, decay 0.2
