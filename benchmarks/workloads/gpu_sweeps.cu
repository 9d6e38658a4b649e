// Ensembles on the GPU.
#include <peers/cuda_cvode.hpp>
#include <workloads/sweep.hpp>

namespace bench {
namespace {

namespace problems = taut::problems;

class GpuSweeps {
 public:
  explicit GpuSweeps(const Settings& settings)
      : settings_(settings),
        with_diffrax_(settings.runs("diffrax") && has_python_package(settings, "diffrax")),
        table_(settings) {}

  template <class M>
  void add(const std::string& label, const Sweep<M>& sweep, double target) const {
    std::vector<Run> runs;
    if (settings_.runs("sundials")) runs.push_back(sweep.by_cvode(settings_));
    if (settings_.runs("cuda_cvode")) runs.push_back(by_cuda_cvode(sweep));
    if (with_diffrax_) runs.push_back(sweep.by_diffrax(settings_));
    sweep.compare(table_, label, runs, taut::gpu, target);
  }

 private:
  template <class M>
  Run by_cuda_cvode(const Sweep<M>& sweep) const {
    if constexpr (peers::has_cuda) {
      try {
        return sweep.by_peer(settings_, "CUDA CVODE, block QR",
                             [&](const peers::Task& task, std::size_t members) {
                               return peers::cuda_ensemble(sweep.model(), task, members);
                             });
      } catch (const std::runtime_error& failure) {
        return Run{.seconds = 0, .setup = std::string("CUDA CVODE: ") + failure.what()};
      }
    }
    return Run{.setup = "missing: SUNDIALS has no CUDA"};
  }

  const Settings& settings_;
  bool with_diffrax_;
  Matches table_;
};

void robertson(const Settings& settings) {
  const GpuSweeps table(settings);
  for (const int members : settings.sizes_or({1 << 10, 1 << 16, 1 << 20})) {
    table.add("robertson", Sweep(problems::robertson(), 1e5, members), members <= 1 << 10 ? 50 : 500);
  }
}

void pollu(const Settings& settings) {
  const GpuSweeps table(settings);
  for (const int members : settings.sizes_or({1 << 10, 1 << 16})) {
    table.add("pollu", Sweep(problems::pollu(), 60, members), members <= 1 << 10 ? 10 : 200);
  }
}

/// Spreads pollu's fastest rates over three decades, and its time span over three. As f is linear in the
/// rates, scaling them all is scaling the span, in a form that the batched peers can take too.
void spread(double* rates, std::mt19937_64& random) {
  std::uniform_real_distribution decades(-2.0, 1.0);
  const double stiffness = std::pow(10, decades(random));
  const double span = std::pow(10, decades(random));
  for (const int fast : {14, 17, 18}) rates[fast] *= stiffness;
  for (int j = 0; j < 25; ++j) rates[j] *= span;
}

void hard_ensembles(const Settings& settings) {
  const GpuSweeps table(settings);
  for (const int members : settings.sizes_or({1 << 14})) {
    if (settings.includes("coagulation64"))
      table.add("coagulation64", Sweep(problems::coagulation<64>(), 10, members), 5);
    if (settings.includes("coagulation128"))
      table.add("coagulation128", Sweep(problems::coagulation<128>(), 10, members), 5);
    if (settings.includes("spread")) table.add("spread", Sweep(problems::pollu(), 60, members, spread), 5);
  }
}

}  // namespace

std::vector<Workload> workloads() {
  return {{"G1", "ensembles of robertson on the GPU", robertson},
          {"G2", "ensembles of pollu on the GPU", pollu},
          {"G4", "dense and uneven ensembles on the GPU", hard_ensembles}};
}

}  // namespace bench
