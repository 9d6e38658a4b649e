// `taut list` and `taut run`.
#include "files.hpp"
#include "request.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <chrono>
#include <csignal>

namespace cli {
namespace {

namespace problems = taut::problems;
using problems::name_of;
using Clock = std::chrono::steady_clock;

volatile std::sig_atomic_t stop_requested = 0;

struct Shape {
  std::size_t size;
  int points;  // zero unless on a grid
  double t0;
  double t1;
};

Shape shape_of(const problems::AnyStandard& standard) {
  const auto measure = [](const auto& typed) {
    Shape shape{typed.problem.y0.size(), 0, typed.problem.t0, typed.problem.t1};
    if constexpr (requires { typed.problem.model.points; }) shape.points = typed.problem.model.points;
    return shape;
  };
  return std::visit(measure, standard);
}

/// Keeps the rows that are wanted, shows progress, and stops the solve after Ctrl-C.
class Recorder {
 public:
  /// No `wanted` times means every step.
  Recorder(const Shape& shape, std::vector<double> wanted)
      : rows{shape.size + 1}, shape_(shape), wanted_(std::move(wanted)) {
    std::signal(SIGINT, [](int) {
      stop_requested = 1;
      std::signal(SIGINT, SIG_DFL);  // A second one does not wait.
    });
  }
  Recorder(const Recorder&) = delete;
  ~Recorder() { clear_progress(); }

  /// The wanted times, with more between them at which to look up from the work.
  std::vector<double> times() const {
    constexpr int looks = 25;
    std::vector<double> extra;
    for (int k = 1; k < looks && !wanted_.empty(); ++k)
      extra.push_back(shape_.t0 + (shape_.t1 - shape_.t0) * k / looks);
    const auto earlier = [&](double a, double b) { return shape_.t0 < shape_.t1 ? a < b : a > b; };
    const auto within = [&](double t) {
      return t == std::clamp(t, std::min(shape_.t0, shape_.t1), std::max(shape_.t0, shape_.t1));
    };
    // A bad list goes to the solver as it is, so that the message names the user's own entry.
    if (!std::ranges::is_sorted(wanted_, earlier) || !std::ranges::all_of(wanted_, within)) return wanted_;
    std::vector<double> all;
    std::ranges::set_union(wanted_, extra, std::back_inserter(all), earlier);
    return all;
  }

  taut::Action operator()(const taut::Row& row) {
    const bool stopping = stop_requested != 0;
    if (wanted_.empty() || stopping || (rows.count() < wanted_.size() && row.t == wanted_[rows.count()])) {
      rows.values.push_back(row.t);
      rows.values.insert(rows.values.end(), row.y.begin(), row.y.end());
    }
    if (on_terminal_ && Clock::now() > next_progress_) {
      fmt::print(stderr, "\r\033[K{:3.0f}%  t = {:g}", 100 * (row.t - shape_.t0) / (shape_.t1 - shape_.t0),
                 row.t);
      next_progress_ = Clock::now() + std::chrono::milliseconds(100);
      showing_ = true;
    }
    return stopping ? taut::stop : taut::resume;
  }

  void clear_progress() {
    if (std::exchange(showing_, false)) std::fputs("\r\033[K", stderr);
  }

  Rows rows;

 private:
  Shape shape_;
  std::vector<double> wanted_;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool showing_ = false;
  Clock::time_point next_progress_ = Clock::now() + std::chrono::milliseconds(500);
};

std::vector<double> wanted_times(const Request& request, const problems::Description& about,
                                 const Shape& shape) {
  if (!request.save_at.empty()) return request.save_at;
  if (shape.points == 0 && !(request.output.empty() && request.plot.empty())) return {};
  std::vector<double> times;
  std::ranges::copy_if(about.reference.times, std::back_inserter(times),
                       [&](double t) { return t < shape.t1; });
  times.push_back(shape.t1);
  return times;
}

/// The error over those reference times that were saved, if any were.
std::optional<double> error_of(problems::Description about, const Rows& rows) {
  struct {
    const Rows& rows;
    std::vector<double> t{};
    double y(std::size_t k, int i) const { return rows[k][1 + i]; }
  } solution{rows};
  for (std::size_t k = 0; k < rows.count(); ++k) solution.t.push_back(rows[k][0]);

  const problems::Reference all = std::exchange(about.reference, {about.reference.components});
  for (std::size_t k = 0; k < all.times.size(); ++k) {
    if (std::ranges::count(solution.t, all.times[k]) == 0) continue;
    about.reference.times.push_back(all.times[k]);
    for (std::size_t c = 0; c < all.components.size(); ++c) about.reference.values.push_back(all.value(k, c));
  }
  return about.reference.times.empty() ? std::nullopt : std::optional(about.error(solution));
}

struct Outcome {
  const Request& request;
  const char* device;
  const taut::Solution& solution;
  const Rows& rows;
  double seconds;
  std::optional<double> error;

