// Ensembles on all cores.
#include <workloads/sweep.hpp>

namespace bench {
namespace {

void on_all_cores(const Settings& settings) {
  const Matches table(settings);
  const auto add = [&](const auto& standard, double t1) {
    if (!settings.includes(standard.name)) return;
    for (const int members : settings.sizes_or({1 << 14})) {
      const Sweep sweep(standard, t1, members);
      std::vector<Run> peers;
      if (settings.runs("sundials")) peers.push_back(sweep.by_cvode(settings));
      sweep.compare(table, standard.name, peers, taut::cpu, 10);
    }
  };
  add(taut::problems::robertson(), 1e5);
  add(taut::problems::pollu(), 60);
}

}  // namespace

std::vector<Workload> workloads() { return {{"C3", "ensembles on all cores", on_all_cores}}; }

}  // namespace bench
