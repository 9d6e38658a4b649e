// A running solve behind one interface, so that all that follows from here is compiled once.
#pragma once

#include <taut/solver/run/job.hpp>
#include <taut/solver/status.hpp>

#include <memory>
#include <utility>

namespace taut::detail {

/// The driver's sink. Its arrays live in the job's memory.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual bool row(double t, const double* y, const double* out) = 0;
  virtual void event(double t, int index, int direction, const double* y) = 0;
  virtual void jump(double t, int index, const double* y) = 0;
};

struct Progress {
  Status status;
  double t;
  double next_step;
  int event;  ///< that a failure is about
  StepSpan last_step;
};

/// Arrays live in `job.memory`.
class Engine {
 public:
  Job job;

  explicit Engine(Job&& given) : job(std::move(given)) {}
  Engine(const Engine&) = default;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;
  virtual std::unique_ptr<Engine> clone() const = 0;

  /// Goes on until the solve has ended, or is settled and has taken `steps` steps in all.
  virtual void advance(Sink& sink, long long steps) = 0;
  virtual void cancel(Sink& sink) = 0;
  virtual void halt_at(double t) = 0;
  virtual Progress progress() const = 0;
  virtual const Stats& stats() const = 0;

  virtual const double* state() = 0;
  virtual double* edit_state() = 0;
  /// Into `out`, or else into an array of the engine's.
  virtual const double* state_at(double theta, double* out) = 0;
  const double* interpolate(double theta) { return state_at(theta, nullptr); }

  /// f - M yp, or -F, and then M v: all that the wording of a failure needs.
  virtual void probe(double t, const double* y, const double* yp, const double* v, double* defect,
                     double* mass_v) = 0;
};

template <class D>
class EngineOf final : public Engine {
 public:
  template <class Equations, class Newton>
  EngineOf(Job&& given, const double* y0, Equations&& equations, Newton&& newton)
      : Engine(std::move(given)),
        driver_(std::forward<Equations>(equations), std::forward<Newton>(newton), job.tolerances,
                job.schedule) {
    job.memory->copy(y0, driver_.edit_state(), job.facts.size);
    driver_.begin();
  }

  std::unique_ptr<Engine> clone() const override {
    auto copy = std::make_unique<EngineOf>(*this);
    copy->driver_.system.equations.use_parameters(copy->job.p);
    return copy;
  }

  void advance(Sink& sink, long long steps) override {
    while (driver_.running() && (!driver_.settled() || stats().steps < steps)) driver_.tick(sink);
  }

  void cancel(Sink& sink) override { driver_.cancel(sink); }
  void halt_at(double t) override { driver_.halt_at(t); }
  Progress progress() const override {
    return {driver_.status(), driver_.time(), driver_.next_step(), driver_.culprit_event(),
            driver_.last_step()};
  }
  const Stats& stats() const override { return driver_.system.stats; }

  const double* state() override { return driver_.state(); }
  double* edit_state() override { return driver_.edit_state(); }
  const double* state_at(double theta, double* out) override { return driver_.state_at(theta, out); }

  void probe(double t, const double* y, const double* yp, const double* v, double* defect,
             double* mass_v) override {
    driver_.system.equations.defect(t, y, yp, 1, defect);
    driver_.system.equations.mass(t, y, yp, v, mass_v);
  }

 private:
  D driver_;
};

}  // namespace taut::detail
