// Ignitions of methane in air, on one core.
#include <harness/attempts.hpp>
#include <harness/python.hpp>
#include <harness/report.hpp>
#include <peers/reactor.hpp>
#include <taut/taut.hpp>

#include <fmt/core.h>

namespace bench {
namespace {

using namespace taut::chemistry;

constexpr double floor = 1e-6;

/// The ratio at each error. The saved times lie before, in and after the rise in temperature.
std::vector<double> compare(const Settings& settings, const Table& table, const Gas& gas, double kelvin,
                            double atm) {
  const std::vector<double> y0 = gas.state({{"CH4", 1}, {"O2", 2}, {"N2", 7.52}}, kelvin);
  taut::Problem problem(Ignition(gas.mechanism), y0, {0.0, 100.0}, {101325 * atm, kelvin + 400});
  const double delay = taut::solve(problem, {.atol = 1e-15}).events.at(0).t;
  const taut::Problem burning(Reactor(gas.mechanism), y0, {0.0, 2 * delay}, {101325 * atm});
  const peers::Task task{.y0 = y0,
                         .p = burning.p,
                         .save_at = {0.5 * delay, 0.9 * delay, delay, 2 * delay},
                         .rtol = 1e-13,
                         .atol = {1e-20}};
  const peers::ReactorEquations equations(burning.model);
  const peers::Trajectory exact = peers::sundials(equations)->solve(task);
  if (exact.t != task.save_at) throw std::runtime_error("the reference solve failed");
  const auto error = [&](const auto& solution) { return field_error(solution, exact, floor); };

  const std::vector<double> errors = {1e-2, 1e-4};
  const Ladder ladder{.tightest = 1e-10, .verbose = settings.verbose};
  const auto by_taut = [&](double rtol, double /*time_limit*/) {
    const taut::Options options{.rtol = rtol, .atol = floor * rtol, .save_at = task.save_at};
    return run_taut(Cores::one, [&] { return taut::solve(burning, options); }, error);
  };
  const std::vector<Run> runs = cheapest(by_taut, errors, ladder.narrowed(settings));
  std::vector<Answer> answers = cantera(settings, task, floor, ladder);
  for (Answer& answer : answers)
    answer.run.error = error(peers::Trajectory{y0.size(), exact.t, answer.values});

  std::vector<double> ratios;
  for (std::size_t e = 0; e < errors.size(); ++e) {
    Run best;
    for (const Answer& answer : answers) {
      if (answer.run.error <= errors[e]) keep_faster(best, answer.run);
    }
    ratios.push_back(ratio(best, runs[e]));
    table.row({fmt::format("{} K, {} atm", kelvin, atm), fmt::format("{:.0e}", errors[e]), duration(runs[e]),
               work(runs[e]), duration(best), best.setup, ratio_text(ratios.back())});
  }
  return ratios;
}

void ignitions(const Settings& settings) {
  if (!has_python_package(settings, "cantera")) return;
  const Gas gas = gri_mech(settings);
  const Table table(
      {"start         ", "error", "taut    ", "work      ", "Cantera ", "its solver    ", "ratio  "});
  std::vector<double> ratios;
  for (const auto& [kelvin, atm] : {std::pair{1000.0, 50.0}, {1400.0, 10.0}, {2000.0, 1.0}}) {
    for (const double times : compare(settings, table, gas, kelvin, atm)) ratios.push_back(times);
  }
  summarize("Cantera", ratios, 2, 2);
}

}  // namespace

std::vector<Workload> workloads() {
  return {{"ignition", "methane in air with GRI-Mech 3.0, on one core", ignitions}};
}

}  // namespace bench
