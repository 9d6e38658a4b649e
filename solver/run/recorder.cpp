#include <taut/linalg/host_array.hpp>
#include <taut/solver/run/recorder.hpp>
#include <taut/solver/step_polynomial.hpp>

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>

namespace taut::detail {
namespace {

/// The machine's memory, or the less that a container or a ulimit allows.
std::size_t usable_memory() {
  auto bytes =
      static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::size_t limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0)
    bytes = std::min<std::size_t>(bytes, limit.rlim_cur / 2);
  return bytes;
}

double gigabytes(std::size_t bytes) { return static_cast<double>(bytes) * 1e-9; }

/// Below 1, which is kept for the end.
double part_done(const Engine& engine) {
  const Schedule& schedule = engine.job.schedule;
  const double t = engine.progress().t;
  return t == schedule.t0 ? 0 : std::min((t - schedule.t0) / (schedule.t1 - schedule.t0), 1 - 1e-16);
}

}  // namespace

std::size_t output_limit(const Options& options) {
  // A vector that grows needs room for its old and its new storage at once.
  static const std::size_t automatic_limit = usable_memory() / 4;
  return options.max_output_bytes > 0 ? options.max_output_bytes : automatic_limit;
}

void check_output_fits(std::size_t bytes, const Options& options) {
  if (bytes <= output_limit(options)) return;
  throw InputError(
      fmt::format("the times in save_at need {:.3g} GB, above the limit of {:.3g} GB; list fewer, or raise "
                  "Options::max_output_bytes",
                  gigabytes(bytes), gigabytes(output_limit(options))));
}

Recorder::Recorder(const Job& job, const Options& options, Solution& solution, Company* company)
    : job_(job), options_(options), solution_(solution), company_(company), limit_(output_limit(options)) {
  solution.method = job.method;
  solution.samples_.width = static_cast<std::size_t>(job.facts.size);
  solution.states_.width = options.keep == Keep::outputs ? 0 : solution.samples_.width;
  solution.outputs_.width = static_cast<std::size_t>(job.facts.outputs);
  if (options.keep == Keep::last_row || !solution.t.empty()) return;
  const std::size_t rows = options.save_at.size();
  const std::size_t bytes = rows * (1 + solution.states_.width + solution.outputs_.width) * sizeof(double);
  check_output_fits(bytes, options);
  solution.t.reserve(rows);
  solution.states_.values.reserve(rows * solution.states_.width);
  prefer_huge_pages(solution.states_.values.data(), rows * solution.states_.width * sizeof(double));
  solution.outputs_.values.reserve(rows * solution.outputs_.width);
}

bool Recorder::admit(std::size_t numbers) {
  bytes_ += numbers * sizeof(double);
  full_ = full_ || on_any_process(bytes_ > limit_);
  return !full_;
}

void Recorder::append(Solution::Rows& rows, const double* values) const {
  if (rows.width == 0) return;
  rows.values.resize(rows.values.size() + rows.width);
  job_.memory->copy(values, &rows.values[rows.values.size() - rows.width], static_cast<int>(rows.width));
}

bool Recorder::row(double t, const double* y, const double* out) {
  Solution::Rows& states = solution_.states_;
  Solution::Rows& outputs = solution_.outputs_;
  if (options_.keep == Keep::last_row) {
    solution_.t.clear();
    states.values.clear();
    outputs.values.clear();
  } else if (!admit(1 + states.width + outputs.width)) {
    return false;
  }
  solution_.t.push_back(t);
  append(states, y);
  append(outputs, out);
  if (!options_.observer) return true;

  const Facts& facts = job_.facts;
  if (states.width == 0) {
    shown_.resize(static_cast<std::size_t>(facts.size));
    job_.memory->copy(y, shown_.data(), facts.size);
  }
  const auto last = [](const std::vector<double>& values, int count) {
    return View<const double>(values.data() + values.size() - count, count);
  };
  return options_.observer({t, last(states.width == 0 ? shown_ : states.values, facts.size),
                            last(outputs.values, facts.outputs)}) == Action::resume;
}

void Recorder::record(std::vector<Event>& list, double t, int index, int direction, const double* y) {
  const int count = options_.keep == Keep::everything ? job_.facts.size : 0;
  if (!admit(sizeof(Event) / sizeof(double) + static_cast<std::size_t>(count))) return;
  list.push_back({t, index, direction, std::vector<double>(static_cast<std::size_t>(count))});
  job_.memory->copy(y, list.back().y.data(), count);
}

void Recorder::event(double t, int index, int direction, const double* y) {
  record(solution_.events, t, index, direction, y);
}

void Recorder::jump(double t, int index, const double* y) {
  if (options_.record_jumps) record(solution_.jumps, t, index, 0, y);
}

void Recorder::keep_step(Engine& engine) {
  if (!admit(2 + StepPolynomial::nodes * solution_.samples_.width)) return;
  const StepSpan step = engine.progress().last_step;
  solution_.pieces_.push_back({step.origin + step.start, step.origin + (step.start + step.used * step.h)});
  for (const double node : StepPolynomial::node)
    append(solution_.samples_, engine.interpolate(node * step.used));
}

void Recorder::keep_end(Engine& engine) {
  solution_.last_time_ = engine.progress().t;
  solution_.last_state_.resize(solution_.samples_.width);
  job_.memory->copy(engine.state(), solution_.last_state_.data(), job_.facts.size);
}

bool Recorder::conclude(const Engine& engine) {
  solution_.stats = engine.stats();
  solution_.status = full_ ? Status::output_too_large : engine.progress().status;
  return ok(solution_.status);
}

SolveError Recorder::failure(Engine& engine, Solution partial) const {
  const Progress progress = engine.progress();
  const std::string message =
      full_
          ? fmt::format(
                "the output outgrew the limit of {:.3g} GB at t = {}; list the times that you need in "
                "save_at, stream them to an observer with Keep::last_row, or raise Options::max_output_bytes",
                gigabytes(limit_), progress.t)
          : (company_ != nullptr ? company_->explain(engine) : explain(engine));
  return {message, progress.t, std::move(partial)};
}

void Recorder::follow(Engine& engine, Sink& sink) {
  // Only events and interpolants can fill the memory without a row to cancel the solve.
  const bool stepwise = options_.dense || on_any_process(engine.job.facts.events > 0) || options_.progress;
  const long long stride = stepwise ? 1 : std::numeric_limits<long long>::max() / 2;
  do {
    if (options_.progress && options_.progress(part_done(engine)) == Action::stop) {
      engine.advance(sink, 0);  // The start must be consistent before it is reported.
      if (engine.progress().status == Status::running) engine.cancel(sink);
      break;
    }
    const long long steps = engine.stats().steps;
    engine.advance(sink, steps + stride);
    if (options_.dense && engine.stats().steps > steps) keep_step(engine);
  } while (engine.progress().status == Status::running && !full());
  if (options_.progress) options_.progress(1);
  if (options_.dense) keep_end(engine);
  if (!conclude(engine)) throw failure(engine, std::move(solution_));
}

Solution run(Engine& engine, const Options& options) {
  Solution solution;
  Recorder recorder(engine.job, options, solution);
  recorder.follow(engine, recorder);
  return solution;
}

}  // namespace taut::detail
