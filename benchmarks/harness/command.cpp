#include <harness/settings.hpp>
#include <peers/sundials.hpp>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <cstdio>

namespace {

void add_options(CLI::App& app, bench::Settings& settings) {
  app.add_option("--side", settings.sides, "Run only these solvers")
      ->delimiter(',')
      ->check(CLI::IsMember({"taut", "sundials", "cuda_cvode", "diffsol", "diffrax"}));
  app.add_option("--problem", settings.problems, "Run only the cases with these names")->delimiter(',');
  app.add_option("--size", settings.sizes, "Points on a grid's side, or members of an ensemble")
      ->delimiter(',')
      ->check(CLI::PositiveNumber);
  app.add_option("--setups", settings.setups, "Try only the first few of SUNDIALS' set-ups");
  app.add_option("--limit", settings.time_limit, "Seconds after which a run of SUNDIALS is given up")
      ->capture_default_str();
  app.add_option("--error", settings.error, "The error to reach, where no peer's run sets it")
      ->capture_default_str();
  app.add_option("--rtol", settings.rtol, "Run taut at this tolerance alone, in place of its ladder");
  app.add_option("--linear", settings.linear.solver, "taut's linear solver on grids, in place of its default")
      ->transform(CLI::CheckedTransformer(taut::problems::linear_solvers).description("NAME"));
  app.add_option("--preconditioner", settings.linear.preconditioner, "Likewise its preconditioner")
      ->transform(CLI::CheckedTransformer(taut::problems::preconditioners).description("NAME"));
  app.add_flag("-v,--verbose", settings.verbose, "Show every run of each ladder");
  app.add_option("--python", settings.python, "The Python that has pydiffsol, diffrax or cantera")
      ->capture_default_str();
  app.add_option("--mechanism", settings.mechanism,
                 "The exported tables of GRI-Mech 3.0, for a machine without Cantera");
  app.add_option("--points", settings.points, "A file for the error and time of each run of C1, to plot");
  app.add_option("--scripts", settings.scripts, "The folder of the Python peers")->capture_default_str();
}

}  // namespace

int bench::run_command(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // A run that is cut short keeps the rows it had.
  bench::Settings settings{.scripts = PEER_SCRIPTS};
  std::vector<std::string> known;
  for (const auto& workload : bench::workloads()) known.push_back(workload.name);
  std::vector<std::string> chosen = known;

  CLI::App app("Times taut beside its peers at equal achieved error, and prints Markdown tables.");
  app.add_option("workloads", chosen, "Those to run; all by default")->check(CLI::IsMember(known));
  add_options(app, settings);
  CLI11_PARSE(app, argc, argv);

  try {
    for (const auto& workload : bench::workloads()) {
      if (std::ranges::find(chosen, workload.name) == chosen.end()) continue;
      fmt::print("\n## {}: {}\n\nSUNDIALS {}. A ratio is the peer's time over taut's.\n\n", workload.name,
                 workload.title, peers::sundials_version());
      workload.run(settings);
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
  return 0;
}
