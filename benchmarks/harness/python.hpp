// Peers that are Python packages. One that is not installed is reported, and gives no runs.
#pragma once

#include <harness/ladder.hpp>
#include <peers/sundials.hpp>
#include <taut/problems/chemistry/mechanism.hpp>

namespace bench {

/// A run with its answer.
struct Answer {
  Run run;
  std::vector<double> values;
};

bool has_python_package(const Settings& settings, const std::string& package);

/// Each of diffsol's stiff methods on each rung, with the rows at `task.save_at`.
std::vector<Answer> diffsol(const Settings& settings, const taut::problems::Description& about,
                            const peers::Task& task, const Ladder& ladder);

/// An ensemble as in `peers::ensemble_on_all_cores`, with the final states of the members in `sample`.
Answer diffrax(const Settings& settings, const std::string& problem, const peers::Task& task,
               std::size_t members, const std::vector<std::size_t>& sample);

/// Each of Cantera's two solvers on each rung, for GRI-Mech 3.0 at the pressure `task.p[0]`.
std::vector<Answer> cantera(const Settings& settings, const peers::Task& task, double floor,
                            const Ladder& ladder);

/// From the tables that the settings name, or else from Cantera.
taut::chemistry::Gas gri_mech(const Settings& settings);

}  // namespace bench
