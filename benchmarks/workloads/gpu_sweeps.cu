// Ensembles on the GPU.
#include <gpu_timing.hpp>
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

/// At the peers' tolerances, with the arrays on the GPU already. The launch and the wait for it count.
template <class M>
void time_kernel(const Table& table, const problems::Standard<M>& standard, double t1, int members,
                 double target) {
  const Sweep sweep(standard, t1, members);
  const peers::Task& task = sweep.task();
  std::vector<double> starts;
  for (int m = 0; m < members; ++m) starts.insert(starts.end(), task.y0.begin(), task.y0.end());
  auto p = uploaded(task.p);
  const auto attempt = [&](double rtol, double /*time_limit*/) {
    auto cells = taut::prepare(sweep.problem(), {.rtol = rtol, .atol = task.atol[0]}, members);
    auto y = uploaded(starts);
    const taut::Cells<double> arrays{
        members, {y.data(), M::size}, {p.data(), std::ssize(standard.problem.p)}};
    const double seconds = 1e-6 * microseconds_each(1, [&] { cells.advance(arrays, {0, t1}); });
    std::vector<double> ends(starts.size());
    taut::cuda::copy(ends.data(), y.data(), ends.size() * sizeof(double), cudaStreamPerThread, true);
    return Run{.seconds = seconds, .error = sweep.error_of(ends)};
  };
  const Run run = repeated(attempt, task.rtol, never, 0.5);
  table.row({standard.name + ", " + std::to_string(members), duration(run), error_text(run),
             duration(target) + (run.seconds <= target ? " met" : " MISSED")});
}

void kernels_alone(const Settings& /*settings*/) {
  const Table table({"case              ", "kernel  ", "error  ", "target        "});
  time_kernel(table, problems::robertson(), 1e5, 1 << 10, 0.19e-3);
  time_kernel(table, problems::robertson(), 1e5, 1 << 16, 0.33e-3);
  time_kernel(table, problems::robertson(), 1e5, 1 << 20, 4.4e-3);
  time_kernel(table, problems::pollu(), 60, 1 << 16, 7.4e-3);
  time_kernel(table, problems::pollu(), 60, 1 << 20, 120e-3);
}

}  // namespace

std::vector<Workload> workloads() {
  return {{"G1", "ensembles of robertson on the GPU", robertson},
          {"G2", "ensembles of pollu on the GPU", pollu},
          {"G4", "dense and uneven ensembles on the GPU", hard_ensembles},
          {"kernels", "the kernels of G1 and G2 alone, at an rtol of 1e-6", kernels_alone}};
}

}  // namespace bench
