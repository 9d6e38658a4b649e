// Sensitivities and adjoints on one core.
#include <harness/attempts.hpp>
#include <harness/report.hpp>
#include <peers/cvodes.hpp>
#include <taut/problems/gradients.hpp>
#include <taut/taut.hpp>

#include <fmt/core.h>

namespace bench {
namespace {

namespace problems = taut::problems;

const std::vector<double> errors = {1e-4, 1e-6};

class Comparison {
 public:
  explicit Comparison(const Settings& settings)
      : settings_(settings), ladder_{.loosest = 1e-2, .tightest = 1e-11, .verbose = settings.verbose} {}

  void add(const std::string& name, const Attempt& taut, const std::vector<Attempt>& peers) {
    if (!settings_.includes(name)) return;
    std::vector<Run> own = cheapest(taut, errors, ladder_.narrowed(settings_));
    std::vector<Run> best(errors.size());
    std::vector<Attempt> winners(errors.size());
    for (const Attempt& peer : settings_.runs("sundials") ? peers : std::vector<Attempt>()) {
      const std::vector<Run> runs = cheapest(peer, errors, ladder_);
      for (std::size_t e = 0; e < errors.size(); ++e) {
        keep_faster(best[e], runs[e]);
        if (best[e].setup == runs[e].setup) winners[e] = peer;
      }
    }
    for (std::size_t e = 0; e < errors.size(); ++e) {
      retime({{taut, &own[e]}, {winners[e], &best[e]}}, 5);
      ratios_.push_back(ratio(best[e], own[e]));
      table_.row({name, fmt::format("{:.0e}", errors[e]), duration(own[e]), work(own[e]), duration(best[e]),
                  best[e].setup, ratio_text(ratios_.back())});
    }
  }

  void conclude() const { summarize("CVODES", ratios_, 4, 4); }

