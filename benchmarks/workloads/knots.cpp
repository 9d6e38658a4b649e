// A DAE driven by a measured input.
#include <harness/attempts.hpp>
#include <harness/report.hpp>
#include <peers/equations.hpp>
#include <taut/taut.hpp>

#include <fmt/core.h>

#include <random>

namespace bench {
namespace {

/// A battery under a logged current: its charge, two relaxing voltages, its overpotential and its voltage.
struct Battery {
  static constexpr int size = 5;
  taut::Curve current;

  TAUT_FN void rhs(auto t, auto y, auto /*p*/, auto dy) const {
    const auto load = current(t);
    dy[0] = -load * (1.0 / 18000);
    dy[1] = (0.01 * load - y[1]) * 20;
    dy[2] = (0.02 * load - y[2]) * (1.0 / 60);
    dy[3] = 4 * sinh(19.5 * y[3]) - load;
    dy[4] = 3.2 + y[0] * (0.6 + 0.4 * y[0]) - y[1] - y[2] - y[3] - y[4];
  }
  TAUT_FN void mass(auto /*t*/, auto v, auto /*p*/, auto out) const {
    for (int i = 0; i < size; ++i) out[i] = i < 3 ? v[i] : 0;
  }
};

void measured_input(const Settings& settings) {
  const int count = settings.sizes_or({10'000})[0];
  std::mt19937_64 random(1);
  std::vector<double> knots = {0};
  std::vector<double> amperes = {0};
  for (int k = 1; k < count; ++k) {
    knots.push_back(k);
    amperes.push_back(0.9 * amperes.back() + std::uniform_real_distribution(-0.9, 1.1)(random));
  }
  const taut::Problem problem(Battery{taut::Curve(knots, amperes)}, {1.0, 0.0, 0.0, 0.0, 4.2},
                              {0.0, knots.back()});
  std::vector<double> times;
  for (int k = 1; k <= 100; ++k) times.push_back(problem.t1 * k / 100);

  constexpr double floor = 1e-2;
  const double eta_slope = amperes[1] / (4 * 19.5);
  const auto task = [&](double rtol, bool lands) {
    return peers::Task{.y0 = problem.y0,
                       .save_at = times,
                       .rtol = rtol,
                       .atol = {floor * rtol},
                       .slope0 = {0, 0, 0, eta_slope, -eta_slope},
                       .stops = lands ? std::vector(knots.begin() + 1, knots.end()) : std::vector<double>{}};
  };
  const auto equations = peers::equations(problem);
  const peers::Trajectory exact = peers::sundials(*equations)->solve(task(1e-10, true));
  if (exact.t.size() != times.size()) throw std::runtime_error("the reference solve failed");
  const auto error = [&](const auto& solution) { return field_error(solution, exact, floor); };

  const std::vector<double> errors = {1e-4, 1e-6};
  const Ladder ladder{.loosest = 1e-2, .tightest = 1e-9, .time_limit = 5, .verbose = settings.verbose};
  const auto by_ida = [&](bool lands) {
    return cheapest(sundials_attempt(
                        *equations, {}, [&](double rtol) { return task(rtol, lands); }, error),
                    errors, ladder);
  };
  const auto by_taut = [&](double rtol, double /*time_limit*/) {
    const taut::Options options{.rtol = rtol, .atol = floor * rtol, .save_at = times, .knots = knots};
    return run_taut(Cores::one, [&] { return taut::solve(problem, options); }, error);
  };
  const auto landing = by_ida(true);
  const auto blind = by_ida(false);
  const auto runs = cheapest(by_taut, errors, ladder.narrowed(settings));

  const Table table({"error", "taut    ", "work        ", "IDA, stop times", "IDA, none", "ratio  "});
  std::vector<double> ratios;
  for (std::size_t e = 0; e < errors.size(); ++e) {
    Run best = landing[e];
    keep_faster(best, blind[e]);
    ratios.push_back(ratio(best, runs[e]));
    table.row({fmt::format("{:.0e}", errors[e]), duration(runs[e]), work(runs[e]), duration(landing[e]),
               duration(blind[e]), ratio_text(ratios.back())});
  }
  summarize("IDA", ratios, 2, 2);
}

}  // namespace

std::vector<Workload> workloads() {
  return {{"knots", "a battery under a current logged at 10,000 knots", measured_input}};
}

}  // namespace bench
