// Unfamiliar models through each interface, with taut's default settings.
#include <harness/attempts.hpp>
#include <harness/report.hpp>
#include <peers/cvodes.hpp>
#include <wide/equations.hpp>
#include <wide/models.hpp>

#include <fmt/core.h>

namespace bench {
namespace {

using peers::Linear;
using peers::Setup;
using peers::Task;
using Values = std::vector<double>;

constexpr double floor = 1e-3;  // atol over rtol
constexpr std::size_t samples = 10;
constexpr int restarts = 200;

/// One way to use a solver. Each side returns the same few samples of the solution.
struct Use {
  std::string name;
  std::function<Values(double rtol)> by_taut;
  std::function<Values(double rtol, const Setup&)> by_cvode;  ///< empty if it fails
  std::function<Values(const Setup&)> exact{};                ///< by default, `by_cvode` at a tight tolerance
  std::size_t rows = samples;
};

constexpr double reference_rtol = 1e-12;

/// Evenly spaced rows of `y(k, i)`, the last among them.
template <class Y>
Values sample(std::size_t rows, std::size_t size, const Y& y) {
  Values values;
  for (std::size_t k = rows / samples; k <= rows; k += rows / samples) {
    for (std::size_t i = 0; i < size; ++i) values.push_back(y(k - 1, static_cast<int>(i)));
  }
  return values;
}

template <class M>
class Uses {
 public:
  explicit Uses(const taut::Problem<M>& problem) : problem_(problem), equations_(wide::equations(problem)) {}

  Use saving(const std::string& name, std::size_t count) const {
    const auto rows = [=, this](const auto& s) {
      return s.t.size() == count ? sample(count, size(), [&](auto k, auto i) { return s.y(k, i); })
                                 : Values{};
    };
    return {name, [=, this](double rtol) { return rows(taut::solve(problem_, options(rtol, times(count)))); },
            [=, this](double rtol, const Setup& setup) {
              return rows(peers::sundials(*equations_, setup)->solve(task(rtol, times(count))));
            }};
  }

  /// taut returns the state after every step. CVODE is spared that.
  Use stepping() const {
    Use use = saving("stepping", samples);
    use.by_taut = [this](double rtol) {
      taut::Integrator integrator(problem_, options(rtol, times(samples)));
      while (integrator.step()) {
        if (std::isnan(integrator.y()[0])) return Values{};
      }
      return sample(samples, size(), [&](auto k, auto i) { return integrator.solution().y(k, i); });
    };
    return use;
  }

  Use restarting() const {
    const auto by_taut = [this](double rtol) {
      taut::Integrator integrator(problem_, options(rtol, {}));
      return in_pieces([&](const Values& y, double /*from*/, double to) {
        integrator.set_y(y);
        return integrator.advance_to(to) ? integrator.y() : Values{};
      });
    };
    const auto by_cvode = [this](double rtol, const Setup& setup) {
      const auto solver = peers::sundials(*equations_, setup);
      Task piece = task(rtol, {0});
      return in_pieces([&](const Values& y, double from, double to) {
        piece.y0 = y;
        piece.t0 = from;
        piece.save_at[0] = to;
        return solver->solve(piece).values;
      });
    };
    return {fmt::format("{} restarts", restarts), by_taut, by_cvode};
  }

  Use ensemble(std::size_t members) const {
    const auto by_taut = [=, this](double rtol) {
      taut::Ensemble all(problem_, members);
      for (std::size_t m = 0; m < members; ++m) all.p(m, 0) = rate(m, members);
      const auto r = taut::solve(all, options(rtol, {problem_.t1}));
      for (std::size_t m = 0; m < members; ++m) {
        if (!r.ok(m)) return Values{};
      }
      return sample(members, size(), [&](auto m, auto i) { return r.y(m, 0, i); });
    };
    return {fmt::format("ensemble of {}", members), by_taut,
            [=, this](double rtol, const Setup& setup) { return sweep(members, rtol, setup); },
            [this](const Setup& setup) { return sweep(samples, reference_rtol, setup); }};
  }

  /// p dy/dp at the end.
  Use derivative() const {
    const double rate = problem_.p[0];
    const auto by_taut = [=, this](double rtol) {
      const auto s = taut::sensitivities(problem_, options(rtol, {problem_.t1}));
      Values slopes(size());
      for (std::size_t i = 0; i < size(); ++i) slopes[i] = rate * s.dy_dp(0, i, 0);
      return slopes;
    };
    const auto by_cvode = [=, this](double rtol, const Setup& setup) {
      Values slopes = peers::cvodes_by_rate(*equations_, wide::rate_tangent(problem_.model),
                                            task(rtol, {problem_.t1}), setup);
      for (double& slope : slopes) slope *= rate;
      return slopes;
    };
    return {.name = "derivative", .by_taut = by_taut, .by_cvode = by_cvode, .rows = 1};
  }

 private:
  std::size_t size() const { return problem_.y0.size(); }

  Values times(std::size_t count) const {
    Values all;
    for (std::size_t k = 1; k <= count; ++k) all.push_back(problem_.t1 * (1.0 * k / count));
    return all;
  }

  static taut::Options options(double rtol, const Values& save_at) {
    return {.rtol = rtol, .atol = floor * rtol, .save_at = save_at};
  }

  Task task(double rtol, const Values& save_at) const {
    return {.y0 = problem_.y0, .p = problem_.p, .save_at = save_at, .rtol = rtol, .atol = {floor * rtol}};
  }

