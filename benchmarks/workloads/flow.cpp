#include <taut/taut.hpp>
#include <workloads/flow.hpp>

#include <random>

namespace bench {
namespace {

using namespace taut::chemistry;

constexpr std::size_t judged_cells = 1024;
constexpr std::size_t timed_cells = 4096;

struct History {
  double pressure;
  taut::Solution steps;
};

/// Lean to rich, each to twice its delay.
std::vector<History> ignitions(const Gas& gas) {
  std::vector<History> histories;
  for (const double methane : {0.7, 1.0, 1.3}) {
    for (const double kelvin : {1200.0, 1500.0, 1800.0}) {
      for (const double pressure : {101325.0, 1013250.0}) {
        const std::vector<double> y0 = gas.state({{"CH4", methane}, {"O2", 2}, {"N2", 7.52}}, kelvin);
        taut::Problem problem(Ignition(gas.mechanism), y0, {0.0, 1.0}, {pressure, kelvin + 400});
        problem.t1 = 2 * taut::solve(problem).events.at(0).t;
        problem.p[1] = 1e4;
        histories.push_back({pressure, taut::solve(problem)});
      }
    }
  }
  return histories;
}

}  // namespace

Flow::Flow(const Gas& gas, int cells) : reactor(gas.mechanism) {
  const std::vector<History> histories = ignitions(gas);
  std::mt19937_64 random(1);
  for (int m = 0; m < cells; ++m) {
    const auto& [pressure, steps] = histories[random() % histories.size()];
    const bool cold = random() % 5 != 0;
    const std::size_t row = cold ? 0 : random() % steps.t.size();
    for (int i = 0; i < reactor.size; ++i) states.push_back(steps.y(row, i));
    if (cold) states.back() = std::uniform_real_distribution(300.0, 800.0)(random);
    pressures.push_back(pressure);
  }
  peers::Task task = first(judged_cells);
  task.save_at = {legs * leg};
  task.rtol = 1e-12;
  task.atol = {1e-18};
  const peers::Trajectory exact = peers::cells_on_all_cores(reactor, task, false);
  if (exact.t.empty()) throw std::runtime_error("the reference solve failed");
  exact_ = exact.values;
}

double Flow::error(const std::vector<double>& final_states) const {
  double worst = 0;
  for (std::size_t i = 0; i < exact_.size(); ++i)
    worst = taut::Larger{}(worst, std::abs(final_states[i] - exact_[i]) / (floor + std::abs(exact_[i])));
  return std::isnan(worst) ? never : worst;
}

Run Flow::by_cvode(const Settings& settings, bool keeps_step) const {
  peers::Task task = first(timed_cells);
  for (int k = 1; k <= legs; ++k) task.save_at.push_back(k * leg);
  const auto attempt = [&](double rtol, double time_limit) {
    task.rtol = rtol;
    task.atol = {floor * rtol};
    task.time_limit = time_limit;
    const Stopwatch watch;
    const peers::Trajectory result = peers::cells_on_all_cores(reactor, task, keeps_step);
    return Run{.seconds = watch.elapsed(), .error = result.t.empty() ? never : error(result.values)};
  };
  Run run = repeated(attempt, 1e-6, settings.time_limit, 1.5);
  run.seconds *= static_cast<double>(pressures.size()) / static_cast<double>(task.p.size());
  run.setup = keeps_step ? "CVODE on all cores, step kept" : "CVODE on all cores";
  return run;
}

peers::Task Flow::first(std::size_t cells) const {
  const auto count = static_cast<std::ptrdiff_t>(std::min(cells, pressures.size()));
  return {.y0 = {states.begin(), states.begin() + count * reactor.size},
          .p = {pressures.begin(), pressures.begin() + count}};
}

}  // namespace bench