  const double* last() const { return rows[rows.count() - 1]; }
};

void print_json(const Outcome& outcome) {
  const taut::Stats& stats = outcome.solution.stats;
  nlohmann::ordered_json object = {
      {"problem", outcome.request.problem},
      {"method", name(outcome.solution.method)},
      {"device", outcome.device},
      {"t", outcome.last()[0]},
      {"y", std::vector(outcome.last() + 1, outcome.last() + outcome.rows.width)},
      {"stats",
       {{"steps", stats.steps},
        {"rejected_steps", stats.rejected_steps},
        {"rhs_calls", stats.rhs_calls},
        {"jacobians", stats.jacobians},
        {"factorizations", stats.factorizations},
        {"newton_iterations", stats.newton_iterations},
        {"linear_iterations", stats.linear_iterations},
        {"linear_solver", name_of(stats.linear_solver, problems::linear_solvers)},
        {"preconditioner", name_of(stats.preconditioner, problems::preconditioners)}}},
      {"events", nlohmann::ordered_json::array()},
      {"seconds", outcome.seconds}};
  for (const auto& event : outcome.solution.events)
    object["events"].push_back({{"t", event.t}, {"index", event.index}});
  if (outcome.error) object["error"] = *outcome.error;
  fmt::print("{}\n", object.dump());
}

void print_summary(const Outcome& outcome) {
  constexpr std::size_t most_shown = 6;
  const taut::Stats& stats = outcome.solution.stats;
  const std::size_t size = outcome.rows.width - 1;
  const double* y = outcome.last() + 1;
  fmt::print("{}: {} equations by {} on the {} in {:.3f} ms\n", outcome.request.problem, size,
             name(outcome.solution.method), outcome.device, 1e3 * outcome.seconds);
  fmt::print("  state   at t = {:g}: {:.7g}{}\n", outcome.last()[0],
             fmt::join(y, y + std::min(size, most_shown), ", "), size > most_shown ? ", ..." : "");
  for (const auto& event : outcome.solution.events)
    fmt::print("  event   {} at t = {:.7g}\n", event.index, event.t);
  fmt::print("  work    {} steps ({} rejected), {} calls of f, {} Jacobians, {} factorizations\n",
             stats.steps, stats.rejected_steps, stats.rhs_calls, stats.jacobians, stats.factorizations);
  fmt::print("  linear  {}", name_of(stats.linear_solver, problems::linear_solvers));
  if (stats.linear_iterations > 0) {
    fmt::print(", {} iterations, preconditioner {}", stats.linear_iterations,
               name_of(stats.preconditioner, problems::preconditioners));
  }
  fmt::print("\n");
  if (outcome.error)
    fmt::print("  error   {:.1e} against the reference, at rtol {:g}\n", *outcome.error,
               outcome.request.rtol);
}

}  // namespace

ExitCode list() {
  constexpr auto line = "{:14} {:>5} {:>9}  {:13} {}\n";
  fmt::print(line, "problem", "size", "end", "parameters", "");
  for (const auto& standard : problems::catalogue()) {
    const auto& about = describe(standard);
    const auto& names = about.parameters;
    const Shape shape = shape_of(standard);
    fmt::print(
        line, about.name, shape.size, fmt::format("{:g}", shape.t1),
        names.size() > 3 ? names.front() + " ... " + names.back() : fmt::format("{}", fmt::join(names, ", ")),
        about.summary);
  }
  return success;
}

ExitCode run(const Request& request) {
  const problems::AnyStandard standard = request.standard();
  const auto& about = describe(standard);
  const Shape shape = shape_of(standard);
  const taut::Method method =
      *std::ranges::find(problems::methods, request.method, [](taut::Method m) { return name(m); });
  const bool on_gpu = request.on_gpu();

  Recorder recorder(shape, wanted_times(request, about, shape));
  taut::Options options = request.options(about);
  options.save_at = recorder.times();
  options.keep = taut::Keep::last_row;
  options.observer = std::ref(recorder);
  auto* solve = problems::solve;
  if constexpr (TAUT_WITH_GPU) solve = on_gpu ? problems::solve_on_gpu : solve;
  const auto start = Clock::now();
  const taut::Solution solution = solve(standard, method, options);
  const std::chrono::duration<double> elapsed = Clock::now() - start;
  recorder.clear_progress();

  const Rows& rows = recorder.rows;
  (request.json ? print_json : print_summary)(
      {request, on_gpu ? "gpu" : "cpu", solution, rows, elapsed.count(), error_of(about, rows)});
  if (!request.output.empty()) write_rows(request.output, rows);
  if (!request.plot.empty() && shape.points == 0) plot_series(request.plot, about.name, rows);
  if (!request.plot.empty() && shape.points > 0) plot_fields(request.plot, about.name, rows, shape.points);
  if (stop_requested == 0) return success;
  fmt::print(stderr, "taut: interrupted; the rows so far are kept\n");
  return interrupted;
}

}  // namespace cli
