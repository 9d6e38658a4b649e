// Timed solves, by taut and by SUNDIALS.
#pragma once

#include <harness/ladder.hpp>
#include <peers/sundials.hpp>
#include <taut/solver/solution.hpp>

#include <cmath>

// clang-tidy cannot read GCC's omp.h.
extern "C" void omp_set_num_threads(int count);

namespace bench {

enum class Cores { one, all };

inline double seconds_on(Cores cores, const Stopwatch& watch) {
  return cores == Cores::one ? watch.on_one_core() : watch.elapsed();
}

/// Times `solve()`, and judges its solution by `error`.
template <class Solve, class Error>
Run run_taut(Cores cores, const Solve& solve, const Error& error) {
  using taut::problems::name_of;
  const Stopwatch watch;
  try {
    const auto solution = solve();
    const taut::Stats& stats = solution.stats;
    Run run{.seconds = seconds_on(cores, watch),
            .error = error(solution),
            .steps = stats.steps,
            .linear_iterations = stats.linear_iterations,
            .setup = name_of(stats.linear_solver, taut::problems::linear_solvers)};
    if (stats.preconditioner != taut::Preconditioner::none)
      run.setup += ", " + name_of(stats.preconditioner, taut::problems::preconditioners);
    return run;
  } catch (const taut::SolveError& failure) {
    return Run{.seconds = seconds_on(cores, watch), .setup = failure.what()};
  } catch (const taut::InputError& refusal) {
    return Run{.setup = refusal.what()};
  }
}

template <class Solve, class Error>
Run run_peer(Cores cores, const peers::Task& task, const std::string& setup, const Solve& solve,
             const Error& error) {
  const Stopwatch watch;
  const peers::Trajectory result = solve();
  return Run{.seconds = seconds_on(cores, watch),
             .error = result.t.size() == task.save_at.size() ? error(result) : never,
             .steps = result.steps,
             .linear_iterations = result.linear_iterations,
             .setup = setup};
}

/// CVODE or IDA on one core, from its creation to its answer. `task(rtol)` says what to solve.
template <class MakeTask, class Error>
Attempt sundials_attempt(const peers::Equations& equations, const peers::Setup& setup, MakeTask task,
                         Error error) {
  return [=, &equations, name = setup.name()](double rtol, double time_limit) {
    peers::Task limited = task(rtol);
    limited.time_limit = time_limit;
    return run_peer(
        Cores::one, limited, name, [&] { return peers::sundials(equations, setup)->solve(limited); }, error);
  };
}

/// The largest, over the rows, of the root mean square of (y - exact) / (floor + |exact|).
template <class Solution>
double field_error(const Solution& solution, const peers::Trajectory& exact, double floor) {
  double worst = 0;
  for (std::size_t k = 0; k < exact.t.size(); ++k) {
    double sum = 0;
    for (int i = 0; i < static_cast<int>(exact.size); ++i) {
      const double scaled = (solution.y(k, i) - exact.y(k, i)) / (floor + std::abs(exact.y(k, i)));
      sum += scaled * scaled;
    }
    if (std::isnan(sum)) return never;
    worst = std::max(worst, std::sqrt(sum / static_cast<double>(exact.size)));
  }
  return worst;
}

}  // namespace bench
