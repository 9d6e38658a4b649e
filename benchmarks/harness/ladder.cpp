#include <harness/ladder.hpp>
#include <harness/report.hpp>

#include <fmt/core.h>

#include <cmath>
#include <map>

namespace bench {
namespace {

constexpr int rungs_per_decade = 4;
constexpr double cheap = 0.02;  // seconds

/// The loosest of `errors` that no run has reached yet, or zero.
double next_goal(const std::vector<double>& errors, const std::vector<Run>& best) {
  double goal = 0;
  for (std::size_t k = 0; k < errors.size(); ++k) {
    if (!best[k].finished()) goal = std::max(goal, errors[k]);
  }
  return goal;
}

/// Cheap runs try every rung. Dear ones skip most of the way to where the error should meet the goal.
std::size_t stride(const Run& run, double goal) {
  if (run.seconds < cheap || goal == 0) return 1;
  if (!run.finished()) return rungs_per_decade;
  return static_cast<std::size_t>(
      std::clamp(0.7 * rungs_per_decade * std::log10(run.error / goal), 1.0, 8.0));
}

}  // namespace

std::vector<double> Ladder::rungs() const {
  std::vector<double> tolerances;
  const long count = std::lround(std::log10(loosest / tightest) * rungs_per_decade);
  for (int k = 0; k <= count; ++k) tolerances.push_back(loosest * std::pow(0.1, 1.0 * k / rungs_per_decade));
  return tolerances;
}

Ladder Ladder::narrowed(const Settings& settings) const {
  return settings.rtol > 0 ? Ladder{settings.rtol, settings.rtol, time_limit, true} : *this;
}

Run repeated(const Attempt& attempt, double rtol, double time_limit, double budget) {
  const Stopwatch watch;
  Run best = attempt(rtol, time_limit);
  for (int k = 1; k < 200 && best.finished() && watch.elapsed() + best.seconds < budget; ++k) {
    keep_faster(best, attempt(rtol, time_limit));
  }
  best.rtol = rtol;
  return best;
}

std::vector<Run> cheapest(const Attempt& attempt, const std::vector<double>& errors, const Ladder& ladder) {
  std::vector<Run> best(errors.size());
  const std::vector<double> rungs = ladder.rungs();
  int spare = 2;  // A tighter run is sometimes the quicker.
  for (std::size_t k = 0; k < rungs.size();) {
    const Run run = repeated(attempt, rungs[k], ladder.time_limit, 2e-3);
    if (ladder.note) ladder.note(run);
    if (ladder.verbose) {
      fmt::print(stderr, "    rtol {:.1e}: error {:.1e} in {}, {}, {}\n", run.rtol, run.error,
                 duration(run.seconds), work(run), run.setup);
    }
    for (std::size_t e = 0; e < errors.size(); ++e) {
      if (run.error <= errors[e]) keep_faster(best[e], run);
    }
    const double goal = next_goal(errors, best);
    if (run.seconds > ladder.time_limit || (goal == 0 && (run.seconds >= cheap || spare-- == 0))) break;
    k += stride(run, goal);
  }

  std::map<double, Run> retimed;
  for (Run& run : best) {
    if (!run.finished() || run.seconds > 1.5) continue;
    if (!retimed.contains(run.rtol))
      retimed[run.rtol] = repeated(attempt, run.rtol, ladder.time_limit, std::min(0.3, 50 * run.seconds));
    keep_faster(run, retimed[run.rtol]);
  }
  return best;
}

void retime(const std::vector<Entrant>& entrants, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    for (const auto& [attempt, run] : entrants) {
      if (run->finished())
        run->seconds = std::min(run->seconds, repeated(attempt, run->rtol, never, 3e-3).seconds);
    }
  }
}

void keep_faster(Run& best, const Run& run) {
  if (run.finished() && (!best.finished() || run.seconds < best.seconds)) best = run;
}

}  // namespace bench
