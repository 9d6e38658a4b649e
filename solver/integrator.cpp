#include <taut/solver/integrator.hpp>
#include <taut/solver/run/recorder.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace taut {
namespace {

void check_values(const std::vector<double>& values, int count, const char* name) {
  if (values.size() != static_cast<std::size_t>(count)) {
    throw InputError(fmt::format("{} got {} values; give all {}", name, values.size(), count));
  }
  const auto bad = std::ranges::find_if(values, [](double x) { return !std::isfinite(x); });
  if (bad != values.end()) {
    throw InputError(
        fmt::format("{} got {} as value {}; give a finite number", name, *bad, bad - values.begin()));
  }
}

}  // namespace

Integrator::Integrator(std::unique_ptr<detail::Engine> engine, Options options)
    : engine_(std::move(engine)), options_(std::make_shared<const Options>(std::move(options))) {
  if (options_->dense)
    throw InputError("an Integrator keeps only its last step; leave out Options::dense and use interpolate");
  if (options_->progress)
    throw InputError("an Integrator returns when you ask it to; leave out Options::progress and read t()");
  advance(0);
}

Integrator::Integrator(const Integrator& other)
    : engine_(other.engine_->clone()), options_(other.options_), solution_(other.solution_) {}
Integrator::Integrator(Integrator&& other) noexcept = default;
Integrator::~Integrator() = default;

Integrator& Integrator::operator=(Integrator other) noexcept {
  std::swap(engine_, other.engine_);
  std::swap(options_, other.options_);
  std::swap(solution_, other.solution_);
  return *this;
}

void Integrator::advance(long long steps) {
  detail::Recorder recorder(engine_->job, *options_, solution_);
  engine_->advance(recorder, stats().steps + steps);
  if (!recorder.conclude(*engine_)) throw recorder.failure(*engine_, solution_);
}

bool Integrator::step() {
  const long long before = stats().steps;
  advance(1);
  return stats().steps > before;
}

bool Integrator::advance_to(double time) {
  const double end = engine_->job.schedule.t1;
  if (!(std::min(t(), end) <= time && time <= std::max(t(), end))) {
    throw InputError(fmt::format(
        "advance_to({}) lies outside what is left, from {} to {}; copy the integrator to come back to a time",
        time, t(), end));
  }
  engine_->halt_at(time);
  while (t() != time && step()) {
  }
  engine_->halt_at(end);
  return t() == time;
}

Status Integrator::status() const { return engine_->progress().status; }
double Integrator::t() const { return engine_->progress().t; }
const Stats& Integrator::stats() const { return engine_->stats(); }

std::vector<double> Integrator::fetch(const double* values, int count) const {
  std::vector<double> host(static_cast<std::size_t>(count));
  engine_->job.memory->copy(values, host.data(), count);
  return host;
}

std::vector<double> Integrator::y() const { return fetch(engine_->state(), engine_->job.facts.size); }
std::vector<double> Integrator::p() const { return fetch(engine_->job.p.data(), engine_->job.p.size()); }

std::vector<double> Integrator::interpolate(double time) const {
  if (time == t()) return y();
  const StepSpan last = engine_->progress().last_step;
  const double start = last.h == 0 || !ok(status()) ? t() : last.origin + last.start;
  if (!(std::min(start, t()) <= time && time <= std::max(start, t()))) {
    throw InputError(
        fmt::format("interpolate({}) lies outside the last step, from {} to {}; step further first, or solve "
                    "with Options::dense",
                    time, start, t()));
  }
  return fetch(engine_->interpolate((time - last.origin - last.start) / last.h), engine_->job.facts.size);
}

void Integrator::set_y(const std::vector<double>& state) {
  check_values(state, engine_->job.facts.size, "set_y");
  engine_->job.memory->copy(state.data(), engine_->edit_state(), engine_->job.facts.size);
  advance(0);
}

void Integrator::set_p(const std::vector<double>& parameters) {
  const detail::Job& job = engine_->job;
  check_values(parameters, job.p.size(), "set_p");
  job.memory->copy(parameters.data(), job.p.data(), job.p.size());
  resume();
}

void Integrator::resume() {
  engine_->edit_state();
  advance(0);
}

}  // namespace taut
