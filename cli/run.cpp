// `taut list` and `taut run`.
#include "files.hpp"
#include "request.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <chrono>

namespace cli {
namespace {

namespace problems = taut::problems;
using problems::name_of;
using Clock = std::chrono::steady_clock;

struct Shape {
  std::size_t size;
  int points;  // zero unless on a grid
  double t1;
};

Shape shape_of(const problems::AnyStandard& standard) {
  const auto measure = [](const auto& typed) {
    Shape shape{typed.problem.y0.size(), 0, typed.problem.t1};
    if constexpr (requires { typed.problem.model.points; }) shape.points = typed.problem.model.points;
    return shape;
  };
  return std::visit(measure, standard);
}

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

  Rows rows{shape.size + 1};
  taut::Options options = request.options(about);
  options.save_at = wanted_times(request, about, shape);
  options.keep = taut::Keep::last_row;
  options.observer = [&](const taut::Row& row) {
    rows.values.push_back(row.t);
    rows.values.insert(rows.values.end(), row.y.begin(), row.y.end());
    return taut::resume;
  };
  options.progress = watch_progress();
  auto* solve = problems::solve;
  if constexpr (TAUT_WITH_GPU) solve = on_gpu ? problems::solve_on_gpu : solve;
  const auto start = Clock::now();
  const taut::Solution solution = solve(standard, method, options);
  const std::chrono::duration<double> elapsed = Clock::now() - start;

  (request.json ? print_json : print_summary)(
      {request, on_gpu ? "gpu" : "cpu", solution, rows, elapsed.count(), error_of(about, rows)});
  if (!request.output.empty()) write_rows(request.output, rows);
  if (!request.plot.empty() && shape.points == 0) plot_series(request.plot, about.name, rows);
  if (!request.plot.empty() && shape.points > 0) plot_fields(request.plot, about.name, rows, shape.points);
  if (solution.status != taut::Status::cancelled) return success;
  fmt::print(stderr, "taut: interrupted; the rows so far are kept\n");
  return interrupted;
}

}  // namespace cli