 private:
  const Settings& settings_;
  Ladder ladder_;
  Table table_{
      {"problem        ", "error", "taut    ", "work        ", "CVODES  ", "its best    ", "ratio  "}};
  std::vector<double> ratios_;
};

template <class M>
peers::Task task_of(const problems::Standard<M>& standard, const std::vector<double>& times, double rtol) {
  return {.y0 = standard.problem.y0,
          .p = standard.problem.p,
          .save_at = times,
          .rtol = rtol,
          .atol = {standard.atol(rtol)[0]}};
}

/// `exact(k, i, j)` is the derivative of component i at times[k] by parameter j.
template <int parameters, class M, class Exact>
void compare_forward(Comparison& comparison, const std::string& name, problems::Standard<M> standard,
                     const std::vector<double>& times, const Exact& exact) {
  standard.problem.t1 = times.back();
  const auto error = [&](const auto& slope) {
    double worst = 0;
    for (std::size_t k = 0; k < times.size(); ++k) {
      for (int i = 0; i < M::size; ++i) {
        for (int j = 0; j < parameters; ++j) {
          const double floor = standard.floor_of(i) / standard.problem.p[j];
          worst = taut::Larger{}(
              worst, std::abs(slope(k, i, j) - exact(k, i, j)) / (floor + std::abs(exact(k, i, j))));
        }
      }
    }
    return worst;
  };
  const auto by_taut = [&](double rtol, double /*time_limit*/) {
    const taut::Options options{.rtol = rtol, .atol = standard.atol(rtol), .save_at = times};
    const Stopwatch watch;
    const auto s = sensitivities(standard.problem, options);
    return Run{.seconds = watch.on_one_core(),
               .error = error([&](std::size_t k, int i, int j) { return s.dy_dp(k, i, j); }),
               .steps = s.stats.steps};
  };
  const peers::ParametricOf<M, parameters> model;
  const auto by_cvodes = [&](peers::Corrector corrector, const char* setup) -> Attempt {
    return [&, corrector, setup](double rtol, double /*time_limit*/) {
      const peers::Task task = task_of(standard, times, rtol);
      return run_peer(
          Cores::one, task, setup, [&] { return cvodes_sensitivities(model, task, corrector); },
          [&](const peers::Trajectory& rows) {
            return error([&](std::size_t k, int i, int j) { return rows.y(k, (1 + j) * M::size + i); });
          });
    };
  };
  comparison.add(name, by_taut,
                 {by_cvodes(peers::Corrector::simultaneous, "simultaneous"),
                  by_cvodes(peers::Corrector::staggered, "staggered")});
}

void compare_adjoint(Comparison& comparison) {
  const problems::RobertsGradient& exact = problems::roberts_adjoint[1];
  auto standard = problems::robertson();
  standard.problem.t1 = exact.t1;
  const auto error = [&](double loss, const double* dp, const double* dy0) {
    double worst = std::abs(loss / exact.loss - 1);
    for (int j = 0; j < 3; ++j) {
      for (const double quotient : {dp[j] / exact.dp[j], dy0[j] / exact.dy0[j]})
        worst = taut::Larger{}(worst, std::abs(quotient - 1));
    }
    return worst;
  };
  const auto by_taut = [&](double rtol, double /*time_limit*/) {
    const taut::Options options{.rtol = rtol, .atol = standard.atol(rtol)};
    const Stopwatch watch;
    const taut::Gradient g = gradient(standard.problem, problems::RobertsProduct{}, options);
    return Run{.seconds = watch.on_one_core(),
               .error = error(g.loss, g.dp.data(), g.dy0.data()),
               .steps = g.forward.steps + g.backward.steps};
  };
  const peers::ParametricOf<problems::Robertson, 3> model;
  const auto by_cvodes = [&](peers::Interpolation interpolation, const char* setup) -> Attempt {
    return [&, interpolation, setup](double rtol, double /*time_limit*/) {
      const peers::Task task = task_of(standard, {exact.t1}, rtol);
      // An untimed run tells how many steps to hold.
      const long long steps = cvodes_adjoint(model, task, 2, interpolation, 100).steps + 2;
      return run_peer(
          Cores::one, task, setup, [&] { return cvodes_adjoint(model, task, 2, interpolation, steps); },
          [&](const peers::Trajectory& g) { return error(g.values[0], &g.values[1], &g.values[4]); });
    };
  };
  comparison.add("roberts_adjoint", by_taut,
                 {by_cvodes(peers::Interpolation::hermite, "Hermite"),
                  by_cvodes(peers::Interpolation::polynomial, "polynomial")});
}

void small_systems(const Settings& settings) {
  Comparison comparison(settings);
  std::vector<double> times;
  for (const auto& row : problems::roberts_sens) times.push_back(row.t);
  compare_forward<3>(comparison, "roberts_sens", problems::robertson(), times,
                     [](std::size_t k, int i, int j) { return problems::roberts_sens[k].dy_dp[i][j]; });
  compare_adjoint(comparison);

  const auto pollu = problems::pollu();
  times = {pollu.problem.t1};
  const peers::Trajectory tight = cvodes_sensitivities(
      peers::ParametricOf<problems::Pollu, 25>(), task_of(pollu, times, 1e-11), peers::Corrector::staggered);
  if (tight.t.empty()) throw std::runtime_error("the reference solve failed");
  compare_forward<25>(comparison, "pollu", pollu, times,
                      [&](std::size_t k, int i, int j) { return tight.y(k, (1 + j) * 20 + i); });
  comparison.conclude();
}

/// A population that spreads over a square, with a rate of growth in each cell.
struct Plate {
  int size;
  int side;
  TAUT_FN auto row(int i, auto /*t*/, auto u, auto p) const {
    const int x = i % side;
    const auto around = u[x > 0 ? i - 1 : i] + u[x + 1 < side ? i + 1 : i] + u[i >= side ? i - side : i] +
                        u[i + side < size ? i + side : i];
    return 0.01 * size * (around - 4 * u[i]) + p[i] * u[i] * (1 - u[i]);
  }
};

struct Shortfall {
  int integrals;
  TAUT_FN auto integrand_row(int i, auto /*t*/, auto u, auto /*p*/) const { return (1 - u[i]) * (1 - u[i]); }
};

taut::Problem<Plate> plate(int side) {
  std::vector<double> u;
  std::vector<double> rates;
  for (int i = 0; i < side * side; ++i) {
    const auto [row, column] = std::div(i, side);
    const double x = (column + 0.5) / side;
    const double y = (row + 0.5) / side;
    u.push_back(std::exp(-30 * (x * x + y * y)));
    rates.push_back(1 + 0.5 * std::sin(5 * x) * std::cos(3 * y));
  }
  return {Plate{side * side, side}, u, {0.0, 5.0}, rates};
}

template <class Work>
Run least_time(const Work& work) {
  const auto attempt = [&](double /*rtol*/, double /*time_limit*/) {
    const Stopwatch watch;
    work();
    return Run{.seconds = watch.on_one_core(), .error = 0};
  };
  return repeated(attempt, 0, never, 2);
}

void many_parameters(const Settings& settings) {
  omp_set_num_threads(1);
  const Table table({"parameters", "loss           ", "solve   ", "gradient", "in solves"});
  const auto squares = [](int /*k*/, auto /*t*/, auto u, auto /*p*/) {
    taut::Scalar<decltype(u)> sum = 0;
    for (int i = 0; i < u.size(); ++i) sum += (u[i] - 0.5) * (u[i] - 0.5);
    return sum;
  };
  for (const int side : settings.sizes_or({32, 100})) {
    const auto problem = plate(side);
    for (const int observations : {0, 1, 10}) {
      taut::Options options{.save_at = {problem.t1}};
      for (int k = 1; k < observations; ++k) options.save_at.push_back(problem.t1 * k / observations);
      std::ranges::sort(options.save_at);
      const Run plain = least_time([&] { solve(problem, options); });
      const Run both = least_time([&] {
        return observations == 0 ? gradient(problem, Shortfall{side * side}, options)
                                 : gradient(problem, squares, options);
      });
      table.row({fmt::format("{}", side * side),
                 observations == 0 ? "an integral" : fmt::format("{} observed", observations),
                 duration(plain), duration(both), fmt::format("{:.1f}", both.seconds / plain.seconds)});
    }
  }
}

}  // namespace

std::vector<Workload> workloads() {
  return {{"S1", "derivatives of small systems", small_systems},
          {"adjoint", "the cost of a gradient by a parameter in each cell", many_parameters}};
}

}  // namespace bench
