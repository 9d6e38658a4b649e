// Grids on one core.
#include <harness/attempts.hpp>
#include <harness/report.hpp>
#include <taut/linalg/host_space.hpp>
#include <workloads/fftw.hpp>
#include <workloads/spectral.hpp>

#include <fmt/core.h>

namespace bench {
namespace {

using peers::Linear;
using peers::Trajectory;
namespace problems = taut::problems;

/// The start is a product of two parabolas, and each factor decays by its own sine series.
Trajectory heat_series(int points, const std::vector<double>& times) {
  const int gaps = points - 1;
  const auto wave = [&](int mode, int i) { return std::sin(std::numbers::pi * mode * i / gaps); };
  Trajectory exact{static_cast<std::size_t>(points * points), times};
  for (const double t : times) {
    std::vector<double> line(points);
    for (int mode = 1; mode < gaps; ++mode) {
      double amplitude = 0;
      for (int i = 1; i < gaps; ++i) amplitude += 8.0 * i * (gaps - i) / std::pow(gaps, 3) * wave(mode, i);
      amplitude *= std::exp(-std::pow(2 * gaps * std::sin(std::numbers::pi * mode / (2 * gaps)), 2) * t);
      for (int i = 1; i < gaps; ++i) line[i] += amplitude * wave(mode, i);
    }
    for (const double across : line) {
      for (const double along : line) exact.values.push_back(across * along);
    }
  }
  return exact;
}

class Grids {
 public:
  explicit Grids(const Settings& settings) : settings_(settings) {}

  using Setups = std::vector<peers::Setup>;

  /// Judged by the whole field.
  template <class M>
  void add(const std::string& name, const problems::Standard<M>& typed, const Trajectory& exact,
           const Setups& setups) {
    compare(name, typed, exact.t, setups,
            [&](const auto& solution) { return field_error(solution, exact, typed.floor_of(0)); });
  }

  /// Judged by the published values.
  template <class M>
  void add(const problems::Standard<M>& typed, const Setups& setups) {
    compare(typed.name, typed, typed.reference.times, setups,
            [&](const auto& solution) { return typed.error(solution); });
  }

  void finish() const {
    summarize(fmt::format("SUNDIALS at an error of {:.0e}", settings_.error), ratios_, 2, 1);
  }

 private:
  /// `setups` starts with the likeliest winner, whose time then limits the others'.
  template <class M, class Error>
  void compare(const std::string& name, const problems::Standard<M>& typed, const std::vector<double>& times,
               Setups setups, const Error& error) {
    const problems::AnyStandard standard = typed;
    Ladder ladder{.loosest = 300 * settings_.error,
                  .tightest = 1e-11,
                  .time_limit = settings_.time_limit,
                  .verbose = settings_.verbose};

    const auto by_taut = [&](double rtol, double /*time_limit*/) {
      const taut::Options options{
          .rtol = rtol, .atol = typed.atol(rtol), .save_at = times, .linear = settings_.linear};
      return run_taut(Cores::one, [&] { return solve(standard, taut::Method::automatic, options); }, error);
    };
    const Run run =
        settings_.runs("taut") ? cheapest(by_taut, {settings_.error}, ladder.narrowed(settings_))[0] : Run{};

    const auto task = [&](double rtol) {
      peers::Task made = peers::task(standard, rtol);
      made.save_at = times;
      return made;
    };
    const auto equations = peers::equations(standard);
    setups.resize(settings_.runs("sundials") ? std::min<std::size_t>(setups.size(), settings_.setups) : 0);
    Run peer;
    for (const peers::Setup& setup : setups) {
      keep_faster(peer,
                  cheapest(sundials_attempt(*equations, setup, task, error), {settings_.error}, ladder)[0]);
      ladder.time_limit = std::min(ladder.time_limit, 2 * peer.seconds);
    }
    ratios_.push_back(ratio(peer, run));
    table_.row({name, run.setup, duration(run), work(run), peer.setup, duration(peer), work(peer),
                ratio_text(ratios_.back())});
  }

  const Settings& settings_;
  Table table_{{"problem              ", "taut               ", "time    ", "work                ",
                "SUNDIALS' best             ", "time    ", "work                ", "ratio  "}};
  std::vector<double> ratios_;
};

void grids(const Settings& settings) {
  omp_set_num_threads(1);
  const peers::Setup band{Linear::band};
  const peers::Setup klu{Linear::klu};
  Grids table(settings);
  // The Brusselator's wrap-around makes its band as wide as the matrix.
  if (settings.includes("brusselator2d")) {
    const auto standard = problems::brusselator2d(settings.sizes_or({128})[0]);
    table.add("brusselator2d", standard, spectral_solution<Fftw, taut::HostSpace>(standard),
              {{Linear::gmres}, {Linear::bicgstab, 20}, {Linear::gmres, 5, true}, klu});
  }
  if (settings.includes("diffusive")) {
    const auto standard = problems::brusselator2d(settings.sizes_or({128})[0], 10);
    table.add("brusselator2d, a = 10", standard, spectral_solution<Fftw, taut::HostSpace>(standard),
              {{Linear::bicgstab, 500}, {Linear::gmres, 50, true}, klu});
  }
  if (settings.includes("heat2d")) {
    const int points = settings.sizes_or({100})[0];
    table.add("heat2d", problems::heat2d(points),
              heat_series(points, {0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 10.24}),
              {klu, {Linear::bicgstab, 200, true}, {Linear::gmres, 20, true}, band});
  }
  if (settings.includes("foodweb")) {
    table.add(problems::foodweb(), {{Linear::gmres, 16, true}, klu, {Linear::bicgstab, 50, true}, band});
  }
  if (settings.includes("diurnal")) {
    table.add(problems::diurnal(), {{Linear::gmres, 5, true}, klu, band});
  }
  table.finish();
}

}  // namespace

std::vector<Workload> workloads() { return {{"C2", "grids on one core", grids}}; }

}  // namespace bench