  /// The first component is raised by a hundredth before each piece.
  template <class Advance>
  Values in_pieces(const Advance& advance) const {
    std::vector<Values> states;
    Values y = problem_.y0;
    double from = 0;
    for (const double to : times(restarts)) {
      y[0] *= 1.01;
      y = advance(y, std::exchange(from, to), to);
      if (y.empty()) return {};
      states.push_back(y);
    }
    return sample(states.size(), size(), [&](auto k, auto i) { return states[k][i]; });
  }

  double rate(std::size_t m, std::size_t members) const {
    return problem_.p[0] * (1 + 0.1 * (m + 1) / members);
  }

  Values sweep(std::size_t members, double rtol, const Setup& setup) const {
    Task all = task(rtol, {problem_.t1});
    all.p.clear();
    for (std::size_t m = 0; m < members; ++m) all.p.push_back(rate(m, members));
    const peers::Trajectory r = peers::ensemble_on_all_cores(*equations_, all, members, setup);
    if (r.t.empty()) return {};
    return sample(members, size(), [&](auto m, auto i) { return r.values[m * size() + i]; });
  }

  taut::Problem<M> problem_;
  std::unique_ptr<peers::Equations> equations_;
};

class Comparison {
 public:
  explicit Comparison(const Settings& settings)
      : settings_(settings),
        table_({"model       ", "use               ", "taut    ", "CVODE   ", "set-up                    ",
                "ratio     "}) {}

  /// The first of `setups` makes the reference.
  template <class M>
  void add(const std::string& model, const taut::Problem<M>& problem, const std::vector<Setup>& setups) {
    if (!settings_.includes(model)) return;
    const Uses uses(problem);
    for (const Use& use : {uses.saving("single solve", samples), uses.stepping(),
                           uses.saving("10000 saved times", 10'000), uses.restarting(), uses.ensemble(10)}) {
      add(model, use, setups);
    }
    // CVODES cannot follow a derivative across a reset.
    if constexpr (taut::static_events<M>() == 0) add(model, uses.derivative(), setups);
    if (problem.y0.size() > 10) return;
    for (const int members : settings_.sizes_or({1000})) {
      if (members % samples != 0) throw std::invalid_argument("--size must be a multiple of 10");
      add(model, uses.ensemble(members), setups);
    }
  }

  void conclude() const { summarize("CVODE", ratios_, 1, 1); }

 private:
  void add(const std::string& model, const Use& use, const std::vector<Setup>& setups) {
    const auto rows = [&](const Values& values) {
      return peers::Trajectory{values.size() / use.rows, Values(use.rows), values};
    };
    const auto exact = rows(use.exact ? use.exact(setups[0]) : use.by_cvode(reference_rtol, setups[0]));
    if (exact.values.empty()) throw std::runtime_error("the reference solve failed");
    const Ladder ladder{.tightest = 1e-11, .time_limit = settings_.time_limit, .verbose = settings_.verbose};
    const auto timed = [&](const std::string& name, const auto& solve) -> Attempt {
      return [&, name, solve](double rtol, double /*time_limit*/) {
        const Stopwatch watch;
        const Values values = solve(rtol);
        return Run{.seconds = watch.on_one_core(),
                   .error = values.empty() ? never : field_error(rows(values), exact, floor),
                   .setup = name};
      };
    };
    Run ours;
    Run theirs;
    std::vector<Entrant> finalists{{timed("taut", use.by_taut), &ours}, {{}, &theirs}};
    if (settings_.runs("taut"))
      ours = cheapest(finalists[0].attempt, {settings_.error}, ladder.narrowed(settings_))[0];
    for (const Setup& setup : setups) {
      if (!settings_.runs("sundials")) break;
      // A set-up that is already the slower at a loose tolerance climbs no further.
      Ladder capped = ladder;
      capped.time_limit = std::min(ladder.time_limit, 2 * theirs.seconds);
      const Attempt attempt = timed(setup.name(), [&](double rtol) { return use.by_cvode(rtol, setup); });
      keep_faster(theirs, cheapest(attempt, {settings_.error}, capped)[0]);
      if (theirs.setup == setup.name()) finalists[1].attempt = attempt;
    }
    retime(finalists, ours.seconds < 1 ? 5 : 0);
    ratios_.push_back(ratio(theirs, ours));
    table_.row({model, use.name, duration(ours), duration(theirs), theirs.setup, ratio_text(ratios_.back())});
  }

  const Settings& settings_;
  Table table_;
  std::vector<double> ratios_;
};

void unfamiliar_models(const Settings& settings) {
  const Setup dense{Linear::dense};
  const Setup klu{Linear::klu};
  const Setup gmres{Linear::gmres};
  const Setup jacobi{Linear::gmres, 5, true};
  Comparison comparison(settings);
  comparison.add("tanks", wide::tanks(), {dense});
  comparison.add("thermostat", wide::thermostat(), {dense});
  comparison.add("clusters10", wide::clusters(10), {dense, klu});
  comparison.add("clusters300", wide::clusters(300), {klu, gmres});
  comparison.add("competition", wide::competition(100), {dense, jacobi});
  comparison.add("network", wide::network(1000), {klu});
  comparison.add("cube", wide::cube(12), {gmres, {Linear::bicgstab}});
  comparison.conclude();
}

}  // namespace

std::vector<Workload> workloads() {
  return {{"wide", "unfamiliar models through each interface", unfamiliar_models}};
}

}  // namespace bench
