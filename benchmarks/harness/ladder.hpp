// Solvers are compared at equal achieved error: each climbs a ladder of tolerances, and its cheapest run that
// reaches the error counts.
#pragma once

#include <harness/settings.hpp>

#include <chrono>
#include <ctime>
#include <functional>
#include <limits>

namespace bench {

inline constexpr double never = std::numeric_limits<double>::infinity();

struct Run {
  double seconds = never;
  double error = never;  ///< infinite if the solve failed or ran out of time
  double rtol = 0;
  long long steps = 0;
  long long linear_iterations = 0;
  double kernel_seconds = 0;
  std::string setup{};

  bool finished() const { return error < never; }
};

class Stopwatch {
 public:
  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  /// Processor time, which other programs do not disturb and which counts every thread. Its clock is too
  /// slow to read for the shortest runs.
  double on_one_core() const {
    const double wall = elapsed();
    return wall < 1e-3 ? wall : static_cast<double>(std::clock() - processor_start_) / CLOCKS_PER_SEC;
  }

 private:
  using Clock = std::chrono::steady_clock;
  std::clock_t processor_start_ = std::clock();
  Clock::time_point start_ = Clock::now();
};

/// Solves once at `rtol`. It may give up after `time_limit` seconds.
using Attempt = std::function<Run(double rtol, double time_limit)>;

struct Ladder {
  double loosest = 1e-3;
  double tightest = 1e-12;
  double time_limit = never;  ///< the climb ends at a run that takes longer
  bool verbose = false;
  std::function<void(const Run&)> note{};  ///< hears of each rung

  /// Four to a decade.
  std::vector<double> rungs() const;
  /// For taut: this, or the single tolerance that the command line asks for.
  Ladder narrowed(const Settings& settings) const;
};

/// The least time of as many runs as fit in `budget` seconds, and of one at least.
Run repeated(const Attempt& attempt, double rtol, double time_limit, double budget);

/// For each of `errors`, the cheapest run that reaches it, or an unfinished one.
std::vector<Run> cheapest(const Attempt& attempt, const std::vector<double>& errors, const Ladder& ladder);

/// A run, and the way to repeat it.
struct Entrant {
  Attempt attempt;
  Run* run;
};

/// Times the finished ones again in turn, so that a busy spell on the machine hits all alike.
void retime(const std::vector<Entrant>& entrants, int rounds);

/// Keeps the quicker of two finished runs.
void keep_faster(Run& best, const Run& run);

}  // namespace bench
