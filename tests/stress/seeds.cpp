// Random stiff systems end within 100 tolerances of the truth, or in an error.
//
// TAUT_STRESS_SEEDS=FIRST-LAST runs other seeds than the quick set.
#include <stress/trial.hpp>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <sstream>

namespace stress {
namespace {

using taut::Method;

/// An error is fair only where the user has named a method or a solver that does not suit every problem.
bool may_give_up(const Trial& trial) {
  return trial.method == Method::tsit5 || trial.method == Method::imex4 || trial.names_krylov();
}

std::string group_of(const Trial& trial) {
  if (trial.names_krylov()) return "a Krylov solver by name";
  if (trial.method != Method::automatic) return name(trial.method);
  return trial.family.options.linear.solver == taut::LinearSolver::automatic ? "defaults" : "bdf";
}

std::string outcome_of(const Ending& ending) {
  if (!ok(ending.status)) return describe(ending.status);
  return ending.error <= 100 ? "within 100 tolerances" : "further off";
}

}  // namespace

std::vector<Ending> checked(const Trial& trial) {
  std::vector<Ending> endings = trial.run();
  for (const Ending& ending : endings) {
    INFO(trial.description, ": ", std::string(describe(ending.status)));
    CHECK((ending.status == taut::Status::finished || (!ok(ending.status) && may_give_up(trial))));
    CHECK_LE(ending.error, 100);
  }
  return endings;
}

TEST_CASE("a random stiff system ends near the truth, or in an error") {
  unsigned first = 0;
  unsigned last = 499;
  if (const char* seeds = std::getenv("TAUT_STRESS_SEEDS")) {
    char dash = 0;
    std::istringstream range(seeds);
    REQUIRE_FALSE((range >> first >> dash >> last).fail());
    REQUIRE(dash == '-');
  }

  struct Tally {
    int solves = 0;
    double worst = 0;
  };
  std::map<std::string, Tally> tallies;
  for (unsigned seed = first; seed <= last; ++seed) {
    const Trial trial(seed);
    for (const Ending& ending : checked(trial)) {
      Tally& tally = tallies[group_of(trial) + " | " + outcome_of(ending)];
      ++tally.solves;
      tally.worst = std::max(tally.worst, ending.error);
    }
  }
  for (const auto& [group, tally] : tallies)
    fmt::print("| {} | {} | {:.0f} |\n", group, tally.solves, tally.worst);
}

}  // namespace stress
