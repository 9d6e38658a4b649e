// One large system on the GPU.
#include <harness/attempts.hpp>
#include <harness/report.hpp>
#include <peers/cuda_cvode.hpp>
#include <taut/taut.hpp>
#include <workloads/spectral.hpp>

#include <cufft.h>

namespace bench {
namespace {

using peers::Linear;
using taut::problems::brusselator2d;
using taut::problems::Brusselator2d;

constexpr double error_floor = 1e-2;  // atol / rtol

class Cufft {
 public:
  Cufft(int points, double* field) : field_(reinterpret_cast<cufftDoubleComplex*>(field)) {
    check(cufftPlan2d(&plan_, points, points, CUFFT_Z2Z));
    check(cufftSetStream(plan_, taut::CudaSpace().stream()));
  }
  Cufft(const Cufft&) = delete;
  ~Cufft() { cufftDestroy(plan_); }
  void forward() const { check(cufftExecZ2Z(plan_, field_, field_, CUFFT_FORWARD)); }
  void backward() const { check(cufftExecZ2Z(plan_, field_, field_, CUFFT_INVERSE)); }

 private:
  static void check(cufftResult result) {
    if (result != CUFFT_SUCCESS)
      throw std::runtime_error("cuFFT failed with status " + std::to_string(result));
  }
  cufftHandle plan_ = 0;
  cufftDoubleComplex* field_;
};

/// The Brusselator with an event at each point, none of which fires.
struct Watched : Brusselator2d {
  int events;
  TAUT_FN auto event_row(int point, auto /*t*/, auto c, auto /*p*/) const { return c[2 * point] - 100; }
};

template <class M>
Attempt taut_attempt(const Settings& settings, const taut::Problem<M>& problem,
                     const peers::Trajectory& exact) {
  return [&](double rtol, double /*time_limit*/) {
    const taut::Options options{
        .rtol = rtol, .atol = error_floor * rtol, .save_at = {problem.t1}, .linear = settings.linear};
    return run_taut(
        Cores::all, [&] { return taut::solve(problem, options, taut::gpu); },
        [&](const taut::Solution& solution) { return field_error(solution, exact, error_floor); });
  };
}

Run by_cvode(const Settings& settings, const taut::Problem<Brusselator2d>& problem,
             const peers::Trajectory& exact, const peers::Setup& setup) {
  if constexpr (peers::has_cuda) {
    const auto task = [&](const taut::Problem<Brusselator2d>& of, double time_limit) {
      return peers::Task{
          .y0 = of.y0, .p = of.p, .save_at = {of.t1}, .atol = {1e-8}, .time_limit = time_limit};
    };
    const auto small = brusselator2d(8).problem;
    peers::cuda_grid(small.model, task(small, never), setup);  // loads its kernels
    const auto attempt = [&](double /*rtol*/, double time_limit) {
      const peers::Task limited = task(problem, time_limit);
      return run_peer(
          Cores::all, limited, setup.name(), [&] { return peers::cuda_grid(problem.model, limited, setup); },
          [&](const peers::Trajectory& result) { return field_error(result, exact, error_floor); });
    };
    return repeated(attempt, 1e-6, settings.time_limit, 0.3);
  }
  return Run{.setup = "missing: SUNDIALS has no CUDA"};
}

void compare(const Settings& settings, const Matches& table, int points, double diffusion,
             std::vector<peers::Setup> setups, double target) {
  const auto standard = brusselator2d(points, diffusion);
  const peers::Trajectory exact = spectral_solution<Cufft, taut::CudaSpace>(standard);
  setups.resize(settings.runs("cuda_cvode")
                    ? std::min<std::size_t>(setups.size(), peers::has_cuda ? settings.setups : 1)
                    : 0);
  std::vector<Run> runs;
  for (const peers::Setup& setup : setups) runs.push_back(by_cvode(settings, standard.problem, exact, setup));
  const Attempt attempt = taut_attempt(settings, standard.problem, exact);
  if (settings.runs("taut")) attempt(1e-2, never);  // loads its kernels
  table.add("M = " + std::to_string(points), runs, attempt, target);
}

void mild_diffusion(const Settings& settings) {
  const Matches table(settings);
  for (const int points : settings.sizes_or({64, 256, 1024, 2048})) {
    const bool large = points >= 1024;
    peers::Setup best{Linear::bicgstab, large ? 50 : 20, false, large};
    peers::Setup fused = best;
    fused.fused_vectors = true;
    std::vector<peers::Setup> setups = {best, fused};
    if (!large) setups.insert(points < 256 ? setups.begin() : setups.end(), {Linear::gmres});
    compare(settings, table, points, 0.002, setups, points <= 256 ? 10 : 4);
  }
}

void strong_diffusion(const Settings& settings) {
  const Matches table(settings);
  for (const int points : settings.sizes_or({256, 1024})) {
    const bool large = points >= 1024;
    compare(settings, table, points, 10,
            {{Linear::bicgstab, 4 * points, false, large}, {Linear::bicgstab, 4 * points, true, large}}, 2);
  }
}

void many_events(const Settings& settings) {
  const Table table({"events ", "without ", "with    ", "extra ", "target    "});
  for (const int points : settings.sizes_or({317})) {
    const auto standard = brusselator2d(points);
    const auto& plain = standard.problem;
    const taut::Problem watched(Watched{plain.model, points * points}, plain.y0, {plain.t0, plain.t1},
                                plain.p);
    const peers::Trajectory exact = spectral_solution<Cufft, taut::CudaSpace>(standard);
    const auto timed = [&](const Attempt& attempt) {
      attempt(1e-2, never);
      const Run run = repeated(attempt, 1e-6, never, 0.3);
      if (!(run.error < 1e-4))
        throw std::runtime_error("the solve failed, or its answer is wrong: " + run.setup);
      return run.seconds;
    };
    const double without = timed(taut_attempt(settings, plain, exact));
    const double with = timed(taut_attempt(settings, watched, exact));
    table.row({std::to_string(points * points), duration(without), duration(with),
               std::to_string(std::lround(100 * (with / without - 1))) + "%",
               with < 1.3 * without ? "30% met" : "30% MISSED"});
  }
}

}  // namespace

std::vector<Workload> workloads() {
  return {{"G3", "brusselator2d on the GPU, against CUDA CVODE", mild_diffusion},
          {"G5", "brusselator2d with a = 10 on the GPU, against CUDA CVODE", strong_diffusion},
          {"events", "the cost of an event function at each point of a grid, on the GPU", many_events}};
}

}  // namespace bench
