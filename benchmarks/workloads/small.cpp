// Small systems on one core.
#include <harness/attempts.hpp>
#include <harness/python.hpp>
#include <harness/report.hpp>

#include <fmt/core.h>

#include <fstream>

namespace bench {
namespace {

using taut::Method;
using taut::problems::AnyStandard;

const std::vector<double> errors = {1e-4, 1e-6, 1e-8};
const std::vector<Method> contenders = {Method::automatic, Method::bdf,     Method::tr_bdf2,
                                        Method::esdirk4,   Method::rodas5p, Method::radau5};

Attempt by_taut(const AnyStandard& standard, Method method) {
  return [&standard, method](double rtol, double /*time_limit*/) {
    const auto& about = describe(standard);
    const taut::Options options = about.options(rtol);
    return run_taut(
        Cores::one, [&] { return solve(standard, method, options); },
        [&](const auto& solution) { return about.error(solution); });
  };
}

Attempt by_sundials(const AnyStandard& standard, peers::Equations& equations) {
  return sundials_attempt(
      equations, {}, [&standard](double rtol) { return peers::task(standard, rtol); },
      [&standard](const auto& result) { return describe(standard).error(result); });
}

std::vector<Run> by_diffsol(const Settings& settings, const AnyStandard& standard, Ladder ladder) {
  const peers::Task task = peers::task(standard, 0);
  ladder.time_limit /= 10;  // It climbs the whole ladder with each method.
  std::vector<Run> best(errors.size());
  for (auto& [run, values] : diffsol(settings, describe(standard), task, ladder)) {
    run.error = describe(standard).error(peers::Trajectory{task.y0.size(), task.save_at, values});
    ladder.note(run);
    for (std::size_t e = 0; e < errors.size(); ++e) {
      if (run.error <= errors[e]) keep_faster(best[e], run);
    }
  }
  return best;
}

void small_systems(const Settings& settings) {
  const bool with_diffsol = settings.runs("diffsol") && has_python_package(settings, "pydiffsol");
  const Ladder ladder{.loosest = 1e-2, .tightest = 1e-13, .time_limit = 2, .verbose = settings.verbose};
  const std::vector<Run> absent(errors.size());
  std::vector<std::string> headings = {"problem      ", "error"};
  for (const Method method : contenders) headings.push_back(fmt::format("{:8}", name(method)));
  headings.insert(headings.end(),
                  {"SUNDIALS", "diffsol ", "ratio: SUNDIALS", "ratio: diffsol", "auto / best"});
  const Table table(headings);
  std::ofstream points(settings.points);
  if (!settings.points.empty() && !points) throw std::runtime_error("cannot write " + settings.points);

  std::vector<double> to_sundials;
  std::vector<double> to_diffsol;
  std::vector<double> bdf_to_sundials;
  for (const char* name :
       {"robertson", "hires", "orego", "vdpol", "pollu", "e5", "robertson_dae", "chemakzo", "transamp"}) {
    if (!settings.includes(name)) continue;
    const auto noting = [&](Ladder rungs, const char* solver) {
      rungs.note = [&points, name, solver](const Run& run) {
        if (run.finished()) points << fmt::format("{} {} {:g} {:g}\n", name, solver, run.error, run.seconds);
      };
      return rungs;
    };
    const AnyStandard standard = judged_part(taut::problems::find(name));
    std::vector<Entrant> entrants;
    const auto climb = [&](std::vector<Run>& found, const Attempt& attempt, const Ladder& rungs,
                           const char* solver) {
      if (rungs.verbose) fmt::print(stderr, "  {} by {}\n", name, solver);
      found = cheapest(attempt, errors, noting(rungs, solver));
      for (Run& run : found) entrants.push_back({attempt, &run});
    };
    std::vector runs(contenders.size(), absent);
    for (std::size_t k = 0; k < contenders.size() && settings.runs("taut"); ++k)
      climb(runs[k], by_taut(standard, contenders[k]), ladder.narrowed(settings), taut::name(contenders[k]));
    const auto equations = peers::equations(standard);
    std::vector<Run> sundials = absent;
    if (settings.runs("sundials")) climb(sundials, by_sundials(standard, *equations), ladder, "sundials");
    retime(entrants, 20);
    const auto rust = with_diffsol ? by_diffsol(settings, standard, noting(ladder, "diffsol")) : absent;

    for (std::size_t e = 0; e < errors.size(); ++e) {
      std::vector<std::string> cells = {name, fmt::format("{:.0e}", errors[e])};
      Run best;
      for (const auto& method : runs) {
        cells.push_back(duration(method[e]));
        keep_faster(best, method[e]);
      }
      const Run& automatic = runs[0][e];
      to_sundials.push_back(ratio(sundials[e], automatic));
      to_diffsol.push_back(ratio(rust[e], automatic));
      bdf_to_sundials.push_back(ratio(sundials[e], runs[1][e]));
      cells.insert(cells.end(),
                   {duration(sundials[e]), duration(rust[e]), ratio_text(to_sundials.back()),
                    ratio_text(to_diffsol.back()),
                    automatic.finished() ? fmt::format("{:.2f}", automatic.seconds / best.seconds) : "-"});
      table.row(cells);
    }
  }
  summarize("SUNDIALS", to_sundials, 10, 4);
  summarize("SUNDIALS, with bdf", bdf_to_sundials, 3, 3);
  summarize("diffsol", to_diffsol, 2, 0);
}

}  // namespace

std::vector<Workload> workloads() { return {{"C1", "small systems on one core", small_systems}}; }

}  // namespace bench
